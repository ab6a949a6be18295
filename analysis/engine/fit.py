"""Fitting a model: from a dataset and a spec to the factor that every table is read from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from analysis.dataset import Dataset, Floats, Ints, Mask
from analysis.engine.design import Design, Values, make_design
from analysis.engine.r_factor import BLOCK_ROWS, RFactor, Solution, factorise
from analysis.engine.sample import Sample, choose_sample, losses_text
from analysis.engine.summary import ModelSummary, summarise
from analysis.grammar.expression import display_name
from analysis.model.spec import ModelSpec
from problems import Problem
from settings import MAX_FLAGGED_CASES

Result = TypeVar("Result")
# Squares of values outside this range overflow or vanish.
SMALLEST, LARGEST = 1e-140, 1e140


@dataclass(frozen=True, eq=False)
class Matrix:
    """The [X y] of a model, less its centre, handed out in blocks of design columns × cases."""

    design: Design
    sample: Sample
    values: Values
    centre: Floats

    def block(self, rows: Ints | slice, weighted: bool = True) -> Floats:
        response = self.sample.response[rows]
        block = np.empty((len(self.centre), len(response)))
        if len(response):
            self.design.fill(self.values, rows, block)
        block[-1] = response
        block -= self.centre[:, None]
        if weighted and self.sample.weights is not None:
            block *= self.sample.root_weights(rows)
        return block

    def blocks(self, rows: Ints, weighted: bool = True) -> Iterator[tuple[Ints | slice, Floats]]:
        """`rows` ascend. A run without gaps comes as a slice, which spares a copy."""
        for start in range(0, len(rows), BLOCK_ROWS):
            some = rows[start : start + BLOCK_ROWS]
            where = slice(some[0], some[-1] + 1) if some[-1] - some[0] < len(some) else some
            yield where, self.block(where, weighted)

    def centred(self, rows: Ints) -> "Matrix":
        """The same matrix with its centre near the means of some rows, if it has an intercept."""
        if not self.design.intercept:
            return self
        some = rows[:: max(1, len(rows) // 256)]
        weights = np.ones(len(some)) if self.sample.weights is None else self.sample.weights[some]
        raw = Matrix(self.design, self.sample, self.values, np.zeros(len(self.centre)))
        raw.centre[1:] = raw.block(some, weighted=False)[1:] @ (weights / weights.sum())
        return raw

    def factor(self, rows: Ints) -> RFactor:
        return factorise(lambda: (block for _, block in self.blocks(rows)), len(rows), self.centre)


@dataclass(frozen=True, eq=False)
class Fit:
    """A flagged case is fitted exactly by its indicator, so the coefficients rest on the other cases."""

    dataset: Dataset
    spec: ModelSpec
    matrix: Matrix
    core: Ints  # The rows that the coefficients rest on.
    indicated: Ints  # The flagged rows, less any whose indicator other terms already amount to.
    solution: Solution  # On the core rows.
    whole: Solution  # On all the rows in the fit, with no indicators.
    memo: dict[Any, Any] = field(default_factory=dict)

    @property
    def sample(self) -> Sample:
        return self.matrix.sample

    @property
    def design(self) -> Design:
        return self.matrix.design

    @cached_property
    def model(self) -> ModelSummary:
        return summarise(self.spec, self.sample, self.solution, self.whole, len(self.indicated))


def per_fit(compute: Callable[[Fit], Result]) -> Callable[[Fit], Result]:
    """Computes a table once for each fit, and lets it go with the fit."""

    @wraps(compute)
    def remembered(fit: Fit) -> Result:
        if compute not in fit.memo:
            fit.memo[compute] = compute(fit)
        result: Result = fit.memo[compute]
        return result

    return remembered


def fit_model(dataset: Dataset, spec: ModelSpec, within: Mask | None = None) -> Fit:
    """`within` marks the rows that may be used, where models must share their cases."""
    sample = choose_sample(dataset, spec, within)
    _check_sample(spec, sample)
    design = make_design(spec, sample.variables, sample.rows)
    matrix = Matrix(design, sample, design.encode(sample.variables), np.zeros(len(design.columns) + 1))
    core = sample.rows
    if len(sample.flagged):
        core = np.delete(core, np.searchsorted(core, sample.flagged))
    with np.errstate(all="ignore"):
        matrix = matrix.centred(core)
        r_factor = matrix.factor(core)
    _check_scale(matrix, r_factor)

    solution = whole = r_factor.solve()
    indicated = sample.flagged
    if len(indicated):
        with np.errstate(all="ignore"):
            r_factor = r_factor.with_rows(matrix.block(indicated))
        _check_scale(matrix, r_factor)
        whole = r_factor.solve()
    # A flagged case that alone determines a coefficient (the only case of its level, say) is fitted
    # exactly already. Its indicator, which comes last, is the aliased column.
    while solution.aliases and len(indicated):
        breaches = solution.breaches(matrix.block(indicated))
        needed = np.unique([indicated[broken][-1] for broken in breaches if broken.any()])
        if not len(needed):
            break
        wider = solution.r_factor.with_rows(matrix.block(needed)).solve()
        if wider.rank <= solution.rank:
            break
        solution, indicated, core = wider, indicated[~np.isin(indicated, needed)], np.union1d(core, needed)

    fit = Fit(dataset, spec, matrix, core, indicated, solution, whole)
    if not fit.model.rss or not fit.model.tss:
        _check_exact(fit)
    return fit


def _check_exact(fit: Fit) -> None:
    """Residuals also vanish where the response is constant, or where one giant value rounds them away."""
    assert fit.spec.response
    name = display_name(fit.spec.response)
    if fit.model.tss <= fit.whole.r_factor.noise[-1] ** 2:
        raise Problem(
            f"{name} is the same in every case used, so there is nothing to explain.",
            "Choose another response, or keep more cases.",
        )
    response = fit.sample.response[fit.core]
    distance = np.abs(response - np.median(response)) * fit.sample.root_weights(fit.core)
    if fit.model.df_residual and distance.max() > 1e9 * np.median(distance) > 0:
        raise Problem(
            f"{name} in case {fit.dataset.cases[fit.core[distance.argmax()]]} is so far from the rest "
            "that their residuals are lost in rounding.",
            "If it is a typing error, flag or omit the case; otherwise take logs.",
        )


def _check_sample(spec: ModelSpec, sample: Sample) -> None:
    if len(sample.flagged) > MAX_FLAGGED_CASES:
        raise Problem(
            f"At most {MAX_FLAGGED_CASES:,} cases can be flagged.",
            "Omit them, or give them one shared indicator.",
        )
    if len(sample.rows) < 2:
        raise Problem(
            f"{'Only one case is' if len(sample.rows) else 'No cases are'} left to fit"
            + (f": {losses_text(sample.losses)}." if sample.losses else "."),
            "A model needs at least two. Loosen the filter, or leave out a variable with missing values.",
        )
    if len(sample.flagged) == len(sample.rows):
        raise Problem("Every case would be flagged.", "Flag only the few that stand apart from the rest.")
    if not spec.terms and not spec.intercept:
        raise Problem("The model has neither an intercept nor a predictor.", "Keep at least one of them.")


def _check_scale(matrix: Matrix, r_factor: RFactor) -> None:
    sizes = np.abs(r_factor.r).max(axis=0)
    extreme = ~(sizes < LARGEST) | (np.abs(matrix.centre) > LARGEST) | ((sizes < SMALLEST) & (sizes > 0))
    if extreme.any():
        name = [*(column.name for column in matrix.design.columns), "the response"][int(extreme.argmax())]
        raise Problem(
            f"The values of {name} are too large or too small to compute with.",
            "Change its units, or take its log.",
        )
