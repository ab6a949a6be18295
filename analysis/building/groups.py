"""One indicator for a chosen group of cases: a list of them, or a short condition that picks them out."""

from collections.abc import Iterator

import numpy as np

from analysis.building.conditions import all_of, among
from analysis.dataset import Column, Dataset, Ints, Mask
from analysis.grammar.expression import CASE_NUMBERS, Expression, Name, call, columns_in, formula_text
from analysis.model.edits import AddTerms, RestoreCases
from analysis.model.spec import ModelSpec
from analysis.pipeline.sample import choose_sample
from problems import Problem

FEW_CASES = 100  # More are described by a condition, if a short one will do.
MAX_LISTED_CASES = 20_000
MAX_BOUNDS = 4


def with_shared_indicator(spec: ModelSpec, dataset: Dataset, rows: Ints) -> ModelSpec:
    """The group's indicator takes the place of any flags or omissions that its cases had."""
    cases = tuple(dataset.cases[rows].tolist())
    spec = RestoreCases(cases).apply(spec, dataset)
    sample, chosen = choose_sample(dataset, spec), np.zeros(len(dataset), bool)
    chosen[rows] = True
    inside, outside = np.flatnonzero(chosen & sample.used), np.flatnonzero(~chosen & sample.used)
    if not (len(inside) and len(outside)):
        raise Problem(
            "An indicator must tell some cases in the fit from the rest.", "Select some of them, not all."
        )
    condition = _description(spec, dataset, inside, outside) if len(cases) > FEW_CASES else None
    if not condition and len(cases) > MAX_LISTED_CASES:
        raise Problem(
            f"An indicator lists at most {MAX_LISTED_CASES:,} cases; no short condition describes these.",
            "Select a box in the scatterplots or bars of a histogram of a variable, "
            "or choose “Add a term” and make an indicator from a condition.",
        )
    return AddTerms(formula_text(condition or call(CASE_NUMBERS, *map(float, cases)))).apply(spec, dataset)


def _description(spec: ModelSpec, dataset: Dataset, inside: Ints, outside: Ints) -> Expression | None:
    """A few bounds that every chosen case meets and no other does, found greedily."""
    assert spec.response
    own = [name for variable in (spec.response, *spec.predictors) for name in columns_in(variable)]
    columns = [dataset.columns[name] for name in list(dict.fromkeys([*own, *dataset.columns]))[:100]]
    bounds = {
        bound: cut for column in columns for bound, cut in _bounds(column, inside, outside) if cut.any()
    }
    taken: list[Expression] = []
    left = np.ones(len(outside), bool)
    while left.any():
        best = max(bounds, key=lambda bound: np.count_nonzero(bounds[bound] & left), default=None)
        if best is None or not (bounds[best] & left).any() or len(taken) > 3 * MAX_BOUNDS:
            return None
        taken.append(best)
        left &= ~bounds[best]
    for bound in list(taken):
        if (
            len(taken) > 1
            and np.logical_or.reduce([bounds[other] for other in taken if other != bound]).all()
        ):
            taken.remove(bound)
    return all_of([bound for bound in bounds if bound in taken]) if len(taken) <= MAX_BOUNDS else None


def _bounds(column: Column, inside: Ints, outside: Ints) -> Iterator[tuple[Expression, Mask]]:
    """Conditions on one column that hold inside, each with the outside cases that it shuts out."""
    gaps = column.missing
    if gaps is not None and (gaps[inside].any() or gaps[outside].any()):
        return
    name, ours, theirs = Name(column.name), column.values[inside], column.values[outside]
    if column.kind == "number":
        yield call(">=", name, float(ours.min())), theirs < ours.min()
        yield call("<=", name, float(ours.max())), theirs > ours.max()
    elif column.kind == "category" and len(codes := np.unique(ours)) <= 6:
        yield among(name, tuple(column.levels[code] for code in codes)), ~np.isin(theirs, codes)
