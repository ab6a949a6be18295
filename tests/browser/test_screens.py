"""Every screen at the sizes people use: nothing fails, spills over or shuts anyone out."""

import numpy as np
import pandas as pd
import pytest

from tests.browser.driver import LEAST_SQUARES_VIEWS, ROOT
from tests.browser.lesson import create_class, follow, join, link

AXE = ROOT / "build" / "axe.min.js"
SIZES = {"desktop": (1440, 900), "projector": (1280, 720), "tablet": (820, 1180), "phone": (390, 800)}
LONG = "Annual household expenditure on {} (thousands of dollars)"


def unsettled(user):
    found = user.finished().page.get_by_text("fault of its own").all_inner_texts()
    spill = (
        "[document.documentElement, ...document.querySelectorAll('.sheet, .navbar, .selection, .modal-body')]"
    )
    return found + user.page.evaluate(
        f"{spill}.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => `${{e.className}} spills over`)"
    )


def violations(user):
    if not user.page.evaluate("'axe' in window"):
        user.page.evaluate(AXE.read_text(encoding="utf-8"))
    # A theme changes only colours.
    dark = user.page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    options = {"resultTypes": ["violations"]} | (
        {"runOnly": ["color-contrast", "link-in-text-block"]} if dark else {}
    )
    found = user.page.evaluate("options => axe.run(options).then(result => result.violations)", options)
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    return [f"{one['id']}: {one['nodes'][0]['html'][:200]}" for one in serious]


class Inspection:
    """Collects what is wrong with each screen, and keeps its picture."""

    def __init__(self, prefix, axe=False):
        self.prefix, self.axe, self.faults = prefix, axe, {}

    def __call__(self, user, screen):
        if found := unsettled(user) + (violations(user) if self.axe else []):
            self.faults[screen] = found
        return user.screenshot(f"{self.prefix}-{screen.lower()}")

    def dialogs(self, user, openers):
        for index in range(openers.count()):
            openers.nth(index).click()
            self(user.settle(), f"dialog-{index}").click("Close")


@pytest.fixture(params=["light", "dark"])
def theme(request, need):
    need(AXE.exists(), "axe-core, which `make test` fetches,")
    return request.param


@pytest.fixture
def survey(tmp_path):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({LONG.format(f"item {i}"): random.gamma(9, size=90).round(2) for i in range(26)})
    frame.insert(
        2, "Region of residence", random.choice(["Northern highlands", "Southern coast", "Islands"], 90)
    )
    frame.insert(0, "Household", [f"Household number {i} of the survey" for i in range(90)])
    path = tmp_path / "A survey of household spending with a long name.csv"
    frame.to_csv(path, index=False)
    return path, [f"`{name}`" for name in frame.columns[1:]]


@pytest.mark.parametrize(
    ("size", "predictors"), [("desktop", 25), ("projector", 1), ("projector", 0), ("tablet", 3), ("phone", 3)]
)
def test_nothing_spills_over(new_user, server, survey, size, predictors):
    (path, (response, *others)), inspect = survey, Inspection(f"{size}-{predictors}")
    user = new_user(width=SIZES[size][0], height=SIZES[size][1]).upload(server, path)
    user.enter("Formula", f"{response} ~ 1")
    user.enter("Formula", f"{response} ~ {' + '.join(others[:predictors]) or 1}")
    for tab in LEAST_SQUARES_VIEWS:
        inspect(user.tab(tab), tab)
    user.tab("Overview").click("Case table").click("Select Household number 1 of the survey", "checkbox")
    inspect(user, "cases")
    inspect(user.click("Case table").tab("Influence"), "selection")
    inspect(user.open(server.address), "start")
    assert inspect.faults == {}


def test_long_names_can_be_told_apart_and_read_whole(user, server, survey):
    path, (response, *others) = survey
    user.upload(server, path).enter("Formula", f"{response} ~ {' + '.join(others[:12])}").tab("Overview")
    for place in (".candidates", "table[aria-label=Coefficients]"):
        shown = user.page.locator(f"{place} .name").evaluate_all("all => all.map(one => one.dataset.short)")
        assert len(set(shown)) == len(shown) > 10
    assert "Region of residence[Southern coast]" in user.table()
    user.page.get_by_label("Formula", exact=True).hover()
    assert user.text("#tip") == user.formula()


def test_axe_finds_nothing_serious_on_the_workbench(new_user, server, theme):
    inspect = Inspection(theme, axe=True)
    user = inspect(new_user(color_scheme=theme).open(server.address), "start")
    user.example(server, "gapminder").enter("Filter", 'continent != "Oceania"').tick("pop")
    user.click("Case table").click("Select Albania", "checkbox").click("Flag")
    inspect(user.click("Select Angola", "checkbox"), "cases").click("Case table")
    user.click("Colour by").click("continent")
    for tab in LEAST_SQUARES_VIEWS:
        inspect(user.tab(tab), tab)
    inspect.dialogs(user, user.page.locator("button[data-options*='\"dialog\"']:visible:enabled"))
    for method in ("Best subsets", "Forward"):
        user.tab("Search").choose("Method", method).click("Start the search")
        user.page.get_by_role(
            "button", name="Next move" if method == "Forward" else "Use this model"
        ).wait_for()
        inspect(user, method)
    assert "follow a search" in user.click("Use this model").tab("Inference").text(".inference")
    inspect(
        inspect(user.click("Export").click("Compose"), "begin").click("Begin: Client’s summary"), "report"
    )
    assert inspect.faults == {}


def test_axe_finds_nothing_serious_in_a_class(new_user, server, theme):
    inspect = Inspection(f"{theme}-class", axe=True)
    instructor = create_class(new_user(width=1280, height=720, color_scheme=theme), server, "Regression 2")
    student = new_user(width=820, height=1180, color_scheme=theme)
    invitation = link(inspect(instructor, "empty"), "Link to the class")
    student.page.goto(invitation)
    join(inspect(student, "join"), invitation, "Student 1").click("Hand in")
    inspect(inspect(student, "hand-in").click("Hand in this step"), "student")
    instructor.page.get_by_role("link", name="Student 1", exact=True).wait_for()
    inspect(instructor.click("Show how to join"), "projector").click("Close")
    for tab in ("Compare", "Held-out cases", "Hand-ins", "Manage", "Gallery"):
        inspect(instructor.tab(tab), tab)
    inspect(follow(instructor, "Student 1", "link"), "reading")
    inspect(follow(instructor, "Project", "link"), "projected")
    inspect(follow(instructor.open(server.address), "Teach", "link"), "teach")
    inspect(follow(instructor.open(server.address), "Your link", "link"), "your-link")
    assert inspect.faults == {}
