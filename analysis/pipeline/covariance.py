"""The kinds of standard error. Each is a frozen value in the spec, with all that sets it apart."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from analysis.dataset import Floats
from analysis.grammar.spelling import Spelling

if TYPE_CHECKING:  # It holds a spec, which holds a covariance.
    from analysis.engine.fit import Fit


@dataclass(frozen=True)
class Covariance(ABC):
    """A subclass's fields, if it has any, are its options, and are stored beside its key."""

    key: ClassVar[str]  # After --se, and in a stored model.
    name: ClassVar[str]
    # Lines that set `covariance`, and `df` if it is not the family's. A robust one has the family's `scores`.
    spelling: ClassVar[Spelling]
    robust: ClassVar[bool] = True  # It does not rest on the model's own account of the errors.

    @classmethod
    def label(cls) -> str:
        """In the list of choices."""
        return f"Robust ({cls.name})" if cls.robust else cls.name

    @property
    def phrase(self) -> str:
        """In the history, and beside the formula."""
        return f"Robust errors ({self.name})" if self.robust else f"{self.name} errors"

    @abstractmethod
    def matrix(self, fit: "Fit") -> Floats:
        """The covariance of the effects. In their coordinates a sandwich's bread is the identity."""

    def degrees_of_freedom(self, fit: "Fit") -> float:
        return fit.dispersion_df


@dataclass(frozen=True)
class Classical(Covariance):
    key, name, robust = "classical", "Classical", False
    spelling = Spelling("covariance <- vcov(model)", "covariance = model.cov_params()")

    def matrix(self, fit: "Fit") -> Floats:
        return np.eye(fit.solution.rank) * fit.dispersion


@dataclass(frozen=True)
class HC1(Covariance):
    """White's sandwich, scaled by n / (n - p) (Hinkley 1977). It is what Stata calls robust."""

    key, name = "hc1", "HC1"
    spelling = Spelling(
        "covariance <- crossprod(scores) * nobs(model) / df.residual(model)",
        "covariance = scores.T @ scores * model.nobs / model.df_resid",
    )

    def matrix(self, fit: "Fit") -> Floats:
        meat: Floats = np.zeros((fit.solution.rank,) * 2)
        for _, scores in fit.scores():
            meat += scores @ scores.T
        return meat * fit.model.n / fit.model.df_residual


@dataclass(frozen=True)
class HC3(Covariance):
    """MacKinnon and White (1985)."""

    key, name = "hc3", "HC3"
    spelling = Spelling(
        "scores <- scores / ifelse(leverage < 1 - 1e-10, 1 - leverage, 1)\ncovariance <- crossprod(scores)",
        "scores /= np.where(leverage < 1 - 1e-10, 1 - leverage, 1)[:, None]\ncovariance = scores.T @ scores",
    )

    def matrix(self, fit: "Fit") -> Floats:
        meat = np.zeros((fit.solution.rank,) * 2)
        for rows, scores in fit.scores():
            leverage = fit.per_case.leverage[rows]
            scores /= np.where(leverage < 1, 1 - leverage, 1)
            meat += scores @ scores.T
        return meat


COVARIANCES: dict[str, type[Covariance]] = {kind.key: kind for kind in (Classical, HC1, HC3)}
