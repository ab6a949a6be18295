"""A Result as analysis/ sees it, with its design matrix and R factor; and the one door between the two."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from analysis.dataset import Floats, Ints
from analysis.engine.design import Matrix
from analysis.engine.r_factor import Solution
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.encoding import Encoding
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.fixed_effects import fixed_effects
from analysis.pipeline.records import FTest
from analysis.pipeline.result import Result

More = ParamSpec("More")
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Fit(Result):
    """Every family ends in a weighted least-squares problem: its only one, or its last iteration's."""

    matrix: Matrix
    solution: Solution  # On the core rows.
    whole: Solution  # On all the rows in the fit, with no indicators.

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """The variance of a working residual; NaN where nothing is left to estimate it from."""

    @property
    @abstractmethod
    def dispersion_df(self) -> float:
        """Infinite where the family fixes the dispersion."""

    @abstractmethod
    def working_residuals(self, rows: Ints | slice) -> Floats:
        """Those of `matrix`, with the roots of its weights."""

    @property
    def structure(self) -> Solution:
        """One with only the aliases of the design itself, which separation adds to."""
        return self.solution

    def flag_effects(self, rows: Ints) -> tuple[Floats, Floats]:
        """The coefficients of some flagged rows' indicators, and their classical standard errors."""
        errors = self.prediction_errors(rows)
        return errors.error, errors.se

    def fall_test(self, fall: float, df: int) -> FTest | None:
        """Of a smaller model, by how much more its misfit is: the F-test, or the likelihood ratio's χ²."""
        if not (df > 0 and self.dispersion > 0):
            return None
        return FTest.of(df, max(fall, 0.0) / df / self.dispersion, self.dispersion_df)

    def scores(self) -> Iterator[tuple[Ints | slice, Floats]]:
        """For some core rows at a time, what each adds to the effects' error, as effects × cases."""
        for rows, block in self.matrix.blocks(self.core):
            yield rows, self.solution.directions(block) * self.working_residuals(rows)

    @cached_property
    def df(self) -> float:
        return self.spec.covariance.degrees_of_freedom(self)

    @cached_property
    def estimated(self) -> list[int]:
        return list(np.setdiff1d(self.solution.kept, self.infinite).tolist())

    @cached_property
    def places(self) -> dict[Term, slice]:
        """Where each term's estimable columns stand among the solution's kept columns."""
        spans = self.encoding.spans
        edges = np.searchsorted(self.solution.kept, [(span.start, span.stop) for span in spans.values()])
        return {term: slice(*edge) for term, edge in zip(spans, edges.tolist(), strict=True)}

    def refit(self, spec: ModelSpec) -> "Fit":
        """Another model, on no cases but these."""
        return inside(fit_model(self.dataset, spec, self.sample.used))


def absorbing(solution: Solution, spec: ModelSpec, encoding: Encoding) -> Solution:
    """Fixed effects come first, wherever they are written.

    Left to right, a predictor that is constant within each level would keep a coefficient that means nothing.
    """
    effects = fixed_effects(spec, encoding) if solution.aliases else None
    if effects is None:
        return solution
    return solution.preferring(encoding.columns_of([None, effects] if spec.intercept else [effects]))


def inside(result: Result, *features: Feature) -> Fit:
    result.family.require(*features)
    assert isinstance(result, Fit)
    return result


def analysis(
    *features: Feature,
) -> Callable[[Callable[Concatenate[Fit, More], Value]], Callable[Concatenate[Result, More], Value]]:
    """Lets a function of a Fit be called with a Result, if its family has these features.

    Code above analysis/ has only Results, so mypy lets it call nothing that has not said what it needs.
    """

    def opened(
        compute: Callable[Concatenate[Fit, More], Value],
    ) -> Callable[Concatenate[Result, More], Value]:
        return cast(Callable[Concatenate[Result, More], Value], needs(*features)(compute))

    return opened
