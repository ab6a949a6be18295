"""What must be known of a new case: columns, lags and named variables, each under the name that is shown."""

from collections.abc import Iterable

from analysis.dataset import Dataset
from analysis.grammar.expression import Call, Expression, Name, columns_in, display_name
from analysis.grammar.functions.dates import SEASONS
from analysis.grammar.variables import inputs_in
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit

Named = dict[str, Expression]


def predictor_variables(fit: Result) -> Named:
    return _named(fit, fit.spec.predictors + fit.spec.offsets)


def varied_variables(fit: Result, among: Iterable[Expression] | None = None) -> Named:
    """The same, but a date's month or weekday stands by itself: it has an effect apart from any trend.

    `among` narrows them to those behind some of the predictors.
    """

    def split(variable: Expression) -> list[Expression]:
        if not isinstance(variable, Call) or variable.function in (*SEASONS, "lag", "diff"):
            return [variable]
        return [inner for part in variable.arguments if columns_in(part) for inner in split(part)]

    found: Named = {}
    variables = fit.spec.predictors + fit.spec.offsets if among is None else among
    for own in (inner for variable in variables for inner in split(variable)):
        season = isinstance(own, Call) and own.function in SEASONS
        found |= {display_name(own): own} if season else _named(fit, [own])
    return found


def inputs_behind(fit: Result, variable: Expression) -> Named:
    return _named(fit, [variable])


def weight_variables(fit: Result) -> Named:
    """Those that its prediction interval also needs."""
    return _named(fit, [fit.spec.weights] if fit.spec.weights and fit.supports(Feature.NORMAL_ERRORS) else [])


def useful_variables(fit: Result) -> Named:
    """All that a prediction can use: those above, what they are made from, and what the filter looks at."""
    dataset, spec = fit.dataset, fit.spec
    found = [
        own
        for part in (*spec.predictors, *spec.offsets, spec.weights, spec.filter)
        if part
        for own in inputs_in(part)
    ]
    for own in found:
        parts = _definition(own, dataset)
        if isinstance(own, Call):
            parts = [*inputs_in(own.arguments[0]), *map(Name, filter(None, (dataset.time, dataset.panel)))]
        found += [part for part in parts if part not in found]
    return {display_name(own): own for own in found}


def _named(fit: Result, expressions: Iterable[Expression]) -> Named:
    inputs = (own for expression in expressions for own in inputs_in(expression))
    return {display_name(inner): inner for own in inputs for inner in _opened(fit, own)}


def _opened(fit: Result, own: Expression) -> list[Expression]:
    if own not in _entangled(fit):
        return [own]
    return [inner for part in _definition(own, fit.dataset) for inner in _opened(fit, part)]


@per_fit
def _entangled(fit: Result) -> set[Expression]:
    """The named variables that share a source with another input, so cannot be given values of their own."""
    parts = (*fit.spec.predictors, *fit.spec.offsets, fit.spec.weights)
    inputs = {own for part in parts if part for own in inputs_in(part)}
    opened: set[Expression] = set()
    while named := [own for own in inputs if _definition(own, fit.dataset)]:
        roots = {own: _roots(own, fit.dataset) for own in inputs}
        tied = {own for own in named if any(roots[own] & roots[other] for other in inputs - {own})}
        if not tied:
            break
        opened |= tied
        inputs = inputs - tied | {part for own in tied for part in _definition(own, fit.dataset)}
    return opened


def _definition(variable: Expression, dataset: Dataset) -> list[Expression]:
    definition = dataset.columns[variable.column].definition if isinstance(variable, Name) else None
    return inputs_in(definition) if definition else []


def _roots(variable: Expression, dataset: Dataset) -> set[Expression]:
    parts = _definition(variable, dataset)
    return set().union(*(_roots(part, dataset) for part in parts)) if parts else {variable}
