"""The Overview on real models and real laptops, and the room around it."""

from functools import partial
from pathlib import Path
from pprint import pformat

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from playwright.sync_api import expect

from analysis.pipeline.families import LeastSquares
from components.sheet import VIEWS

ILLEGIBLE = Path(__file__).with_name("legibility.js").read_text(encoding="utf-8")
SCREENS = [(1366, 700), (1440, 900), (1920, 1080)]
MODELS = {
    "practice/auto_mpg.csv": (
        "mpg",
        "weight + model_year + origin + horsepower + displacement + acceleration + factor(cylinders) + "
        "I(weight^2) + I(horsepower^2) + weight:origin + weight:model_year + horsepower:acceleration",
    ),
    "work/ames.csv": (
        "SalePrice",
        "`Gr Liv Area` + `Overall Qual` + Neighborhood + `Year Built` + `Kitchen Qual` + `Lot Area` + "
        "`Total Bsmt SF` + `Garage Cars` + `Bldg Type` + `Central Air` + Fireplaces + `Overall Cond`",
    ),
}
# The smallest plot, the rows in sight, and whatever scrolls.
MEASURES = """() => {
    const edge = document.querySelector(".coefficients").parentElement.getBoundingClientRect().bottom + 1;
    const plots = [...document.querySelectorAll(".overview .canvas:has(.main-svg)")];
    const rows = [...document.querySelectorAll(".coefficients tbody tr")];
    const inSight = rows.filter(row => row.getBoundingClientRect().bottom <= edge);
    const boxes = [...document.querySelectorAll("html, .sheet, .card-body, .scrolling, textarea")];
    const overflows = box => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
    return {
        plots: plots.filter(plot => plot.clientWidth >= 200 && plot.clientHeight >= 100).length,
        rows: inSight.map(row => row.cells[0].textContent),
        scrolling: boxes.filter(overflows).map(box => box.className),
    };
}"""


def until(user, script, argument=None):
    """Playwright's `wait_for_function` needs `eval`, which the page forbids."""
    for _ in range(300):
        if user.page.evaluate(script, argument):
            return
        user.page.wait_for_timeout(50)
    pytest.fail(f"Never true: {script}")


def resized(user, width, height):
    user.page.set_viewport_size({"width": width, "height": height})
    until(user, f"Math.abs(fittingroom.link.options['window.height'] - {height}) <= 10")
    return user.settle()


def lasting(user, faults):
    """A plot takes its new size a moment after its card does."""
    for _ in range(10):
        if not (found := faults(user)):
            break
        user.page.wait_for_timeout(200)
    return found


def illegible(user):
    return user.page.evaluate(ILLEGIBLE)


def incomplete(count, user):
    seen = user.page.evaluate(MEASURES)
    found = illegible(user) + [f"{box} scrolls" for box in seen["scrolling"]]
    found += ["A plot is missing or too small"] if seen["plots"] < 3 else []
    return found + (["A term is out of sight"] if terms_in(seen["rows"]) < count else [])


def terms_in(rows):
    return len({without_levels(name) for name in rows} - {"Intercept"})


def without_levels(name):
    return ":".join(part.partition("[")[0] for part in name.split(":"))


@pytest.mark.parametrize("file", MODELS)
def test_every_overview_is_whole_on_every_screen(new_user, server, shared_data, file):
    (response, terms), faults = MODELS[file], {}
    user = new_user(width=1920, height=1080).upload(server, shared_data / file)
    for turn, count in enumerate((0, 1, 5, 12)):
        user.enter("Formula", f"{response} ~ {' + '.join(terms.split(' + ')[:count]) or 1}").tab("Overview")
        for place, (width, height) in enumerate(SCREENS):
            # A theme changes only colours, so each model and each screen is seen in both, by turns.
            theme = ("light", "dark")[(turn + place) % 2]
            user.page.emulate_media(color_scheme=theme)
            name = f"overview-{response}-{count}-{width}-{theme}"
            resized(user, width, height).finished().screenshot(name)
            found = lasting(user, partial(incomplete, count))
            faults |= {name: found} if found else {}
    assert not faults, pformat(faults, width=200)


def test_no_tab_cuts_or_overlaps_its_text(new_user, server, shared_data):
    response, terms = MODELS["work/ames.csv"]
    user = new_user(width=1366, height=700).upload(server, shared_data / "work/ames.csv")
    for count in (4, 5):
        user.enter("Formula", f"{response} ~ {' + '.join(terms.split(' + ')[:count])}")
    faults = {}
    for name in (name for name, draw in VIEWS.items() if LeastSquares().offers(draw)):
        found = lasting(user.tab(name).finished().screenshot(f"laptop-{name.lower()}"), illegible)
        faults |= {name: found} if found else {}
    user.enter("Formula", "`Central Air` ~ `Year Built` + `Overall Qual` + `Bldg Type`")
    for name in ("Overview", "Inference", "Residuals", "Classify"):
        found = lasting(user.tab(name).finished().screenshot(f"laptop-logistic-{name.lower()}"), illegible)
        faults |= {f"Logistic {name}": found} if found else {}
    user.enter("Formula", "SalePrice ~ Neighborhood").tab("Overview").finished()
    expect(user.plot("Scatterplot").locator(".xtick")).to_have_count(28)
    assert not faults, pformat(faults, width=200)

    # The check can fail.
    user.tab("Overview").page.add_style_tag(content=".coefficients td.words { max-width: 2em; }")
    user.page.add_style_tag(content=".headline b { margin-left: -30px; }")
    assert {fault.partition(":")[0] for fault in illegible(user)} == {"Cut off", "Overlapping"}


