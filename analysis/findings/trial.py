"""A model refitted on a study's cases, quickly enough that a hundred can be tried."""

import math
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from analysis.building.forms import LADDER, base_of, on_rung
from analysis.dataset import Floats, Mask
from analysis.findings.study import Study
from analysis.grammar.expression import Expression, Name
from analysis.model.spec import ModelSpec
from analysis.pipeline.glm_families import GeneralizedLinear
from problems import Problem

MAX_NEWTON_STEPS = 12


@dataclass(frozen=True, eq=False)
class Trial:
    """In a logistic or Poisson model, the response and the weights are the working ones."""

    study: Study
    spec: ModelSpec
    design: Floats  # Orthonormal, columns × cases, without weights.
    response: Floats
    weights: Floats
    kept: Mask  # The others are set aside as outliers.

    @cached_property
    def roots(self) -> Floats:
        return np.sqrt(self.weights * self.kept)

    @cached_property
    def _level_weights(self) -> Floats:
        assert self.study.levels is not None
        return np.bincount(self.study.levels, self.roots**2).clip(1e-300)

    def _within(self, columns: Floats) -> Floats:
        """Less the means of the absorbed category."""
        if self.study.levels is None:
            return columns
        means = np.asarray(self.study.members @ (columns * self.roots**2).T).T / self._level_weights
        within: Floats = columns - means[..., self.study.levels]
        return within

    @cached_property
    def _solved(self) -> tuple[Floats, float]:
        """Columns that are orthonormal once weighted, and the log determinant of the cross products."""
        design = self._within(self.design)
        weighted = design * self.roots
        sizes, turn = np.linalg.eigh(weighted @ weighted.T)
        real = sizes > 1e-13 * max(sizes.max(initial=0), self.weights.mean())
        absorbed = 0.0 if self.study.levels is None else np.log(self._level_weights).sum()
        return (turn[:, real] / np.sqrt(sizes[real])).T @ design, float(np.log(sizes[real]).sum() + absorbed)

    @cached_property
    def basis(self) -> Floats:
        return self._solved[0] * self.roots

    @cached_property
    def error(self) -> Floats:
        """The response less the fit, for cases set aside too."""
        response = self._within(self.response - self.response.mean() * self.spec.intercept)
        error: Floats = response - (self.basis @ (response * self.roots)) @ self._solved[0]
        return error

    @property
    def fitted(self) -> Floats:
        return self.response - self.error

    @cached_property
    def residual(self) -> Floats:
        return self.error * self.roots

    @cached_property
    def rss(self) -> float:
        return max(float(self.residual @ self.residual), 1e-300)

    @cached_property
    def count(self) -> int:
        return int(self.kept.sum())

    @property
    def rank(self) -> int:
        return len(self.basis) + (0 if self.study.levels is None else len(self._level_weights))

    @property
    def df(self) -> int:
        return self.count - self.rank

    @cached_property
    def testable(self) -> bool:
        spread = (self.response - np.median(self.response)) * self.roots
        return self.df >= 4 and self.rss > 1e-20 * float(spread @ spread) + 1e-290

    @cached_property
    def slack(self) -> Floats:
        """One less the leverage; infinite where the fit is forced, so that nothing is made of the case."""
        slack = 1 - np.einsum("ij,ij->j", self.basis, self.basis)
        if self.study.levels is not None:
            slack -= self.roots**2 / self._level_weights[self.study.levels]
        return np.where((slack > 1e-7) & self.kept, slack, np.inf)

    @cached_property
    def judged(self) -> Mask:
        return np.isfinite(self.slack)

    @cached_property
    def standardized(self) -> Floats:
        """Zero where not judged."""
        standardized: Floats = self.residual / np.sqrt(self.slack * (self.rss / max(self.df, 1)))
        return standardized

    @cached_property
    def tail_weight(self) -> float:
        """How many times long tails multiply the variance of a squared residual (Koenker 1981)."""
        squares = self.standardized[self.judged] ** 2
        return max(float(squares.var() / (2 * squares.mean() ** 2 or 1.0)), 1.0) if len(squares) else 1.0

    def unexplained(self, columns: Floats) -> Floats:
        """What the model leaves of some columns, with the roots of the weights."""
        weighted = self._within(columns) * self.roots
        left: Floats = weighted - (weighted @ self.basis.T) @ self.basis
        return left

    @cached_property
    def misfit(self) -> float:
        """Twice the negative log likelihood, on one scale for every re-expression, weighting and outlier."""
        study, family = self.study, self.spec.family
        if isinstance(family, GeneralizedLinear):
            response, weights = study.fit.sample.response[study.rows], study.fit.sample.weights_of(study.rows)
            deviance = family.deviance(response, self.fitted + study.fit.sample.offsets(study.rows), weights)
            return deviance / max(study.fit.model.dispersion or 1.0, 1.0 * family.fixes_dispersion)
        count, aside = len(self.kept), len(self.kept) - self.count
        misfit = count * math.log(self.rss / max(self.df, 1)) - float(np.log(self.weights).sum())
        assert self.spec.response
        if (power := rung_of(self.spec.response)) not in (None, 1):
            assert power is not None
            logs = np.log(study.column(base_of(self.spec.response)).values.clip(self._floor))
            misfit -= 2 * ((power - 1) * float(logs.sum()) + count * math.log(abs(power) or 1.0))
        return misfit + aside * (2 * math.log(count) + 3)

    @property
    def _floor(self) -> float:
        """A zero has no slope on the root's scale, so it counts as half the least value above it."""
        assert self.spec.response
        values = self.study.column(base_of(self.spec.response)).values
        return float(values[values > 0].min(initial=np.inf)) / 2

    @property
    def restricted_misfit(self) -> float:
        """For comparing weights on the same terms and cases (Verbyla 1993)."""
        return self.df * math.log(self.rss) - float(np.log(self.weights[self.kept]).sum()) + self._solved[1]

    def keeping(self, kept: Mask) -> "Trial":
        return self if np.array_equal(kept, self.kept) else replace(self, kept=kept)

    def weighted(self, weights: Expression | None) -> "Trial":
        if weights == self.spec.weights:
            return self
        return replace(self, spec=replace(self.spec, weights=weights), weights=_weights(self.study, weights))

    def with_terms_of(self, spec: ModelSpec) -> "Trial":
        spec = replace(self.spec, terms=spec.terms)
        return _converged(replace(self, spec=spec, design=_design(self.study, spec)))

    def with_response(self, response: Expression) -> "Trial":
        spec = replace(self.spec, response=response)
        return replace(self, spec=spec, response=self.study.column(response).values)

    def in_family(self, family: GeneralizedLinear) -> "Trial":
        response = self.study.fit.sample.response[self.study.rows]
        start = family.distribution.link(family.distribution.starting_mu(response))
        return _converged(_stepped(replace(self, spec=replace(self.spec, family=family)), start))


