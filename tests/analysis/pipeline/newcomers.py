"""A family that the product does not have, written as a newcomer would add it.

It shows that the seams carry such things, and that nothing above analysis/ assumes least squares.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from analysis.engine.coefficients import coefficient_table, wald_test
from analysis.engine.design import matrix_of
from analysis.engine.fit import Fit
from analysis.pipeline.families import Family
from analysis.pipeline.records import CaseFigures, ModelSummary, PredictionErrors, Statistic
from analysis.prediction.intervals import predict


def counts():
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"x": random.normal(size=90), "g": random.choice(list("abc"), 90)})
    firm = random.choice([*"pqrstuvw", None], 90)
    return frame.assign(y=random.poisson(np.exp(1 + frame.x / 2)), firm=firm)


@dataclass(frozen=True)
class Poisson(Family):
    """Without weights, flags or omissions."""

    key, method, features = "poisson", "Poisson regression", frozenset()

    def fit(self, dataset, spec, sample, encoding):
        matrix, rows, mean = matrix_of(spec, sample, encoding), sample.rows, sample.response + 0.5
        for _ in range(12):
            working = replace(sample, response=np.log(mean) + sample.response / mean - 1, weights=mean)
            last = replace(matrix, sample=working).centred(rows)
            solution, mean = last.factor(rows).solve(), np.full(len(dataset), np.nan)
            mean[rows] = np.exp(last.centre[-1] + solution.slopes @ last.block(rows, False)[solution.kept])
        return PoissonFit(dataset, spec, sample, encoding, rows, rows[:0], last, solution, solution)


class PoissonFit(Fit):
    dispersion, dispersion_df = 1.0, math.inf
    per_coefficient = cached_property(coefficient_table)
    test = wald_test

    @property
    def mean(self):
        return self.matrix.sample.weights

    @property
    def model(self):
        n, rank, nan = len(self.core), self.solution.rank, math.nan
        return ModelSummary(self.spec.formula, n, rank, rank - 1, n - rank, nan, nan, nan, *[None] * 6)

    @property
    def headline(self):
        y, mean = self.sample.response[self.core], self.mean[self.core]
        return [Statistic("Deviance", f"{2 * (special.rel_entr(y, mean) - y + mean).sum():.1f}", "")]

    @cached_property
    def per_case(self):
        leverage = np.full(len(self.dataset), np.nan)
        leverage[self.core] = (self.solution.directions(self.matrix.block(self.core)) ** 2).sum(axis=0)
        scaled = self.working_residuals(slice(None)) / np.sqrt(1 - leverage)
        residual = self.sample.response - self.mean
        return CaseFigures(self.solution.rank, self.mean, residual, leverage, scaled, scaled)

    def working_residuals(self, rows):
        return (self.sample.response[rows] - self.mean[rows]) / np.sqrt(self.mean[rows])

    def predict(self, new, numbered=False):
        linear = predict(self, new, numbered)
        return replace(linear, **{end: np.exp(getattr(linear, end)) for end in ("fit", "ci_low", "ci_high")})

    def prediction_errors(self, rows):
        mean = self.predict(self.dataset).fit[rows]
        return PredictionErrors(mean, self.sample.response[rows] - mean, np.sqrt(mean))
