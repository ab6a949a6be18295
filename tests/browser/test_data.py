"""The Data tab, as a user drives it. Oracle: the files that the tests write."""

import numpy as np
import pytest

from components.framework.controls import BLANK

TREES = """Trees of the north wood

tree;soil;price;height;planted
Ash;1;1,250;12;01/02/2020
Box;2;2,400;-200;03/04/2020
Elm;1;3,100;19;05/06/2020
Fir;2;4,750;26;07/08/2020
Oak;1;5,200;28;09/10/2020
Yew;2;6,900;37;11/12/2020
"""
PLAIN = (
    "tree,x,z,y\nAsh,1,2,3.1\nBox,2,1,3.9\nElm,3,5,6.2\nFir,4,3,7.8\nOak,5,8,10.1\nYew,6,4,11.7\nBay,7,9,20\n"
)


@pytest.fixture
def file(tmp_path):
    def write(text, name="trees.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def kind(user, column):
    return user.page.get_by_label(f"Kind of {column}", exact=True).input_value()


def test_questions_and_overruling_before_there_is_a_model(user, server, file):
    address = user.upload(server, file(TREES)).page.url
    user.screenshot("data-questions")
    assert "The table starts at row 3" in user.text(".data-notes")
    assert (kind(user, "price"), kind(user, "planted")) == ("text", "text")
    user.click("1,234 is over a thousand").click("01/02 is 1 February").choose("Kind of soil", "Category")
    user.click("Reading options").enter("Missing codes", "-200").screenshot("data-options")
    assert user.table("Rows")["5"] == [" 2", "Box", "2", "2400", "–", "2020-04-03"]
    assert user.table("Columns")["soil"][2] == "2 levels"
    user.enter("Header row", "99")
    assert "No rows of data are left" in user.text("#problem")
    user.enter("Header row", "3").enter("Last row", "8").choose("Label cases by", "Case numbers")
    assert user.table("Rows")["9"][:2] == [" Past the last row", "Yew"]
    user.click("Row 5 is a case", "checkbox")
    user.open(address)
    assert user.text(".data-top h2") == "4 cases, 5 columns"
    assert user.page.get_by_role("combobox", name="Label cases by").input_value() == BLANK


def test_one_click_takes_the_names_from_a_second_header(user, server, file):
    user.upload(server, file("Name,Inputs,More inputs,Output\n" + PLAIN)).click("Use as header")
    assert list(user.table("Columns")) == ["tree", "x", "z", "y"]
    assert user.text(".data-top h2") == "7 cases, 4 columns"


def test_another_reading_of_a_modelled_file_is_a_new_workspace(user, server, file):
    address = user.upload(server, file(PLAIN)).page.url
    user.enter("Formula", "y ~ x").tab("Data").choose("Kind of z", "Category")  # A kind changes in place.
    user.click("Reading options").enter("Missing codes", "-1").screenshot("data-pending")
    assert user.click("Discard").page.get_by_label("Missing codes").input_value() == ""
    user.enter("Missing codes", "-1")
    with user.page.expect_navigation():
        user.page.get_by_role("button", name="Apply in a new workspace").click()
    assert user.settle().page.url != address
    assert "Everything still applies" in user.text(".replayed")
    assert (user.formula(), kind(user.tab("Data"), "z")) == ("y ~ x", "category")
    assert kind(user.open(address).click("Undo").tab("Data"), "z") == "number"


def test_a_reading_that_fails_says_why_and_changes_nothing(user, server, file):
    address = user.upload(server, file(PLAIN)).page.url
    user.enter("Formula", "y ~ x").tab("Data").choose("Kind of tree", "Number")
    with user.page.expect_navigation():
        user.page.get_by_role("button", name="Apply in a new workspace").click()
    assert "no entry that reads as a number" in user.settle().text("#problem")
    assert (user.page.url, kind(user, "tree")) == (address, "text")


def test_replacing_the_data(user, server, file):
    user.upload(server, file(PLAIN)).enter("Formula", "y ~ x + z")
    user.click_case("Studentized", "Bay").page.get_by_role("button", name="Flag", exact=True).click()
    user.settle().tab("Data").click("Replace the data").screenshot("data-replace")
    corrected = "tree,x,y\nBay,7,20\nAsh,1,3.1\nElm,3,6.2\nFir,4,7.8\nOak,5,10.1\nYew,6,12.7\n"
    with user.page.expect_navigation():
        user.page.locator(".modal input[type=file]").set_input_files(file(corrected, "corrected.csv"))
    user.settle().screenshot("data-replayed")
    assert "The term “z” no longer applies" in user.text(".replayed")
    coefficients = user.table()
    assert list(coefficients) == ["Intercept", "x", "Bay"]
    slope = np.polyfit([1, 3, 4, 5, 6], [3.1, 6.2, 7.8, 10.1, 12.7], 1)[0]
    assert float(coefficients["x"][0]) == pytest.approx(slope, abs=1e-3)
    assert not user.click("Got it").open(user.page.url).page.locator(".replayed").count()


def test_choosing_a_sheet(user, server, shared_data):
    user.upload(server, shared_data / "formats" / "datasets.xlsx").choose("Sheet", "quakes")
    assert user.screenshot("data-sheet").text(".data-top h2") == "1,000 cases, 5 columns"


def test_five_thousand_columns(user, server, file):
    rows = [[f"gene {n}" for n in range(5_000)], *np.random.default_rng(1).normal(size=(40, 5_000)).round(3)]
    user.upload(server, file("".join(",".join(map(str, row)) + "\n" for row in rows)))
    assert next(iter(user.click("Later columns").screenshot("data-wide").table("Columns"))) == "gene 25"
    assert list(user.enter("Find a column", "gene 4999").table("Columns")) == ["gene 4999"]