def rung_of(response: Expression) -> float | None:
    """Its power on the ladder, where it is a column or a re-expression of one."""
    if not isinstance(base := base_of(response), Name):
        return None
    return next((power for power in LADDER if on_rung(base, power) == response), None)


def trial_of(study: Study) -> Trial:
    """The model as it stands."""
    fit, rows = study.fit, study.rows
    response = fit.sample.response[rows] - fit.sample.offsets(rows)
    weights, kept = _weights(study, fit.spec.weights), np.ones(len(rows), bool)
    trial = Trial(study, fit.spec, _design(study, fit.spec), response, weights, kept)
    if not isinstance(family := fit.spec.family, GeneralizedLinear):
        return trial
    return _converged(_stepped(trial, family.distribution.link(fit.per_case.fitted[rows].clip(1e-12))))


def _weights(study: Study, weights: Expression | None) -> Floats:
    values = np.ones(len(study.rows)) if weights is None else study.column(weights).values
    if not (values > 0).all() or (weights and study.column(weights).parts):
        raise Problem("Some case would have no weight.", "Choose other weights.")
    return values


def _design(study: Study, spec: ModelSpec) -> Floats:
    blocks = [study.columns_of(term) for term in spec.terms if term != study.absorbed]
    columns = np.vstack([np.ones((int(spec.intercept), len(study.rows))), *blocks])
    if not np.isfinite(columns).all():
        raise Problem("Some case would be lost.", "Choose another form.")
    if spec.intercept:
        columns[1:] -= columns[1:].mean(axis=1, keepdims=True)
    columns /= np.sqrt(np.vecdot(columns, columns)).clip(1e-300)[:, None]
    sizes, turn = np.linalg.eigh(columns @ columns.T)
    real = sizes > 1e-13
    design: Floats = (turn[:, real] / np.sqrt(sizes[real])).T @ columns
    return design


def _stepped(trial: Trial, linear: Floats) -> Trial:
    """One step of Newton's method from these values of the linear predictor."""
    family, sample, rows = trial.spec.family, trial.study.fit.sample, trial.study.rows
    assert isinstance(family, GeneralizedLinear)
    linear = linear.clip(-25, 25 if family.bounded else 100)
    mean, variance = family.moments(linear)
    response = linear - sample.offsets(rows) + (sample.response[rows] - mean) / variance
    return replace(trial, response=response, weights=variance * sample.root_weights(rows) ** 2)


def _converged(trial: Trial) -> Trial:
    if not isinstance(trial.spec.family, GeneralizedLinear):
        return trial
    for _ in range(MAX_NEWTON_STEPS):
        last, trial = trial, _stepped(trial, trial.fitted + trial.study.fit.sample.offsets(trial.study.rows))
        if abs(last.misfit - trial.misfit) < 0.05:
            break
    return trial
