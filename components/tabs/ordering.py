"""What orders the cases, at the head of the views that depend on it."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.prediction.future import series_names
from analysis.preparation.edits import SetOrder
from analysis.timeline import timeline_of
from analysis.wording.phrases import counted
from components.framework import Node, View
from components.framework.cards import paper
from components.framework.controls import row
from components.framework.wiring import opens, sends
from components.terms.dates import order_fields

MAX_SERIES_LISTED = 2_000


def order_bar(view: View, question: str) -> Node:
    """It asks the question until the cases have an order, and then says what that is."""
    if view.spec.order is None:
        if not view.can_edit:
            return paper(html.P("This model does not say what orders the cases."))
        fields = order_fields(view)
        use = dbc.Button("Use this order", type="submit")
        return paper(dbc.Form(row(html.P(question), *fields, use), **sends(SetOrder)))
    words = f"In order of {view.spec.order}."
    if view.dataset.time:
        timeline = timeline_of(view.dataset)
        gaps = counted(timeline.gaps, "gap") if timeline.gaps else "no gaps"
        words += f" Period: {timeline.period.name}, with {gaps}."
    change = dbc.Button("Change the order", color="link", **opens("order")) if view.can_edit else None
    return html.Div([html.Span(words, className="hint"), change], className="order-in-force")


def series_choices(view: View) -> list[str]:
    """Empty unless the cases are a panel."""
    return list(series_names(view.fit))[:MAX_SERIES_LISTED] if view.dataset.panel else []
