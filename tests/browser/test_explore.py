"""Exploring by pointing, names that fit their plot, the start page, and a student's phone."""

from PIL import Image
from playwright.sync_api import expect

from tests.browser.lesson import create_class, follow, join, link

NAMES = """plot => [...plot.querySelectorAll(".textpoint text")].filter(text => !text.style.visibility)
    .map(text => text.getBoundingClientRect()).map(b => [b.left, b.top + 2, b.right, b.bottom - 2])"""


def test_from_a_plot_to_the_model_and_a_case(new_user, server):
    user = new_user(width=1366, height=700, color_scheme="dark").example(server, "statecrime").tab("Plot")
    user.choose("X", "single").finished().click("Add to the model")
    assert user.formula() == "murder ~ poverty + hs_grad + urban + single"
    user.finished().click_case("murder against single", "District of Columbia").click("Details")
    assert user.table("Values of the case")["murder"][::2] == ["24.2", "the highest"]
    user.click("Close").click("Plot tools: murder against single")
    with user.page.expect_download() as download:
        user.click("Save as PNG")
    assert Image.open(download.value.path()).getpixel((2, 2))[:3] == (255, 255, 255)

    plot = user.tab("Influence").finished().page.locator(".canvas > div").first
    boxes, frame = plot.evaluate(NAMES), plot.bounding_box()
    assert boxes and all(frame["x"] <= box[0] and box[2] <= frame["x"] + frame["width"] for box in boxes)
    for at, (left, top, right, bottom) in enumerate(boxes):
        assert not any(left < b[2] and b[0] < right and top < b[3] and b[1] < bottom for b in boxes[:at])


def test_the_start_page_finds_and_renames_a_workspace(user, server):
    for name in ("engel", "longley", "stackloss", "statecrime"):
        user.example(server, name)
    assert user.open(server.address).page.evaluate("[...document.images].every(one => one.naturalWidth)")
    user.page.get_by_label("Search your workspaces").fill("FOODEXP")
    expect(user.page.locator(".recent li")).to_have_count(1)
    user.page.get_by_role("button", name="Rename Engel").click()
    user.page.get_by_label("Name", exact=True).fill("Budgets")
    assert follow(user, "Rename").text(".recent li:first-child").startswith("Budgets")


def test_a_student_does_the_task_on_a_phone(user, new_user, server):
    invitation = link(create_class(user, server, "On the bus"), "Link to the class")
    phone = join(new_user(width=375, height=667, has_touch=True, is_mobile=True), invitation, "Student 1")
    for tab in phone.page.get_by_role("tab").all():
        expect(tab).to_be_in_viewport(ratio=0.99)
    assert phone.click("Read it all").text(".modal p").endswith("Say why.")
    phone.click("Close").click("Variables").tick("single").click("Variables").tab("Plot").finished()
    phone.plot("murder against").scroll_into_view_if_needed()
    highest = min(phone.points("murder against").values(), key=lambda point: point["y"])
    phone.page.touchscreen.tap(highest["x"], highest["y"])
    phone.click("Flag").click("Hand in").click("Hand in this step")
    assert "Handed in step 3" in phone.text(".banner")
