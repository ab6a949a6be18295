"""The columns that go most closely with a variable, each a click from its plot."""

from analysis.building.circularity import outcome_columns
from analysis.describing.association import Association, associations
from analysis.wording.formats import fixed
from analysis.wording.phrases import cases_text
from components.framework import Children, Node, View, dense, panel
from components.framework.cards import card, note, tip, waiting
from components.framework.tables import fitted_names
from components.framework.wiring import attributes, sets
from components.tabs.explore.variables import ACROSS, UP, key_of, passing_rows, variable_named

MAX_LISTED, AT_ONCE_UP_TO = 40, 300_000  # Cells.
MEASURES = {"r": "Correlation", "η": "Correlation ratio", "V": "Cramér's V"}
MEASURES_EXPLAINED = (
    "Each column on its own. r is the correlation; η, from 0 to 1, is the same for a number and a category, "
    "and V for two categories. Click one to plot it."
)


def related_card(view: View, up: str, across: str) -> Node:
    title = "Unused columns" if _of_residuals(up) else "Goes with Y"
    return card(
        title, panel(related_columns, view, up, across), MEASURES_EXPLAINED, className="related", to_report={}
    )


def _of_residuals(key: str) -> bool:
    return key in ("figure residual", "figure studentized", "figure standardized")


def related_columns(view: View, up: str, across: str, most: int = MAX_LISTED) -> Children:
    """Residuals are set against the columns that the model does not use."""
    dataset, spec = view.dataset, view.spec
    if len(dataset) * len(dataset.columns) > AT_ONCE_UP_TO and not view.visit.second_pass():
        return waiting("Working")
    target, (rows, _) = variable_named(view, up), passing_rows(view)
    left_out = {target.name, dataset.label}
    if spec.response and up == key_of(spec.response):
        left_out |= outcome_columns(spec)
    if _of_residuals(up):
        left_out |= outcome_columns(spec) | spec.ticked_columns
        rows = rows[view.fit.per_case.leverage[rows] < 1]  # A residual that is forced to 0 is no evidence.
    others = [c for c in dataset.columns.values() if c.kind != "text" and c.name not in left_out]
    found, count = associations(target, others, rows)
    if not found:
        return note("No other column varies with it." if others else "There is no other column.")
    found, known = found[:most], len(rows) - (0 if target.missing is None else target.missing[rows].sum())
    names = fitted_names([own.column for own in found], 19)
    items = [_item(own, name, up, across) for own, name in zip(found, names, strict=True)]
    sampled = note(f"From a sample of {cases_text(count)}.") if count < known else None
    return [dense.Ul(items, className="related-list"), sampled]


def _item(own: Association, name: Node, up: str, across: str) -> Node:
    key = f"column {own.column}"
    figure = dense.Span([dense.Small(own.measure), f" {fixed(own.value)}"], className="figure-of")
    meaning = f"{own.column}. {MEASURES[own.measure]} {fixed(own.value, 3)}, over {cases_text(own.n)}."
    choosing = sets({"tab": "Plot", UP: up, ACROSS: key}) | attributes(aria_pressed=key == across)
    bar = {"--share": f"{100 * abs(own.value):.0f}%"}
    button = dense.Button([dense.Span(name), figure], className="btn", style=bar, **choosing, **tip(meaning))
    return dense.Li(button, key=own.column)
