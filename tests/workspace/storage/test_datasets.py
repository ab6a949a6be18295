"""Data are stored once, within quotas, and go when nothing uses them."""

import io
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.options import ReadOptions
from problems import Problem
from tests import builders
from tests.workspace.stores import CSV, Y, make_workspace
from workspace.classroom.people import host_person, new_person
from workspace.history.holdout import Holdout, drawn_rows, held_rows, open_rows
from workspace.refusals import Unavailable
from workspace.storage import files
from workspace.storage.cache import BoundedCache
from workspace.storage.datasets import dataset_of, read_upload, source_of, store_upload, whole_dataset_of
from workspace.workspaces import delete_workspace, fork_workspace, set_holdout, set_label, swap_dataset


def files_in(store):
    return {path.name for path in store.folder.iterdir()}


def test_data_go_with_the_last_workspace_that_uses_them(store, workspace):
    stored = files_in(store)
    copy = fork_workspace(store, workspace)
    assert dataset_of(store, copy) is dataset_of(store, workspace)
    delete_workspace(store, workspace)
    assert files_in(store) == stored
    delete_workspace(store, copy)
    assert (files_in(store), files.bytes_used(store), len(store.datasets.entries)) == (set(), 0, 0)


def test_reading_again_keeps_the_file_and_drops_the_old_dataset(store, workspace):
    upload, options = source_of(store, workspace)
    assert (upload.path.read_bytes(), options) == (CSV, ReadOptions())
    options = ReadOptions(missing=("25",), kinds={"z": "category"})
    swapped = swap_dataset(store, workspace, read_upload(store, workspace.person, upload, options))
    assert source_of(store, swapped) == (upload, options)
    assert files_in(store) == {upload.id, swapped.dataset_id}


def test_held_out_cases_are_out_of_sight_and_the_rest_keep_their_numbers(store, workspace):
    held = set_holdout(store, set_label(store, workspace, "z"), Holdout(0.25, 7))
    hidden = set(drawn_rows(held.holdout, 8) + 1)
    assert set(dataset_of(store, held).cases) == set(range(1, 9)) - hidden
    assert (len(hidden), len(whole_dataset_of(store, held)), dataset_of(store, held).label) == (2, 8, "z")
    assert dataset_of(store, set_holdout(store, held, replace(held.holdout, spent=True))) is dataset_of(
        store, held
    )
    first_open = min(dataset_of(store, held).cases)
    lines = [line for case, line in enumerate(CSV.splitlines(True)) if case != first_open]
    swapped = swap_dataset(store, held, make_workspace(store, csv=b"".join(lines)).dataset_id)
    assert set(dataset_of(store, swapped).column("x").values) == set(range(1, 9)) - hidden - {first_open}


def test_the_held_out_rows_follow_splitmix64():
    # Oracle: the generator in whole numbers, checked against its published first value for seed 0.
    def draws(state, count):
        for _ in range(count):
            state = value = (state + 0x9E3779B97F4A7C15) % 2**64
            value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
            yield value ^ value >> 31

    assert next(draws(0, 1)) == 0xE220A8397B1DCDAF
    ranked = sorted(range(100), key=list(draws(12345, 100)).__getitem__)
    assert drawn_rows(Holdout(0.2, 12345), 100).tolist() == sorted(ranked[:20])


@given(st.floats(0.001, 0.999), st.integers(0, 2**48), st.integers(2, 500))
def test_a_holdout_splits_the_rows_in_two(share, seed, size):
    whole = builders.dataset_of({"x": range(size)})
    held, rest = held_rows(Holdout(share, seed), whole), open_rows(Holdout(share, seed), whole)
    assert len(held) and len(rest) and abs(len(held) - share * size) <= 1
    assert sorted(np.r_[held, rest]) == list(range(size))


@pytest.mark.parametrize(
    ("limit", "message"),
    [("person_quota_mb", "each person"), ("total_quota_mb", "no room"), ("most_file_mb", "larger")],
)
def test_a_file_past_a_limit_is_refused_and_leaves_nothing(open_store, limit, message):
    store = open_store(**{limit: 1})
    with pytest.raises(Problem, match=message):
        store_upload(store, new_person(store), io.BytesIO(bytes(2**20 + 1)), "large.csv")
    assert not files_in(store)


def test_workspaces_are_counted_for_everyone_but_the_host(open_store):
    store = open_store(most_workspaces=1)
    fork_workspace(store, make_workspace(store, host_person(store)))
    with pytest.raises(Problem, match="Delete one"):
        fork_workspace(store, make_workspace(store))


def test_a_full_disk_is_unavailable_and_leaves_nothing(open_store, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    store = open_store()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Unavailable, match="out of disk space"):
        make_workspace(store)
    assert not files_in(store)


def test_the_sweep_takes_only_old_strays_that_are_provably_its_own(store, workspace, monkeypatch):
    (store.folder / "of a later state of this database").touch()
    used = files_in(store)
    store_upload(store, workspace.person, io.BytesIO(CSV), "never read.csv")
    with pytest.raises(Problem), store.transaction():
        store_upload(store, workspace.person, io.BytesIO(CSV), "rolled back.csv")
        raise Problem("Refused.", "")
    (store.spool / "left by a reader that was stopped").mkdir()
    files.sweep(store)
    assert len(files_in(store)) == len(used) + 2
    monkeypatch.setattr(files, "STRAY_SECONDS", -1)
    files.sweep(store)
    assert files_in(store) == used and not list(store.spool.iterdir())


def test_a_file_that_windows_would_not_delete_goes_in_a_later_sweep(open_store, monkeypatch):
    def in_use(_path, missing_ok):
        raise PermissionError

    workspace = make_workspace(store := open_store())
    with monkeypatch.context() as windows:
        windows.setattr(Path, "unlink", in_use)
        delete_workspace(store, workspace)
    assert len(files_in(store)) == 2
    monkeypatch.setattr(files, "STRAY_SECONDS", -1)
    files.sweep(store)
    assert not files_in(store)


def test_lost_data_are_read_again_but_never_from_a_harmed_upload(store, workspace):
    def lose_the_data():
        store.datasets.entries.clear()
        (store.folder / workspace.dataset_id).unlink()

    lose_the_data()
    mended = dataset_of(store, workspace)
    assert mended.column("y").values.tolist() == Y and "read again" in mended.notes[0]
    lose_the_data()
    os.truncate(source_of(store, workspace)[0].path, len(CSV) - 4)  # Its last 25.0 is now 2.
    assert source_of(store, workspace)[0] is None
    with pytest.raises(Problem, match=f"{workspace.dataset_id}, is missing"):
        dataset_of(store, workspace)


def test_the_cache_is_bounded_in_entries_and_bytes():
    cache = BoundedCache(3, 10, len)
    for key in ["a", "b", "c", "a", "d"]:
        cache.get(key, key.upper)
    assert list(cache.entries) == ["c", "a", "d"]
    assert cache.get("large", lambda: "x" * 11) is cache.get("large", str)
    assert list(cache.entries) == ["d", "large"]


def test_small_values_never_evict_the_last_two_large_ones():
    cache = BoundedCache(3, 10, len, large=4)
    for key in ["first" * 9, "second", "third" * 9, *"abcdefgh"]:
        cache.get(key, key.upper)
    assert list(cache.entries) == ["second", "third" * 9, "f", "g", "h"]
