"""Passes over the cases, shared among threads."""

import threading
from contextvars import Context

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import passes


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(passes, "CORES", 4)


def test_pieces_cover_each_case_once():
    for count, width in [(1, 1), (4096, 5000), (4097, 5000), (123_457, 20)]:
        cases = np.arange(count)
        assert np.array_equal(np.concatenate([cases[some] for some in passes.pieces(count, width)]), cases)


@given(st.lists(st.integers()))
def test_results_come_in_order(numbers):
    assert list(passes.each(str, numbers)) == list(map(str, numbers))


def test_threads_keep_the_callers_treatment_of_floating_errors():
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        list(passes.each(np.reciprocal, [1.0, 0.0]))


def test_a_watched_pass_keeps_to_its_thread_and_can_be_stopped():
    threads = []

    def watch(share):
        if share >= 0.5:
            raise InterruptedError

    def run():
        passes.WATCHER.set(watch)
        list(passes.each(lambda _: threads.append(threading.get_ident()), range(10)))

    with pytest.raises(InterruptedError):
        Context().run(run)
    assert threads == [threading.get_ident()] * 5
