"""The dialog in which a report is arranged, beside its preview."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from components.downloads import download_button
from components.framework import Dashboard, Node, View, dense
from components.framework.arranging import move_buttons, text_field
from components.framework.cards import dialog, note
from components.framework.controls import checkbox, icon, icon_button, row, select
from components.framework.wiring import STAYS, asks, attributes, labelled, sends
from components.report.card_edits import MoveSectionsHere
from components.report.edits import (
    AddSection,
    BeginReport,
    ChangeSection,
    SetReportOption,
    composition_of,
)
from components.report.preview import preview
from components.report.redrawing import card_contents
from problems import Problem
from reports.documents.composition import HEADINGS, STARTING_POINTS, Composition, Section
from reports.documents.disclosures import DISCLOSURES
from server.reports import DRAW_CARD

FORMATS = {"Word": "docx", "HTML": "html"}


def register_callbacks(app: Dashboard) -> None:
    app.server.extensions[DRAW_CARD] = card_contents


def report_dialog(view: View) -> Node:
    composition = composition_of(view)
    if not composition.sections:
        return _starting_points(view)
    downloads = [
        download_button(name, f"{view.address}/export.{kind}?of=report", **labelled(f"{name}: your report"))
        for name, kind in FORMATS.items()
    ]
    sides = [_arrangement(view, composition)] if view.can_edit else []
    body = html.Div([*sides, preview(view, composition)], className="composing", **STAYS)
    return dialog("Report", body, downloads, size="xl")


def _card_hint() -> Node:
    return note(["To add any card of the workbench, press ", icon("file-earmark-plus"), " in its header."])


def _starting_points(view: View) -> Node:
    if not view.can_edit:
        raise Problem(
            "No report has been composed here.", "Export the full report, or make a copy to compose one."
        )
    points = [
        html.Section(
            [
                html.Div([html.H3(own.name), note(own.contents)]),
                dbc.Button(
                    "Begin", color="light", **sends(BeginReport(key)), **labelled(f"Begin: {own.name}")
                ),
            ]
        )
        for key, own in STARTING_POINTS.items()
    ]
    about = html.P(
        f"Choose a starting point for the model at step {view.number}. You can then change it all."
    )
    return dialog("Report", [about, html.Div(points, className="offers mt-2", **STAYS), _card_hint()])


def _arrangement(view: View, composition: Composition) -> Node:
    setting = sends(SetReportOption)
    sections = [_section(own, composition) for own in composition.sections]
    kinds: dict[str, str] = {"": "Add a section…"}
    kinds.update(HEADINGS.items(), text="Your own text")
    points = {"": "Begin again as…"} | {key: own.name for key, own in STARTING_POINTS.items()}
    elsewhere = [
        step
        for step in dict.fromkeys(own.step for own in composition.sections)
        if step not in (0, view.number)
    ]
    moves = [
        dbc.Button(
            f"Move step {step}’s sections to step {view.number}",
            color="link",
            **sends(MoveSectionsHere(step)),
        )
        for step in (elsewhere if view.step.n else [])
    ]
    parts = [
        text_field(composition.title, "title", "Title of the report", "Title", **setting),
        select(kinds, "", name="kind", **labelled("Add a section"), **sends(AddSection)),
        html.Ol(sections, className="arranged"),
        note(f"Every report ends with “{DISCLOSURES}”."),
        checkbox("Append the history", composition.history, "history", **setting),
        _card_hint(),
        *moves,
        select(
            points,
            "",
            name="point",
            title="Your text and your cards are kept.",
            **labelled("Begin again"),
            **sends(BeginReport),
        ),
    ]
    return html.Div(parts, className="stack arrangement")


def _section(section: Section, composition: Composition) -> Node:
    place = composition.sections.index(section)
    which = f"section {place + 1}"

    def change(**given: Any) -> dict[str, Any]:
        return sends(ChangeSection, number=section.number, **given)

    sure = asks("Remove this section, with the text that you wrote?") if section.text else {}
    buttons = [
        *move_buttons(which, f"section {section.number}", place, len(composition.sections), change),
        icon_button("x-lg", f"Remove {which}", **change(move="out"), **sure),
    ]
    heading = text_field(section.heading, "heading", f"Heading of {which}", "No heading", **change())
    text = dbc.Textarea(value=section.text, name="text", rows=1, placeholder="Your own text")
    # A text area takes no attributes of ours, so its label holds them.
    writing = html.Label([html.Span(f"Text of {which}", className="visually-hidden"), text], **change())
    steps = ", ".join(map(str, section.steps))
    tie = dense.Span(f"Step{'s' if section.steps[1:] else ''} {steps}", className="hint") if steps else None
    number = str(section.number)
    return html.Li([row(heading, *buttons), row(writing, tie)], key=number, **attributes(data_section=number))
