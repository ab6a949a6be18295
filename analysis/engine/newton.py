"""Maximum likelihood by Newton's method. Each step is one pass of the blocked least-squares solver."""

import math
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from analysis.dataset import Floats, Mask, sampled_places
from analysis.engine.likelihood import Likelihood
from analysis.engine.r_factor import LARGEST, RFactor, Solution, factorise
from analysis.engine.separation import separated_cases
from analysis.passes import each, pieces
from problems import Problem

MAX_STEPS = 100
# With more cases than this, and enough for each column, the start is the fit of one case in SAMPLED_EVERY.
SAMPLE_ABOVE, CASES_PER_COLUMN, SAMPLED_EVERY = 30_000, 500, 16
# It stops where the next step would move the linear predictor by less than this, as a root mean square.
EXACT, ENOUGH_FOR_MANY, ENOUGH_FOR_DEVIANCE, ENOUGH_TO_START = 1e-10, 1e-6, 1e-7, 1e-2
# A step that moves no case further than this is sure to lower the deviance, so it needs no check.
SAFE_MOVE = 1.5
# A fit that still moves after this many steps is examined for separation, and again at intervals.
SUSPECT_AFTER, SUSPECT_EVERY = 6, 3
MAX_WORKING_RESIDUAL = 1e14  # A larger one would drown the rest in rounding, so its case gets more weight.
# From too high a mean, a step comes down by only 1. So a start this far too high is drawn in.
MAX_OVERSHOOT = 5.0


class NoConvergence(Problem):
    def __init__(self) -> None:
        super().__init__(
            "The fit does not converge, so it has no figures to show.",
            "Drop a term, or look for a predictor with a wildly large value.",
        )


@dataclass(frozen=True, eq=False)
class Iterate:
    """The weighted least-squares problem whose solution is the next step from some coefficients."""

    likelihood: Likelihood  # Separated cases have no weight in it.
    coefficients: Floats  # Of the centred columns.
    linear: Floats  # The linear predictor, with the offset.
    weights: Floats
    residuals: Floats  # On the scale of the linear predictor.
    r_factor: RFactor  # Of the columns and those residuals.

    @cached_property
    def increment(self) -> Solution:
        return self.r_factor.solve()

    @cached_property
    def step(self) -> Floats:
        step = np.zeros(self.likelihood.width)
        step[self.increment.kept] = self.increment.slopes
        return step

    @cached_property
    def deviance(self) -> float:
        return self.likelihood.deviance(self.linear)

    @property
    def separated(self) -> Mask:
        separated: Mask = self.likelihood.weights == 0
        return separated

    def solution(self) -> Solution:
        """With the working response in place of its residuals, so that the slopes are the coefficients."""
        r = self.r_factor.r.copy()
        r[:, -1] += r[:, :-1] @ self.coefficients
        return RFactor(r, self.r_factor.centre).solve()


def least_deviance(likelihood: Likelihood) -> tuple[float, int]:
    """And the rank of the columns."""
    last = maximise(likelihood, ENOUGH_FOR_DEVIANCE)
    solution = likelihood.factor(likelihood.weights).solve() if last.increment.aliases else last.increment
    return last.deviance, solution.rank


def maximise(likelihood: Likelihood, tolerance: float | None = None) -> Iterate:
    """Cases that the columns can predict perfectly are set aside as they are found.

    The fit of the rest is then the limit that the likelihood approaches.
    """
    tolerance = tolerance or (EXACT if len(likelihood) <= SAMPLE_ABOVE else ENOUGH_FOR_MANY)
    with np.errstate(all="ignore"):
        here = _drawn_in(_at(likelihood, _first_coefficients(likelihood)))
        unit = min(float(here.weights.mean()), 1.0)
        moved, move, last_gain = np.zeros(0), math.inf, math.inf
        for count in range(1, MAX_STEPS):
            gain = float(here.increment.effects @ here.increment.effects)  # The fall in deviance to come.
            # Near the maximum each gain is a minute share of the last, until only rounding is left.
            near = move < max(0.01, 30 * tolerance) and (
                gain < tolerance**2 * here.weights.sum() or gain > last_gain / 4
            )
            settled = near or gain <= unit * (1e-20 if count < 30 else 1e-12)
            if settled:
                suspect = bool(((here.weights < 1e-12 * unit) & ~here.separated).any())
            else:
                suspect = count >= SUSPECT_AFTER and not count % SUSPECT_EVERY and move > 0.1
            if suspect and (found := _separated(here, moved)).any():
                likelihood = replace(likelihood, weights=np.where(found, 0.0, likelihood.weights))
                here, move, last_gain = _at(likelihood, here.coefficients), math.inf, math.inf
            elif settled:
                return here
            else:
                here, moved = _stepped(here)
                move, last_gain = _largest_move(here, moved), gain
    raise NoConvergence


