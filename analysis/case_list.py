"""A list of case numbers as a value that stays cheap however long it is."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from propcache import cached_property

CASES_IN_A_PIECE = 1 << 14  # On average.


class CaseList:
    """Distinct case numbers, in the order given. It never changes."""

    def __init__(self, numbers: Sequence[int] | NDArray[Any] = ()) -> None:
        self.numbers = np.array(numbers, "<i4")
        self.numbers.flags.writeable = False

    @cached_property
    def pieces(self) -> dict[str, NDArray[np.int32]]:
        """Its stretches, by a digest of each.

        Whether a piece starts at a case depends on that case's number alone, so two lists that differ in
        a few cases share their other pieces.
        """
        scrambled = self.numbers.view("<u4") * np.uint32(0x9E3779B1)
        starts = np.flatnonzero(scrambled < 2**32 // CASES_IN_A_PIECE)
        pieces = np.split(self.numbers, starts)
        return {hashlib.sha256(piece.data).hexdigest()[:20]: piece for piece in pieces if len(piece)}

    def __hash__(self) -> int:
        return hash(tuple(self.pieces))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CaseList) and (self is other or list(self.pieces) == list(other.pieces))

    def __repr__(self) -> str:
        return f"CaseList({list(self) if len(self) < 20 else list(self.pieces)})"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return CaseList, (self.numbers,)

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[int]:
        yield from self.numbers.tolist()

    def __sub__(self, other: "CaseList") -> "CaseList":
        if not (self and other):
            return self
        gone = np.isin(self.numbers, other.numbers)
        return CaseList(self.numbers[~gone]) if gone.any() else self

    def __or__(self, other: "CaseList") -> "CaseList":
        """With those of the other's cases that it lacks, at the end."""
        more = other - self
        return CaseList(np.append(self.numbers, more.numbers)) if more else self

    def ascending(self) -> "CaseList":
        return CaseList(np.sort(self.numbers))


NO_CASES = CaseList()


def piece_bytes(numbers: NDArray[Any]) -> bytes:
    """The gaps between case numbers, which compress well."""
    return np.diff(numbers, prepend=0).astype("<i4").tobytes()


def joined_pieces(pieces: Iterable[bytes]) -> CaseList:
    return CaseList(np.concatenate([np.cumsum(np.frombuffer(piece, "<i4")) for piece in pieces]))