@pytest.fixture
def cases(user, server, tmp_path):
    random = np.random.default_rng(5)
    frame = pd.DataFrame(random.uniform(0, 10, (90, 7)).round(2), columns=["x", *"abcdef"])
    frame["home town"] = np.resize([f"town {place}" for place in range(9)], 90)
    frame["y"] = (frame.x**2 / 5 + random.normal(size=90)).round(2)
    frame.to_csv(tmp_path / "cases.csv", index=False)
    user.upload(server, tmp_path / "cases.csv").choose("Response", "y").tab("Overview")
    return frame


def test_from_no_predictor_to_a_line_that_follows_a_drag(user, cases):
    assert user.click("Add x").formula() == "y ~ x"
    plot = user.plot("Scatterplot")
    area, places = plot.locator(".nsewdrag").bounding_box(), user.points("Scatterplot")
    edge = area["x"] + 0.7 * area["width"]
    user.page.mouse.move(area["x"] + area["width"] - 2, area["y"] + 2)
    user.page.mouse.down()
    user.page.mouse.move(edge, area["y"] + area["height"] - 2, steps=3)
    # Oracle: statsmodels, on the cases left of the box.
    kept = cases[[places[f"Case {row + 1}"]["x"] < edge for row in cases.index]]
    expected = smf.ols("y ~ x", kept).fit().predict(pd.DataFrame({"x": [cases.x.max()]}))[0]
    until(
        user,
        """expected => {
            const path = document.querySelector(".refit");
            const end = path?.getPointAtLength(path.getTotalLength());
            const axis = path?.closest(".js-plotly-plot")._fullLayout.yaxis;
            return end && Math.abs(axis.p2c(end.y) - expected) < 0.01;
        }""",
        expected,
    )
    user.page.mouse.up()
    expect(user.page.locator(".picture figcaption")).to_contain_text("Dashed")
    settled = (
        user.settle().plot("Scatterplot").evaluate("plot => plot.data.find(t => t.meta === 'without').y")
    )
    assert settled[-1] == pytest.approx(expected)


def test_a_cell_opens_large_and_a_term_unfolds(user, cases):
    user.enter("Formula", "y ~ x + a + `home town`")
    area = user.plot("Scatterplot matrix").locator(".nsewdrag").bounding_box()
    user.click_at(area["x"] + 0.12 * area["width"], area["y"] + 0.62 * area["height"])
    assert user.plot("Scatterplot. y against a").bounding_box()["width"] > 1200
    user.page.keyboard.press("Escape")
    assert list(user.settle().table()) == ["Intercept", "x", "a", "home town"]
    assert "home town[town 8]" in user.click("home town").table()

    user.enter("Formula", "y ~ x + a + b + c + d + e + f").click("Choose")
    for name in "be":
        user.page.locator(".picture").get_by_role("checkbox", name=name, exact=True).click()
    said = user.settle().page.locator(".picture .canvas").get_attribute("aria-label")
    assert said.endswith(
        f"response: b {cases.y.corr(cases.b):.2f}, e {cases.y.corr(cases.e):.2f}".replace("-", "−")
    )


def test_completion_sidebars_and_columns_by_keyboard(user, cases):
    keyboard = user.page.keyboard
    user.page.get_by_label("Formula", exact=True).fill("y ~ ")
    for typed, keys in (("tow", ["Tab"]), (" + sq", ["ArrowDown", "Enter"]), ("x) + a", ["Enter"])):
        keyboard.type(typed)
        for key in keys:
            keyboard.press(key)
    assert user.settle().formula() == "y ~ `home town` + sqrt(x) + a"

    def width(selector):
        return user.page.locator(selector).bounding_box()["width"]

    before = width(".variables")
    user.page.get_by_role("separator", name="Width of the variables sidebar").press("ArrowRight")
    assert (width(".variables"), width(".history")) == (before + 20, 60)
    user.click("History sidebar").click("Variables sidebar").open(user.page.url)
    assert width(".variables") < 60 < 200 < width(".history")

    user.page.locator(".column-menu .dropdown > button").press("Enter")
    user.page.get_by_role("checkbox", name="VIF").press("Space")
    expect(user.page.get_by_role("columnheader", name="VIF")).to_be_hidden()