def _first_coefficients(likelihood: Likelihood) -> Floats:
    count, family = len(likelihood), likelihood.family
    if count > max(SAMPLE_ABOVE, CASES_PER_COLUMN * likelihood.width):
        some = likelihood.of_cases(sampled_places(count, count // SAMPLED_EVERY))
        try:
            rough = maximise(some, tolerance=ENOUGH_TO_START)
            if rough.separated.mean() < 0.5:
                return rough.coefficients + rough.step
        except NoConvergence:
            pass
    start = family.distribution.link(family.distribution.starting_mu(likelihood.response))
    return _at(likelihood, np.zeros(likelihood.width), start).step


def _drawn_in(first: Iterate) -> Iterate:
    likelihood, share = first.likelihood, 1.0
    if likelihood.family.bounded:
        return first
    ceiling = max(math.log1p(likelihood.response.max()), likelihood.offset.max()) + MAX_OVERSHOOT
    while ceiling < (likelihood.offset + share * (first.linear - likelihood.offset)).max() < math.inf:
        share /= 2
    return first if share == 1 else _at(likelihood, share * first.coefficients)


def _at(likelihood: Likelihood, coefficients: Floats, start: Floats | None = None) -> Iterate:
    """With `start`, the weights are those of that linear predictor, and the step leads towards it."""
    linear, weights, residuals = np.empty((3, len(likelihood)))

    def weigh(some: slice) -> None:
        mean, variance = likelihood.family.moments(linear[some] if start is None else start[some])
        error = likelihood.response[some] - mean
        np.maximum(variance, np.abs(error) / MAX_WORKING_RESIDUAL, out=variance)
        np.divide(error, variance, out=residuals[some])
        if start is not None:
            residuals[some] += start[some] - linear[some]
        np.multiply(variance, likelihood.weights[some], out=weights[some])

    def weighted(some: slice) -> Floats:
        block = likelihood.block(some)
        linear[some] = np.dot(coefficients, block[:-1]) + likelihood.offset[some]
        weigh(some)
        block[-1] = residuals[some]
        block *= np.sqrt(weights[some])
        return block

    r_factor = None
    if likelihood.coded:
        np.add(likelihood.coded.times(coefficients), likelihood.offset, out=linear)
        list(each(weigh, pieces(len(linear), 1)))
        r_factor = likelihood.coded.factor(weights, residuals)
    r_factor = r_factor or factorise(weighted, len(likelihood), likelihood.centre)
    return Iterate(likelihood, coefficients, linear, weights, residuals, r_factor)


def _stepped(here: Iterate) -> tuple[Iterate, Floats]:
    """The next iterate, and how the linear predictor moved. A step that goes too far is halved."""
    if not np.abs(here.r_factor.r).max() < LARGEST:
        raise NoConvergence
    likelihood = here.likelihood
    there = _at(likelihood, here.coefficients + here.step)
    moved, share = there.linear - here.linear, 1.0
    reach = float(np.maximum(moved.max(), -moved.min()))
    if not math.isfinite(reach):
        raise NoConvergence
    while share * reach > SAFE_MOVE and not likelihood.deviance(here.linear + share * moved) <= here.deviance:
        share /= 2
    if share < 1:
        return _at(likelihood, here.coefficients + share * here.step), share * moved
    return there, moved


def _largest_move(here: Iterate, moved: Floats) -> float:
    """Far out, a case's move matters only in proportion."""

    def largest(some: slice) -> float:
        sizes = np.abs(moved[some]) / np.maximum(np.abs(here.linear[some]) / 30, 1)
        return float((sizes * (here.likelihood.weights[some] > 0)).max())

    return max(each(largest, pieces(len(moved), 1)))


def _separated(here: Iterate, moved: Floats) -> Mask:
    """The suspects are the cases still heading for their own response, and those all but there."""
    likelihood = here.likelihood
    sides = likelihood.family.sides(likelihood.response)
    suspects = (sides != 0) & (sides * here.linear > 10)
    if len(moved):
        suspects |= sides * moved > 0.01
    return separated_cases(likelihood, suspects & ~here.separated, [here.step, here.coefficients])
