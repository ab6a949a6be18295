"""Which of a model's variables look back in time, and at what."""

from analysis.grammar.expression import Call, Expression, columns_in
from analysis.grammar.variables import inputs_in
from analysis.model.spec import ModelSpec


def lagged_columns(spec: ModelSpec, *expressions: Expression | None) -> set[str]:
    """Those of the file whose earlier values these need."""
    inputs = (own for expression in expressions if expression for own in inputs_in(spec.expanded(expression)))
    return {name for own in inputs if isinstance(own, Call) for name in columns_in(own)}


def has_lags(spec: ModelSpec) -> bool:
    return bool(lagged_columns(spec, spec.response, *spec.predictors))


def is_ordered(spec: ModelSpec) -> bool:
    """Whether the model takes its cases to follow one another, by a time or in the file's order."""
    return bool(spec.order) or spec.covariance.ordered or has_lags(spec)


def undifferenced(variable: Expression) -> Expression:
    """What it is a difference of, or else itself."""
    while isinstance(variable, Call) and variable.function == "diff":
        variable = variable.arguments[0]
    return variable


def has_lagged_response(spec: ModelSpec) -> bool:
    """Whether a predictor is made from earlier values of the response."""
    assert spec.response
    return not lagged_columns(spec, *spec.predictors).isdisjoint(columns_in(spec.expanded(spec.response)))
