"""Cookies, personal links, read-only links and invitations."""

from tests.workspace.stores import make_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.people import host_person, instructors, new_person, open_invitations
from workspace.sharing import share, share_key, stop_sharing

PAGE = {"Accept": "text/html"}


def test_a_personal_link_works_in_any_number_of_browsers_and_leaves_the_address(site):
    workspace = make_workspace(site.store)
    assert site.browser().get(f"/w/{workspace.id}").status_code == 404
    for _ in range(2):
        browser = site.browser()
        answer = browser.get(f"/enter?key={workspace.person.key}&to=w/{workspace.id}")
        assert answer.location == f"/w/{workspace.id}"
        assert "HttpOnly" in answer.headers["Set-Cookie"] and "SameSite=Lax" in answer.headers["Set-Cookie"]
        assert browser.get(answer.location).status_code == 200


def test_a_link_leads_only_to_our_own_pages(site):
    for target in ("//other.example", "https://other.example", "/\\other.example"):
        answer = site.browser().get("/enter", query_string={"key": host_person(site.store).key, "to": target})
        assert answer.location == "/"


def test_replacing_a_link_signs_out_every_other_browser(site):
    workspace = make_workspace(site.store)
    here, there = site.browser(workspace.person), site.browser(workspace.person)
    here.post("/you/new-link")
    assert [browser.get(f"/w/{workspace.id}").status_code for browser in (here, there)] == [200, 404]
    assert site.browser().get(f"/enter?key={workspace.person.key}").status_code == 404


def test_signing_out_leaves_the_work_to_the_link(site):
    workspace = make_workspace(site.store)
    browser = site.browser(workspace.person)
    browser.post("/you/leave")
    assert browser.get(f"/w/{workspace.id}").status_code == 404
    assert site.browser(workspace.person).get(f"/w/{workspace.id}").status_code == 200


def test_the_host_s_link_does_not_strand_work_done_before_it(site):
    workspace, key = make_workspace(site.store), host_person(site.store).key
    browser = site.browser(workspace.person)
    asked = browser.get(f"/enter?key={key}", follow_redirects=True)
    assert "bring that work along" in asked.text and key not in asked.request.url
    assert browser.get("/classes").status_code == 403
    browser.post("/enter", data={"key": key, "bring": workspace.person.id})
    assert [browser.get(path).status_code for path in ("/classes", f"/w/{workspace.id}")] == [200, 200]


def test_another_site_cannot_sign_a_browser_in_unasked(site):
    browser = site.browser()
    browser.get(f"/enter?key={host_person(site.store).key}", headers={"Sec-Fetch-Site": "cross-site"})
    assert browser.get("/classes").status_code == 403


def test_the_host_outlasts_a_restart_and_two_homes_use_two_cookies(open_site, tmp_path):
    sites = open_site(), open_site(), open_site(home=tmp_path / "other")
    first, again, other = (site.browser().get("/").headers["Set-Cookie"].split("=")[0] for site in sites)
    assert first == again != other
    assert host_person(sites[0].store) == host_person(sites[1].store)


def test_revoking_a_link_shuts_out_its_readers_but_not_from_their_forks(site):
    workspace, reader = make_workspace(site.store), site.browser()
    share(site.store, workspace)
    link = f"/shared?key={share_key(site.store, workspace)}"
    assert reader.get(link).location == f"/w/{workspace.id}"
    fork = reader.post(f"/w/{workspace.id}/fork").location
    stop_sharing(site.store, workspace)
    assert [reader.get(path).status_code for path in (link, f"/w/{workspace.id}", fork)] == [404, 404, 200]


def test_an_invitation_makes_one_instructor_whom_the_host_can_remove(site):
    host, guest = site.host(), site.browser()
    host.post("/host/invite")
    (key,) = open_invitations(site.store)
    assert key in guest.get(f"/invitation?key={key}", follow_redirects=True).text
    assert guest.post("/invitation", data={"key": key, "name": "Instructor 2"}).location == "/classes"
    assert site.browser().post("/invitation", data={"key": key, "name": "Instructor 3"}).status_code == 404
    assert (guest.get("/classes").status_code, guest.post("/host/invite").status_code) == (200, 403)
    host.post("/host/remove", data={"person": instructors(site.store)[0].id})
    assert guest.get("/classes").status_code == 403


def test_a_closed_server_admits_only_its_classes(site):
    taught = create_class(site.store, make_workspace(site.store, host_person(site.store)), "Regression 1", "")
    earlier = make_workspace(site.store, new_person(site.store))
    site.host().post("/host/close", data={"closed": "1"})
    browser = site.browser(earlier.person)
    assert browser.get("/", headers=PAGE).location == "/join"
    assert browser.post("/upload", data=b"x,y\n1,2").status_code == 403
    assert browser.get(f"/w/{earlier.id}").status_code == 403
    joined = browser.post("/join", data={"code": taught.spaced_code, "name": "Student 1"})
    assert [browser.get(path).status_code for path in ("/", joined.location, f"/w/{earlier.id}")] == [200] * 3
