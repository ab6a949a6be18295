"""Joining, handing in, closing and recovering, with who may open what."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from analysis.model.spec import ModelSpec
from problems import Problem
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom import joining
from workspace.classroom.belongings import move_belongings
from workspace.classroom.classes import close_class, create_class, delete_class, open_class, replace_code
from workspace.classroom.joining import join_class, key_for_code, new_recovery_key, recover
from workspace.classroom.people import host_person, new_person
from workspace.classroom.students import assignment_of, hand_in, students_of
from workspace.history.steps import add_step, spec_of, steps_of
from workspace.refusals import Forbidden, NotFound, TooMany
from workspace.storage.datasets import dataset_of, source_of
from workspace.workspaces import (
    delete_workspace,
    fork_workspace,
    recent_workspaces,
    set_holdout,
    swap_dataset,
)


@pytest.fixture
def taught(store):
    prepared = make_workspace(store, host_person(store))
    add_step(store, prepared, 1, ModelSpec())
    made = create_class(store, prepared, "Regression 1", "Explain y.", 0.25)
    delete_workspace(store, prepared)
    return made


def join(store, taught, name, network=""):
    person = new_person(store)
    return open_workspace(store, person, join_class(store, person, taught.key, name, network))


def test_students_branch_from_one_copy_of_the_data(store, taught):
    with ThreadPoolExecutor(6) as threads:
        first, second, *_ = threads.map(lambda k: join(store, taught, f"Student {k}"), range(12))
    assert len(students_of(store, taught)) == 12 and len(list(store.folder.iterdir())) == 2
    assert dataset_of(store, first) is dataset_of(store, second)
    assert ([step.n for step in steps_of(store, first)], spec_of(store, first, 1).formula) == ([6], "y ~ x")
    assert join_class(store, first.person, taught.key, "STUDENT  0") == first.id
    with pytest.raises(Problem, match="already joined"):
        join(store, taught, " student  1")


def test_the_instructor_reads_and_classmates_do_not(store, taught):
    first, second = join(store, taught, "Student 1"), join(store, taught, "Student 2")
    assert not open_workspace(store, taught.instructor, first.id).can_edit
    with pytest.raises(Forbidden):
        open_workspace(store, taught.instructor, first.id, "edit")
    with pytest.raises(NotFound):
        open_workspace(store, second.person, first.id)
    with pytest.raises(NotFound):
        open_class(store, first.person, taught.id)


def test_a_student_cannot_undo_the_class_s_holdout_even_in_a_fork(store, taught):
    theirs = join(store, taught, "Student 1")
    for workspace in (theirs, fork_workspace(store, theirs)):
        assert not workspace.holdout.may_open and len(dataset_of(store, workspace)) == 6
        with pytest.raises(Forbidden):
            set_holdout(store, workspace, None)
        with pytest.raises(Forbidden):
            swap_dataset(store, workspace, workspace.dataset_id)


def test_a_fork_does_not_give_away_the_instructor_s_original_file(store):
    prepared = make_workspace(store, host_person(store))
    theirs = join(store, create_class(store, prepared, "Regression 2", ""), "Student 1")
    assert source_of(store, fork_workspace(store, theirs))[0] is None
    assert source_of(store, fork_workspace(store, prepared))[0].name == "sites.csv"


def test_a_hand_in_stays_at_its_step_and_closing_freezes_the_class(store, taught):
    theirs = join(store, taught, "Student 1")
    join(store, taught, "Student 2")
    number = add_step(store, theirs, 1, spec_of(store, theirs, 1))
    hand_in(store, theirs, number, "Mine")
    (student,) = students_of(store, taught, handed_in=True)
    assert (student.name, student.step, assignment_of(store, theirs).hand_in.note) == ("Student 1", 2, "Mine")
    close_class(store, taught, True)
    theirs = open_workspace(store, theirs.person, theirs.id)
    with pytest.raises(Forbidden, match="closed"):
        hand_in(store, theirs, 1, "Late")
    with pytest.raises(Forbidden, match="closed"):
        join(store, taught, "Student 3")
    assert fork_workspace(store, theirs).can_edit


def test_deleting_a_class_spares_forks_and_then_frees_the_data(store, taught):
    theirs = join(store, taught, "Student 1")
    copy = fork_workspace(store, theirs)
    with pytest.raises(Forbidden):
        delete_workspace(store, theirs)
    delete_class(store, taught)
    assert [kept.id for kept in recent_workspaces(store, theirs.person)] == [copy.id]
    delete_workspace(store, copy)
    assert not list(store.folder.iterdir())


def test_a_recovery_link_hands_over_one_workspace_once(store, taught):
    lost = join(store, taught, "Student 1")
    private = make_workspace(store, lost.person)
    again = join(store, taught, "Student 1 again")
    key = new_recovery_key(store, taught, lost)
    with pytest.raises(Forbidden, match="for your student"):
        recover(store, taught.instructor, key)
    assert recover(store, again.person, key) == lost.id
    assert {kept.id: kept.class_id for kept in recent_workspaces(store, again.person)} == {
        lost.id: taught.id,
        again.id: taught.id,
    }
    assert [kept.id for kept in recent_workspaces(store, lost.person)] == [private.id]
    with pytest.raises(NotFound):
        recover(store, new_person(store), key)


def test_two_browsers_in_one_class_merge_without_losing_work(store, taught):
    laptop, phone = join(store, taught, "Student 1"), join(store, taught, "Student 1 phone")
    move_belongings(store, phone.person, laptop.person)
    assert {kept.id for kept in recent_workspaces(store, laptop.person)} == {laptop.id, phone.id}
    assert [student.name for student in students_of(store, taught)] == ["Student 1", "Student 1 phone"]


def test_guessing_is_limited_without_locking_out_the_class(store, taught, monkeypatch):
    monkeypatch.setattr(joining, "MAX_GUESSES_PER_NETWORK", 10)
    join(store, taught, "Student 1", "hall")
    for network in ("hall", "elsewhere"):
        guesser = new_person(store)
        for _ in range(10):
            with pytest.raises(Problem, match="No class"):
                key_for_code(store, guesser, "AAAAAAAA", network)
        with pytest.raises(TooMany):
            key_for_code(store, guesser, taught.code, network)
    with pytest.raises(TooMany):
        key_for_code(store, new_person(store), taught.code, "elsewhere")
    assert key_for_code(store, new_person(store), taught.spaced_code.lower(), "hall") == taught.key
    assert join(store, taught, "Student 2", "elsewhere").class_id == taught.id


def test_a_replaced_link_stops_working(store, taught):
    replace_code(store, taught)
    with pytest.raises(NotFound):
        join(store, taught, "Student 1")
