"""Building a model forwards, comparing steps, searching and holding out, in a browser.

The figures are those that De Veaux, Velleman and Bock print for the infant-mortality data.
"""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def analyst(user, server, shared_data):
    return user.upload(server, shared_data / "textbook" / "infant_mortality_1999.csv").choose(
        "Response", "Infantmort"
    )


def flag(user, *states):
    user.click("Case table")
    for state in states:
        user.page.locator(".drawer [type=search]").fill(state)
        user.settle().click(f"Select {state}", "checkbox")
    return user.click("Flag").click("Case table")


def test_infant_mortality_forwards_and_compared(analyst):
    for name, r_squared in (("TeenBirths", "29.3%"), ("TeenDeaths", "39.1%"), ("HSdrop", "44.0%")):
        assert f" R² {r_squared}" in analyst.tick(name).text(".headline")
    assert " R² 58.9%" in flag(analyst, "New Mexico", "Texas").text(".headline")
    analyst.page.locator(".steps .go").nth(1).click()
    flag(analyst.settle().tick("CDR", "lowBW"), "South Dakota")

    analyst.click("Compare steps").click("None")
    analyst.tick("Step 6: Flag New Mexico, Texas", "Step 9: Flag South Dakota").screenshot("compare")
    fits = analyst.table("Fit on the shared cases")
    assert {name: row[2] for name, row in fits.items()} == {"Step 6": "58.9%", "Step 9": "76.6%"}
    assert "Neither model is a special case" in analyst.text(".sheet")

    analyst.page.locator(".steps .go", has_text="New Mexico").click()
    tests = analyst.settle().click("Chain to here").screenshot("hierarchical").table("Nested F-tests")
    assert [row[1] for row in tests.values()] == ["+29.3%", "+9.8%", "+4.9%", "+14.9%"]


def test_the_picker_previews_without_making_the_page_busy(analyst):
    page = analyst.page
    rows = page.locator(".candidates li")
    expect(rows.filter(has_text="TeenBirths")).to_contain_text("+27.9%")  # From statsmodels.
    analyst.click("Sort by gain")
    expect(rows.first).to_contain_text("lowBW")
    page.evaluate(
        "new MutationObserver(() => window.stirred = true)"
        ".observe(document.querySelector('main'), {attributes: true})"
    )
    expect(rows.first).to_contain_text("%")
    page.evaluate("window.stirred = false")
    before = rows.first.bounding_box()
    rows.first.hover()
    expect(page.locator("#preview .point")).to_have_count(50)
    assert rows.first.bounding_box() == before and not page.evaluate("window.stirred")
    analyst.screenshot("preview").tick("lowBW")
    expect(page.locator("#preview")).to_be_hidden()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#preview h2")).to_have_text(rows.nth(1).locator("label").inner_text())


def test_a_term_added_later_is_offered_although_another_was_unticked(analyst):
    analyst.tab("Search").tick("Offer CDR").enter("Formula", "log(Infantmort) ~ 1")
    analyst.click("Offer all").tick("Offer lowBW").enter("Formula", "log(Infantmort) ~ log(CDR)")
    boxes = analyst.page.locator("[name='offered[]']:checked")
    offered = boxes.evaluate_all("boxes => boxes.map(box => box.value)")
    assert sorted(offered) == ["CDR", "HSdrop", "TeenBirths", "TeenDeaths", "log(CDR)"]


def test_search_shuffle_and_holdout(analyst):
    page = analyst.page
    page.on("dialog", lambda question: question.accept())
    analyst.click("1 model tried").screenshot("tried").click("Go to Validation").click("Hold them out")
    assert analyst.text(".count") == "40 cases"

    analyst.tab("Search").click("Start the search")
    expect(page.locator(".found").first).to_contain_text("among 32 models", timeout=30_000)
    analyst.click("Use this model").screenshot("best-subsets")
    assert "lowBW" in analyst.formula()
    assert "follow a search" in analyst.tab("Overview").text(".overview")

    analyst.tab("Search").choose("Method", "Forward").tick("HSdrop must stay").click("Start the search")
    analyst.click("Next move")
    assert "+ lowBW" in analyst.table("Path")["1"] and "+ lowBW" not in analyst.table("Moves on offer")
    analyst.screenshot("stepwise").click("Shuffle and search")
    expect(page.locator(".sheet")).to_contain_text("Noise alone would seldom", timeout=30_000)

    analyst.click("10 held out").click("Score steps 2 and 3").screenshot("scores")
    assert [row[-1] for row in analyst.table("Hold-out of 10 cases chosen at random").values()] == ["10"] * 2
    assert "have been scored" in analyst.text(".sheet")
