"""A lesson from start to end, and sharing, as the people in them see it."""

import re

from tests.browser.lesson import create_class, follow, join, link


def test_a_lesson(new_user, server):
    instructor, first, second = create_class(new_user(), server, "Regression 1"), new_user(), new_user()
    invitation = link(instructor.screenshot("class-empty"), "Link to the class")
    instructor.click("Show how to join")
    join(first, invitation, "Student 1")
    join(second, f"{server.address}join", "=Student 2", instructor.text(".class-code").lower())
    instructor.page.get_by_text("2 students joined").wait_for()
    instructor.screenshot("class-projector").click("Close")

    assert "<b>Hand in</b> one model" in first.text(".task") and first.text(".count") == "41 cases"
    assert first.click("Read it all").text(".modal p").endswith("Say why.")
    first.click("Close").tick("urban", "single").click("Hand in")
    first.page.get_by_label("Note to your instructor").fill("Urban adds nothing.")
    first.screenshot("class-hand-in").click("Hand in this step").tick("white").screenshot("class-student")
    assert "Handed in step 3" in first.text(".banner")
    assert second.page.goto(first.page.url).status == 404
    second.screenshot("class-refused")

    card = instructor.page.get_by_role("listitem").filter(has_text="Student 1")
    card.get_by_text(first.formula()).wait_for()
    assert "Handed in" in card.inner_text()
    follow(instructor.screenshot("class-gallery"), "Student 1", "link")
    assert instructor.formula() == first.formula() and "Urban adds nothing." in instructor.text(".banner")
    instructor.screenshot("class-reading").click("First step")
    assert instructor.formula() == "murder ~ poverty + hs_grad + urban"
    instructor.click("Replay").page.get_by_text("Step 4 of 4").wait_for()
    instructor.settle().click("Handed in step 3")
    follow(instructor, "Project", "link").screenshot("class-projected")
    assert instructor.formula() == "murder ~ poverty + hs_grad + single"
    assert "Student 1" not in instructor.text("body")
    follow(follow(instructor, "Close", "link"), "Hide names")
    assert "Student" not in instructor.text("main") and "Model " in instructor.text("main")
    follow(instructor, "Show names")

    instructor.tab("Compare").page.get_by_text("the 41 cases that all these models share").wait_for()
    compared = instructor.screenshot("class-compare").table("Fit on the shared cases")
    assert compared["Student 1"][0] == first.formula() and len(compared) == 2
    instructor.page.on("dialog", lambda question: question.accept())
    follow(instructor.tab("Held-out cases"), "Score the class")
    instructor.page.get_by_text("Ranked on all 10 cases").wait_for()
    scores = instructor.screenshot("class-scores").table("Scores on the hold-out")
    assert {name: row[0] for name, row in scores.items()} == {
        "Student 1": "murder ~ poverty + hs_grad + single"
    }
    assert instructor.tab("Hand-ins").table("Hand-ins")["Student 1"][-1] == "Urban adds nothing."
    with instructor.screenshot("class-hand-ins").page.expect_download() as download:
        instructor.click("Table as CSV")
    assert download.value.suggested_filename == "Regression 1 hand-ins.csv"

    instructor.tab("Manage")
    follow(instructor, "New link", within=instructor.page.locator(".setting", has_text="Student 1"))
    first.context.clear_cookies()
    first.page.goto(link(instructor.screenshot("class-manage"), "New link for Student 1"))
    assert follow(first, "Yes, open my work").formula().endswith("single + white")
    instructor.page.get_by_text("The link has been used.").wait_for()

    follow(follow(instructor, "Back to the class", "link"), "Close the class")
    first.page.get_by_text("This class is closed").wait_for()
    first.screenshot("class-closed")
    assert "Regression 1" not in follow(instructor, "Delete the class").text("main")
    assert first.page.reload().status == 404


def test_two_students_share_a_computer_on_a_closed_server(new_user, own_server):
    instructor, computer = new_user().open(own_server.host_link), new_user()
    follow(follow(instructor, "Teach", "link"), "Close it to all but classes")
    instructor.page.get_by_label("Name of the class").fill("Regression 1")
    with instructor.page.expect_navigation():
        instructor.page.get_by_role("button", name="Create the class").dblclick()
    invitation = link(instructor, "Link to the class")
    first = join(computer, invitation, "Student 1").click("Hand in").click("Hand in this step").page.url

    computer.page.goto(invitation)
    computer.page.get_by_label("Your name").fill("Student 2")
    computer.page.get_by_role("button", name="Join").click()
    follow(computer, "I am someone else: go on as Student 2")
    assert computer.page.url != first and "Handed in" not in computer.text(".banner")
    instructor.page.get_by_text("2 students · 1 handed in").wait_for()

    instructor.tab("Manage").page.on("dialog", lambda question: question.accept())
    follow(instructor, "Remove", within=instructor.page.locator(".setting", has_text="Student 2"))
    computer.page.get_by_role("tab", name="Data").click()
    assert "open only to its classes" in computer.text("#problem")
    assert follow(instructor, "Your classes", "link").text(".recent") == "Regression 1 1 student"
    assert instructor.open(own_server.address).text("main").count("Crime in the US states") == 2


def test_a_read_only_link_is_read_forked_and_revoked(new_user, server):
    owner, reader = new_user().example(server, "stackloss"), new_user()
    owner.tick("ACIDCONC").click("Share").click("Make a read-only link").screenshot("share")
    owner.click("Copy: Read-only link").page.get_by_text("Link copied.").wait_for()
    reader.open(link(owner, "Read-only link")).screenshot("share-reader")
    assert reader.page.url == owner.page.url
    assert reader.click("Previous step").formula().endswith("ACIDCONC")
    assert follow(reader, "Fork a copy").tick("WATERTEMP").formula() == "STACKLOSS ~ AIRFLOW"
    owner.click("Revoke the link")
    assert reader.page.goto(owner.page.url).status == 404
    assert owner.open(owner.page.url).formula() == "STACKLOSS ~ AIRFLOW + WATERTEMP"


def test_a_personal_link_carries_work_to_another_browser(new_user, server):
    laptop, desktop = new_user().example(server, "engel"), new_user().example(server, "longley")
    follow(laptop.open(server.address), "Your link", "link").screenshot("your-link")
    desktop.page.goto(link(laptop, "Your personal link"))
    follow(desktop.screenshot("your-link-asks"), "Go on, and bring that work along")
    assert re.search("Longley.*Engel", desktop.text(".recent"))


def test_an_invited_instructor_makes_a_class_from_a_file(new_user, server, tmp_path):
    host, guest = new_user().open(server.host_link), new_user()
    follow(follow(host, "Teach", "link"), "Invite an instructor").page.mouse.wheel(0, 2000)
    guest.page.goto(link(host.screenshot("class-hosting"), "Invitation link"))
    guest.page.get_by_label("Your name").fill("Instructor 2")
    follow(guest, "Accept").page.get_by_label("Name of the class").fill("Statistics 2")
    (tmp_path / "lesson.csv").write_text("x,y\n1,2\n2,3\n3,5\n4,4\n")
    guest.page.locator("input[type=file]").set_input_files(tmp_path / "lesson.csv")
    guest.page.locator("option:checked", has_text="lesson.csv").wait_for(state="attached")
    student = join(new_user(), link(follow(guest, "Create the class"), "Link to the class"), "Student 1")
    assert student.text(".workspace-name h1") == "Statistics 2" and "4 cases" in student.text(".headline")
