"""A card drawn again away from its window: at a section's step, with its options, and nothing selected."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import flask
import orjson
from dash.development.base_component import Component

from analysis.model.spec import ModelSpec
from analysis.prediction.new_cases import Input, held_inputs, inputs_of
from components.framework import Children, View, Visit
from components.framework.visit import Request
from components.report.reading_cards import children_of, shown_in, tag_of, text_of
from components.sheet import VIEWS
from components.tabs.predict.held import typed_text
from components.tabs.predict.predict import new_case_text, predict_tab
from problems import Problem, explained
from reports.documents.composition import CardPlace, Option, Section
from reports.documents.document import Paragraph
from reports.documents.sections import Shown
from server.context import workspace_address
from server.predictions import VALUE_PREFIX
from workspace.access import Workspace
from workspace.history.windows import Window
from workspace.jobs.turns import Waiting
from workspace.refusals import Unavailable

MAX_OPTION_CHARACTERS = 20_000


class ReportView(View):
    """A report shows no change from the step before, and must account for each model that it does show."""

    __slots__ = ("shown_steps",)
    shown_steps: set[int]

    @property
    def previous_fit(self) -> None:
        return None

    def spec_at(self, step: int) -> ModelSpec:
        self.shown_steps.add(step)
        return super().spec_at(step)


@contextmanager
def _window_of_its_own(workspace: Workspace, step: int, options: dict[str, Any]) -> Iterator[ReportView]:
    visit = Visit(Request(workspace_address(workspace.id), "report", step, options, second_pass=True))
    visit.deferring = True
    view = ReportView(visit, workspace, Window("report", 1, step, step, b""))
    view.shown_steps = set()
    outer = {name: flask.g.pop(name) for name in ("visit", "view") if name in flask.g}
    flask.g.visit, flask.g.view = visit, view
    try:
        yield view
    finally:
        del flask.g.visit, flask.g.view
        vars(flask.g).update(outer)
        if visit.kept_waiting:  # Whatever the card made of that, it is not the card's content.
            if "visit" in outer:
                outer["visit"].wait(visit.kept_waiting)
            raise visit.kept_waiting


def _body_of(tree: Children, title: str) -> Component | None:
    """No panel within another card is drawn."""
    nodes, failure = children_of([tree]), None
    for node in nodes:
        if not isinstance(node, Component):
            continue
        try:
            parts = children_of(node)
        except Problem as problem:
            parts, failure = [], problem
        if tag_of(node) != "card":
            nodes += parts
        elif tag_of(parts[0]) == "cardheader" and text_of(children_of(parts[0])[0]) == title:
            body: Component = parts[1]
            return body
    if failure:
        raise failure
    return None


def drawn_card(workspace: Workspace, step: int, place: CardPlace) -> tuple[CardPlace, list[Shown]]:
    """The place comes back with only the options that the card read, and with the steps that it shows."""
    options = {own.name: orjson.loads(own.value) for own in place.options}
    with _window_of_its_own(workspace, step, options) as view:
        draw = VIEWS.get(place.view)
        body = _body_of(draw(view), place.title) if draw else None
        if body is None:
            raise Problem(
                f"Step {step} has no card “{place.title}” while no case is selected.",
                "A report keeps no selection. Flag or omit the cases as a step, and add that step's cards.",
            )
        if not (shown := shown_in(body)):
            raise Problem("This card shows no result yet.", "Add it once it has one.")
        shown += _held_values(view, new_case_text if draw is predict_tab else typed_text)
    read = tuple(own for own in place.options if f"option {own.name}" in view.visit.reads)
    if sum(len(own.value) for own in read) > MAX_OPTION_CHARACTERS:
        raise Problem("This card has too many choices to keep.", "Show less in it.")
    return replace(place, options=read, steps=tuple(sorted(view.shown_steps))), shown


def _held_values(view: View, text_of_input: Callable[[View, Input], str]) -> list[Shown]:
    """On the page they stand in another card."""
    if not any(name.startswith(f"option {VALUE_PREFIX}") for name in view.visit.reads):
        return []
    inputs = (held_inputs(view.fit) | inputs_of(view.fit)).items()
    read = [(name, own) for name, own in inputs if f"option {VALUE_PREFIX}{name}" in view.visit.reads]
    values = "; ".join(f"{name} = {text_of_input(view, own) or 'missing'}" for name, own in read)
    return [Paragraph(f"The predictors, except where they vary: {values}.", "note")]


def place_on_the_page(visit: Visit, view: str, title: str) -> CardPlace:
    options = (Option(name, orjson.dumps(value).decode()) for name, value in sorted(visit.options.items()))
    return CardPlace(view, title, tuple(own for own in options if own.value != "null"))


def card_contents(workspace: Workspace, section: Section) -> list[Shown]:
    """One that can no longer be drawn says so, and spares the rest of the report."""
    assert section.card
    try:
        return drawn_card(workspace, section.step, section.card)[1]
    except (Unavailable, Waiting):
        raise
    except Exception as error:
        problem = explained(error, f"The card {section.card.title}")
        return [Paragraph(f"This section cannot be drawn. {problem.problem}")]
