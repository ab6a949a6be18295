"""The buttons that take what a plot shows into the model."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc

from analysis.building.circularity import outcome_columns
from analysis.building.shapes import TickColumn
from analysis.dataset import Column
from analysis.describing.grouping import few_values
from analysis.grammar.expression import Name
from analysis.model.edits import AddTerms, SetResponse
from analysis.model.spec import Term
from components.framework import Action, Node, View
from components.framework.actions import take_step
from components.framework.cards import tip
from components.framework.controls import icon
from components.framework.wiring import Attributes, opens, sends
from components.picker import MANY_LEVELS, can_respond
from components.tabs.explore.variables import ACROSS, UP, key_of
from workspace.history.windows import Window


@dataclass(frozen=True)
class StartModel(Action):
    response: str
    predictor: str

    def run(self, view: View) -> Window:
        response, predictor = SetResponse(str(Name(self.response))), TickColumn(self.predictor)
        return take_step(view, lambda spec, dataset: predictor.apply(response.apply(spec, dataset), dataset))


def model_buttons(view: View, up: str, across: str) -> list[Node]:
    if not view.can_edit:
        return []
    spec, (y, x) = view.spec, (_column(view, key) for key in (up, across))
    staying = {UP: up, ACROSS: across}  # The plot would otherwise follow the model.
    if spec.response is None:
        if y is None or not can_respond(y):
            return []
        if x is None or x is y or len(x.dictionary or ()) > MANY_LEVELS:
            return [
                _button(
                    "Make it the response",
                    f"Explain {y.name}.",
                    sends(SetResponse(str(Name(y.name))), staying),
                )
            ]
        starting = sends(StartModel(y.name, x.name), staying)
        return [_button("Fit this model", f"Explain {y.name} by {x.name}.", starting)]
    used = outcome_columns(spec) | spec.ticked_columns
    if new := next((own for own in (x, y) if own and own.name not in used), None):
        adding = sends(TickColumn(new.name), staying)
        if len(new.dictionary or ()) > MANY_LEVELS:
            adding = opens("many levels", variable=new.name, **staying)
        return [_button("Add to the model", f"Add {new.name} as a predictor.", adding)]
    if crossed := _crossing(view, up, across):
        adding = sends(AddTerms(" * ".join(str(Term((own,))) for own in crossed.variables)), staying)
        return [_button("Add the interaction", f"Add {crossed.name}, so that the groups can differ.", adding)]
    return []


def _column(view: View, key: str) -> Column | None:
    return view.dataset.column(key.removeprefix("column ")) if key.startswith("column ") else None


def _crossing(view: View, up: str, across: str) -> Term | None:
    """Of the predictor across with the colours, where the response or its residuals are shown."""
    spec, colour = view.spec, view.dataset.columns.get(view.visit.option("colour", ""))
    along = next((own for own in spec.predictors if key_of(own) == across), None)
    assert spec.response
    if not (colour and along) or up not in (key_of(spec.response), "figure residual", "figure studentized"):
        return None
    groups = len(colour.levels) <= MANY_LEVELS and (
        colour.kind == "category" or few_values(colour, 2) is not None
    )
    term = Term((along, Name(colour.name)))
    apart = colour.name not in {*outcome_columns(spec), *Term((along,)).columns}
    return term if groups and apart and term not in spec.terms else None


def _button(label: str, meaning: str, does: Attributes) -> Node:
    return dbc.Button([icon("plus-lg"), label], class_name="to-model", **tip(meaning), **does)
