"""The Overview's picture of the data: a fitted line, a matrix or the leading predictors, small or large."""

import dash_bootstrap_components as dbc

from analysis.grammar.expression import Expression, display_name
from analysis.prediction.lines import has_prediction_band, lines_of
from components.framework import Node, View, dense, panel
from components.framework.cards import card
from components.framework.controls import captioned, icon, icon_button, select, switch, tick
from components.framework.wiring import attributes, binds, labelled, one_of, sets
from components.tabs.overview.room import Arrangement, Room, Shape
from figures.cells import Size
from figures.figure import Figure
from figures.fitted_curve import fitted_curve_figure
from figures.fitted_line import BANDS, fitted_line_figure
from figures.matrix import foremost, matrix_figure, response_figure
from figures.points import ALL_DRAWN_UP_TO, NO_ROWS
from figures.scatter import pair_figure

PICTURE, CHOSEN = "overview.picture", "overview.variables"
OPENED, UP, ACROSS = "overview.opened", "overview.up", "overview.across"  # assets/overview.js sets these too.
FEW, MOST = 5, 20  # Predictors in a matrix, and in an enlarged one.
CELL = Size(56, 44)  # The smallest that is worth drawing unasked.
MAX_LISTED = 200
WHOLE_MATRIX = sets({OPENED: True, UP: None, ACROSS: None})

TITLES = {
    "line": ("Fitted line", "The model through the cases. Select some to see the line without them."),
    "means": ("Fitted means", "The model's value for each level. Select cases to see it without them."),
    "curve": (
        "Fitted curve",
        "The prediction over the cases. With several predictors, it is drawn along their combination.",
    ),
    "matrix": (
        "Scatterplot matrix",
        "Each pair of variables; click to enlarge one. Below are their correlations. With a category, η or V "
        "gives the strength from 0 to 1.",
    ),
    "leading": (
        "Leading predictors",
        "The response against each predictor that the model would miss most. Click a plot to enlarge it.",
    ),
    "pair": ("Scatterplot", ""),
}


def fitted_picture(view: View) -> str:
    """The name of the picture that shows the model itself, if it has one."""
    if view.family.offers(fitted_curve_figure):
        return "Curve"
    return "Lines" if lines_of(view.fit) else ""


def shows_fit(view: View) -> bool:
    single = len(view.spec.predictors) == 1
    return bool(fitted_picture(view)) and (single or view.visit.option(PICTURE, "") != "Matrix")


def picture_shape(view: View) -> Shape:
    if not view.spec.terms or shows_fit(view):
        return "flat" if view.family.offers(fitted_curve_figure) else "wide"
    return "square" if len(view.spec.predictors) <= FEW else "any"


def picture_card(view: View, room: Room, arrangement: Arrangement) -> Node:
    opened, predictors = view.visit.option(OPENED, False), view.spec.predictors
    size, tools = room.whole if opened else room.picture(arrangement), _switch(view)
    variables = {str(own): own for own in (view.spec.response, *predictors) if own}
    up, across = (view.visit.option(name, "") for name in (UP, ACROSS))
    most = MOST if opened else min(int(min(size.width / CELL.width, size.height / CELL.height)) - 1, FEW)
    shown: tuple[Expression, ...] = ()
    if opened and up in variables and across in variables:
        kind, shown, tools = "pair", (variables[up], variables[across]), _pair_tools(variables, up, across)
    elif shows_fit(view) and fitted_picture(view) == "Curve":
        kind = "curve"
    elif shows_fit(view):
        kind = "means" if all(own in view.fit.encoding.levels for own in predictors) else "line"
        tools = [_band_buttons(view), *tools]
    elif opened:
        kind, first = "matrix", dict(zip((UP, ACROSS), variables, strict=False))
        tools.append(dbc.Button("One pair", color="light", **sets(first)))
    elif len(predictors) > max(most, 2):
        shown = tuple(own for own in predictors if str(own) in view.visit.chosen(CHOSEN))[:MOST]
        kind, tools = "matrix" if shown else "leading", [*tools, *_choosing_tools(predictors, shown)]
    else:
        kind = "matrix"
    title, explanation = TITLES[kind]
    plot, look = panel(picture, view, kind, size, shown), "picture opened" if opened else "picture"
    return card(title, plot, explanation, tools, look, _opener(title, opened))


