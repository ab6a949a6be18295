"""A table for a journal and a report for a client, made by pointing and then printed."""

import json
import re

from playwright.sync_api import expect

from tests.browser.test_export import download
from tests.printing import latex_pages, word_pages

WAGES = "lwage ~ educ + black + hisp + exper + I(exper^2) + married + union"


def saved(user, button, path):
    download(user, button).save_as(path)
    return path


def test_the_wage_table_fits_on_one_page(new_user, server, shared_data, need, tmp_path):
    user = new_user(width=1366, height=700).upload(server, shared_data / "work" / "wagepan.csv")
    user.enter("Formula", WAGES).click("Model options").choose("Cluster by", "nr").click("Close")
    user.enter("Formula", f"{WAGES} + factor(year)")
    user.enter("Formula", "lwage ~ I(exper^2) + married + union + factor(year) + factor(nr)")
    user.enter("Formula", "union ~ educ + black + married").click("Logistic").tab("Table")
    for step in (3, 4, 5):
        user.page.get_by_label("Add a column").select_option(str(step))
        user.settle()
    for place in (1, 2, 3):
        user.click(f"Move column {place} later")
    for place, name in enumerate(["Pooled", "Year effects", "Fixed effects", "Logit"], 1):
        user.enter(f"Name of column {place}", name)
    user.enter("Title of the table", "Wages and union membership").tick("Stars").click("Name and fold rows…")
    names = {
        "lwage": "Log wage",
        "educ": "Years of schooling",
        "exper": "Experience",
        "union": "Union member",
    }
    names |= {"black": "Black", "hisp": "Hispanic", "married": "Married"}
    for variable, name in (names | {"factor(year)": "Year", "factor(nr)": "Person"}).items():
        user.page.get_by_label(f"Name for {variable}", exact=True).fill(name)
    user.click("Save").finished().screenshot("table-of-models")

    # Oracle: R's fixest, in checks.json.
    checks = json.loads((shared_data / "work" / "checks.json").read_text())
    union = [
        checks[f"wages_{kind}_clustered"]["coefficients"]["union"] for kind in ("pooled", "fixed_effects")
    ]
    rows = user.table("Wages and union membership")
    assert rows["Union member"][1:] == [*(f"{own['estimate']:.3f}***" for own in union), ""]
    assert rows["Year effects"] == ["No", "Yes", "Yes", "No"]
    assert rows["Person effects"] == ["No", "No", "Yes", "No"]
    assert rows["N"] == ["4,360"] * 4

    word = word_pages(need, saved(user, "Word: table of models", tmp_path / "wages.docx"))
    latex = latex_pages(need, saved(user, "LaTeX: table of models", tmp_path / "wages.tex"))
    for (page,) in (word, latex):
        assert re.search(r"Pooled +Year effects +Fixed", page)
        assert re.search(rf"\({union[0]['se']:.3f}\) +\({union[1]['se']:.3f}\)", page)
        assert "2.124" in page  # The odds ratio of black: exp(0.7531).
        assert "clustered by Person (545 clusters)" in page


AMES = (
    "log(SalePrice) ~ log(`Gr Liv Area`) + `Overall Qual` + ns(`Year Built`, 4) + fill(`Lot Frontage`)"
    " + lump(Neighborhood, 30)"
)


def test_a_clients_report_on_ames_has_at_most_six_pages(new_user, server, shared_data, need, tmp_path):
    user = new_user(width=1366, height=700).upload(server, shared_data / "work" / "ames.csv")
    user.enter("Formula", "SalePrice ~ `Overall Qual`")
    user.click("More for SalePrice").click("Column").enter("Unit", "$").enter("Formula", AMES)
    user.tab("Inference").click("Add to the report: Shares of R²")
    assert user.text("#done").startswith("Added to the report.")
    user.click("Export").click("Compose").choose("Begin again", "Client’s summary")
    user.enter("Title of the report", "What houses in Ames sell for")
    user.click("Move section 5 earlier").click("Move section 4 earlier")
    user.page.get_by_label("Text of section 3").fill("Size & quality <b>matter</b> most.")
    user.page.keyboard.press("Escape")  # Closing the dialog keeps what was being typed.
    user.settle().enter("Formula", "log(SalePrice) ~ `Lot Area`").click("Export").click("Compose").finished()
    user.screenshot("report")
    assert "Size & quality <b>matter</b> most." in user.text(".report-preview")

    user.page.get_by_label("Text of section 5").fill("Typed last.")
    expect(user.page.locator('.report-preview [data-draft="Typed last."]')).to_be_in_viewport()
    pages = word_pages(need, saved(user, "Word: your report", tmp_path / "ames.docx"))
    first, whole = " ".join(pages[0].split()), " ".join(" ".join(pages).split())
    assert len(pages) <= 6
    assert "84% of the variation" in first  # Oracle: R, in checks.json.
    for words in ("What houses in Ames sell for", "The typical error in SalePrice is $14,", "Main effects"):
        assert words in first
    order = [
        "Tests of terms",
        "Shares of R²",
        "matter",
        "Checks of the model",
        "Typed last.",
        "Doubts.",
        "3 models looked at",
    ]
    assert sorted(order, key=whole.index) == order
    assert "Lot Area" not in whole  # Each section stays with its step.
