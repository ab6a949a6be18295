"""The ways to choose the cases of a hold-out. Each takes the whole dataset, as a step has prepared it."""

from dataclasses import replace

import numpy as np

from analysis.case_list import CaseList
from analysis.dataset import Dataset, Mask, date_text
from analysis.grammar.expression import Expression, Name, call, display_name
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import evaluate
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import Clustered
from problems import Problem
from workspace.history.holdout import Holdout, Split, drawn_rows


def whole_clusters(dataset: Dataset, holdout: Holdout, by: Expression) -> Holdout:
    """The hold-out's share of the clusters, by its seed. A case that has no cluster is not held out."""
    column = evaluate(by, dataset)
    clusters = np.unique(column.values if column.missing is None else column.values[~column.missing])
    if len(clusters) < 2:
        raise Problem(f"{display_name(by)} does not split the cases into clusters.", "Choose another column.")
    held = np.isin(column.values, clusters[drawn_rows(holdout, len(clusters))])
    return _listed(dataset, holdout, held, Split("clusters", by))


def last_part(dataset: Dataset, holdout: Holdout, time: Name | None) -> Holdout:
    """The hold-out's share of the cases, or a few more where several share the first of their times."""
    if time is None:
        count = min(max(round(holdout.share * len(dataset)), 1), len(dataset) - 1)
        return _listed(dataset, holdout, np.arange(len(dataset)) >= len(dataset) - count, Split("last"))
    column = dataset.column(time.column)
    times = numbers_of(column)
    known = np.sort(times[~np.isnan(times)])
    if not len(later := known[known > known.min(initial=np.inf)]):
        raise Problem(f"{column.name} does not vary, so it has no last part.", "Choose another column.")
    first = float(later[-min(max(round(holdout.share * len(known)), 1), len(later))])
    condition = call(">=", time, date_text(first) if column.kind == "date" else first)
    return _listed(dataset, holdout, times >= first, Split("last", condition))


def meeting(dataset: Dataset, holdout: Holdout, condition: Expression) -> Holdout:
    held = evaluate(condition, dataset).values == 1
    if held.all() or not held.any():
        problem = f"{'Every' if held.any() else 'No'} case meets {condition}."
        raise Problem(problem, "A hold-out needs some cases, and must leave others to fit.")
    return _listed(dataset, holdout, held, Split("condition", condition))


def usual_split(spec: ModelSpec, *rivals: ModelSpec) -> Split:
    """What suits a model and its rivals, where nobody chooses. `by` is the time itself, for the last part.

    A model with a level for each time, or for each cluster, could predict no new one.
    """
    predictors = {variable for model in (spec, *rivals) for variable in model.predictors}
    time = spec.order and spec.order.time
    if time and call("factor", time) not in predictors:
        return Split("last", time)
    if isinstance(own := spec.covariance, Clustered) and predictors.isdisjoint(
        {own.by, call("factor", own.by)}
    ):
        return Split("clusters", own.by)
    return Split("last") if own.ordered and not time else Split()


def split_as(dataset: Dataset, holdout: Holdout, split: Split) -> Holdout:
    """As `usual_split` or a user asks."""
    if split.kind == "last":
        return last_part(dataset, holdout, split.by if isinstance(split.by, Name) else None)
    if split.by is None:
        return holdout
    return (whole_clusters if split.kind == "clusters" else meeting)(dataset, holdout, split.by)


def _listed(dataset: Dataset, holdout: Holdout, held: Mask, split: Split) -> Holdout:
    return replace(holdout, share=float(held.mean()), cases=CaseList(dataset.cases[held]), split=split)
