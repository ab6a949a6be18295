"""Getting into a class, and back to one's work, in a browser that someone else may have used."""

from html import unescape
from re import findall

import pytest

from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.classes import close_class, create_class
from workspace.classroom.joining import join_class, new_recovery_key
from workspace.classroom.people import host_person, invite_instructor, new_person, open_invitations
from workspace.classroom.students import every_version, hand_in, students_of

PAGE = {"Accept": "text/html"}


@pytest.fixture
def taught(site):
    return create_class(site.store, make_workspace(site.store, host_person(site.store)), "Regression 1", "")


def student(site, taught, name):
    person = new_person(site.store)
    workspace = open_workspace(site.store, person, join_class(site.store, person, taught.key, name))
    hand_in(site.store, workspace, 1, f"By {name}")
    return workspace


def press(browser, page, label):
    """Sends the page's form as that button would."""
    fields = dict(findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
    (button,) = findall(rf"<button([^>]*)>{label}", page.text)
    fields |= dict(findall(r'name="(\w+)" value="([^"]*)"', button))
    (action,) = findall(r'<form method="post" action="([^"]*)"', page.text)
    data = {name: unescape(value) for name, value in fields.items()}
    # Flask's client, unlike a browser, drops the form when it follows a 307.
    while (answer := browser.post(action, data=data, headers=PAGE)).status_code == 307:
        action = answer.location
    return browser.get(answer.location) if answer.location else answer


def opens(browser, *workspaces):
    return [browser.get(f"/w/{workspace.id}").status_code == 200 for workspace in workspaces]


def handed(site, taught):
    return [one.hand_in.note for one in every_version(site.store, taught)]


def test_a_second_student_at_one_computer_is_asked_and_gets_their_own_workspace(site, taught):
    first = student(site, taught, "Student 1")
    browser = site.browser(first.person)
    assert "I am Student 1" in browser.get(f"/join?key={taught.key}", follow_redirects=True).text
    asked = browser.post("/join", data={"code": taught.code, "name": "Student 2"}, headers=PAGE)
    assert "Who is this?" in asked.text and len(students_of(site.store, taught)) == 1
    landed = [press(browser, asked, "I am someone else").request.path for _ in range(2)]
    _, second = students_of(site.store, taught)
    assert landed == [f"/w/{second.workspace_id}"] * 2 and second.name == "Student 2"
    assert opens(browser, first) + opens(site.browser(first.person), first) == [False, True]
    assert handed(site, taught) == ["By Student 1"]


def test_the_same_student_is_not_asked_however_the_name_is_typed(site, taught):
    theirs = student(site, taught, "Élève 1")
    again = {"code": taught.code, "name": "E\u0301LE\u0300VE  1"}
    assert site.browser(theirs.person).post("/join", data=again).location == f"/w/{theirs.id}"
    assert "already joined" in site.browser().post("/join", data=again).json["problem"]


def test_a_closed_class_signs_nobody_out(site, taught):
    first = student(site, taught, "Student 1")
    close_class(site.store, taught, True)
    browser = site.browser(first.person)
    answer = browser.post("/join", data={"code": taught.code, "name": "Student 2"}, headers=PAGE)
    assert (answer.status_code, opens(browser, first)) == (403, [True])


def test_a_student_who_joins_at_the_lectern_does_not_become_the_host(site, taught):
    browser = site.host()
    asked = browser.post("/join", data={"code": taught.code, "name": "Student 1"})
    assert taught.instructor.key not in asked.text
    press(browser, asked, "I am someone else")
    assert browser.get(f"/c/{taught.id}").status_code == 404 and len(students_of(site.store, taught)) == 1


def test_an_invitation_opened_in_a_student_s_browser_does_not_make_them_an_instructor(site, taught):
    theirs = student(site, taught, "Student 1")
    invite_instructor(site.store)
    browser, form = (
        site.browser(theirs.person),
        {"key": open_invitations(site.store)[0], "name": "Instructor 2"},
    )
    asked = browser.post("/invitation", data=form)
    assert [press(browser, asked, "I am someone else").request.path for _ in range(2)] == ["/classes"] * 2
    assert site.browser(theirs.person).get("/classes").status_code == 403


@pytest.mark.parametrize(("answer", "both"), [("I am someone else", False), ("I am Student 2 too", True)])
def test_a_recovery_link_in_a_browser_that_is_in_the_class_deletes_nothing(site, taught, answer, both):
    lost, other = student(site, taught, "Student 1"), student(site, taught, "Student 2")
    browser, key = site.browser(other.person), new_recovery_key(site.store, taught, lost)
    asked = press(browser, browser.get(f"/return?key={key}", follow_redirects=True), "Yes, open my work")
    assert [press(browser, asked, answer).request.path for _ in range(2)] == [f"/w/{lost.id}"] * 2
    assert opens(browser, lost, other) == [True, both]
    assert opens(site.browser(other.person), lost, other) == [both, True]
    assert handed(site, taught) == ["By Student 1", "By Student 2"]
    assert press(site.browser(), asked, answer).status_code == 404


def test_bringing_work_along_says_whose_it_is_and_deletes_nothing(site, taught):
    laptop, phone = student(site, taught, "Student 1"), student(site, taught, "Student 1 phone")
    browser = site.browser(phone.person)
    asked = browser.get(f"/enter?key={laptop.person.key}", follow_redirects=True)
    assert "<b>Student 1 phone</b> for Regression 1" in asked.text
    press(browser, asked, "Go on, and bring that work along")
    assert opens(browser, laptop, phone) == [True, True]
    assert handed(site, taught) == ["By Student 1", "By Student 1 phone"]


@pytest.mark.parametrize(
    ("server", "headers", "asks"),
    [
        ("http://192.0.2.1", {}, True),  # On plain HTTP a browser does not say where a link was.
        ("http://localhost", {"Referer": "http://other.example/"}, True),
        ("https://192.0.2.1", {"Sec-Fetch-Site": "same-site"}, True),
        ("https://192.0.2.1", {"Sec-Fetch-Site": "none"}, False),
    ],
)
def test_a_personal_link_signs_in_unasked_only_if_known_to_be_opened_by_hand(site, server, headers, asks):
    workspace, browser = make_workspace(site.store), site.browser()
    browser.get(f"/enter?key={workspace.person.key}", base_url=server, headers=headers)
    assert browser.get(f"/w/{workspace.id}", base_url=server).status_code == (404 if asks else 200)
