"""Steps and windows: nothing acknowledged is lost, and nothing is applied twice."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import select

from analysis.case_list import CaseList
from analysis.model.edits import AddTerms, OmitCases, RestoreCases
from analysis.model.spec import ModelSpec
from problems import Problem
from reports.history import change_texts
from tests.builders import dataset_of
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.people import new_person
from workspace.history.step import Figures
from workspace.history.steps import (
    add_step,
    annotate,
    restore_history,
    spec_of,
    step_of,
    steps_of,
    whole_specs_of,
)
from workspace.history.windows import Window, apply_once, window_of
from workspace.refusals import Forbidden
from workspace.sharing import become_reader, share, share_key
from workspace.storage import case_lists, tables
from workspace.workspaces import insert_workspace


def omit(store, workspace, case, before=lambda: None):
    def action(window):
        spec = replace(spec_of(store, workspace, window.step), omitted=CaseList([case]))
        before()
        number = add_step(store, workspace, window.step, spec, Figures(7, 0.5, 1.0))
        return replace(window, step=number, tip=number, selection=b"\x00\x01")

    return action


def test_the_first_step_holds_the_first_model(store, workspace):
    (first,) = steps_of(store, workspace)
    # Oracle: R, lm(y ~ x), R² 0.854245 on 8 cases.
    assert (first.parent, first.n) == (None, 8)
    assert first.figures.adj_r_squared == pytest.approx(1 - (1 - 0.854245) * 7 / 6, abs=1e-6)
    assert spec_of(store, make_workspace(store, formula=None), 1) == ModelSpec()


def test_a_repeated_command_is_applied_once_and_another_server_sees_it(store, workspace, open_store):
    window = window_of(store, workspace, "a")
    assert window == Window("a", 0, 1, 1, b"")
    results = [apply_once(store, workspace, window, 1, omit(store, workspace, 8)) for _ in range(2)]
    assert results == [Window("a", 1, 2, 2, b"\x00\x01")] * 2
    other = open_store(database_url=store.settings.database_url)
    there = open_workspace(other, workspace.person, workspace.id)
    assert (there.step, there.step_count, window_of(other, there, "a")) == (2, 2, results[0])
    assert list(spec_of(other, there, 2).omitted) == [8]


def test_racing_requests_apply_each_command_once(store, workspace):
    window = window_of(store, workspace, "a")
    for number in (1, 2):  # The first command inserts the window and the second updates it.
        action = omit(store, workspace, number, threading.Barrier(4, timeout=20).wait)
        with ThreadPoolExecutor(4) as threads:
            racing = [threads.submit(apply_once, store, workspace, window, number, action) for _ in range(4)]
        assert {request.result().step for request in racing} == {number + 1}
    assert change_texts(store, workspace, steps_of(store, workspace)[1:]) == {
        2: "Omit Site 1",
        3: "Omit Site 2; Restore Site 1",
    }


def test_windows_editing_together_each_keep_their_own_branch(store, workspace):
    def edit(case):
        window = window_of(store, workspace, f"window {case}")
        for number in range(1, 11):
            window = apply_once(store, workspace, window, number, omit(store, workspace, case))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(edit, range(1, 5)))
    steps = steps_of(store, workspace)
    assert [step.number for step in steps] == list(range(1, 42))
    specs = whole_specs_of(store, workspace)
    assert all(step.parent == 1 or specs[step.parent - 1] == specs[step.number - 1] for step in steps[1:])


def test_a_slow_action_does_not_hold_up_other_people(store, workspace):
    other = make_workspace(store)

    def someone_else_edits():
        with ThreadPoolExecutor(1) as threads:
            threads.submit(add_step, store, other, 1, ModelSpec()).result(10)

    apply_once(
        store, workspace, window_of(store, workspace, "a"), 1, omit(store, workspace, 1, someone_else_edits)
    )
    assert len(steps_of(store, other)) == 2


def test_a_failed_command_stores_nothing(store, workspace):
    def fail(window):
        omit(store, workspace, 1)(window)
        raise Problem("No.", "Not so.")

    with pytest.raises(Problem):
        apply_once(store, workspace, window_of(store, workspace, "a"), 1, fail)
    assert window_of(store, workspace, "a").applied == 0
    assert add_step(store, workspace, 1, ModelSpec()) == 2


def test_a_reader_moves_only_their_own_window(store, workspace):
    apply_once(store, workspace, window_of(store, workspace, "a"), 1, omit(store, workspace, 8))
    share(store, workspace)
    reader = new_person(store)
    theirs = open_workspace(store, reader, become_reader(store, reader, share_key(store, workspace)))
    window = apply_once(store, theirs, window_of(store, theirs, "a"), 1, lambda now: replace(now, step=1))
    assert window.step == 1
    assert window_of(store, workspace, "a").step == open_workspace(store, reader, workspace.id).step == 2
    with pytest.raises(Forbidden):
        apply_once(store, theirs, window, 2, omit(store, theirs, 1))
    with pytest.raises(Forbidden):
        annotate(store, theirs, 1, starred=True)


def test_any_text_can_be_a_note(store, workspace):
    annotate(store, workspace, 1, note="'; DROP TABLE steps; -- \0é😀\ud800", starred=True)
    annotate(store, workspace, 1, starred=False)
    step = step_of(store, workspace, 1)
    assert (step.note, step.starred) == ("'; DROP TABLE steps; -- é😀?", False)


def test_an_absent_step_is_a_problem(store, workspace):
    for number in (0, 2, 10**30, "1", None):
        with pytest.raises(Problem, match="no such step"):
            spec_of(store, workspace, number)
    with pytest.raises(Problem, match="no such step"):
        add_step(store, workspace, 2, ModelSpec())


def test_after_many_cases_are_omitted_a_step_stores_only_what_changed(store, workspace):
    def stored_bytes():
        with store.transaction() as connection:
            pieces = connection.scalars(select(tables.case_pieces.c.cases)).all()
            return len(str(connection.execute(tables.steps.select()).all())) + sum(map(len, pieces))

    dataset = dataset_of({"x": np.zeros(1_000_000), "z": 0.0})
    many = np.random.default_rng(0).choice(1_000_000, 300_000, replace=False) + 1
    specs, sizes = [spec_of(store, workspace, 1)], []
    for edit in (OmitCases(many.tolist(), "A pilot"), AddTerms("z"), RestoreCases((int(many[0]),))):
        specs.append(edit.apply(specs[-1], dataset))
        add_step(store, workspace, len(specs) - 1, specs[-1])
        sizes.append(stored_bytes())
    assert sizes[0] < 400_000 and sizes[1] - sizes[0] < 2_000 and sizes[2] - sizes[1] < 60_000
    case_lists.RECENT.forget(lambda _: True)
    assert whole_specs_of(store, workspace) == specs
    assert list(spec_of(store, workspace, 4).omitted) == sorted(many[1:])


def test_a_history_can_be_restored_whole(store, workspace):
    annotate(store, workspace, add_step(store, workspace, 1, ModelSpec()), "Why", True)
    history = list(zip(steps_of(store, workspace), whole_specs_of(store, workspace), strict=True))
    copy = insert_workspace(store, workspace.person, "Copy", workspace.dataset_id, None)
    restore_history(store, copy, history, 2, 2)
    assert list(zip(steps_of(store, copy), whole_specs_of(store, copy), strict=True)) == history
    with pytest.raises(Problem, match="tree"):
        restore_history(store, copy, history[1:], 1, 1)
