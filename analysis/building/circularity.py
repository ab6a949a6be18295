"""The one rule for terms made from the response: they are never offered, and a typed one is called out."""

from collections.abc import Iterable

from analysis.grammar.expression import Call, Expression, columns_in
from analysis.grammar.variables import columns_at_same_case
from analysis.model.spec import ModelSpec, Term
from analysis.wording.phrases import listed


def outcome_columns(spec: ModelSpec) -> set[str]:
    """The response's own columns. What only divides or is taken from them is a size or a starting value.

    So Population may predict Deaths / Population, and before may predict after - before.
    A named variable that is made from one of them counts as one.
    """

    def outcome(expression: Expression) -> set[str]:
        match expression:
            case Call("/" | "-", (first, _)) if columns_in(first):
                return outcome(first)
            case Call(_, parts):
                return set().union(*map(outcome, parts))
        return set(columns_in(expression))

    own = outcome(spec.expanded(spec.response)) if spec.response else set()
    for definition in spec.definitions:
        if not own.isdisjoint(columns_at_same_case(definition.expression)):
            own.add(definition.name)
    return own


def made_from_response(spec: ModelSpec, variables: Iterable[Expression]) -> bool:
    """Whether any of them reads the response's own column at the same case."""
    return not outcome_columns(spec).isdisjoint(
        name for own in variables for name in columns_at_same_case(own)
    )


def circular_terms(spec: ModelSpec) -> list[Term]:
    own = outcome_columns(spec)
    suspects = (term for term in spec.terms if not own.isdisjoint(term.columns))
    return [term for term in suspects if made_from_response(spec, term.variables)]


def circular_notes(spec: ModelSpec) -> list[str]:
    names = [term.name for term in circular_terms(spec)]
    if not names:
        return []
    verb = "is" if len(names) == 1 else "are"
    return [
        f"{listed(names)} {verb} made from the response's own values, so the fit and the tests partly "
        "measure the response against itself, and no new case can be predicted without knowing it."
    ]
