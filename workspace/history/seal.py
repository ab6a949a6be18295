"""Cases set aside at random, to score models on later."""

import secrets
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from analysis.dataset import Ints


@dataclass(frozen=True)
class Seal:
    share: float
    seed: int = field(default_factory=lambda: secrets.randbits(48))
    fitted_before: bool = False  # Models had already been fitted to these cases.
    spent: bool = False  # Models have been scored on them. They stay out of the fits.
    may_open: bool = True  # False for a seal that someone else set, such as a class's.


def sealed_rows(seal: Seal, size: int) -> Ints:
    """The sealed rows among `size`, ascending. Stored seals depend on this choice never changing.

    Rows are ranked by SplitMix64 (Steele, Lea and Flood 2014), whose values never repeat, since NumPy
    does not promise that its samplers stay the same between versions.
    """
    count = min(max(round(seal.share * size), 1), size - 1)
    draws = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    draws += np.uint64(seal.seed % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        draws ^= draws >> np.uint64(shift)
        draws *= np.uint64(factor)
    return np.flatnonzero(draws < np.partition(draws, count)[count])


def open_rows(seal: Seal, size: int) -> Ints:
    return np.delete(np.arange(size), sealed_rows(seal, size))


def seal_values(seal: Seal | None) -> dict[str, Any]:
    """As the columns of a workspace or class."""
    return {f"seal_{name}": value for name, value in asdict(seal or Seal(0.0, 0)).items()}


def seal_in(row: Any) -> Seal | None:
    return Seal(*(getattr(row, f"seal_{part.name}") for part in fields(Seal))) if row.seal_share else None
