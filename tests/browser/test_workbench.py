"""The workbench in a real browser: picking, looking, selecting and going back."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.spatial import KDTree

from tests.browser.journey import click_top_bar, coaster_journey, go_to_step


def saved(folder, frame):
    frame.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def normal_table(rows, columns, seed=1):
    values = np.random.default_rng(seed).normal(size=(rows, columns + 1)).round(4)
    frame = pd.DataFrame(values[:, 1:], columns=[f"x{i}" for i in range(1, columns + 1)])
    return frame.assign(y=(frame.x1 + values[:, 0]).round(4))


def test_the_coaster_journey(user, own_server, shared_data):
    def restart():
        own_server.kill()
        own_server.start()

    coaster_journey(user, own_server, shared_data / "textbook" / "coasters_2014.csv", restart)


@pytest.mark.parametrize("name", ["statecrime", "gapminder", "longley", "engel", "stackloss"])
def test_an_example_opens_with_every_panel_drawn(user, server, name):
    user.example(server, name).screenshot(f"example-{name}")
    assert len(user.table()) >= 2
    assert len(user.points("Scatterplot")) == len(user.points("Studentized")) >= 16
    assert user.plot("Leverage").locator(".bars .point").count() > 2
    user.open(server.address)
    assert user.page.locator(".recent li").count() == 1


@pytest.mark.parametrize("count", [0, 1, 3, 12])
def test_the_matrix_at_any_number_of_predictors(user, server, tmp_path, count):
    frame = normal_table(120, 12)
    user.upload(server, saved(tmp_path, frame))
    user.enter("Formula", "y ~ " + " + ".join(["1", *frame.columns[:count]])).screenshot(f"matrix-{count}")
    if count:
        if count > 5:
            user.click("Whole matrix")
        assert len(user.points("Scatterplot")) == 120
        for plot, cells in (("Scatterplot", count * (count + 1) // 2), ("Studentized", 1)):
            due, painted = (np.array(places) for places in user.painted(plot))
            assert len(due) == len(painted) == 120 * cells
            assert KDTree(painted).query(due)[0].max() < 0.5  # Pixels.
        # Oracle: pandas.
        said = f"{'x1' if count > 1 else 'Correlation'} {frame.y.corr(frame.x1):.2f}"
        assert said in user.page.locator(".canvas").first.get_attribute("aria-label")
    else:
        assert user.plot("Histogram of y").locator(".bars .point").count() > 0


def test_a_bad_formula_says_why_and_loses_nothing(user, server):
    user.example(server, "stackloss").enter("Formula", "STACKLOSS ~ AIRFLW")
    assert "Did you mean “AIRFLOW”?" in user.text("#problem")
    assert user.formula() == "STACKLOSS ~ AIRFLW"
    assert (len(user.table()), user.page.locator(".step").count()) == (4, 1)
    user.enter("Formula", "STACKLOSS~AIRFLOW*WATERTEMP")
    assert user.formula() == "STACKLOSS ~ AIRFLOW + WATERTEMP + AIRFLOW:WATERTEMP"
    assert not user.page.get_by_role("checkbox", name="ACIDCONC").is_checked()


def test_undo_redo_notes_and_stars(user, server):
    user.example(server, "stackloss").tick("ACIDCONC", "WATERTEMP")
    for keys in ["Control+z", "Control+z", "Control+Shift+z"]:
        user.page.keyboard.press(keys)
    assert user.settle().formula() == "STACKLOSS ~ AIRFLOW + WATERTEMP"
    user.click("Star step 2").click("Note on step 2")
    user.page.keyboard.type("best so far")
    user.click("Save note").tick("AIRFLOW").click("Undo").click("Redo")
    assert user.formula() == "STACKLOSS ~ WATERTEMP"
    user.open(user.page.url).click("Starred steps only")
    assert user.page.locator(".step").count() == 2
    assert "best so far" in user.text(".steps")


def test_the_case_table_by_keyboard(user, server):
    user.example(server, "statecrime").click("Case table").click("Cook's D")
    user.page.locator("table.cases tbody input").first.focus()
    for key in ["Space", "ArrowDown", "Space"]:
        user.page.keyboard.press(key)
    assert "District of Columbia" in user.settle().selected_in("Studentized")
    assert len(user.selected_in("Scatterplot matrix")) == 2
    user.click("Omit")
    assert "49 of 51 cases (2 omitted)" in user.text(".headline")
    assert len(user.points("Studentized")) == 51
    user.page.locator(".count button").click()
    assert "District of Columbia" in user.settle().text(".modal")
    user.click("Show in the case table").click("Restore")
    assert user.text(".count") == "51 cases"
    user.page.get_by_label("Search cases").fill("dakota")
    user.settle().click("Select these 2")
    assert user.selected_in("Studentized") == {"North Dakota", "South Dakota"}


@pytest.mark.parametrize("tool", ["box", "lasso"])
def test_a_drag_selects_among_all_cases_not_only_those_drawn(user, server, tmp_path, tool):
    frame = normal_table(20_000, 1)
    frame["x1"] = np.where(frame.x1 > 0.5, frame.x1 + 10, frame.x1)
    user.upload(server, saved(tmp_path, frame)).enter("Formula", "y ~ x1")
    assert 2_000 <= len(user.points("Scatterplot")) < 3_000
    user.click("Plot tools: Scatterplot").click(f"Select with a {tool}")
    area = user.plot("Scatterplot").locator(".nsewdrag").bounding_box()
    left, top = area["x"] + 0.55 * area["width"], area["y"] + 1
    right, bottom = area["x"] + area["width"] - 1, area["y"] + area["height"] - 1
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    user.drag(*(corners[::2] if tool == "box" else corners)).screenshot(f"drag-{tool}")
    assert f"{(frame.x1 > 5).sum():,} cases selected" in user.text(".selection")
    assert len(user.selected_in("Studentized")) > 1_000
    # Oracle: statsmodels.
    leverage = smf.ols("y ~ x1", frame).fit().get_influence().hat_matrix_diag
    assert f"Case {leverage.argmax() + 1}" in click_top_bar(user).selected_in("Studentized")


def test_users_text_stays_text(user, server, tmp_path):
    name, label = "<img src=x onerror=alert(1)>", "<a href='http://localhost:1'>%{x}</a>"
    frame = normal_table(12, 2).rename(columns={"x1": name})
    frame.insert(0, "who", [label, *(f"unit {letter}" for letter in "abcdefghijk")])
    frame.loc[0, "y"] = 50
    user.upload(server, saved(tmp_path, frame)).choose("Response", "y").tick(name)
    assert name in user.plot("Scatterplot").text_content()
    assert label[:19] in user.plot("Studentized").text_content()
    user.click("Case table").click(f"Select {label}", "checkbox").click("Flag")
    assert list(user.table()) == ["Intercept", name, label]
    assert user.page.locator(".workbench img, .canvas a").count() == 0


def test_many_columns_and_columns_that_would_explode(user, server, tmp_path):
    frame = normal_table(600, 500)
    frame.insert(0, "who", [f"person {i}" for i in range(600)])
    frame.insert(1, "day", pd.date_range("2020-01-01", periods=600).astype(str))
    frame.insert(2, "town", [f"town {i % 80}" for i in range(600)])
    user.upload(server, saved(tmp_path, frame)).choose("Response", "y").tick("day", "town")
    assert user.page.get_by_role("checkbox", name="who").is_disabled()
    assert "80 levels" in user.text(".modal")
    user.page.keyboard.press("Escape")
    user.settle().page.get_by_label("Search variables").fill("x499")
    user.settle().tick("x499")
    assert list(user.table()) == ["Intercept", "day", "x499"]


def test_a_long_history_folds(user, server):
    user.example(server, "stackloss")
    user.page.get_by_role("checkbox", name="ACIDCONC").evaluate(
        "box => Array(200).fill().map(() => box.click())"
    )
    user.settle().screenshot("history-200")
    assert user.text("[aria-current=step] .step-number") == "201"
    assert user.page.locator(".step").count() < 60
    user.page.locator(".fold button").click()
    assert user.settle().page.locator(".step").count() == 201
    go_to_step(user, user.text(".step:first-child .change"))
    assert user.text("[aria-current=step] .step-number") == "1"


def test_the_first_example_has_a_tour_and_the_second_has_none(new_user, server):
    user = new_user(tour=True).example(server, "statecrime").click("Next").screenshot("tour")
    assert "2 of 5" in user.text(".tour")
    assert user.click("Skip the tour").page.locator(".tour").count() == 0
    assert user.example(server, "engel").page.locator(".tour").count() == 0


def test_the_main_journey_by_keyboard_alone(user, server):
    def reach(name):
        for _ in range(250):
            user.page.keyboard.press("Tab")
            described = "e => e.ariaLabel || e.labels?.[0]?.innerText || e.innerText || ''"
            if user.page.evaluate(f"({described})(document.activeElement)").strip().startswith(name):
                return
        pytest.fail(f"Tab never reaches {name}")

    def press(name, key="Enter"):
        reach(name)
        user.page.keyboard.press(key)
        user.settle()

    user.open(server.address)
    reach("Crime in the US states")
    with user.page.expect_navigation():
        user.page.keyboard.press("Enter")
    user.settle()
    press("single", "Space")
    press("Case table")
    user.page.locator("table.cases").wait_for()
    press("Select Alaska", "Space")
    press("Flag")
    assert list(user.table())[-2:] == ["single", "Alaska"]
    press("1\n")
    assert user.formula() == "murder ~ poverty + hs_grad + urban"
