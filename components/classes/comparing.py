"""The class's models compared on the cases they share, and scored on the sealed ones."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dash import html
from flask import url_for

from analysis.grammar.expression import columns_in, display_name
from components.classes.entrances import post_button, students_text
from components.classes.roster import Roster
from components.framework.cards import card, html_table, note, waiting
from components.framework.controls import binds, button, captioned, select, sets
from components.framework.frame import Node, Panel, message
from problems import Problem
from reports.class_tables import compared_tables, scored_tables
from reports.table import Table
from workspace.access import open_workspace
from workspace.classroom.students import Student
from workspace.jobs.calls import on_dataset
from workspace.storage.datasets import run_on_file

WHICH = {"current": "Current models", "handed": "Handed-in models"}


def _by_response(students: list[Student]) -> dict[str, list[Student]]:
    """Largest first. A column that is re-expressed in several ways also has a group that holds them all."""
    exact: dict[str, list[Student]] = defaultdict(list)
    by_column: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        if student.n and (response := student.spec.response):
            exact[display_name(response)].append(student)
            if len(columns := columns_in(response)) == 1:
                by_column[f"{columns[0]}, in any form"].append(student)
    mixed = {name: group for name, group in by_column.items() if len({s.spec.response for s in group}) > 1}
    return dict(sorted((exact | mixed).items(), key=lambda item: -len(item[1])))


def _choose(roster: Roster, only_ticked: bool) -> tuple[list[Student], Node]:
    """The students whose models explain one column, and the controls that choose them."""
    visit = roster.visit
    which = visit.option("class.which", "current")
    offered = roster.handed_in if which == "handed" else roster.working
    ticked = [
        student for student in offered if only_ticked and student.workspace_id in visit.chosen("class.chosen")
    ]
    offered = ticked if len(ticked) > 1 else offered
    groups = _by_response(offered)
    responses = {name: f"{name} ({len(group):,})" for name, group in groups.items()}
    response = visit.option("class.response", "")
    response = response if response in groups else next(iter(groups), "")
    chosen = groups.get(response, [])
    others = len(offered) - len(chosen)
    controls = [
        select(WHICH, which, binds("class.which"), {"aria-label": "Which models"}),
        captioned("Response", select(responses, response, binds("class.response")), inline=True)
        if len(groups) > 1
        else None,
        button("Refresh", sets({"class.refreshed": visit.option("class.refreshed", 0) + 1})),
        button("Compare everyone", sets({"class.chosen": None}), look="link") if offered is ticked else None,
        note(f"Left out: {students_text(others)} with another response, or no model.") if others else None,
    ]
    return chosen, html.Div(controls, className="class-tools")


def _tables(roster: Roster, students: list[Student], make: Callable[..., list[Table]]) -> Node:
    store = roster.visit.store
    if not students:
        return message(
            Problem("There are no models yet.", "They appear as students fit them, or hand them in.")
        )

    def tables() -> Node:
        if not roster.visit.second_pass():
            return waiting("Fitting the models")
        # Everyone in a class has the same data, so any student's workspace will do.
        workspace = open_workspace(store, roster.visit.person, students[0].workspace_id)
        path = store.folder / workspace.dataset_id
        models = [(student.name, student.spec) for student in students]
        more: list[Any] = [path, workspace.seal] if make is scored_tables else []
        made = run_on_file(store, on_dataset, (path, None, workspace.seal), make, models, *more)
        # Beneath sixty rows, nobody would see the notes.
        return [card(t.title, [*map(note, t.notes), html_table(replace(t, notes=()))]) for t in made]

    return Panel(
        tables, depends=tuple((student.name, student.workspace_id, student.step) for student in students)
    )


def compare(roster: Roster) -> Node:
    students, controls = _choose(roster, only_ticked=True)
    return [controls, _tables(roster, students, compared_tables)]


def sealed_scores(roster: Roster) -> Node:
    seal = roster.taught.seal
    assert seal
    if not seal.spent:
        words = (
            f"{seal.share:.0%} of the cases are sealed: no student sees them, or fits a model to them. "
            "Score the class once its models are final. A model changed after the scores are shown is no "
            "longer fairly tested."
        )
        address = url_for("classes.score", class_id=roster.taught.id)
        return html.Div(
            [html.P(words), post_button("Score the class", address, look="primary")], className="paper stack"
        )
    students, controls = _choose(roster, only_ticked=False)
    caution = "The seal is spent: these scores are fair only for models chosen before any were shown."
    caution += " The starting model was fitted with these cases in view." * seal.fitted_before
    return [controls, _tables(roster, students, scored_tables), note(caution)]
