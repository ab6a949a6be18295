"""What the instructor's pages and a student's banner say, as the class changes."""

import re

import pytest

from reports.documents.report import choice_of
from reports.models_tried import account_sentences
from tests.builders import spec_of
from tests.components.window import Window
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.classes import create_class, describe_class, taught_by
from workspace.classroom.joining import join_class
from workspace.classroom.people import host_person, new_person, set_closed
from workspace.classroom.students import hand_in
from workspace.history.holdout import Holdout
from workspace.history.steps import add_step
from workspace.sharing import share
from workspace.storage.datasets import dataset_of
from workspace.workspaces import figures_of, fork_workspace, set_holdout


class Room:
    def __init__(self, site):
        self.site, self.store, self.host = site, site.store, host_person(site.store)
        self.prepared = set_holdout(self.store, make_workspace(self.store, self.host), Holdout(0.25, seed=1))
        self.taught = create_class(self.store, self.prepared, "Regression 1", "Explain y.")
        self.path = f"/c/{self.taught.id}"

    def join(self, name, taught=None):
        person = new_person(self.store)
        return open_workspace(
            self.store, person, join_class(self.store, person, (taught or self.taught).key, name)
        )

    def fit(self, workspace, formula):
        dataset = dataset_of(self.store, workspace)
        spec = spec_of(dataset, formula)
        return add_step(self.store, workspace, 1, spec, figures_of(dataset, spec))

    def see(self, person, path, options=None, step=None):
        return Window(self.site.browser(person), path, step=step, options=options).open()

    def tab(self, name, **options):
        return self.see(self.host, self.path, {"tab": name, **options})


@pytest.fixture
def room(site):
    return Room(site)


def test_names_stay_hidden_in_a_new_window_and_their_numbers_stay_as_others_come_and_go(room):
    def labels():
        return dict(re.findall(r'/w/(\w+)/projector"},"(Model \d+)"', room.tab("Gallery").text))

    first, *_ = students = [room.join(f"Student {k}") for k in range(4)]
    for workspace in students:
        hand_in(room.store, workspace, 1, "Signed, Student")
    room.site.host().post(f"{room.path}/hide-names", data={"hidden": "1"})
    before = labels()
    room.site.host().post(f"{room.path}/remove", data={"workspace": first.id, "versions": "1"})
    for k in range(4, 12):
        room.join(f"Student {k}")
    del before[first.id]
    assert len(before) == 3 and before.items() <= labels().items() and len(set(labels().values())) == 11
    for tab in ("Gallery", "Compare", "Hand-ins", "Manage"):
        assert not re.search(r"Student \d|Signed", room.tab(tab).text), tab


def test_scoring_spends_the_holdout_wherever_it_is_but_in_another_class(room):
    def opened(workspace):
        again = open_workspace(room.store, workspace.person, workspace.id)
        return "No model has been scored" not in " ".join(
            account_sentences(choice_of(room.store, again, [1]).account)
        )

    theirs = room.join("Student 1")
    elsewhere = room.join("Student 2", create_class(room.store, room.prepared, "Regression 2", ""))
    watched = [theirs, fork_workspace(room.store, theirs), room.prepared, elsewhere]
    assert not any(map(opened, watched))
    room.site.host().post(f"{room.path}/score")
    assert list(map(opened, [room.join("Student 3"), *watched])) == [True, True, True, True, False]


def test_an_example_cannot_be_held_out_from_a_class(room):
    host, form = room.site.host(), {"workspace": "engel", "name": "Regression 2", "held_percent": "20"}
    assert "anyone can open it whole" in host.post("/classes", data=form).json["problem"]
    offered = [
        room.see(room.host, "/classes", {"class.source": source}).text
        for source in ("engel", make_workspace(room.store, room.host).id)
    ]
    assert ["held_percent" in text for text in offered] == [False, True]
    assert host.post("/classes", data=form | {"held_percent": "0"}).status_code == 303
    assert taught_by(room.store, room.host)[0].holdout is None


def test_a_read_only_link_does_not_undo_a_class_s_holdout_unnoticed(room):
    host, whole = room.site.host(), make_workspace(room.store, room.host)
    form = {"workspace": whole.id, "name": "Regression 2", "held_percent": "20"}
    assert host.post("/classes", data=form).status_code == 303
    dialogs = [room.see(room.host, f"/w/{one.id}", {"dialog": "share"}) for one in (whole, room.prepared)]
    assert ["are held out from Regression" in dialog.text for dialog in dialogs] == [True, False]
    share(room.store, whole)
    assert "shows them all" in host.post("/classes", data=form).json["problem"]


def test_a_class_starts_from_the_step_on_the_instructor_s_screen(room):
    form = {"workspace": room.prepared.id, "name": "Regression 2", "step": room.fit(room.prepared, "y ~ z")}
    room.site.host().post("/classes", data=form)
    theirs = room.join("Student 1", taught_by(room.store, room.host)[0])
    assert choice_of(room.store, theirs, [1]).models[1].formula == "y ~ z"


