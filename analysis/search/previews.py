"""What adding each unused column would gain in adjusted R² or D², and what dropping each term would cost."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.building.circularity import outcome_columns
from analysis.dataset import Column, Floats, Ints, sampled_rows
from analysis.engine.absorption import weighted_within
from analysis.engine.fit import Fit, analysis
from analysis.engine.glm import GlmFit
from analysis.engine.newton import NoConvergence
from analysis.engine.r_factor import LARGEST, factorise
from analysis.inference.terms import added_last
from analysis.model.spec import Term
from analysis.pipeline.encoding import ABSORBED_ABOVE
from analysis.pipeline.records import SATURATED
from analysis.pipeline.result import per_fit
from analysis.search.glm_previews import NO_FIT, PASSES, Neighbours
from analysis.search.hierarchy import recoded_term
from analysis.search.moves import after_adding
from problems import Problem

MAX_PREVIEWED_LEVELS = 50
WIDTH = 32  # Candidate columns factorised together.
# Work is counted in values read; the whole budget takes about a third of a second.
BUDGET, WORK_OF_A_FACTOR = 1.6e8, 1e5
MIN_SAMPLED = 5_000
TOO_LARGE = "It would take too long to work out for every click."


@dataclass(frozen=True)
class Preview:
    change: float | None  # In adjusted R² or D², with both models on the cases that they share.
    lost: int = 0  # Cases in the fit that have no value of the column.
    sampled: int = 0  # The number of cases that it was estimated from, if not from all.
    why_undefined: str = ""


@analysis(compact=True)
@per_fit
def gains(fit: Fit) -> dict[str, Preview]:
    """For each column that the model does not use. Large data are sampled, so that the work is bounded."""
    spec, previews = fit.spec, {}
    used = outcome_columns(spec) | spec.ticked_columns
    complete, batches, passes = [], [], PASSES if isinstance(fit, GlmFit) else 1
    for column in fit.dataset.columns.values():
        if column.name in used or column.kind == "text":
            continue
        lost = 0 if column.missing is None else int(np.count_nonzero(column.missing & fit.sample.used))
        previews[column.name] = Preview(None, lost, why_undefined=TOO_LARGE)
        if _width(fit, column) > MAX_PREVIEWED_LEVELS:
            continue
        if lost or passes > 1:
            batches.append([column])
        else:
            complete.append(column)
    by_place = defaultdict(list)
    for column, place in zip(complete, np.cumsum([_width(fit, c) for c in complete]), strict=True):
        by_place[place // WIDTH].append(column)
    batches = [*by_place.values(), *batches]

    widths = [len(fit.matrix.centre) + sum(_width(fit, column) for column in batch) for batch in batches]
    effort = passes * (4 if fit.absorbed else 1)  # Each column has its levels' means found and taken off.
    work = [effort * width * (1 + width / 50) for width in widths]  # For each case.
    rows = np.setdiff1d(fit.core, fit.sample.flagged, True) if len(fit.sample.flagged) else fit.core
    most = max(int(BUDGET / 4 / (sum(work) or 1)), MIN_SAMPLED, 50 * len(fit.matrix.centre))
    if sampled := len(rows) * sum(work) > BUDGET and len(rows) > most:
        rows = _whole_levels(fit, rows, most) if fit.absorbed else sampled_rows(rows, most)
    spent = 0.0
    for batch, cost in zip(batches, work, strict=True):
        lost = previews[batch[0].name].lost
        spent += passes * WORK_OF_A_FACTOR + cost * len(rows) + (len(fit.dataset) if lost else 0)
        if spent > 1.5 * BUDGET:
            break
        some = rows[~batch[0].missing[rows]] if lost and batch[0].missing is not None else rows
        for column, change in zip(batch, _changes(fit, batch, some, bool(lost)), strict=True):
            previews[column.name] = (
                Preview(None, lost, why_undefined=change)
                if isinstance(change, str)
                else Preview(change, lost, len(some) if sampled else 0)
            )
    return previews


def _whole_levels(fit: Fit, rows: Ints, most: int) -> Ints:
    """A sample that keeps the cases of an absorbed level together, since one case alone tells nothing."""
    assert fit.absorbed
    variable = fit.absorbed.variables[0]
    count = len(fit.encoding.levels[variable])
    chosen = np.zeros(count, bool)
    chosen[sampled_rows(np.arange(count), max(count * 4 * most // len(rows), ABSORBED_ABOVE))] = True
    return sampled_rows(rows[chosen[fit.matrix.values[variable][rows]]], most)


def _width(fit: Fit, column: Column) -> int:
    return 1 if column.dictionary is None else max(len(column.dictionary) - fit.spec.intercept, 1)


def _changes(fit: Fit, batch: Sequence[Column], rows: Ints, loses: bool) -> list[float | str]:
    if isinstance(fit, GlmFit):
        return [_refitted(fit, rows, loses, lambda neighbours: neighbours.adding(batch[0]))]
    matrix, known = fit.matrix, len(fit.matrix.centre) - 1
    variance = _variance(fit, batch[0]) if loses else fit.model.tss / (fit.model.n - fit.spec.intercept)
    if len(rows) < 2 or not variance:
        return ["Too few cases have a value of it."] * len(batch)
    edges = np.cumsum([known, *(_width(fit, column) for column in batch)]).tolist()
    centre = np.concatenate([matrix.centre[:-1], np.zeros(edges[-1] - known), matrix.centre[-1:]])
    for column, start in zip(batch, edges, strict=False):
        if column.dictionary is None and fit.spec.intercept:
            centre[start] = np.median(column.values[rows[:: len(rows) // 15 + 1]])

    def columns(where: Ints | slice) -> Floats:
        own = matrix.block(where, weighted=False)
        block = np.empty((len(centre), own.shape[1]))
        block[:known], block[-1] = own[:-1], own[-1]
        for column, start, stop in zip(batch, edges, edges[1:], strict=False):
            values = column.values[where]
            if column.dictionary is None:
                np.subtract(values, centre[start], out=block[start])
            else:
                block[start:stop] = values == np.arange(stop - start)[:, None]
        # A column too large to square must not spoil the others; the fit itself would refuse it.
        new = block[known:-1]
        new[np.maximum(new.max(axis=1), -new.min(axis=1)) > LARGEST] = 0.0
        return block

    with np.errstate(all="ignore"):
        before = factorise(weighted_within(matrix, rows, columns), len(rows), centre).solve(range(known))
        outcomes = after_adding(before, list(map(range, edges, edges[1:])))
    changes: list[float | str] = []
    count = len(rows)
    if fit.absorbed:  # Less the degrees of freedom of its levels.
        count -= len(np.unique(matrix.values[fit.absorbed.variables[0]][rows])) - 1
    for rss, rank in outcomes:
        if rank >= count:
            changes.append("With it there would be as many coefficients as cases.")
        elif rank == before.rank:
            changes.append("It adds nothing: it is constant, or the terms in the model amount to it.")
        else:
            changes.append((before.rss / (count - before.rank) - rss / (count - rank)) / variance)
    return changes


def _refitted(
    fit: GlmFit, rows: Ints, loses: bool, change: Callable[[Neighbours], float | str]
) -> float | str:
    if len(rows) < 2:
        return "Too few cases have a value of it."
    try:
        if loses:
            return change(Neighbours(fit, rows, loses))
        if (key := (Neighbours, len(rows))) not in fit.memo:
            fit.memo[key] = Neighbours(fit, rows, loses)
        return change(fit.memo[key])
    except NoConvergence:
        return NO_FIT


def _variance(fit: Fit, column: Column) -> float:
    """Of the response, as adjusted R² measures it, over the cases that have the column."""
    assert column.missing is not None
    kept = fit.sample.used & ~column.missing
    response = fit.matrix.sample.response[kept]
    weights = None if fit.sample.weights is None else fit.sample.weights[kept]
    if len(response) < 2 or response.min() == response.max():
        return 0.0
    if fit.spec.intercept:
        response -= np.average(response, weights=weights)
    squares = response @ (response if weights is None else response * weights)
    return float(squares) / (len(response) - fit.spec.intercept)


@analysis(compact=True)
def cost_of_dropping(fit: Fit, terms: Sequence[Term]) -> Preview:
    """On the cases of the fit, although the smaller model might win some back."""
    model = fit.model
    if model.adjusted is None:
        return Preview(None, why_undefined=SATURATED)
    passes = PASSES if isinstance(fit, GlmFit) else 1
    work = passes * len(fit.spec.terms) * model.rank  # For each case, and for all the terms' previews.
    if isinstance(fit, GlmFit) and not _needs_refitting(fit):
        work *= 1 + model.rank // 50
        rows = sampled_rows(fit.core, max(int(BUDGET / 2 / work), MIN_SAMPLED, 50 * model.rank))
        if work * len(rows) > 1.5 * BUDGET:
            return Preview(None, why_undefined=TOO_LARGE)
        change = _refitted(fit, rows, False, lambda neighbours: neighbours.dropping(terms))
        if isinstance(change, str):
            return Preview(None, why_undefined=change)
        return Preview(change, sampled=len(rows) if len(rows) < len(fit.core) else 0)
    if _needs_refitting(fit):
        if work * model.n > BUDGET / 4:
            return Preview(None, why_undefined=TOO_LARGE)
        rest = replace(fit.spec, terms=tuple(term for term in fit.spec.terms if term not in terms))
        try:
            smaller = fit.refit(rest).model
        except Problem as problem:
            return Preview(None, why_undefined=problem.problem)
        rss, df = smaller.misfit, smaller.df_residual
    else:
        parts = list(filter(None, (added_last(fit, term, terms[:place]) for place, term in enumerate(terms))))
        rss, df = model.rss + sum(p.ss for p in parts), model.df_residual + sum(p.df for p in parts)
    fall = model.misfit / model.df_residual - rss / df
    return Preview(fall * (model.n - fit.spec.intercept) / model.null_misfit)


@per_fit
def _needs_refitting(fit: Fit) -> bool:
    """Where dropping one term can change the columns of another, or give a flag its indicator back."""
    return len(fit.indicated) < len(fit.sample.flagged) or recoded_term(fit) is not None
