"""What a Result answers with. None stands for undefined in a record, and NaN in an array or a DataFrame."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from propcache import cached_property
from scipy import special

from analysis.dataset import Floats, Mask
from analysis.model.spec import Term

Texts = NDArray[Any]  # One string for each case, blank for most.
CASE_COLUMNS = ("fitted", "residual", "leverage", "standardized", "studentized", "cook", "dffits")
MODEL_COLUMNS = (
    *("formula", "n", "df_residual"),
    *("r_squared", "adj_r_squared", "sigma", "rss", "f", "f_p", "aic", "bic"),
    *("family", "deviance", "null_deviance", "d_squared", "adj_d_squared", "dispersion"),
)
# A figure of the model: its name, and what it means.
MEANINGS = {
    "r_squared": ("R²", "The share of the response's variation that the model accounts for."),
    "adj_r_squared": ("adj. R²", "R² with a penalty for each coefficient."),
    "sigma": ("s", "The standard deviation of the residuals, in the response's units."),
    "deviance": (
        "Deviance",
        "The model's lack of fit: twice the log-likelihood that an exact fit would add.",
    ),
    "d_squared": ("D²", "The share of the deviance that the model accounts for: a pseudo-R²."),
    "adj_d_squared": (
        "adj. D²",
        "The share of the deviance that the model accounts for, with a penalty for each coefficient.",
    ),
    "dispersion": (
        "Dispersion",
        "The variance of the cases about the fit, as a multiple of what chance alone would give.",
    ),
    "aic": ("AIC", "Lack of fit plus 2 for each coefficient. Lower is better."),
    "bic": ("BIC", "Like AIC, with a heavier penalty. Lower is better."),
}
SATURATED = "The model has as many coefficients as cases, so nothing is left to estimate the error from."
INFINITE = "No estimate: separation would take it to infinity."
INFINITE_FLAG = "No estimate: the case is fitted exactly, which takes an infinite coefficient."
ALL_SEPARATED = "The model predicts every case perfectly, so no coefficient has a finite estimate."
EXACT = "The fit is exact: every residual is zero, so there is nothing to test against."


@dataclass(frozen=True, slots=True)
class Coefficient:
    name: str
    term: Term | None  # None for the intercept and for a flagged case.
    case: int | None  # The flagged case.
    identity: Hashable  # Equal, from one model to another, for rows that stand for the same thing.
    estimate: float | None
    se: float | None = None
    t: float | None = None
    p: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    why_undefined: str = ""

    @property
    def infinite(self) -> bool:
        """It has a column in the model, but no estimate."""
        return self.why_undefined in (INFINITE, INFINITE_FLAG)

    @classmethod
    def frame(cls, rows: Sequence["Coefficient"]) -> pd.DataFrame:
        # With every type given, pandas spends no time on guessing them.
        types = {own.name: float if own.type == float | None else object for own in fields(cls)}
        columns = {name: np.array([getattr(row, name) for row in rows], kind) for name, kind in types.items()}
        return pd.DataFrame(columns, copy=False)


@dataclass(frozen=True)
class ModelSummary:
    """A figure that has no meaning in the family is None or, if least squares always has it, NaN."""

    formula: str
    n: int
    rank: int  # Estimable coefficients, flagged cases' indicators included.
    df_model: int
    df_residual: int
    tss: float  # About the mean, or about zero where there is no intercept.
    rss: float
    r_squared: float
    adj_r_squared: float | None
    sigma: float | None
    f: float | None
    f_p: float | None
    aic: float | None
    bic: float | None
    family: str = "gaussian"
    deviance: float | None = None
    null_deviance: float | None = None
    d_squared: float | None = None
    adj_d_squared: float | None = None
    dispersion: float | None = None  # Pearson's χ² over its df, whether or not the tests use it.
    all_separated: bool = False
    errors_need_residuals: bool = True  # Not the classical ones of a family that fixes the dispersion.

    @property
    def misfit(self) -> float:
        """What the fit minimised: the residual sum of squares, or the deviance."""
        return self.rss if self.deviance is None else self.deviance

    @property
    def null_misfit(self) -> float:
        return self.tss if self.null_deviance is None else self.null_deviance

    @property
    def adjusted(self) -> float | None:
        """Adjusted R², or adjusted D²."""
        return self.adj_r_squared if self.deviance is None else self.adj_d_squared

    @property
    def adjusted_name(self) -> str:
        return MEANINGS["adj_r_squared" if self.deviance is None else "adj_d_squared"][0]

    @property
    def why_untestable(self) -> str:
        """Why no test or Studentized residual exists; empty where they do."""
        if self.all_separated:
            return ALL_SEPARATED
        if not self.errors_need_residuals:
            return ""
        return SATURATED if not self.df_residual else EXACT if not self.misfit else ""


@dataclass(frozen=True)
class Statistic:
    name: str
    value: str
    explanation: str


@dataclass(frozen=True, eq=False)
class CaseFigures:
    """One entry for each row of the dataset; NaN where a case is not in the fit or a figure is undefined."""

    rank: int
    fitted: Floats
    residual: Floats
    leverage: Floats
    standardized: Floats  # Internally Studentized.
    studentized: Floats  # Externally Studentized.

    @cached_property
    def _odds(self) -> Floats:
        return self.leverage / np.where(self.leverage < 1, 1 - self.leverage, np.nan)

    @cached_property
    def cook(self) -> Floats:
        # Cook (1977), Technometrics 19(1).
        cook: Floats = self.standardized**2 * self._odds / (self.rank or np.nan)
        return cook

    @property
    def deletion_residual(self) -> Floats:
        """The one that DFFITS and DFBETAS are multiples of."""
        return self.studentized

    @cached_property
    def dffits(self) -> Floats:
        dffits: Floats = self.deletion_residual * np.sqrt(self._odds)
        return dffits


@dataclass(frozen=True, eq=False)
class PredictionErrors:
    """How well the fit predicts cases that it does not rest on; NaN where it cannot."""

    predicted: Floats
    error: Floats
    se: Floats  # Classical. Error over this is the Studentized residual that the case would have.


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each new case. NaN is withheld, and `why` has the reason."""

    scale: str  # What the figures are values of.
    fit: Floats
    ci_low: Floats  # For the mean of all cases with these values.
    ci_high: Floats
    pi_low: Floats  # For one new case; NaN in a family without Normal errors.
    pi_high: Floats
    why: Texts
    extrapolation: Texts  # In what way the case lies outside those in the fit.
    median: bool = False  # Carried back from a re-expression, `fit` and its interval are for the median.

    @property
    def extrapolated(self) -> Mask:
        extrapolated: Mask = self.extrapolation != ""
        return extrapolated


@dataclass(frozen=True)
class FTest:
    df: int
    f: float
    p: float

    @classmethod
    def of(cls, df: int, f: float, df_residual: float) -> "FTest":
        p = special.fdtrc(df, df_residual, f) if df_residual < math.inf else special.chdtrc(df, df * f)
        return cls(df, f, float(p))

    def named(self, df_residual: float) -> tuple[str, float]:
        """Its statistic and what that is called. With infinite residual df it is a χ²."""
        if math.isinf(df_residual):
            return f"χ²({self.df:,})", self.df * self.f
        return f"F({self.df:,}, {df_residual:,})", self.f
