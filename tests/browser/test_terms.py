"""Building terms and reading the Inference tab, by clicks alone."""


def test_burger_king_interaction(user, server, shared_data):
    # Oracle: De Veaux, Velleman and Bock, chapter 29.
    user.upload(server, shared_data / "textbook" / "burger_king_32.csv").choose("Response", "Calories")
    user.click("Add a term").choose("First", "Carbs").choose("Second", "Meat").click("Add the interaction")
    assert "R² 78.1%" in user.text(".headline")
    user.tab("Inference")
    assert (
        user.table("Equations")["Meat is 0"][1]
        .replace("\u00a0", " ")
        .startswith("predicted Calories = 137.4 +")
    )
    assert user.table("Analysis of variance")["Regression"][3] == "33.20"
    user.click("More for Carbs").click("Use: sqrt(Carbs)")
    assert user.formula() == "Calories ~ sqrt(Carbs) + Meat + sqrt(Carbs):Meat"
    user.click("More for Carbs").click("Use: Carbs")
    assert "R² 78.1%" in user.text(".headline")


def test_an_exact_fit_reads_as_one(user, server, shared_data):
    user.upload(server, shared_data / "textbook" / "perfect.csv").choose("Response", "y").tick("x1", "x2")
    user.tab("Inference")
    assert "The fit is exact" in user.text(".inference")
    assert user.table("Tests of terms")["x1"][2:4] == ["–", "–"]
    user.click("More for y")
    assert "The fit is exact" in user.text(".advice")
    assert "exact fit" in user.text(".rung.chosen")


def test_categories_powers_options_and_groups(user, server, shared_data):
    user.upload(server, shared_data / "textbook" / "coasters_2014.csv").choose("Response", "Speed")
    user.tick("Height", "Track").click("More for Track").choose("Baseline", "Wood").click("Close")
    assert "Track[Steel]" in user.table()
    user.click("Add a term").click("Second order").click("Complete the second-order model")
    assert user.formula() == "Speed ~ Height + Track + I(Height^2) + Height:Track"
    user.click("More for Height").click("Shape").choose("Powers", "Centred").click("Use: polynomial")
    assert "I((Height - " in user.formula()
    user.click("More for Opened").click("Shape").click("Treat as a category")
    user.click("More for Opened").click("Levels").tick("Merge 2000", "Merge 2003").click("Merge the ticked")
    user.click("Apply").page.locator('table[aria-label=Coefficients] [aria-expanded="false"]').click()
    assert "factor(Opened)[2000 + 2003]" in user.settle().table()
    user.tick("Opened").click("Add a term").click("Derived").choose("Left", "A number…").choose(
        "Right", "Speed"
    )
    user.page.get_by_label("Left number").fill("1000")
    user.click("Use as the response")
    assert user.formula().startswith("I(1000/Speed) ~")

    user.click("Model options").choose("Standard errors", "Robust (HC3)").choose("Confidence level", "90%")
    user.choose("Weights", "Height").tick("Intercept").choose("Variable", "Height").enter("Value", "50")
    user.click("Close")
    assert user.text(".in-force") == "Weights: Height No intercept Robust errors (HC3) 90% intervals"
    assert user.page.get_by_label("Filter", exact=True).input_value() == "Height > 50"
    user.click("Add a term").click("Indicator").choose("Variable", "Track").tick("Wood").click(
        "Add the indicator"
    )
    assert 'I(Track == "Wood")' in user.formula()

    user.click("Case table")
    for row in (0, 1):
        user.page.locator("table.cases tbody input").nth(row).click()
    user.settle().click("Group")
    assert "cases(1, 2)" in user.table()
