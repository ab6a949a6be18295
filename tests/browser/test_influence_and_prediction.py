"""The Influence, Effects and Predict tabs, as a user drives them."""

import csv
import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.builders import EDGE_CASES


def build(user, server, path, response, *predictors):
    return user.upload(server, path).choose("Response", response).tick(*predictors)


@pytest.fixture
def edge_file(tmp_path):
    pd.DataFrame(EDGE_CASES | {"k": ["01", "east", "west"] * 2 + ["east", "west"]}).to_csv(
        tmp_path / "e.csv", index=False
    )
    return tmp_path / "e.csv"


def upload_table(user, path, text):
    path.write_text(text)
    user.page.get_by_label("Upload a table").set_input_files(path)
    user.page.get_by_text(path.name).first.wait_for()
    user.page.wait_for_selector('table[aria-label="Predictions"]')
    return user.settle().page.get_by_role("link", name="Download CSV").last


def test_burger_king_by_clicks(user, server, shared_data):
    # Oracle: De Veaux, Velleman and Bock, chapter 29. F is the square of the interaction's t, 3.613.
    build(user, server, shared_data / "textbook" / "burger_king_32.csv", "Calories", "Carbs", "Meat")
    user.tab("Effects").click("Lines by group").click("Test whether they are parallel")
    assert "F(1, 28) = 13.06" in user.text(".parallel")
    assert len(user.points("Lines by group")) == 32
    user.click("Let the slopes differ").screenshot("lines-by-group")
    assert "78.1%" in user.text(".headline")
    user.tab("Predict").enter("Value of Carbs", "53").choose("Value of Meat", "1")
    assert user.text(".predicted") == "Predicted Calories 737.1"


def test_the_clock_auction(user, server, shared_data):
    # Oracle: McClave, Benson and Sincich, chapter 11.
    build(user, server, shared_data / "textbook" / "gfclocks.csv", "PRICE", "AGE", "NUMBIDS")
    user.tab("Predict").enter("Value of AGE", "150").enter("Value of NUMBIDS", "10").screenshot("predict")
    assert user.text('[aria-label="95% confidence interval"]').endswith("1,381.4 to 1,481.9")
    assert user.text('[aria-label="95% prediction interval"]').endswith("1,154.1 to 1,709.3")
    assert user.page.locator(".beyond").count() == 0

    user.tab("Effects").screenshot("profiler")
    assert "1,431.7" in user.text(".held-prediction")
    user.page.get_by_label("Slider for NUMBIDS").press("ArrowRight")
    expect(user.page.locator(".held-prediction b")).to_have_text(re.compile(r"1,517\.6"))  # 85.95 more.
    user.settle().click("Surface").screenshot("surface")
    drawn = user.plot("Surface").evaluate("plot => plot._fullLayout.scene._scene.glplot.objects.length")
    assert drawn == 2

    user.tab("Predict").enter("Value of AGE", "190").enter("Value of NUMBIDS", "15")
    assert "Each value is in range" in user.text(".beyond")


def test_an_exact_fit_reads_as_one_in_every_panel(user, server, shared_data):
    build(user, server, shared_data / "textbook" / "perfect.csv", "y", "x1", "x2").tab("Influence")
    panels = user.page.locator(".sheet .card").all_inner_texts()
    assert ["exact" in text for text in panels] == [True] * 6
    for look in (lambda: user.tab("Effects"), lambda: user.click("Surface"), lambda: user.tab("Predict")):
        assert "The fit is exact" in look().text(".sheet")
        assert not re.search(r"NaN|\de[-−]\d", user.text(".sheet"))


def test_the_cases_that_a_slope_rests_on_are_previewed_before_any_edit(user, server, edge_file):
    build(user, server, edge_file, "y", "z").tab("Influence")
    assert next(iter(user.table("Most influential"))) == "Case 8"
    user.click("Select for significance").screenshot("influence")
    assert user.selected_in("Leverage against") == user.selected_in("Partial regression") == {"Case 8"}
    # Oracle: numpy.polyfit, with and without case 8.
    assert user.table("With and without")["z"][0:3:2] == ["1.456", "1.113"]
    user.tab("Overview").click("Preview")
    assert user.table("With and without")["Cases"][0:3:2] == ["8", "7"]
    user.click("Omit them")
    assert user.table()["z"][0] == "1.113"


def test_reset_clears_what_was_typed(user, server):
    income = user.example(server, "engel").tab("Predict").page.get_by_label("Value of income")
    typical, predicted = income.input_value(), user.text(".predicted")
    income.fill("3000")
    assert user.settle().text(".predicted") != predicted
    user.click("Reset")
    assert (income.input_value(), user.text(".predicted")) == (typical, predicted)


def test_an_uploaded_table_is_predicted_and_downloaded(user, server, edge_file, tmp_path):
    build(user, server, edge_file, "y", "k").tab("Predict")
    link = upload_table(user, tmp_path / "new.csv", "who,k\n=1+1,01\nb,01\nc,03\n")
    # Oracle: the mean of level 01.
    assert [float(row[0]) for row in list(user.table("Predictions").values())[:2]] == [5.45, 5.45]
    with user.page.expect_download() as download:
        link.click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert (rows[0]["who"], float(rows[0]["Predicted y"])) == ("'=1+1", pytest.approx(5.45))
    assert (rows[2]["Predicted y"], rows[2]["Remark"]) == ("", "No case in the fit has k “03”.")


def test_a_table_is_its_uploader_s_alone_and_goes_when_removed(new_user, server, edge_file, tmp_path):
    owner, other = (build(new_user(), server, edge_file, "y", "x").tab("Predict") for _ in range(2))
    href = upload_table(owner, tmp_path / "new.csv", "x\n5\n").get_attribute("href")
    (table,) = parse_qs(urlsplit(href).query)["table"]

    def status(user, table):
        address = f"{user.page.url.partition('?')[0]}/predictions.csv?step=3&table={table}"
        return user.page.evaluate("address => fetch(address).then(answer => answer.status)", address)

    assert (status(owner, table), status(other, table)) == (200, 400)
    # A workspace's own dataset may hold held-out cases.
    stored = {path.name for path in server.home.glob("data-*/*")}
    assert [name for name in stored if status(owner, name) == 200] == [table]
    owner.click("Remove")
    assert not list(server.home.glob(f"data-*/{table}"))
