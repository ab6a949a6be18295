"""Logistic and Poisson regression: the fit, and how that answers what a Result is asked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from analysis.dataset import Dataset, Floats, Ints
from analysis.engine import glm_cases
from analysis.engine.coefficients import coefficient_table, wald_test
from analysis.engine.design import Matrix, matrix_of
from analysis.engine.fit import Fit, absorbing
from analysis.engine.glm_summary import headline, summarise
from analysis.engine.least_squares import check_scale, with_needed_flags
from analysis.engine.likelihood import Likelihood, likelihood_of, takes_codes
from analysis.engine.newton import Iterate, NoConvergence, maximise
from analysis.engine.r_factor import Solution
from analysis.engine.separation import infinite_columns
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.encoding import Encoding
from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.records import (
    CaseFigures,
    Coefficient,
    FTest,
    ModelSummary,
    PredictionErrors,
    Predictions,
    Statistic,
)
from analysis.pipeline.sample import Sample
from analysis.prediction.intervals import predict


@dataclass(frozen=True, eq=False)
class GlmFit(Fit):
    """`matrix` has the working response and weights of the last step. A separated case has no weight."""

    linear: Floats  # The linear predictor of each core row.
    unseparated: Solution  # Its `structure`.
    set_aside: Ints

    @property
    def family(self) -> GeneralizedLinear:
        assert isinstance(self.spec.family, GeneralizedLinear)
        return self.spec.family

    @property
    def structure(self) -> Solution:
        return self.unseparated

    @property
    def separated(self) -> Ints:
        return self.set_aside

    @cached_property
    def infinite(self) -> list[int]:
        if self.structure.rank == self.solution.rank:
            return []
        return infinite_columns(self.structure, self.solution, self.spec.intercept)

    def likelihood(self, rows: Ints) -> Likelihood:
        return likelihood_of(self.family, self.matrix, self.sample, rows)

    @cached_property
    def model(self) -> ModelSummary:
        return summarise(self)

    @cached_property
    def per_coefficient(self) -> list[Coefficient]:
        return coefficient_table(self)

    @cached_property
    def per_case(self) -> CaseFigures:
        return glm_cases.case_figures(self)

    @property
    def headline(self) -> list[Statistic]:
        return headline(self)

    @property
    def dispersion(self) -> float:
        if self.family.fixes_dispersion:
            return 1.0
        return np.nan if self.model.dispersion is None else self.model.dispersion

    @property
    def dispersion_df(self) -> float:
        return math.inf if self.family.fixes_dispersion else self.model.df_residual

    def working_residuals(self, rows: Ints | slice) -> Floats:
        working = self.matrix.sample
        errors = working.response[rows] + self.sample.offsets(rows) - self.linear[rows]
        errors[np.abs(errors) < glm_cases.EXACTLY_FITTED] = 0.0
        return errors * working.root_weights(rows)

    def linear_predictions(self, rows: Ints) -> Floats:
        return glm_cases.linear_predictions(self, rows)[0]

    def flag_effects(self, rows: Ints) -> tuple[Floats, Floats]:
        return glm_cases.flag_effects(self, rows)

    def predict(self, new: Dataset, numbered: bool = False) -> Predictions:
        linear = predict(self, new, numbered)
        ends = {name: self.family.mean(getattr(linear, name)) for name in ("fit", "ci_low", "ci_high")}
        return replace(linear, fit=ends["fit"], ci_low=ends["ci_low"], ci_high=ends["ci_high"])

    def prediction_errors(self, rows: Ints) -> PredictionErrors:
        return glm_cases.prediction_errors(self, rows)

    def test(self, terms: Sequence[Term]) -> FTest | None:
        return wald_test(self, terms)


def fit_glm(
    family: GeneralizedLinear, dataset: Dataset, spec: ModelSpec, sample: Sample, encoding: Encoding
) -> Fit:
    core, indicated = sample.unflagged, sample.flagged
    with np.errstate(all="ignore"):
        matrix = matrix_of(spec, sample, encoding).centred(core)
    centre = np.append(matrix.centre[:-1], 0.0)
    if takes_codes(matrix, core):
        # A separated level loses its weight. Centred, its column would then all but equal the intercept's.
        for category in matrix.split.categories:
            centre[category.span] = 0.0
    matrix = replace(matrix, centre=centre)
    last, solution, structure = _maximum(family, matrix, core)
    if structure.aliases and len(indicated):
        _, wider, indicated = with_needed_flags(matrix, matrix.factor(core).solve(), core, indicated)
        if len(wider) > len(core):
            last, solution, structure = _maximum(family, matrix, core := wider)
    solution, structure = (absorbing(own, spec, encoding) for own in (solution, structure))

    def by_row(values: Floats) -> Floats:
        if len(core) == len(dataset):
            return values
        spread = np.full(len(dataset), np.nan)
        spread[core] = values
        return spread

    response, weights = by_row(last.linear - last.likelihood.offset + last.residuals), by_row(last.weights)
    matrix = replace(matrix, sample=replace(sample, response=response, weights=weights))
    whole = solution
    if len(indicated):
        # Its indicator fits a flagged case exactly, so its own response gives it its weight.
        own = sample.response[indicated]
        linear = np.where(family.sides(own) == 0, family.distribution.link(own), 0.0)
        response[indicated] = linear - sample.offsets(indicated)
        variance = np.where(family.sides(own) == 0, family.distribution.variance(own), 0.0)
        weights[indicated] = variance * sample.root_weights(indicated) ** 2
        with np.errstate(all="ignore"):
            r_factor = solution.r_factor.with_rows(matrix.block(indicated))
        check_scale(matrix, r_factor)
        whole = r_factor.solve()
    own_parts = by_row(last.linear), structure, core[last.separated]
    return GlmFit(dataset, spec, sample, encoding, core, indicated, matrix, solution, whole, *own_parts)


def _maximum(family: GeneralizedLinear, matrix: Matrix, rows: Ints) -> tuple[Iterate, Solution, Solution]:
    """The last iterate, its solution, and a solution with no aliases but those of the design."""
    with np.errstate(all="ignore"):
        likelihood = likelihood_of(family, matrix, matrix.sample, rows)
        try:
            last = maximise(likelihood)
        except NoConvergence:
            check_scale(matrix, matrix.factor(rows))
            raise
    check_scale(matrix, last.r_factor)
    solution = last.solution()
    structure = likelihood.factor(likelihood.weights).solve() if solution.aliases else solution
    if solution.rank < structure.rank and not last.separated.any():
        raise NoConvergence  # The weights are so unequal that a column was lost in rounding.
    return last, solution, structure
