"""The main job from end to end, on the roller coasters of De Veaux, Velleman and Bock, chapter 29."""

BLAST_COASTERS = ["Xcelerator", "HyperSonic XLC", "Volcano The Blast Coaster"]
PLOTS = ["Scatterplot matrix", "Studentized residuals"]


def click_top_bar(user):
    bar = user.plot("Leverage").locator(".bars").first.locator(".point path").last.bounding_box()
    return user.click_at(bar["x"] + bar["width"] / 2, bar["y"] + bar["height"] / 2)


def go_to_step(user, change):
    user.page.locator(".steps .go").filter(has=user.page.get_by_text(change, exact=True)).click()
    return user.settle()


def coaster_journey(user, server, path, restart):
    # Oracle: the figures printed in the book, and statsmodels' refits of them.
    user.upload(server, path).screenshot("journey-1-uploaded")
    user.choose("Response", "Speed").enter("Filter", "Speed < 100").tick("Height", "Drop")
    assert "105 of 197 cases" in user.text(".headline")
    assert "R² 85.7%" in user.text(".headline")
    assert all(set(BLAST_COASTERS) < set(user.points(plot)) for plot in PLOTS)

    click_top_bar(user).click("Case table").screenshot("journey-2-oblivion")
    assert [user.selected_in(plot) for plot in [*PLOTS, "Leverage"]] == [{"Oblivion"}] * 3
    assert "Oblivion" in user.text("table.cases tr.selected")

    user.click("Case table").click("Clear")
    for label in BLAST_COASTERS:
        user.click_case("Studentized residuals", label, adding=True)
    assert user.selected_in("Scatterplot matrix") == set(BLAST_COASTERS)
    user.page.get_by_label("Reason").fill("Launched, not dropped")
    user.screenshot("journey-3-selected").click("Flag").tick("Height").screenshot("journey-4-flagged")
    assert "R² 91.8%" in user.text(".headline")
    assert set(user.table()) == {"Intercept", "Drop", *BLAST_COASTERS}

    go_to_step(user, "+ Drop").tick("Length")
    history, table = user.text(".steps"), user.table()
    assert list(table) == ["Intercept", "Height", "Drop", "Length"]
    assert "− Height" in history

    restart()
    user.open(user.page.url).screenshot("journey-5-restarted")
    assert (user.text(".steps"), user.table()) == (history, table)
    go_to_step(user, "− Height")
    assert "R² 91.8%" in user.text(".headline")
    assert user.page.locator('td[data-tip*="Launched, not dropped"]').count() == 3
