"""The class's models compared on the cases they share, and scored on the sealed ones."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dash import html
from flask import url_for

from components.classes.entrances import post_button, students_text
from components.classes.hand_ins import download_buttons
from components.classes.roster import Roster
from components.framework.cards import card, html_table, note, waiting
from components.framework.controls import binds, button, captioned, one_of, select, sets
from components.framework.frame import Node, Panel, message
from problems import Problem
from reports.class_tables import by_response, compared_tables, scored_tables
from reports.hand_ins import is_late
from reports.table import Table
from workspace.classroom.classes import OPEN_EXAMPLE, is_example
from workspace.classroom.students import Student
from workspace.jobs.calls import on_dataset
from workspace.storage.datasets import run_on_file

WHICH = {"models": "Current models", "hand-ins": "Handed-in models"}


def _tables(
    roster: Roster,
    option: str,
    which: str,
    ticked: set[str],
    tools: Node,
    make: Callable[..., list[Table]],
    *more: Any,
) -> Node:
    """Of the models that explain one column. Current ones stay as they were drawn, to be discussed."""
    visit, taught, handed = roster.visit, roster.taught, which == "hand-ins"
    asked = [student for student in roster.working if student.workspace_id in ticked or not ticked]
    offered = [
        student
        for student in (roster.handed_in if handed else roster.working)
        if student.workspace_id in ticked or not ticked
    ]
    groups = by_response(offered)
    response = one_of(visit, "class.response", groups, next(iter(groups), ""))
    students, refreshed = groups.get(response, []), visit.option("class.refreshed", 0)
    responses = {name: f"{name} ({len(group):,})" for name, group in groups.items()}
    controls = [
        select(WHICH, which, binds(option), {"aria-label": "Which models"}),
        captioned("Response", select(responses, response, binds("class.response")), inline=True)
        if len(groups) > 1
        else None,
        None if handed else button("Refresh", sets({"class.refreshed": refreshed + 1})),
        tools,
    ]

    def tables() -> Node:
        if not students:
            hint = "They appear as students hand them in." if handed else "They appear as students fit them."
            return message(Problem("There are no models yet.", hint))
        if not visit.second_pass():
            return waiting("Fitting the models")
        visible = (visit.store.folder / taught.dataset_id, None, taught.seal)
        made = run_on_file(visit.store, on_dataset, visible, make, students, *more)
        # Beneath sixty rows, nobody would see the notes.
        cards = [card(t.title, [*map(note, t.notes), html_table(replace(t, notes=()))]) for t in made]
        return [_left_out(len(asked) - len(offered), len(offered) - len(students)), *cards]

    versions = [(student.workspace_id, student.hand_in) for student in asked] if handed else bool(students)
    drawn_for = (which, response, sorted(ticked), roster.names_hidden, refreshed, versions)
    return [html.Div(controls, className="class-tools"), Panel(tables, depends=repr(drawn_for))]


def _left_out(not_handed_in: int, unlike: int) -> Node:
    counts = {"with no hand-in": not_handed_in, "with another response, or no model": unlike}
    parts = [f"{students_text(count)} {why}" for why, count in counts.items() if count]
    return note(f"Left out: {'; '.join(parts)}.") if parts else None


def compare(roster: Roster) -> Node:
    chosen = {student.workspace_id for student in roster.named} & set(roster.visit.chosen("class.chosen"))
    ticked = chosen if len(chosen) > 1 else set()
    everyone = button("Compare everyone", sets({"class.chosen": None}), look="link") if ticked else None
    finished = all(student.hand_in for student in roster.named)
    which = one_of(roster.visit, "class.compared", WHICH, "hand-ins" if finished else "models")
    return _tables(roster, "class.compared", which, ticked, everyone, compared_tables, bool(ticked))


def sealed_scores(roster: Roster) -> Node:
    taught, store = roster.taught, roster.visit.store
    seal = taught.seal
    assert seal
    if not seal.spent:
        words = (
            f"{seal.share:.0%} of the cases are sealed: they are in no student’s workspace, or model. "
            "Score the class once its models are final. A model changed after the scores are shown is no "
            "longer fairly tested."
        )
        waited = sum(student.hand_in is None for student in roster.named)
        sure = (
            f"There is no hand-in yet from {students_text(waited)}. Spend the seal anyway?" if waited else ""
        )
        score = post_button("Score the class", url_for("classes.score", class_id=taught.id), sure, "primary")
        return html.Div([html.P(words), score], className="paper stack")
    begun = any(student.hand_in for student in roster.named)
    which = one_of(roster.visit, "class.scored", WHICH, "hand-ins" if begun else "models")
    downloads, whole = download_buttons(roster, which), store.folder / taught.dataset_id
    cautions = ["The seal is spent: these scores are fair only for models chosen before any were shown."]
    if which == "hand-ins" and (late := _late(roster.working, taught.scored)):
        cautions.append(f"Handed in since then: {late}.")
    if seal.fitted_before:
        cautions.append("The starting model was fitted with these cases in view.")
    if is_example(store, taught.dataset_id):
        cautions.append(OPEN_EXAMPLE)
    controls, tables = _tables(roster, "class.scored", which, set(), downloads, scored_tables, whole, seal)
    return [controls, note(" ".join(cautions)), tables]


def _late(students: list[Student], scored: float | None) -> str:
    return ", ".join(one.name for one in students if one.hand_in and is_late(one.hand_in, scored))
