"""No edit is lost or doubled, whatever the network, the server or another tab does."""

import pytest
from playwright.sync_api import expect

CALLBACKS = "**/_dash-update-component*"
FULL = "STACKLOSS ~ AIRFLOW + WATERTEMP + ACIDCONC"


def box(user, name):
    return user.page.get_by_role("checkbox", name=name, exact=True)


def changes(user):
    return user.page.locator(".step .change").all_inner_texts()[1:]


def test_quick_clicks_all_count_when_the_first_answer_is_late(user, server):
    user.example(server, "stackloss").enter("Formula", "STACKLOSS ~ AIRFLOW")
    held = []

    def hold_the_first_edit(route):
        held.append(route) if not held and "TickColumn" in route.request.post_data else route.continue_()

    user.page.route(CALLBACKS, hold_the_first_edit)
    box(user, "WATERTEMP").click()
    user.page.wait_for_timeout(40)
    box(user, "ACIDCONC").click()
    assert user.page.get_attribute("main", "aria-busy") == "true"
    held[0].continue_()
    assert user.settle().formula() == FULL
    assert changes(user)[1:] == ["+ WATERTEMP", "+ ACIDCONC"]
    assert "ACIDCONC" in user.plot("Scatterplot matrix").text_content()


def test_an_edit_undone_before_its_answer_leaves_no_trace_in_the_panels(user, server):
    before, held = user.example(server, "stackloss").table(), []

    def hold_the_edit(route):
        held.append(route) if not held and "DropColumn" in route.request.post_data else route.continue_()

    user.page.route(CALLBACKS, hold_the_edit)
    box(user, "ACIDCONC").click()
    user.page.wait_for_timeout(200)
    user.page.keyboard.press("Control+z")
    held[0].continue_()
    assert (user.settle().table(), user.formula()) == (before, FULL)
    assert "ACIDCONC" in user.plot("Scatterplot matrix").text_content()


def test_an_edit_whose_answer_is_lost_is_applied_once(user, server):
    user.example(server, "stackloss").tick("ACIDCONC", "WATERTEMP")
    lost = []

    def lose_one_answer(route):
        if lost or "Undo" not in route.request.post_data:
            return route.continue_()
        lost.append(route.fetch())
        route.abort()

    user.page.route(CALLBACKS, lose_one_answer)
    assert user.click("Undo").formula() == "STACKLOSS ~ AIRFLOW + WATERTEMP"
    assert lost


def test_edits_wait_for_a_server_that_is_down(user, own_server):
    user.example(own_server, "stackloss")
    own_server.kill()
    box(user, "ACIDCONC").click()
    box(user, "WATERTEMP").click()
    user.page.get_by_text("last 2 changes are kept").wait_for()
    assert "cannot be reached" in user.screenshot("unreachable").text("#offline")
    own_server.start()
    assert user.settle().formula() == "STACKLOSS ~ AIRFLOW"
    assert user.page.locator(".notices .alert").count() == 0


def test_edits_outlive_a_closed_tab(user, own_server):
    address = user.example(own_server, "stackloss").page.url
    own_server.kill()
    box(user, "ACIDCONC").click()
    user.page.close()
    own_server.start()
    user.page = user.context.new_page()
    assert changes(user.open(address)) == ["− ACIDCONC"]
    assert user.formula() == "STACKLOSS ~ AIRFLOW + WATERTEMP"


def test_two_tabs_branch_from_what_each_shows(user, server):
    first = user.example(server, "stackloss").page
    user.page = second = user.context.new_page()
    user.open(first.url).tick("ACIDCONC")
    user.page = first
    assert user.tick("AIRFLOW").formula() == "STACKLOSS ~ WATERTEMP + ACIDCONC"
    user.page = second
    assert user.tick("WATERTEMP").formula() == "STACKLOSS ~ AIRFLOW"
    assert sorted(changes(user)) == ["− ACIDCONC", "− AIRFLOW", "− WATERTEMP"]


def test_only_its_owner_opens_a_workspace(new_user, server):
    address = new_user().example(server, "stackloss").page.url
    stranger = new_user()
    assert stranger.page.goto(address).status == 404
    assert "STACKLOSS" not in stranger.page.content()


def test_a_click_that_waits_for_its_turn_can_be_cancelled_for_good(user, server):
    before = user.example(server, "stackloss").finished().formula()
    waiting = {"problem": "It waits for its turn.", "hint": ""}

    def put_off(route):
        route.fulfill(
            status=503, json=waiting
        ) if "DropColumn" in route.request.post_data else route.continue_()

    user.page.route(CALLBACKS, put_off)
    box(user, "ACIDCONC").click()
    user.page.locator("#offline").get_by_role("button", name="Cancel").click()
    assert (user.settle().formula(), box(user, "ACIDCONC").is_checked()) == (before, True)
    user.page.unroute(CALLBACKS)
    assert user.open(user.page.url).formula() == before


@pytest.mark.parametrize("cancelled", [True, False])
def test_a_long_second_pass_shows_its_progress_until_it_ends_or_is_cancelled(user, server, cancelled):
    user.example(server, "stackloss").finished()
    user.tab("Diagnostics").finished()
    asked, notice = [], user.page.locator("#offline")

    def still_going(route):
        page = route.request.post_data_json["page"]
        if not (page["second_pass"] and page["options"]["tab"] == "Residuals"):
            return route.continue_()
        asked.append(page)
        receipt = {"options": {}, "progress": {"problem": "Analysing.", "hint": f"Pass {min(len(asked), 3)}"}}
        route.fulfill(json={"multi": True, "response": {"receipt": {"data": receipt}}})

    user.page.route(CALLBACKS, still_going)
    box(user, "ACIDCONC").click()
    expect(notice).to_contain_text("Pass 3")
    assert asked[0] == asked[2]  # The server knows the work by its request.
    if cancelled:
        notice.get_by_role("button", name="Cancel").click()
    else:
        user.page.unroute(CALLBACKS)
    expect(notice).to_be_hidden()
    expect(user.page.locator("#sheet")).to_contain_text("Coefficients" if cancelled else "Plausible")


@pytest.mark.parametrize("cancelled", [True, False])
def test_a_page_reloaded_while_its_click_waits_shows_the_model_before(user, server, cancelled):
    user.example(server, "stackloss").finished()
    waiting, notice = {"problem": "It waits for its turn.", "hint": ""}, user.page.locator("#offline")

    def put_off(route):
        if "DropColumn" in route.request.post_data:
            route.fulfill(status=503, json=waiting)
        else:
            route.continue_()

    user.page.route(CALLBACKS, put_off)
    box(user, "ACIDCONC").click()
    expect(notice).to_contain_text("It waits")
    user.page.on("dialog", lambda dialog: dialog.accept())
    user.page.reload()
    expect(user.page.get_by_label("Formula", exact=True)).to_have_value(FULL)
    expect(notice).to_contain_text("Your last change is kept here.")
    if cancelled:
        notice.get_by_role("button", name="Cancel").click()
    user.page.unroute(CALLBACKS)
    expect(notice).to_be_hidden()
    expected = FULL if cancelled else "STACKLOSS ~ AIRFLOW + WATERTEMP"
    expect(user.page.get_by_label("Formula", exact=True)).to_have_value(expected)
    assert user.open(user.page.url).formula() == expected
