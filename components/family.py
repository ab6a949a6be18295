"""Below the response: its family, its event and its exposure, where there is a choice."""

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.building.circularity import outcome_columns
from analysis.building.family_choice import event_of, response_kind
from analysis.building.family_edits import SetEvent, SetExposure, SetFamily, exposure_of
from analysis.dataset import Dataset
from analysis.diagnostics.dispersion import overdispersion_of
from analysis.grammar.expression import Name, display_name
from analysis.grammar.variables import evaluate
from analysis.pipeline.families import LeastSquares
from analysis.pipeline.glm_families import Binomial, GeneralizedLinear, Poisson
from components.framework import Node, View
from components.framework.cards import explained, note
from components.framework.controls import captioned, select
from components.framework.wiring import attributes, labelled, sends
from problems import Problem

# Whole numbers that start higher are prices or weights. Poisson is still among the model's options.
SMALL_COUNT = 100
EVENT = "The value whose probability the model gives."
EXPOSURE = "The time or size that each count was taken over. The model is then of the rate."


def family_chooser(view: View) -> Node:
    spec, dataset = view.spec, view.dataset
    assert spec.response
    column = evaluate(spec.response, dataset)
    kind, other = response_kind(column), spec.family
    if not isinstance(other, GeneralizedLinear):
        if kind == "count" and np.nanmin(column.values) < SMALL_COUNT:
            other = Poisson()
        elif kind == "two values" or column.kind == "category":
            other = Binomial()
        else:
            return None
    families = [other, LeastSquares()] if other.link == "logit" else [LeastSquares(), other]
    buttons = [
        dbc.Button(
            family.name.removesuffix(" regression"),
            color="light",
            disabled=not view.can_edit,
            **sends(SetFamily(family.key)),
            **attributes(aria_pressed=family == spec.family),
        )
        for family in families
    ]
    detail = _exposure(view, dataset) if spec.family.link == "log" else _event(view, dataset)
    group = dbc.ButtonGroup(buttons, **labelled("Family"))
    return html.Div([group, detail, *_quasi_offer(view)], className="family")


def _quasi_offer(view: View) -> list[Node]:
    """Here, and not only among the findings, since every error and p-value on the page is too small."""
    if not (view.can_edit and isinstance(view.spec.family, GeneralizedLinear)):
        return []
    try:
        found = overdispersion_of(view.fit)
    except Problem:
        return []
    if found is None:
        return []
    name = found.remedy.name.removesuffix(" regression")
    button = dbc.Button(
        f"Use {name[0].lower()}{name[1:]}", color="light", **sends(SetFamily(found.remedy.key))
    )
    return [note(explained(found.headline, found.evidence), warning=True), button]


def _event(view: View, dataset: Dataset) -> Node:
    event = event_of(view.spec, dataset)
    if event is None or not (event.plain or view.spec.response != event.subject):
        return None
    choosing = attributes(name="value", disabled=not view.can_edit, **sends(SetEvent), **labelled("Event"))
    control = select(sorted(event.texts), event.texts[0], 18, **choosing)
    return captioned(explained("Event", EVENT), control, inline=True)


def _exposure(view: View, dataset: Dataset) -> Node:
    spec, exposure = view.spec, exposure_of(view.spec)
    if spec.offsets and not exposure:
        return None  # The formula has offsets that this cannot show.
    numbers = (column.name for column in dataset.columns.values() if column.kind == "number")
    choices = {"": "None"} | ({str(exposure): display_name(exposure)} if exposure else {})
    choices |= {str(Name(name)): name for name in numbers if name not in outcome_columns(spec)}
    choosing = attributes(
        name="variable", disabled=not view.can_edit, **sends(SetExposure), **labelled("Exposure")
    )
    return captioned(
        explained("Exposure", EXPOSURE), select(choices, exposure or "", 18, **choosing), inline=True
    )
