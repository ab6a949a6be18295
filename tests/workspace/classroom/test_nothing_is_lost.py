"""Enrolments and hand-ins outlast whatever students do, and go only when the instructor says so."""

import random
from contextlib import suppress

import pytest

from problems import Problem
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.belongings import belongings_of, move_belongings
from workspace.classroom.classes import create_class
from workspace.classroom.joining import join_class, new_recovery_key, recover
from workspace.classroom.people import host_person, new_person
from workspace.classroom.students import every_version, hand_in, remove_student, students_of
from workspace.history.steps import add_step, spec_of
from workspace.refusals import Forbidden, Unavailable
from workspace.sharing import become_reader, share, share_key
from workspace.storage.tables import classes, enrolments, hand_ins, steps, workspaces
from workspace.workspaces import delete_workspace, fork_workspace


@pytest.fixture
def taught(store):
    return create_class(store, make_workspace(store, host_person(store)), "Regression 1", "")


@pytest.fixture
def theirs(store, taught):
    person = new_person(store)
    workspace = open_workspace(store, person, join_class(store, person, taught.key, "Student 1"))
    hand_in(store, workspace, 1, "First")
    return workspace


def notes(store, taught):
    return [(student.name, student.hand_in.note) for student in every_version(store, taught)]


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_joins_recoveries_and_merges_loses_a_hand_in(store, taught, seed):
    # Oracle: a ledger kept here, to which things are only ever added.
    draw, host = random.Random(seed), taught.instructor
    other = create_class(store, make_workspace(store, host), "Regression 2", "")
    people = [new_person(store) for _ in range(4)]
    enrolled, owners, handed, links = {}, {}, [], []

    def join(person):
        one, name = draw.choice([taught, other]), f"Student {draw.randrange(6)}"
        workspace_id = join_class(store, person, one.key, name)
        assert enrolled.setdefault(workspace_id, (one, name)) == (one, name)
        assert owners.setdefault(workspace_id, person) == person

    def hand(_):
        workspace_id, note = draw.choice(list(owners)), f"Note {len(handed)}"
        workspace = open_workspace(store, owners[workspace_id], workspace_id)
        step = add_step(store, workspace, 1, spec_of(store, workspace, 1))
        hand_in(store, workspace, step, note)
        handed.append((workspace_id, step, note))

    def ask_for_a_link(_):
        workspace = open_workspace(store, host, draw.choice(list(owners)))
        links.append(new_recovery_key(store, enrolled[workspace.id][0], workspace))

    def open_a_link(person):
        owners[recover(store, person, draw.choice(links[-2:] or [""]))] = person

    def merge(giver):
        move_belongings(store, giver, taker := draw.choice(people))
        owners.update({workspace_id: taker for workspace_id, owner in owners.items() if owner == giver})

    def tidy(_):
        workspace_id = draw.choice(list(owners))
        workspace = open_workspace(store, owners[workspace_id], workspace_id)
        delete_workspace(store, fork_workspace(store, workspace))
        delete_workspace(store, workspace)

    join(people[0])
    for _ in range(60):
        with suppress(Problem):
            draw.choice([join, join, hand, hand, ask_for_a_link, open_a_link, merge, tidy])(
                draw.choice(people)
            )
        kept = [*every_version(store, taught), *every_version(store, other)]
        assert sorted((one.workspace_id, one.step, one.hand_in.note) for one in kept) == sorted(handed)
        held = {
            one.workspace_id: (person, one.name)
            for person in people
            for one in belongings_of(store, person).enrolments
        }
        assert held == {key: (owners[key], name) for key, (_, name) in enrolled.items()}
    assert len(handed) > 5 and len(enrolled) > 3


def test_every_version_is_kept_and_the_latest_counts(store, taught, theirs):
    hand_in(store, theirs, 1, "First")
    hand_in(store, theirs, 1, "Second", {"sections": ["Summary"]})
    assert notes(store, taught) == [("Student 1", "First"), ("Student 1", "Second")]
    assert [student.hand_in.note for student in students_of(store, taught, handed_in=True)] == ["Second"]
    with store.transaction() as connection:
        rows = connection.execute(hand_ins.select().order_by(hand_ins.c.version))
        assert [row.document for row in rows] == [None, {"sections": ["Summary"]}]


@pytest.mark.parametrize("table", [classes, workspaces, steps, enrolments], ids=str)
def test_the_database_refuses_to_delete_what_a_hand_in_rests_on(store, taught, theirs, table):
    with pytest.raises(Unavailable), store.transaction() as connection:
        connection.execute(table.delete())
    assert notes(store, taught) == [("Student 1", "First")]


def test_removing_a_student_deletes_only_the_hand_ins_that_the_instructor_knew_of(store, taught, theirs):
    seen = open_workspace(store, taught.instructor, theirs.id)
    hand_in(store, theirs, 1, "Second")
    with pytest.raises(Problem, match="has just handed in"):
        remove_student(store, taught, seen, versions=1)
    assert len(notes(store, taught)) == 2
    remove_student(store, taught, seen, versions=2)
    assert not students_of(store, taught) and open_workspace(store, theirs.person, theirs.id).can_edit


def test_a_merge_brings_what_was_shared_and_never_an_instructor_s_classes(store, taught, theirs):
    shared, laptop = make_workspace(store), new_person(store)
    share(store, shared)
    become_reader(store, theirs.person, share_key(store, shared))
    move_belongings(store, theirs.person, laptop)
    assert open_workspace(store, laptop, shared.id).role == "reader"
    with pytest.raises(Forbidden):
        move_belongings(store, taught.instructor, laptop)
