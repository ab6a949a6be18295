"""What the reader could not settle, with a button for each answer."""

from dataclasses import dataclass, replace
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from analysis.preparation.names import in_file_names
from analysis.provenance import Answer, Question
from analysis.wording.phrases import listed
from components.framework import Action, Children, Node, View
from components.framework.cards import banner
from components.framework.controls import icon
from components.framework.wiring import sends, sets
from components.tabs.data.reading import PENDING, checked, chosen_options, has_models, read_with, why_fixed
from data.notes import quoted
from data.options import LISTS, ReadOptions
from problems import Problem
from workspace.history.reading import upload_of
from workspace.history.windows import Window
from workspace.storage.datasets import confirm_options


def answered(options: ReadOptions, answer: Answer) -> ReadOptions:
    if answer.option in LISTS:
        is_row = answer.option.endswith("_rows")
        return options.adding(answer.option, int(answer.value) if is_row else answer.value)
    change: dict[str, Any] = {answer.option: answer.value}
    return checked(replace(options, **change))


def open_questions(view: View) -> list[Question]:
    """Those that this person can answer, and has not."""
    asked = view.dataset.provenance.questions
    if not asked or why_fixed(view):
        return []
    options = chosen_options(view)
    return [own for own in asked if all(answered(options, answer) != options for answer in own.answers)]


@dataclass(frozen=True)
class AnswerQuestion(Action):
    option: str
    value: str

    def run(self, view: View) -> Window | None:
        upload_of(view.store, view.workspace)  # Raises unless this person may have the file read again.
        answers = (answer for question in open_questions(view) for answer in question.answers)
        answer = next((own for own in answers if (own.option, own.value) == (self.option, self.value)), None)
        if answer is None:
            raise Problem("That question has been answered already.", "Look under Reading options.")
        options = answered(chosen_options(view), answer)
        if answer.assumed and has_models(view) and not view.visit.option(PENDING, ""):
            confirm_options(view.store, view.workspace, options)
            return None
        return read_with(view, options)


def questions(view: View) -> Children:
    def callout(question: Question) -> Node:
        names = listed([*map(quoted, question.columns)])
        lead = f"How should {names} be read? " if names else "Which rows are cases? "
        buttons = [
            dbc.Button(own.label, color="light", **sends(AnswerQuestion(own.option, own.value)))
            for own in question.answers
        ]
        parts = [icon("question-circle"), html.P([html.B(lead), question.text]), *buttons]
        return banner(*parts, color="warning")

    return [*map(callout, open_questions(view))]


def question_banner(view: View) -> Node:
    """A column in doubt is text, which no model takes. Any other doubt must stay in sight of the model."""
    if not view.spec.response or view.visit.option("tab", "") == "Data":
        return None
    used = {*in_file_names(view.spec).columns_used}
    bearing = [own for own in open_questions(view) if not own.columns or used.intersection(own.columns)]
    if not bearing:
        return None
    words = html.P([html.B("This model rests on a guess about the file. "), bearing[0].text])
    parts = [icon("question-circle"), words, dbc.Button("Settle it", color="light", **sets({"tab": "Data"}))]
    return banner(*parts, color="warning")
