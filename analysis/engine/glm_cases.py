"""The cases of a generalized linear fit, as R gives them: fitted values, residuals and leverage."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from analysis.dataset import Floats, Ints
from analysis.engine.cases import with_leverages
from analysis.pipeline.records import CaseFigures, PredictionErrors

if TYPE_CHECKING:
    from analysis.engine.glm import GlmFit

LEVERAGE_TOLERANCE = 1e-9
EXACTLY_FITTED = 1e-9  # A working residual below this is what the last step left.


@dataclass(frozen=True, eq=False)
class GlmCaseFigures(CaseFigures):
    @property
    def deletion_residual(self) -> Floats:
        """Pearson's, which gives the effect of one Newton step without the case (Pregibon 1981)."""
        return self.standardized


def case_figures(fit: "GlmFit") -> CaseFigures:
    """A separated case is fitted exactly and has no weight, so it has no leverage to speak of."""
    family, sample, model = fit.family, fit.sample, fit.model
    figures = np.empty((5, len(fit.dataset)))
    if len(fit.core) < len(fit.dataset):
        figures.fill(np.nan)
    fitted, residual, leverage, standardized, studentized = figures

    def fill(rows: Ints | slice, _errors: Floats, own: Floats) -> None:
        response, linear = sample.response[rows], fit.linear[rows]
        own[own > 1 - LEVERAGE_TOLERANCE] = 1.0
        mean, variance = family.moments(linear)
        exact = (own == 1) | (np.abs(response - mean) < EXACTLY_FITTED * variance)
        fitted[rows] = mean = np.where(exact, response, mean)
        residual[rows], leverage[rows] = response - mean, own

        weights, slack = sample.root_weights(rows) ** 2, np.where(own < 1, 1 - own, np.nan)
        pearson = (response - mean) * np.sqrt(weights / variance / slack)
        deviance = weights * family.deviances(response, linear)
        standardized[rows] = pearson / np.sqrt(fit.dispersion or np.nan)
        # Williams (1987): nearly the root of the deviance that the case's own indicator would take away.
        squared = deviance + own * pearson**2
        if not family.fixes_dispersion:
            left = (model.deviance or 0.0) - deviance / slack
            usable = (left > 0) & (model.df_residual > 1)
            squared *= np.where(usable, model.df_residual - 1, np.nan) / np.where(usable, left, 1.0)
        studentized[rows] = np.sign(response - mean) * np.sqrt(squared)

    with_leverages(fit, fill)
    for rows, own in ((fit.indicated, 1.0), (fit.separated, np.nan)):
        fitted[rows], residual[rows], leverage[rows] = sample.response[rows], 0.0, own
        standardized[rows] = studentized[rows] = np.nan
    return GlmCaseFigures(model.rank, *figures)


def linear_predictions(fit: "GlmFit", rows: Ints) -> tuple[Floats, Floats]:
    """The linear predictor of any rows, which ascend, and its variance over the dispersion."""
    linear, spread = np.empty((2, len(rows)))
    solution, done = fit.solution, 0
    for _, block in fit.matrix.blocks(rows, weighted=False):
        some = slice(done, done := done + block.shape[1])
        directions = solution.directions(block)
        spread[some] = np.einsum("ij,ij->j", directions, directions)
        linear[some] = np.where(solution.estimable(block), solution.slopes @ block[solution.kept], np.nan)
    return linear + fit.sample.offsets(rows), spread


def prediction_errors(fit: "GlmFit", rows: Ints) -> PredictionErrors:
    """Over its `se`, an error is a deviance residual, shrunk for the doubt about the prediction itself."""
    (linear, spread), response = linear_predictions(fit, rows), fit.sample.response[rows]
    (mean, variance), weights = fit.family.moments(linear), fit.sample.root_weights(rows) ** 2
    deviance = weights * fit.family.deviances(response, linear)
    with np.errstate(all="ignore"):
        squared = np.where(deviance > 1e-12, (response - mean) ** 2 / deviance, variance / weights)
    se = np.sqrt(fit.dispersion * squared * (1 + weights * variance * spread))
    return PredictionErrors(mean, response - mean, se)


def flag_effects(fit: "GlmFit", rows: Ints) -> tuple[Floats, Floats]:
    """An indicator takes its case to its own response, which for a response at an end is infinitely far."""
    (linear, spread), working = linear_predictions(fit, rows), fit.matrix.sample
    weights = np.where(working.root_weights(rows) > 0, working.root_weights(rows) ** 2, np.nan)
    se = np.sqrt(fit.dispersion * (spread + 1 / weights))
    estimate = np.where(weights > 0, working.response[rows] + fit.sample.offsets(rows) - linear, np.nan)
    return estimate, np.where(np.isnan(estimate), np.nan, se)
