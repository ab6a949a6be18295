"""Which cases a model uses, and why it loses the others."""

from dataclasses import dataclass

import numpy as np
from propcache import cached_property

from analysis.dataset import Column, Dataset, Floats, Ints, Mask
from analysis.grammar.expression import Expression, Name, calls_in, display_name
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import columns_at_same_case, evaluate, looks_back
from analysis.model.parts import named_in
from analysis.model.spec import ModelSpec
from analysis.pipeline.outcome import outcome_of
from problems import Problem

OMITTED = "omitted"


@dataclass(frozen=True, eq=False)
class Loss:
    """Cases lost to one cause. A case counts under its first cause only, so the counts add up."""

    cause: str  # Completes "3 cases …".
    rows: Ints
    column: str | None = None  # Where the cause is a missing value.


@dataclass(frozen=True, eq=False)
class Sample:
    """Arrays of values have one entry for each row of the dataset, used or not."""

    variables: dict[Expression, Column]  # The predictors.
    response: Floats
    weights: Floats | None
    used: Mask
    rows: Ints  # In the fit, flagged cases included; ascending.
    flagged: Ints  # In the order of the spec.
    omitted: Ints  # Those that could otherwise be used.
    losses: tuple[Loss, ...]
    outcome: Expression  # What `response` holds the values of.
    offset: Floats | None

    @property
    def used_response(self) -> Floats:
        return self.response if len(self.rows) == len(self.response) else self.response[self.rows]

    @cached_property
    def yes_or_no(self) -> bool:
        """Whether the response is only ever 0 or 1."""
        return _zero_or_one(self.response[self.rows[:100]]) and _zero_or_one(self.used_response)

    @property
    def unflagged(self) -> Ints:
        if not len(self.flagged):
            return self.rows
        return np.delete(self.rows, np.searchsorted(self.rows, self.flagged))

    def offsets(self, rows: Ints | slice) -> Floats | float:
        return 0.0 if self.offset is None else self.offset[rows]

    def weights_of(self, rows: Ints | slice) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def root_weights(self, rows: Ints | slice) -> Floats | float:
        return 1.0 if self.weights is None else np.sqrt(self.weights[rows])


def _zero_or_one(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def needed_variables(spec: ModelSpec) -> list[Expression]:
    """Those of which a case must have a value: the model's, and any that its family or covariance names."""
    order = spec.order if spec.covariance.ordered else None
    parts = (spec.response, spec.predictors, spec.offsets, spec.weights, spec.family, spec.covariance, order)
    return list(dict.fromkeys(named for named in named_in(parts) if isinstance(named, Expression)))


def choose_sample(dataset: Dataset, spec: ModelSpec, within: Mask | None = None) -> Sample:
    """`within` narrows the sample to cases shared with other models."""
    if spec.response is None:
        raise Problem("The model has no response.", "Choose the variable to explain.")
    values = {variable: evaluate(variable, dataset) for variable in needed_variables(spec)}
    if any(own.function == "fill" for own in calls_in(spec.expanded(spec.response))):
        raise Problem(
            "The response is never filled.", "A made-up response would be fitted as if it were real."
        )
    outcome = outcome_of(spec.response, dataset, spec.filter)
    response = numbers_of(values[outcome] if outcome in values else evaluate(outcome, dataset))
    offset = np.sum([numbers_of(values[own]) for own in spec.offsets], axis=0) if spec.offsets else None
    for variable in spec.predictors:
        _refuse_text(variable, values[variable])
    weights = numbers_of(values[spec.weights]) if spec.weights else None

    used = np.ones(len(dataset), bool)
    losses = []

    def lose(cause: str, lost: Mask | None, column: str | None = None) -> None:
        if lost is not None and len(rows := np.flatnonzero(lost & used)):
            losses.append(Loss(cause, rows, column))
            used[rows] = False

    def lose_undefined(variable: Expression, undefined: Mask | None) -> None:
        if undefined is None:
            return
        for name in columns_at_same_case(variable):
            if (missing := dataset.columns[name].missing) is not None:
                lose(f"missing {name}", undefined & missing, name)
        if looks_back(variable):
            lose(f"with no earlier value for {display_name(variable)}", undefined)
        elif not isinstance(variable, Name):
            lose(f"where {display_name(variable)} is undefined", undefined)

    if spec.filter:
        kept = evaluate(spec.filter, dataset)
        lose("filtered out", kept.values == 0)
        lose_undefined(spec.filter, kept.missing)
    for variable, column in values.items():
        lose_undefined(variable, column.missing)
    if weights is not None:
        if len(negative := np.flatnonzero(used & (weights < 0))):
            raise Problem(
                f"Case {dataset.cases[negative[0]]} has a negative weight.", "Weights must be zero or more."
            )
        lose("with zero weight", weights == 0)
    if within is not None:
        lose("not shared by every model", ~within)

    omitted = np.sort(dataset.rows_of(spec.omitted))
    omitted = omitted[used[omitted]]
    if len(omitted):
        losses.append(Loss(OMITTED, omitted))
        used[omitted] = False
    flagged = dataset.rows_of(spec.flagged)
    variables = {variable: values[variable] for variable in spec.predictors}
    return Sample(
        variables,
        response,
        weights,
        used,
        np.flatnonzero(used),
        flagged[used[flagged]],
        omitted,
        tuple(losses),
        outcome,
        offset,
    )


def _refuse_text(variable: Expression, column: Column) -> None:
    if column.kind == "text":
        raise Problem(
            f"{column.name} is text, neither a number nor a category.",
            f"{column.why_text} To leave it out of a formula with a dot, add “- {variable}”."
            if column.why_text
            else f"It seems to name the cases. To give each value an indicator, write factor({variable}).",
        )


def losses_text(losses: tuple[Loss, ...]) -> str:
    return ", ".join(f"{len(loss.rows):,} {loss.cause}" for loss in losses)
