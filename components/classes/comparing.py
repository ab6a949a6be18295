"""The class's models compared on the cases they share, and scored on the held-out ones."""

from dataclasses import replace

import dash_bootstrap_components as dbc
from dash import Input, Output, dcc, html
from flask import url_for

from components.classes.entrances import students_text
from components.classes.hand_ins import download_buttons
from components.classes.roster import Roster, current_roster
from components.framework import Children, Dashboard, Node, panel
from components.framework.cards import card, note, paper
from components.framework.controls import captioned, post_button, select
from components.framework.tables import html_table
from components.framework.wiring import binds, labelled, one_of, sets
from problems import Problem
from reports.class_tables import by_response, compared_tables, scored_tables
from reports.hand_ins import is_late
from workspace.classroom.classes import OPEN_EXAMPLE, is_example
from workspace.classroom.students import Student
from workspace.jobs.calls import on_dataset
from workspace.storage.datasets import data_file, run_on_file

WHICH = {"models": "Current models", "hand-ins": "Handed-in models"}


OPTIONS = {"Compare": "class.compared", "Held-out cases": "class.scored"}  # Each tab's choice of WHICH.


class Choice:
    """Whose models a tab shows. They all explain one column."""

    def __init__(self, roster: Roster, tab: str) -> None:
        visit, handed = roster.visit, [student.hand_in for student in roster.named]
        ready = any(handed) if tab == "Held-out cases" else all(handed)
        self.tab, self.which = tab, one_of(visit, OPTIONS[tab], WHICH, "hand-ins" if ready else "models")
        ticked = {student.workspace_id for student in roster.named} & set(visit.chosen("class.chosen"))
        self.ticked = ticked if len(ticked) > 1 and tab == "Compare" else set()
        self.asked = self._among(roster.working)
        self.offered = self._among(roster.handed_in if self.which == "hand-ins" else roster.working)
        self.groups = by_response(self.offered)
        self.response = one_of(visit, "class.response", self.groups, next(iter(self.groups), ""))
        self.students = self.groups.get(self.response, [])

    def _among(self, students: list[Student]) -> list[Student]:
        return [student for student in students if student.workspace_id in self.ticked or not self.ticked]


def layout() -> list[Node]:
    return [dcc.Store(id="compared"), html.Div(id="compared-tables", className="stack")]


def _shown(roster: Roster) -> Choice | None:
    tab, holdout = roster.visit.option("tab", ""), roster.taught.holdout
    ready = tab == "Compare" or (tab == "Held-out cases" and holdout and holdout.spent)
    return Choice(roster, tab) if ready and not roster.visit.option("class.projector", False) else None


def due(roster: Roster) -> str | None:
    """The tables are drawn again only when this changes, so current models stay still to be discussed."""
    if (choice := _shown(roster)) is None:
        return None
    versions = [(one.workspace_id, one.hand_in and one.hand_in.version) for one in choice.asked]
    state = versions if choice.which == "hand-ins" else bool(choice.students)
    asked = choice.tab, choice.which, choice.response, sorted(choice.ticked)
    return repr([asked, state, roster.names_hidden, roster.visit.option("class.refreshed", 0)])


def register_callbacks(app: Dashboard) -> None:
    @app.callback(
        Output("compared-tables", "children"),
        Input("compared", "data"),
        running=[(Output("compared-tables", "className"), "stack opacity-25", "stack")],
    )
    def show_tables(_due: str | None) -> Node:
        roster = current_roster()
        return panel(_tables, roster, choice) if (choice := _shown(roster)) else None


def _tables(roster: Roster, choice: Choice) -> Children:
    store, taught, students = roster.visit.store, roster.taught, choice.students
    if not students:
        doing = "hand them in" if choice.which == "hand-ins" else "fit them"
        raise Problem("There are no models yet.", f"They appear as students {doing}.")
    file = data_file(store, taught.dataset_id)
    call = (compared_tables, students, bool(choice.ticked))
    scoring = (scored_tables, students, file, taught.holdout)
    work = call if choice.tab == "Compare" else scoring
    made = run_on_file(store, on_dataset, (file, None, taught.holdout), *work)
    counts = {
        "with no hand-in": len(choice.asked) - len(choice.offered),
        "with another response, or no model": len(choice.offered) - len(students),
    }
    left_out = "; ".join(f"{students_text(count)} {why}" for why, count in counts.items() if count)
    # Beneath sixty rows, nobody would see the notes.
    cards = [card(one.title, [*map(note, one.notes), html_table(replace(one, notes=()))]) for one in made]
    return [note(f"Left out: {left_out}.") if left_out else None, *cards]


def _controls(roster: Roster, choice: Choice, *tools: Node) -> Node:
    responses = {name: f"{name} ({len(group):,})" for name, group in choice.groups.items()}
    response = captioned("Response", select(responses, choice.response, **binds("class.response")), True)
    again = sets({"class.refreshed": roster.visit.option("class.refreshed", 0) + 1})
    controls = [
        select(WHICH, choice.which, **binds(OPTIONS[choice.tab]), **labelled("Which models")),
        response if len(responses) > 1 else None,
        dbc.Button("Refresh", color="light", **again) if choice.which == "models" else None,
    ]
    return html.Div([*controls, *tools], className="class-tools")


def compare(roster: Roster) -> Node:
    choice = Choice(roster, "Compare")
    everyone = dbc.Button("Compare everyone", color="link", **sets({"class.chosen": None}))
    return _controls(roster, choice, everyone if choice.ticked else None)


def held_scores(roster: Roster) -> Children:
    taught, store = roster.taught, roster.visit.store
    holdout = taught.holdout
    assert holdout
    if not holdout.spent:
        words = (
            f"{holdout.share:.0%} of the cases, {holdout.split}, are held out: no student sees them. "
            "Score the class once its models are final. A model changed after the scores are shown is no "
            "longer fairly tested."
        )
        waited = sum(student.hand_in is None for student in roster.named)
        sure = f"No hand-in yet from {students_text(waited)}. Score the class anyway?" if waited else ""
        score = post_button("Score the class", url_for("classes.score", class_id=taught.id), sure, "primary")
        return paper(html.P(words), score)
    choice = Choice(roster, "Held-out cases")
    cautions = ["These scores are fair only for models chosen before any were shown."]
    if choice.which == "hand-ins" and (late := _late(roster.working, taught.scored)):
        cautions.append(f"Handed in since then: {late}.")
    if holdout.fitted_before:
        cautions.append("The starting model was fitted with these cases in view.")
    if is_example(store, taught.dataset_id):
        cautions.append(OPEN_EXAMPLE)
    return [_controls(roster, choice, *download_buttons(roster, choice.which)), note(" ".join(cautions))]


def _late(students: list[Student], scored: float | None) -> str:
    return ", ".join(one.name for one in students if one.hand_in and is_late(one.hand_in, scored))
