"""A spliced list reads as the plain one does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.pipeline.spliced import Spliced

some = st.lists(st.integers(), max_size=4)


@given(some, some, some, st.slices(12))
def test_it_reads_as_the_whole_list(before, middle, after, part):
    whole, spliced = before + middle + after, Spliced(before, len(middle), lambda: middle, after)
    assert (list(spliced), spliced[part]) == (whole, whole[part])
    assert [spliced[place] for place in range(-len(whole), len(whole))] == whole + whole
    with pytest.raises(IndexError):
        spliced[len(whole)]


def test_the_ends_are_read_without_the_middle():
    spliced = Spliced("ab", 100_000, pytest.fail, "yz")
    assert (len(spliced), spliced[1], spliced[-2:]) == (100_004, "b", ["y", "z"])
