"""Where one case stands among the others, a column at a time."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Column
from analysis.describing.column_profile import missing_count

RARE = 0.025


@dataclass(frozen=True)
class Standing:
    n: int  # The cases that have a value.
    alike: int  # Those with this one, itself among them.
    below: int = 0  # A category has none below or above.
    above: int = 0
    levels: int = 0

    @property
    def tail(self) -> float:
        """The share of cases that are at least as far out. A level is judged against an even share."""
        if self.levels:
            return self.alike / self.n * max(self.levels / 8, 1)
        return (self.alike + min(self.below, self.above)) / self.n

    @property
    def unusual(self) -> bool:
        alone_at_an_end = not self.levels and self.n > 5 and self.alike + min(self.below, self.above) == 1
        return self.tail <= RARE or alone_at_an_end


def standing_of(column: Column, row: int) -> Standing | None:
    """None for text, or where the case has no value."""
    if column.kind == "text" or (column.missing is not None and column.missing[row]):
        return None
    values, own = column.values, column.values[row]
    n, alike = len(values) - missing_count(column), int(np.count_nonzero(values == own))
    if column.dictionary is not None:
        return Standing(n, alike, levels=len(column.dictionary))
    below = int(np.count_nonzero(values < own))
    return Standing(n, alike, below, n - alike - below)
