"""The families of model. Each is a frozen value in the spec."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Family:
    """A subclass's fields, if it has any, are its options, and are stored beside its key."""

    key: ClassVar[str]  # After --family, and in a stored model.
    label: ClassVar[str]


@dataclass(frozen=True)
class LeastSquares(Family):
    key, label = "gaussian", "Least squares"


FAMILIES: dict[str, type[Family]] = {kind.key: kind for kind in (LeastSquares,)}
