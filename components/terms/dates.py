"""Terms from time: a trend, a season, a lag; and what orders the cases."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.edits import ChangeForm
from analysis.building.forms import form_in
from analysis.building.likely_order import likely_order
from analysis.building.shapes import AddLag, has_season, trend_in
from analysis.dataset import Column
from analysis.grammar.expression import Call, Expression, Name, call, display_name
from analysis.grammar.functions.dates import DAYS_IN
from analysis.model.edits import AddTerms, DropTerms
from analysis.preparation.edits import SetOrder
from analysis.timeline import timeline_of
from analysis.wording.phrases import counted
from components.framework import Children, Node, View
from components.framework.cards import dialog, note
from components.framework.controls import captioned, number_field, row, select
from components.framework.wiring import STAYS, labelled, sends
from components.terms.fields import baseline_chooser, choice_tile, submit, variable_choices
from components.terms.shapes import MAX_SPLINE_DF

SEASONS = {
    "month": ("Season by month", "Each month of the year gets its own level."),
    "quarter": ("Season by quarter", "Each quarter of the year gets its own level."),
    "weekday": ("Day of the week", "Each weekday gets its own level."),
}


def calendar_page(view: View, column: Column) -> Children:
    name, trend = Name(column.name), trend_in(column)
    straight = {call("trend", name, unit): unit for unit in DAYS_IN}
    curved = {call("ns", trend, float(df)): str(df) for df in range(2, MAX_SPLINE_DF + 1)}
    steady, bending = (
        "A steady rise or fall since the first date.",
        "A spline, which is straight beyond the data.",
    )
    tiles = [
        _trend(view, name, "Trend", steady, "Slope for each", straight, trend),
        _trend(view, name, "Curved trend", bending, "Degrees of freedom", curved, call("ns", trend, 4.0)),
    ]
    for function, (title, meaning) in SEASONS.items():
        season = call(function, name)
        if season in view.spec.predictors:
            drop = dbc.Button(
                "Drop", color="light", **sends(DropTerms(str(season))), **labelled(f"Drop: {title.lower()}")
            )
            tiles.append(_tile(title, meaning, True, drop, baseline_chooser(view, season, inline=True)))
        elif has_season(column, function):
            add = dbc.Button(
                "Add", color="light", **sends(AddTerms(str(season))), **labelled(f"Add: {title.lower()}")
            )
            tiles.append(_tile(title, meaning, False, add))
    return html.Div(tiles, className="shapes", **STAYS)


def _trend(
    view: View, date: Name, title: str, meaning: str, caption: str, forms: dict[Call, str], usual: Expression
) -> Node:
    present = form_in(view.spec, date)
    chosen, verb = (present, "Change") if present in forms else (usual, "Use" if present else "Add")
    setting = captioned(caption, select(forms, chosen, name="form"), inline=True)
    tile = _tile(
        title, meaning, present in forms, submit(verb, **labelled(f"{verb}: {title.lower()}")), setting
    )
    return dbc.Form(tile, **sends(ChangeForm, variable=str(date)))


def _tile(title: str, meaning: str, in_use: bool, button: Node, setting: Node = None) -> Node:
    return choice_tile(title, in_use, button, note(meaning), row(setting))


def order_fields(view: View, preferred: str = "") -> list[Node]:
    """Cases that have no order yet are offered the likeliest, by the `preferred` time if one is given."""
    dataset, columns = view.dataset, view.dataset.columns.values()
    time, panel = dataset.time or "", dataset.panel or ""
    if not view.spec.order:
        time, panel = likely_order(dataset, view.spec)
        time = preferred or time
    times = [own.name for kind in ("date", "number") for own in columns if own.kind == kind]
    choices = {"": "The file's order"} | {name: name for name in times}
    series = {"": "Nothing: one series"} | {own.name: own.name for own in columns if own.kind != "date"}
    return [
        captioned("Order the cases by", select(choices, time, 30, name="time")),
        captioned("Separate the series by", select(series, panel, 30, name="panel")),
    ]


def order_note(view: View) -> Node:
    if not view.dataset.time:
        return note("In the file's order, the period before a case is the case above it.")
    timeline = timeline_of(view.dataset)
    gaps = f"{counted(timeline.gaps, 'gap')}, after which a lag is missing" if timeline.gaps else "no gaps"
    return note(f"The period of {view.dataset.time}: {timeline.period.name}. It has {gaps}.")


def lag_form(view: View, variable: Expression | None = None, time: str = "") -> Node:
    """Of one variable, or else of any, starting with the response."""
    spec = view.spec
    assert spec.response
    choices = {str(own): display_name(own) for own in (variable, spec.response) if own}
    choices |= {
        text: name for text, name in variable_choices(view, numeric=True).items() if text != str(Name(time))
    }
    what = [
        captioned("Variable", select(choices, next(iter(choices)), 30, name="variable")),
        captioned("Periods back", number_field("1", name="periods")),
    ]
    buttons = [
        submit("Add the lag", "primary", name="function", value="lag"),
        submit("Use the difference", name="function", value="diff"),
    ]
    meaning = note(
        "A lag is the earlier value, and a difference is the change since then. "
        "The response's own difference becomes the response."
    )
    order = order_fields(view, time)
    return dbc.Form(
        [row(*what), row(*order), order_note(view) if view.spec.order else None, row(*buttons), meaning],
        **sends(AddLag),
    )


def order_dialog(view: View) -> Node:
    meaning = html.P("Lags, differences, serial tests and forecasts follow this order, whatever the file's.")
    body = html.Div(
        [meaning, row(*order_fields(view)), order_note(view) if view.spec.order else None],
        className="building",
    )
    return dialog("Order of the cases", body, [submit("Use this order", "primary")], **sends(SetOrder))
