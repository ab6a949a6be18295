"""Case lists. Oracle: Python's lists."""

import pickle

from hypothesis import given
from hypothesis import strategies as st

from analysis.case_list import CaseList, joined_pieces, piece_bytes

# A piece starts at each multiple of 10,946 that is listed here.
CASES = st.lists(st.integers(1, 12) | st.sampled_from([10_946, 21_892, 2**31 - 1]), unique=True)


@given(CASES, CASES)
def test_it_behaves_as_a_list_without_repeats(one, other):
    first, second = CaseList(one), CaseList(other)
    assert list(first - second) == [case for case in one if case not in other]
    assert list(first | second) == list(dict.fromkeys(one + other))
    assert (first == second) == (one == other)
    assert {first: 1}[pickle.loads(pickle.dumps(first))]
    assert not one or joined_pieces(map(piece_bytes, first.pieces.values())) == first
