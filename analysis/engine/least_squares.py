"""The family of least squares: its fit, and how that answers what a Result is asked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from propcache import cached_property

from analysis.dataset import Dataset, Floats, Ints
from analysis.engine.absorbed import AbsorbedResult
from analysis.engine.absorption import absorbed
from analysis.engine.cases import case_figures, prediction_errors
from analysis.engine.coefficients import coefficient_table, wald_test
from analysis.engine.design import Matrix, matrix_of
from analysis.engine.fit import Fit, absorbing
from analysis.engine.r_factor import LARGEST, SMALLEST, RFactor, Solution
from analysis.engine.summary import headline, summarise
from analysis.grammar.expression import display_name
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.encoding import Encoding
from analysis.pipeline.records import (
    CaseFigures,
    Coefficient,
    FTest,
    ModelSummary,
    PredictionErrors,
    Predictions,
    Statistic,
)
from analysis.pipeline.result import Result
from analysis.pipeline.sample import Sample
from analysis.prediction.intervals import predict
from problems import Problem


class LeastSquaresFit(Fit):
    @cached_property
    def model(self) -> ModelSummary:
        flags, hidden = len(self.indicated), self.hidden_df(self.absorbed)
        return summarise(self.spec, self.sample, self.solution, self.whole, flags, hidden)

    @cached_property
    def per_coefficient(self) -> list[Coefficient]:
        return coefficient_table(self)

    @cached_property
    def per_case(self) -> CaseFigures:
        return case_figures(self)

    @property
    def press(self) -> float | None:
        """Undefined if any case is flagged or has leverage 1."""
        rows, leverage = self.sample.rows, self.per_case.leverage
        if (leverage == 1).any():
            return None
        errors = self.working_residuals(rows) / (1 - leverage[rows])
        return float(errors @ errors)

    @property
    def headline(self) -> list[Statistic]:
        return headline(self)

    @property
    def dispersion(self) -> float:
        return np.nan if self.model.sigma is None else self.model.sigma**2

    @property
    def dispersion_df(self) -> float:
        return self.model.df_residual

    def working_residuals(self, rows: Ints | slice) -> Floats:
        return self.per_case.residual[rows] * self.sample.root_weights(rows)

    def predict(self, new: Dataset, numbered: bool = False) -> Predictions:
        return predict(self, new, numbered)

    def prediction_errors(self, rows: Ints) -> PredictionErrors:
        return prediction_errors(self, rows)

    def test(self, terms: Sequence[Term]) -> FTest | None:
        return wald_test(self, terms)


def fit_least_squares(dataset: Dataset, spec: ModelSpec, sample: Sample, encoding: Encoding) -> Result:
    shifted = sample if sample.offset is None else replace(sample, response=sample.response - sample.offset)
    matrix, core = matrix_of(spec, shifted, encoding), sample.unflagged
    with np.errstate(all="ignore"):
        matrix = (
            absorbed(matrix, encoding, core, sample.flagged) if encoding.absorbed else matrix.centred(core)
        )
        r_factor = matrix.factor(core)
    check_scale(matrix, r_factor)

    solution = whole = r_factor.solve()
    indicated = sample.flagged
    if len(indicated):
        with np.errstate(all="ignore"):
            r_factor = r_factor.with_rows(matrix.block(indicated))
        check_scale(matrix, r_factor)
        whole = r_factor.solve()
    solution, core, indicated = with_needed_flags(matrix, solution, core, indicated)
    solution = absorbing(solution, spec, matrix.design.encoding)
    fit = LeastSquaresFit(
        dataset, spec, sample, matrix.design.encoding, core, indicated, matrix, solution, whole
    )
    if not fit.model.rss or not fit.model.tss:
        _check_exact(fit)
    return AbsorbedResult(dataset, spec, sample, encoding, core, indicated, fit) if fit.absorbed else fit


def with_needed_flags(
    matrix: Matrix, solution: Solution, core: Ints, indicated: Ints
) -> tuple[Solution, Ints, Ints]:
    """Moves to the core each flagged case that alone determines a coefficient, as its level's only case does.

    It is fitted exactly already. Its indicator, which comes last, is the aliased column.
    """
    while solution.aliases and len(indicated):
        breaches = solution.breaches(matrix.block(indicated))
        needed = np.unique([indicated[broken][-1] for broken in breaches if broken.any()])
        if not len(needed):
            break
        wider = solution.r_factor.with_rows(matrix.block(needed)).solve()
        if wider.rank <= solution.rank:
            break
        solution, indicated, core = wider, indicated[~np.isin(indicated, needed)], np.union1d(core, needed)
    return solution, core, indicated


def _check_exact(fit: Fit) -> None:
    """Residuals also vanish where the response is constant, or where one giant value rounds them away."""
    assert fit.spec.response
    name = display_name(fit.spec.response)
    if fit.model.tss <= fit.whole.r_factor.noise[-1] ** 2:
        raise Problem(
            f"{name} is the same in every case used, so there is nothing to explain.",
            "Choose another response, or keep more cases.",
        )
    response = fit.matrix.sample.response[fit.core]
    distance = np.abs(response - np.median(response)) * fit.sample.root_weights(fit.core)
    if fit.model.df_residual and distance.max() > 1e9 * np.median(distance) > 0:
        raise Problem(
            f"{name} in case {fit.dataset.cases[fit.core[distance.argmax()]]} is so far from the rest "
            "that their residuals are lost in rounding.",
            "If it is a typing error, flag or omit the case; otherwise take logs.",
        )


def check_scale(matrix: Matrix, r_factor: RFactor) -> None:
    sizes = np.abs(r_factor.r).max(axis=0)
    extreme = ~(sizes < LARGEST) | (np.abs(matrix.centre) > LARGEST) | ((sizes < SMALLEST) & (sizes > 0))
    if extreme.any():
        name = [*(column.name for column in matrix.design.encoding.columns), "the response"][
            int(extreme.argmax())
        ]
        raise Problem(
            f"The values of {name} are too large or too small to compute with.",
            "Change its units, or take its log.",
        )