def test_students_get_neither_the_instructor_s_reasons_nor_marks_on_held_out_cases(room):
    store, prepared = (
        room.store,
        make_workspace(
            room.store, room.host, csv=b"x,y\n" + b"".join(b"%d,%d\n" % (k, k * k % 37) for k in range(40))
        ),
    )
    path = f"/w/{prepared.id}"
    marks, window = [("FlagCases", range(1, 13)), ("OmitCases", range(13, 25))], room.see(room.host, path)
    for name, cases in marks:
        window.send(name, cases=[*cases], reason="THE ANSWER")
    for case in range(25, 35):
        window.send("CorrectCell", case=case, column="y", value="99", reason="THE ANSWER")
    assert "THE ANSWER" in window.text
    taught = create_class(store, open_workspace(store, room.host, prepared.id), "Regression 2", "", 0.5)
    theirs = room.join("Student 1", taught)
    visible, spec = set(dataset_of(store, theirs).cases.tolist()), choice_of(store, theirs, [1]).models[1]
    assert [set(spec.flagged), set(spec.omitted)] == [visible & set(cases) for _, cases in marks]
    assert (
        "THE ANSWER" not in repr(spec) + room.see(theirs.person, f"/w/{theirs.id}", {"cases.open": True}).text
    )


def test_every_page_of_a_lesson_asks_again_and_a_student_sees_the_new_task(room):
    theirs = room.join("Student 1")
    describe_class(room.store, room.taught, "Regression 1b", "Explain z.")
    seen = room.see(theirs.person, f"/w/{theirs.id}")
    assert "Explain z." in seen.text and seen.shown["title.data"] == "Regression 1b"
    assert seen.receipt["poll"] and room.see(room.host, f"/w/{theirs.id}/projector").receipt["poll"]
    assert "class-clock" in room.tab("Manage").text


def test_the_projector_follows_a_student_until_a_step_is_chosen(room):
    theirs = room.join("Student 1")
    path = f"/w/{theirs.id}/projector"
    following, pinned = room.see(room.host, path), room.see(room.host, path, step=1)
    room.see(theirs.person, f"/w/{theirs.id}").send("AddTerms", terms="z")
    assert "Step 2 of 2" in following.redraw().text
    assert "Step 1 of 2" in pinned.redraw().text
    assert following.send("Replay", by=-1).step == 1


def test_hand_ins_are_what_is_scored_and_compared_once_they_are_in(room):
    theirs = room.join("Student 1")
    hand_in(room.store, theirs, room.fit(theirs, "y ~ z"), "")
    room.site.host().post(f"{room.path}/score")
    for tab in ("Held-out cases", "Compare"):
        assert "y ~ z" in room.tab(tab).text and "y ~ x" not in room.tab(tab).text
    room.join("Student 2")
    assert "1 student with no hand-in" in room.tab("Held-out cases").text
    assert "y ~ z" not in room.tab("Compare").text


def test_compared_models_stay_still_until_refresh(room):
    theirs = room.join("Student 1")
    window = room.tab("Compare")
    room.see(theirs.person, f"/w/{theirs.id}").send("SetFormula", formula="y ~ z")
    assert "compared.data" not in window.call("class.children")
    window.options["class.refreshed"] = 1
    assert "compared.data" in window.call("class.children") and "y ~ z" not in window.text
    assert "y ~ z" in str(window.call("compared-tables.children"))


def test_earlier_versions_are_listed_on_request(room):
    theirs = room.join("Student 1")
    for note in ("First thoughts", "Second thoughts"):
        hand_in(room.store, theirs, 1, note)
    shown = [room.tab("Hand-ins", **{"class.versions": every}).text for every in (False, True)]
    assert [re.findall(r"(\w+) thoughts", text) for text in shown] == [["Second"], ["First", "Second"]]
    assert "delete their 2 hand-ins" in room.tab("Manage").text


def test_one_form_sent_twice_makes_one_class(room):
    host, form = room.site.host(), {"workspace": room.prepared.id, "name": "Regression 2", "window": "1"}
    first, second, later = (
        host.post("/classes", data=sent).location for sent in (form, form, form | {"window": "2"})
    )
    assert first == second != later and len(taught_by(room.store, room.host)) == 3


def test_a_new_link_has_a_page_of_its_own(room):
    theirs = room.join("Student 1")
    path = room.site.host().post(f"{room.path}/new-link", data={"workspace": theirs.id}).location
    (key,) = set(re.findall(r"return\?key=(\w+)", room.see(room.host, path).text))
    assert key not in room.tab("Manage").text
    assert room.site.browser().post("/return", data={"key": key}).location == f"/w/{theirs.id}"
    assert "has been used" in room.see(room.host, path).text


def test_a_closed_server_promises_no_access_that_it_refuses(room):
    def promises():
        share = room.see(room.host, f"/w/{room.prepared.id}", {"dialog": "share"}).text
        return [
            "Anyone with" in share,
            "They keep their" in room.tab("Manage").text,
            "stay theirs" in room.tab("Manage").text,
        ]

    room.join("Student 1")
    assert all(promises())
    set_closed(room.store, True)
    assert not any(promises())


def test_lost_data_are_read_again_to_compare_the_models(room):
    room.join("Student 1")
    (room.store.folder / room.taught.dataset_id).unlink()
    assert "AIC" in room.tab("Compare").text
