"""A Result as analysis/ sees it, with its design matrix and R factor; and the one door between the two."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np
from propcache import cached_property

from analysis.dataset import Floats, Ints
from analysis.engine.design import Matrix, Values
from analysis.engine.r_factor import Solution
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.encoding import Encoding
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.fixed_effects import fixed_effects
from analysis.pipeline.records import FTest
from analysis.pipeline.result import Result, per_fit
from problems import Problem
from settings import MAX_MODEL_COLUMNS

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

    @property
    def absorbed(self) -> Term | None:
        """The category that has only a few columns here, which makes this a compact fit."""
        return self.encoding.absorbed

    def hidden_df(self, *terms: Term | None) -> int:
        """The degrees of freedom that these terms have beyond their columns."""
        absorption = self.matrix.absorption
        return absorption.hidden if absorption and absorption.term in terms else 0

    def hidden_variances(self, rows: Ints | slice, values: Values | None = None) -> Floats | float:
        """What some cases' unweighted leverages have beyond their directions' squared lengths."""
        if (absorption := self.matrix.absorption) is None:
            return 0.0
        return np.asarray(
            absorption.variances[(values or self.matrix.values)[absorption.term.variables[0]][rows]]
        )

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
        """Another model, on no cases but these. It is compact only if this is."""
        return inside(fit_model(self.dataset, spec, self.sample.used), compact=bool(self.absorbed))


def absorbing(solution: Solution, spec: ModelSpec, encoding: Encoding) -> Solution:
    """Fixed effects come first, wherever they are written.

    Left to right, a predictor that is constant within each level would keep a coefficient that means nothing.
    """
    effects = fixed_effects(spec, encoding) if solution.aliases else None
    if effects is None:
        return solution
    return solution.preferring(encoding.columns_of([None, effects] if spec.intercept else [effects]))


def inside(result: Result, *features: Feature, compact: bool = False) -> Fit:
    """With a column for every level, unless the caller allows for what a `compact` fit hides."""
    result.family.require(*features)
    fit = getattr(result, "compact", result)
    assert isinstance(fit, Fit)
    return _with_every_column(fit) if fit.absorbed and not compact else fit


@per_fit
def _with_every_column(fit: Fit) -> Fit:
    assert fit.absorbed and fit.matrix.absorption
    encoding = fit.matrix.absorption.encoding
    if len(encoding.columns) > MAX_MODEL_COLUMNS:
        raise Problem(
            f"This needs a column for each level of {fit.absorbed.name}, which has too many.",
            f"It works on models of up to {MAX_MODEL_COLUMNS:,} coefficients.",
        )
    return inside(fit.spec.family.fit(fit.dataset, fit.spec, fit.sample, replace(encoding, absorbed=None)))


def analysis(
    *features: Feature, compact: bool = False
) -> Callable[[Callable[Concatenate[Fit, More], Value]], Callable[Concatenate[Result, More], Value]]:
    """Lets a function of a Fit be called with a Result, if its family has these features.

    Code above analysis/ has only Results, so mypy lets it call nothing that has not said what it needs.
    """

    def opened(
        compute: Callable[Concatenate[Fit, More], Value],
    ) -> Callable[Concatenate[Result, More], Value]:
        @wraps(compute)
        def entered(result: Result, /, *more: More.args, **named: More.kwargs) -> Value:
            return compute(inside(result, compact=compact), *more, **named)

        return needs(*features)(entered)

    return opened


def of_column(
    compute: Callable[Concatenate[Fit, int, More], Value],
) -> Callable[Concatenate[Result, int, More], Value]:
    """An analysis of one coefficient, which a compact fit numbers differently."""

    @wraps(compute)
    def entered(result: Result, column: int, /, *more: More.args, **named: More.kwargs) -> Value:
        own = result.compact_column(column)
        fit = inside(result, compact=own is not None)
        return compute(fit, column if own is None else own, *more, **named)

    return entered
