"""What can be done about missing values, and the dialog that says which cases a model loses."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.forms import is_filled
from analysis.building.shapes import SetFilling, TickColumn
from analysis.dataset import Column, date_text
from analysis.describing.column_profile import missing_count
from analysis.describing.missing import Contrast, Gap, differing, gaps_of, lost_against_kept
from analysis.grammar.expression import columns_in
from analysis.model.edits import DropColumn
from analysis.pipeline.sample import Loss
from analysis.wording.formats import number, p_value, percent
from analysis.wording.phrases import cases_text, listed
from components.cases.selection import SHOW_SELECTED, SelectLoss
from components.framework import Children, Node, View, dense
from components.framework.cards import dialog, explained, note
from components.framework.controls import switch
from components.framework.tables import scrolling_table
from components.framework.wiring import STAYS, labelled, one_of, sends
from components.terms.fields import choice_tile, section

PAGES = ("Missing values", "Which cases")
MAX_LISTED, MAX_CONTRASTS = 200, 4
LEAVE, FILL, LEVEL, DROP = (
    "Leave the cases out",
    "Fill, with an indicator",
    "Keep missing as a level",
    "Drop the variable",
)
ASSUMES = {
    LEAVE: "Assumes that the lost cases follow the same model as the rest.",
    FILL: "The median stands in. Assumes that the other predictors act alike where it is missing.",
    LEVEL: "Assumes that the missing are one group, as they are where a blank means “none”.",
    DROP: "Assumes that it adds nothing to what the other predictors tell.",
}


def _keeping(column: Column) -> str:
    return FILL if column.dictionary is None else LEVEL


def missing_page(view: View, column: Column) -> Children:
    forms = [own for own in view.spec.predictors if column.name in columns_in(own)]
    chosen = DROP if not forms else _keeping(column) if any(map(is_filled, forms)) else LEAVE
    leaving = SetFilling(column.name, False) if forms else TickColumn(column.name)
    edits = {LEAVE: leaving, _keeping(column): SetFilling(column.name), DROP: DropColumn(column.name)}

    def choice(title: str) -> Node:
        use = dbc.Button("Use", color="light", **sends(edits[title]), **labelled(title))
        return choice_tile(title, title == chosen, None if title == chosen else use, note(ASSUMES[title]))

    count, total = missing_count(column), len(view.dataset)
    words = html.P(
        [html.B(f"{count:,} of {cases_text(total)}"), f" ({percent(count / total)}) have no value."]
    )
    return [words, html.Div([*map(choice, edits)], className="ladder")]


def lost_cases_dialog(view: View) -> Node:
    losses, gaps = view.fit.sample.losses, gaps_of(view.fit)
    if not losses:
        return dialog("Cases not in this fit", "None is left out now.", size="lg")
    once = note("A case is counted once, under the first cause that applies.") if len(losses) > 1 else None
    lists = html.Div([*(_loss(view, loss) for loss in losses), once], className="losses")
    body: list[Node] = [lists]
    if gaps:
        page = one_of(view.visit, "lost.page", PAGES)
        shown = [_costs(view, gaps), _contrasts(view)] if page == PAGES[0] else body
        body = [html.Div(switch("Page", "lost.page", PAGES, page)), *shown]
    return dialog("Cases not in this fit", html.Div(body, className="building lost-cases"), size="lg")


def _costs(view: View, gaps: list[Gap]) -> Node:
    spec, offered = view.spec, {LEAVE}
    assert spec.response
    own = columns_in(spec.response)
    predictors = spec.ticked_columns

    def line(gap: Gap) -> Node:
        column = view.dataset.columns[gap.column]
        remedies: Children = "The response is never filled." if gap.column in own else None
        if view.can_edit and not remedies and gap.column in predictors:
            edits = {_keeping(column): SetFilling(gap.column), DROP: DropColumn(gap.column)}
            offered.update(edits)
            remedies = [
                dbc.Button(title, color="light", **sends(edit), **labelled(f"{title}: {gap.column}"))
                for title, edit in edits.items()
            ]
        counts = (dense.Td(f"{count:,}", className="number") for count in (len(gap.rows), gap.alone))
        return html.Tr(
            [dense.Td(gap.column, className="words"), *counts, html.Td(remedies, className="muted")],
            key=gap.column,
        )

    alone = explained("Missing only this", "The cases that filling or dropping it would bring back.")
    headings = [
        dense.Th("Variable", scope="col"),
        *(dense.Th(own, scope="col", className="number") for own in ("Missing", alone)),
    ]
    parts = [dense.Thead(dense.Tr([*headings, dense.Td()])), html.Tbody([*map(line, gaps)])]
    table = html.Table(parts, className="numbers costs", **labelled("Missing values"), **STAYS)
    lines = [html.Li([html.B(f"{title}. "), words]) for title, words in ASSUMES.items() if title in offered]
    return section(
        "What each variable costs", html.Div(table, className="scrolling"), html.Ul(lines, className="note")
    )


def _contrasts(view: View) -> Node:
    if not (contrasts := lost_against_kept(view.fit)):
        return None
    different = differing(contrasts)
    verdict = "No clear difference shows in the values that they have."
    if different:
        names = listed([own.column.name for own in different], 3)
        verdict = f"Yes, in {names}. The model may not hold for cases like them."

    def line(own: Contrast) -> Node:
        name = own.column.name if own.level is None else f"{own.column.name} is {own.level}"
        write = percent if own.level is not None else _day if own.column.kind == "date" else number
        figures = (
            dense.Td(text, className="number") for text in (write(own.kept), write(own.lost), p_value(own.p))
        )
        return dense.Tr([dense.Td(name, className="words strong" if own in different else "words"), *figures])

    titles = ("In the fit", "Lost", explained("p", "Of the two-sample t-test."))
    headings = [
        dense.Th("Mean or share", scope="col"),
        *(dense.Th(own, scope="col", className="number") for own in titles),
    ]
    table = scrolling_table("Lost cases and the rest", headings, [*map(line, contrasts[:MAX_CONTRASTS])])
    return section("Do the lost cases differ?", html.P(verdict), table)


def _day(days: float) -> str:
    return date_text(round(days))


def _loss(view: View, loss: Loss) -> Node:
    rows = loss.rows[:MAX_LISTED]
    reasons = view.spec.reasons_for(view.dataset.cases[rows])
    names = [
        label + (f" ({reasons[case]})" if case in reasons else "")
        for label, case in zip(view.dataset.labels(rows), view.dataset.cases[rows].tolist(), strict=True)
    ]
    if len(loss.rows) > len(rows):
        names.append(f"and {len(loss.rows) - len(rows):,} more")
    show = sends(SelectLoss(loss.cause), SHOW_SELECTED | {"cases.open": True})
    button = dbc.Button("Show in the case table", color="light", **show)
    title = [html.H3(f"{cases_text(len(loss.rows))} {loss.cause}"), button]
    return html.Section([html.Header(title), html.P(", ".join(names), tabIndex=0)], className="loss")
