"""A response as numbers. A category with two levels is 1 at its second, the event."""

import numpy as np

from analysis.dataset import Column, Dataset, level_text
from analysis.grammar.expression import Call, Constant, Expression, abbreviated, call, display_name
from analysis.grammar.variables import evaluate, is_condition
from problems import Problem


def levels_of(column: Column) -> list[str]:
    """Those that some case has."""
    if column.kind != "category":
        return []
    counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:]
    return [level for level, count in zip(column.levels, counts.tolist(), strict=True) if count]


def outcome_of(response: Expression, dataset: Dataset, kept: Expression | None = None) -> Expression:
    """It names the event, so it gives the same numbers on cases held out, whatever levels those have.

    `kept` is the filter, which may leave two of many levels.
    """
    column = evaluate(response, dataset)
    if column.kind != "category":
        return response
    levels = levels_of(column)
    if len(levels) > 2 and kept:
        levels = levels_of(column.take(np.flatnonzero(evaluate(kept, dataset).values == 1)))
    if len(levels) == 2:
        return call("==", response, levels[1])
    example = call("==", response, levels[-1] if levels else "yes")
    raise Problem(
        f"{column.name} holds categories, not numbers, and has {len(levels):,} of them, not two.",
        column.why_text or f"Choose a column of numbers, or one level as the event: I({example}).",
    )


def event_text(outcome: Expression) -> str:
    """For an outcome of 0 or 1: what is so where it is 1."""
    match outcome:
        case Call("==", (subject, Constant(value))):
            return f"{display_name(subject)} = {level_text(value)}"
    return str(abbreviated(outcome)) if is_condition(outcome) else f"{display_name(outcome)} = 1"
