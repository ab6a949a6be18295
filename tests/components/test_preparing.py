"""The dialogs that prepare the data, and what their steps do to the rest of the page."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis.grammar.expression import Name
from components.sheet import TABS, VIEWS
from components.terms.fields import page_option
from figures.names import short_names
from problems import FAULT
from tests.components.window import as_text, nodes
from workspace.history.steps import spec_of, steps_of

random = np.random.default_rng(3)
SHOPS = pd.DataFrame(
    {
        "day": pd.date_range("2020-01-01", periods=60, freq="10D"),
        "area": random.uniform(1, 9, 60).round(1),
        "grade": random.choice(
            ["good", "bad", "fair", "<b>odd</b>", None], 60, p=[0.4, 0.3, 0.2, 0.05, 0.05]
        ),
        "owner": [f"Owner {number}" for number in range(60)],
        "busy": random.choice(["no", "yes"], 60),
    }
)
SHOPS["sales"] = (20 + 3 * SHOPS.area + random.normal(size=60)).round(1)
SHOPS["rent"] = SHOPS.area.mask(SHOPS.index % 7 == 0) ** 2 + random.uniform(size=60)


def current(page):
    return spec_of(page.store, page.workspace, page.workspace.step)


def dialog(page, **options):
    return page.opened(**options).redraw().shown["dialog.children"]


@pytest.mark.parametrize(
    "formula",
    [
        None,
        'log(sales) ~ ns(area, 3) + fill(grade) + fill(cut(rent, 3)) + trend(day, "year") + quarter(day)',
        "busy ~ factor(area > 5) + rent + day",
    ],
)
def test_every_page_of_every_variable_can_be_drawn(open_page, formula):
    page = open_page(SHOPS, None)
    assert page.send("DefineVariable", name="half", expression="area / 2") is None
    assert formula is None or page.send("SetFormula", formula=formula) is None
    for name in [*SHOPS, "half"]:
        opening = {"dialog": "variable", "variable": name}
        titles = [
            text
            for _, own, text in nodes(dialog(page, **opening))
            if "aria-pressed" in own and "data-options" in own
        ]
        assert titles[-1] == ("Definition" if name == "half" else "Column")
        for title in titles:
            shown = as_text(dialog(page, **opening, **{page_option(Name(name)): title}))
            assert '"message"' not in shown and FAULT.problem not in shown, (name, title)


class Editor:
    """The editor of grade's levels, whose buttons send the whole form."""

    def __init__(self, page):
        self.page, self.window = page, page.opened(dialog="variable", variable="grade").redraw()

    def fields(self, name):
        found = nodes(self.window.shown["dialog.children"])
        return [own["value"] for _, own, _ in found if own.get("name") == f"{name}[]"]

    def press(self, how, **changed):
        form = {name: self.fields(name) for name in ("levels", "names", "scores")} | changed
        self.page.sent += 1
        arguments = {"column": "grade", "how": how, **form}
        self.window.redraw(
            {"number": self.page.sent, "name": "EditLevels", "arguments": arguments, "then": {}}
        )
        assert "problem" not in self.window.receipt
        return self


def test_a_draft_of_the_levels_becomes_one_step(open_page):
    page = open_page(SHOPS, "sales ~ grade")
    editor = Editor(page).press("by cases")
    assert editor.fields("levels") == SHOPS.grade.value_counts().index.tolist()
    editor.press("by name", names=[{"good": "z top"}.get(own, own) for own in editor.fields("levels")])
    editor.press("merge", ticked=["<b>odd</b>", "fair"]).press("up 2")
    assert editor.fields("names") == ["bad", *["<b>odd</b> + fair"] * 2, "z top"]
    assert editor.press("score").fields("scores") == ["1", "2", "2", "3"]
    assert len(steps_of(page.store, page.workspace)) == 1
    editor.press("apply")
    scored = SHOPS.grade.map({"bad": 1, "fair": 2, "<b>odd</b>": 2, "good": 3}).dropna()
    _, step = steps_of(page.store, page.workspace)
    assert step.figures.adj_r_squared == pytest.approx(
        1 - (1 - scored.corr(SHOPS.sales) ** 2) * (len(scored) - 1) / (len(scored) - 2)
    )
    Editor(page).press("reset").press("apply")
    assert not current(page).recodings


