"""A fitted model, as everything above analysis/ sees it: the same for every family, covariance and solver."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from analysis.dataset import Dataset, Ints
from analysis.grammar.expression import display_name
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.encoding import Encoding
from analysis.pipeline.families import Family
from analysis.pipeline.features import Feature
from analysis.pipeline.outcome import event_text
from analysis.pipeline.records import (
    CASE_COLUMNS,
    MODEL_COLUMNS,
    CaseFigures,
    Coefficient,
    FTest,
    ModelSummary,
    PredictionErrors,
    Predictions,
    Statistic,
)
from analysis.pipeline.sample import Sample

Value = TypeVar("Value")
AnyResult = TypeVar("AnyResult", bound="Result")


def per_fit(compute: Callable[[AnyResult], Value]) -> Callable[[AnyResult], Value]:
    """Computes something once for each fit, and lets it go with the fit."""

    @wraps(compute)
    def remembered(fit: AnyResult) -> Value:
        if compute not in fit.memo:
            fit.memo[compute] = compute(fit)
        value: Value = fit.memo[compute]
        return value

    return remembered


@dataclass(frozen=True, eq=False)
class Result(ABC):
    """Its three tables are DataFrames with fixed columns, and NaN where a figure is undefined.

    Beside each stands the same table with types, for code that words one row or draws one column.
    A flagged case is fitted exactly by its indicator, so the coefficients rest on the other cases.
    """

    dataset: Dataset
    spec: ModelSpec
    sample: Sample
    encoding: Encoding
    core: Ints  # The rows that the coefficients rest on.
    indicated: Ints  # The flagged rows, less any whose indicator other terms already amount to.
    memo: dict[Any, Any] = field(default_factory=dict, init=False)

    @property
    def family(self) -> Family:
        """The spec's, as it turned out on these cases: least squares on 0 and 1 has no Normal errors."""
        return self.spec.family.given(self.sample)

    @property
    def scale(self) -> str:
        """What its fitted values and predictions are values of."""
        assert self.spec.response
        if self.sample.yes_or_no:
            return f"P({event_text(self.sample.outcome)})"
        return display_name(self.spec.response)

    @property
    def separated(self) -> Ints:
        """The core rows that infinite coefficients predict perfectly. The finite ones rest on the others."""
        return np.empty(0, np.intp)

    @property
    def infinite(self) -> list[int]:
        """Those of the encoding's columns that separation leaves without an estimate."""
        return []

    @property
    @per_fit
    def coefficients(self) -> pd.DataFrame:
        """A row for each of the encoding's columns, estimable or not, then one for each flagged case."""
        return Coefficient.frame(self.per_coefficient)

    @property
    def summary(self) -> pd.DataFrame:
        """One row."""
        figures = {name: getattr(self.model, name) for name in MODEL_COLUMNS} | {"press": self.press}
        if self.spec.covariance.robust and self.supports(Feature.SUMS_OF_SQUARES):
            test = self.overall_test
            figures |= {"f": test and test.f, "f_p": test and test.p}
        return pd.DataFrame([{name: float("nan") if v is None else v for name, v in figures.items()}])

    @property
    def cases(self) -> pd.DataFrame:
        """A row for each case of the dataset, by its number. It shares the memory of `per_case`."""
        columns = {name: getattr(self.per_case, name) for name in CASE_COLUMNS}
        for values in columns.values():
            values.flags.writeable = False  # Every window that shows this model shares them.
        return pd.DataFrame(columns, pd.Index(self.dataset.cases, name="case", copy=False), copy=False)

    @property
    @abstractmethod
    def per_coefficient(self) -> Sequence[Coefficient]: ...

    @property
    def unabsorbed(self) -> Sequence[Coefficient]:
        """Those less an absorbed category's, which are many, and all have estimates."""
        return self.per_coefficient

    @property
    @abstractmethod
    def model(self) -> ModelSummary: ...

    @property
    @abstractmethod
    def per_case(self) -> CaseFigures: ...

    @property
    def press(self) -> float | None:
        """The sum of squared leave-one-out errors."""
        return None

    @property
    @abstractmethod
    def headline(self) -> list[Statistic]:
        """The few figures that the family describes a model by."""

    @property
    @abstractmethod
    def estimated(self) -> list[int]:
        """Those of the encoding's columns that have an estimate."""

    @property
    @abstractmethod
    def df(self) -> float:
        """Of every t, interval and test that uses the covariance. Infinite where t is a z."""

    @abstractmethod
    def predict(self, new: Dataset, numbered: bool = False) -> Predictions:
        """On the response's scale. The columns of `new` have the kinds of the fit's; see new_cases.py.

        Every flag is 0. So is every cases(…) indicator, unless these are `numbered` cases of the fit's data,
        which are spared the search for hidden extrapolation too.
        """

    @abstractmethod
    def prediction_errors(self, rows: Ints) -> PredictionErrors:
        """For flagged, omitted or held-out rows, which ascend."""

    @abstractmethod
    def test(self, terms: Sequence[Term]) -> FTest | None:
        """Wald's test that these terms' estimates are all 0. None where the covariance cannot judge that."""

    @property
    @per_fit
    def overall_test(self) -> FTest | None:
        """Wald's test of all the terms that its covariance can judge."""
        return self.test(self.judged_terms)

    @property
    def judged_terms(self) -> list[Term]:
        unjudged = self.spec.covariance.unjudged(self)
        return [term for term in self.spec.terms if term not in unjudged]

    def compact_column(self, column: int) -> int | None:
        """The number that a column has in the fit that analysis/ works on. See `of_column`."""
        return column

    def supports(self, feature: Feature) -> bool:
        return feature in self.family.features
