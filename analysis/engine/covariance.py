"""The kinds of standard error. Each is a frozen value in the spec, with all that sets it apart."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from analysis.dataset import Floats, Ints


@dataclass(frozen=True, eq=False)
class Scores:
    """What a fit gives a covariance to work from, in the coordinates where its bread is the identity."""

    rank: int
    df_residual: int
    dispersion: float
    # Some rows at a time: the rows, their scores as rank × cases, and their leverages.
    blocks: Callable[[], Iterator[tuple[Ints | slice, Floats, Floats]]]


@dataclass(frozen=True)
class Covariance(ABC):
    """A subclass's fields, if it has any, are its options, and are stored beside its key."""

    key: ClassVar[str]  # After --se, and in a stored model.
    label: ClassVar[str]  # In the list of choices.
    phrase: ClassVar[str]  # In the history, and beside the formula.
    robust: ClassVar[bool] = True

    @abstractmethod
    def matrix(self, scores: Scores) -> Floats:
        """The covariance of the effects."""

    def degrees_of_freedom(self, scores: Scores) -> int:
        return scores.df_residual


@dataclass(frozen=True)
class Classical(Covariance):
    key, label, phrase, robust = "classical", "Classical", "Classical errors", False

    def matrix(self, scores: Scores) -> Floats:
        return np.eye(scores.rank) * scores.dispersion


@dataclass(frozen=True)
class HC3(Covariance):
    """MacKinnon and White (1985)."""

    key, label, phrase = "hc3", "Robust (HC3)", "Robust errors (HC3)"

    def matrix(self, scores: Scores) -> Floats:
        meat = np.zeros((scores.rank, scores.rank))
        for _, block, leverage in scores.blocks():
            block /= np.where(leverage < 1, 1 - leverage, 1)
            meat += block @ block.T
        return meat


COVARIANCES: dict[str, type[Covariance]] = {kind.key: kind for kind in (Classical, HC3)}