def test_scores_follow_the_order_until_they_are_typed(open_page):
    editor = Editor(open_page(SHOPS, "sales ~ grade")).press("score")
    assert editor.fields("scores") == [""] * 4
    editor.press("down 2")
    assert editor.fields("levels") == ["<b>odd</b>", "bad", "good", "fair"]
    assert editor.press("up 1").fields("scores") == ["1", "2", "3", "4"]
    assert editor.press("up 3", scores=["0", "1", "9", "5"]).fields("scores") == ["0", "1", "5", "9"]


def test_a_reversed_scale_is_corrected_as_the_file_writes_it(open_page):
    page = open_page(SHOPS.assign(rating=[1, 2, 3] * 20), "sales ~ rating")
    assert page.send("SetLevels", column="rating", levels=["1", "2", "3"], scores=["3", "2", "1"]) is None
    assert page.send("SelectCases", cases=[1]) is None
    shown = dialog(page, dialog="correct", **{"correct.column": "rating"})
    assert [own["value"] for _, own, _ in nodes(shown) if own.get("name") == "value"] == ["1"]
    assert "This step takes 1 as 3." in as_text(shown)


def test_a_new_name_and_a_new_label_reach_every_view(open_page):
    page = open_page(SHOPS, "sales ~ area + grade")
    assert page.send("FlagCases", cases=[3]) is None
    assert page.send("LabelCasesBy", column="day") is None
    assert page.send("NameColumn", column="area", name="Floor space", unit="m²") is None
    for view in {*VIEWS} - {"Data", *TABS["Compare"]}:  # Those tell of the renaming.
        sheet = as_text(page.opened(tab=view).redraw().shown["sheet.children"])
        assert "area" not in sheet.replace("textarea", ""), view
    assert "Each extra m² of Floor space" in page.text(tab="Inference")
    assert "Flag 2020-01-21" in page.text()


def test_a_search_is_used_under_later_names(open_page):
    page = open_page(SHOPS, "sales ~ 1")
    assert page.send("StartSearch", method="forward", offered=["area", "busy"]) is None
    page.finished("search")
    assert page.send("NameColumn", column="area", name="size") is None
    found = nodes(page.opened(tab="Search").redraw().shown["sheet.children"])
    use = next(own for _, own, _ in found if own.get("aria-label") == "Use this model")
    assert page.send("UseFound", **json.loads(use["data-command"])["arguments"]) is None
    assert current(page).formula == "sales ~ size"


def test_a_lag_in_a_panel_is_offered_within_each_series(open_page):
    panel = SHOPS[["sales", "area"]].assign(shop=[*"abcdef"] * 10, year=np.repeat(range(2001, 2011), 6))
    page = open_page(panel, "sales ~ area")
    shown = dialog(page, dialog="variable", variable="sales", **{page_option(Name("sales")): "Lag"})
    fields = {own.get("name"): own.get("value") for _, own, _ in nodes(shown)}
    assert (fields["time"], fields["panel"]) == ("year", "shop")


def test_a_shortened_level_keeps_the_name_of_its_column():
    names = [
        "fill(`Lot Frontage`)[missing]",
        "fill(cut(Pulse, c(-Inf, 66, Inf)))[(66,Inf]]",
        "fill(x)[missing]",
    ]
    assert short_names(names, 22) == ["Lot Frontage[missing]", "Pulse[(66,Inf]]", "fill(x)[missing]"]


def test_the_response_is_never_offered_filling(open_page):
    shown = as_text(dialog(open_page(SHOPS, "rent ~ area + grade"), dialog="lost cases"))
    assert "The response is never filled." in shown and "Keep missing as a level: grade" in shown
    assert ": rent" not in shown
