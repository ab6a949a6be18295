"""A slip of the hand neither loses what was typed nor does anything twice."""

import pytest
from playwright.sync_api import expect

from tests.browser.lesson import create_class, join, link


@pytest.fixture
def analyst(user, server):
    return user.example(server, "statecrime")


def changes(user):
    return user.page.locator(".step .change").all_inner_texts()[1:]


def slip(user):
    """Both ways of dismissing a dialog by accident."""
    user.page.mouse.click(5, 400)
    user.page.keyboard.press("Escape")
    user.page.wait_for_timeout(100)
    return user.settle()


def test_a_dialog_with_typing_in_it_closes_only_by_its_button(analyst):
    page = analyst.page
    analyst.click("Case table").click("Select Alaska", "checkbox")
    for dismiss in (lambda: page.keyboard.press("Escape"), lambda: page.mouse.click(5, 400)):
        analyst.click("Note on step 1")
        dismiss()
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.get_by_role("button", name="Note on step 1")).to_be_focused()
    assert "Alaska" in analyst.settle().text(".selection")

    analyst.click("Note on step 1").page.keyboard.type("a long thought")
    assert "not saved yet" in slip(analyst).text("#done")
    assert "a long thought" in analyst.click("Save note").text(".steps")

    value = page.get_by_label("Value", exact=True)
    analyst.click("Model options").choose("Variable", "urban")
    value.fill("50")
    slip(analyst).choose("Confidence level", "90%")  # Which draws the dialog again.
    assert value.input_value() == "50"
    analyst.click("Keep only these cases").page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    analyst.settle().click("Model options")
    value.fill("unwanted")
    analyst.click("Close").click("Model options")
    assert value.input_value() == ""


def test_a_hand_in_and_a_task_outlast_slips_and_polls(new_user, server):
    instructor = create_class(new_user(), server, "Regression 3")
    student = join(new_user(), link(instructor, "Link to the class"), "Student 1")
    instructor.tab("Manage").page.get_by_label("Task").fill("Half written")
    student.click("Hand in").page.keyboard.type("Urban adds nothing.")
    slip(student).page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    student.click("Hand in this step")
    instructor.page.get_by_text("1 handed in").wait_for()
    assert instructor.page.get_by_label("Task").input_value() == "Half written"
    assert instructor.tab("Hand-ins").table("Hand-ins")["Student 1"][-1] == "Urban adds nothing."


@pytest.mark.parametrize("pause", [0, 400])
def test_a_double_click_on_flag_flags_once(analyst, pause):
    """With a pause, the second click lands on whatever has taken the button's place."""
    page = analyst.click("Case table").click("Select Alaska", "checkbox").page
    page.get_by_label("Reason").fill("Far north")
    page.get_by_role("button", name="Flag", exact=True).hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(pause)
    assert changes(analyst.settle()) == ["Flag Alaska"]
    assert page.locator(".notices .alert, .selection.active, .modal").count() == 0
    assert analyst.click("Select Texas", "checkbox").page.get_by_label("Reason").input_value() == ""


def test_a_double_click_on_undo_goes_back_twice(analyst):
    analyst.tick("white", "single").page.get_by_role("button", name="Undo").dblclick()
    assert analyst.settle().text("[aria-current=step] .step-number") == "1"


def test_arrow_keys_in_a_list_make_one_step_at_the_end(analyst):
    page, response = analyst.page, analyst.page.get_by_role("combobox", name="Response")

    def press(*keys):
        response.focus()
        for key in keys:
            page.keyboard.press(key)
        return analyst.settle()

    # The list runs violent, murder, hs_grad, poverty, single, white, urban.
    assert changes(press("ArrowDown", "ArrowDown", "p", "Escape")) == []
    assert response.input_value() == "murder"
    assert (
        press("ArrowDown", "ArrowDown", "ArrowDown", "Enter").formula()
        == "single ~ poverty + hs_grad + urban"
    )
    assert changes(press("ArrowDown", "Tab")) == ["Response single", "Response white"]


def test_a_refused_choice_goes_back(analyst):
    analyst.enter("Formula", "murder ~ 0 + poverty").enter("Formula", "murder ~ 1").click("Model options")
    analyst.tick("Intercept")
    expect(analyst.page.locator("#problem")).to_be_visible()
    expect(analyst.page.get_by_role("checkbox", name="Intercept")).to_be_checked()


def test_showing_cases_clears_an_old_search(analyst):
    analyst.enter("Filter", "murder < 20").click("Case table").page.get_by_label("Search cases").fill(
        "dakota"
    )
    analyst.settle().page.locator(".count button").click()
    analyst.settle().click("Show in the case table")
    assert analyst.page.get_by_label("Search cases").input_value() == ""
    assert [row[1] for row in analyst.table("Cases").values()] == ["District of Columbia"]
    assert analyst.page.locator("table.cases tbody tr").count() == 1


def test_typing_in_the_formula_outlasts_a_redraw_and_escape_takes_it_back(analyst):
    before, formula = analyst.formula(), analyst.page.get_by_label("Formula", exact=True)
    formula.fill("murder ~ pov")
    assert analyst.tab("Inference").formula() == "murder ~ pov"
    formula.press("Escape")
    assert analyst.formula() == before
    assert analyst.enter("Formula", before.replace(" ", "")).formula() == before


def test_a_tab_opens_on_the_view_at_which_it_was_left(analyst):
    analyst.tab("Collinearity").click("Inference", "tab").page.keyboard.press("ArrowRight")
    assert analyst.settle().page.get_by_role("tabpanel").get_attribute("aria-label") == "Collinearity"
    expect(analyst.page.get_by_role("tab", name="Diagnostics")).to_be_focused()