def picture(view: View, kind: str, size: Size, variables: tuple[Expression, ...] = ()) -> Figure:
    """One panel for every kind, so that the page keeps its plot from one to the next."""
    if kind == "pair":
        return pair_figure(view.drawn, variables[0], variables[1], view.colour_by, 1.3)
    if kind == "curve":
        return fitted_curve_figure(view.drawn, view.colour_by)
    if kind in ("line", "means"):
        return fitted_line_figure(view.drawn, _bands(view), view.selected, view.colour_by)
    # The browser marks the selection, except in a sample. Many cells are sampled sooner.
    cells = len(variables or view.spec.predictors) if kind == "matrix" else 0
    whole = len(view.dataset) <= (ALL_DRAWN_UP_TO if cells <= 3 else 1_200 if cells <= FEW else 0)
    selected = NO_ROWS if whole else view.selected
    if kind == "leading":
        across, down = (2, 3) if size.height > 0.7 * size.width else (3, 2) if size.height > 290 else (4, 1)
        across = min(across, max(int(size.width / 110), 2))
        return response_figure(view.fit, selected, view.colour_by, across, down, size)
    return matrix_figure(view.fit, selected, view.colour_by, variables or foremost(view.fit, MOST), size)


def _opener(title: str, opened: bool) -> Node:
    """The server draws the large picture, which has more in it than the small one."""
    setting = sets({OPENED: not opened, UP: None, ACROSS: None}) | attributes(data_opener="")
    if opened:
        return icon_button("x-lg", f"Close: {title}", **setting, **attributes(data_keys="escape"))
    return icon_button("arrows-angle-expand", f"Enlarge: {title}", **setting)


def _switch(view: View) -> list[Node]:
    fitted = fitted_picture(view)
    if not fitted or len(view.spec.predictors) == 1:
        return []
    return [switch("Picture", PICTURE, (fitted, "Matrix"), one_of(view.visit, PICTURE, (fitted, "Matrix")))]


def _bands(view: View) -> list[str]:
    return [name for name in BANDS if view.visit.option(f"overview.{name}", name == "Confidence")]


def _band_buttons(view: View) -> Node:
    offered = [name for name in BANDS if name == "Confidence" or has_prediction_band(view.fit)]
    buttons = []
    for name in offered:
        shown = name in _bands(view)
        toggle = attributes(aria_pressed=shown, title=f"{name} band", **sets({f"overview.{name}": not shown}))
        buttons.append(dbc.Button(name, color="light", **toggle))
    return dbc.ButtonGroup(buttons, **labelled("Bands"))


def _pair_tools(variables: dict[str, Expression], up: str, across: str) -> list[Node]:
    names = {text: display_name(variable) for text, variable in variables.items()}
    back = dbc.Button([icon("grid-3x3"), "Whole matrix"], color="light", **WHOLE_MATRIX)
    return [
        captioned("Plot", select(names, up, 30, **binds(UP)), inline=True),
        captioned("against", select(names, across, 30, **binds(ACROSS)), inline=True),
        back if len(variables) > 2 else None,
    ]


def _choosing_tools(predictors: tuple[Expression, ...], chosen: tuple[Expression, ...]) -> list[Node]:
    boxes = [
        dense.Label(
            [tick(own in chosen, value=str(own), **binds(CHOSEN)), display_name(own)], className="check"
        )
        for own in predictors[:MAX_LISTED]
    ]
    items = [
        dense.Div("A matrix of the response and", className="dropdown-header"),
        dense.Div(boxes, className="ticked-items"),
        dbc.DropdownMenuItem("Back to the leading predictors", disabled=not chosen, **sets({CHOSEN: None})),
    ]
    return [
        dbc.DropdownMenu(items, label="Choose", color="link", align_end=True),
        dbc.Button("Whole matrix", color="light", class_name="whole-matrix", **WHOLE_MATRIX),
    ]
