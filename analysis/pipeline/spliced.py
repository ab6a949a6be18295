"""A table with a row for each of 100,000 levels, of which a click shows none."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar, overload

from propcache import cached_property

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Spliced(Sequence[Item]):
    """A list whose long middle is not made until something in it is asked for."""

    before: Sequence[Item]
    length: int  # Of the middle.
    make_middle: Callable[[], Sequence[Item]]
    after: Sequence[Item]

    @cached_property
    def middle(self) -> Sequence[Item]:
        return self.make_middle()

    def __len__(self) -> int:
        return len(self.before) + self.length + len(self.after)

    def __iter__(self) -> Iterator[Item]:
        return chain(self.before, self.middle, self.after)

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...

    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        place = range(len(self))[index] - len(self.before)
        if place < 0:
            return self.before[place]
        return self.middle[place] if place < self.length else self.after[place - self.length]
