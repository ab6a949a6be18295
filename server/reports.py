"""All that a worker needs for a composed report. Its cards are drawn here, since only the page knows them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from flask import current_app

from analysis.model.as_json import from_json
from problems import Problem
from reports.documents.composition import Composition, Section
from reports.documents.report import Choice, choice_of
from reports.documents.sections import Shown
from workspace.access import Workspace
from workspace.classroom.students import Student, handed_document
from workspace.jobs.turns import Waiting
from workspace.storage.store import Store

DRAW_CARD = "fittingroom.draw_card"  # Among Flask's extensions, where components/report/ puts it.
DrawCard = Callable[[Workspace, Section], list[Shown]]


def composed_choice(
    store: Store, workspace: Workspace, composition: Composition, more: Sequence[int] = ()
) -> Choice:
    """`more` are steps to account for, though no section shows them."""
    draw: DrawCard = current_app.extensions[DRAW_CARD]
    choice = choice_of(store, workspace, [*composition.steps, *more])
    try:
        cards = {own.number: draw(workspace, own) for own in composition.sections if own.card}
    except Waiting:
        raise Problem("A large model in the report is not fitted yet.", "Try again in a moment.") from None
    return replace(choice, composition=composition, cards=cards)


def handed_choice(store: Store, workspace: Workspace, student: Student) -> Choice:
    """The student's own report as it was handed in, or else the full one."""
    assert student.hand_in
    if document := handed_document(store, workspace, student.hand_in.version):
        return composed_choice(store, workspace, from_json(Composition, document), [student.step])
    return choice_of(store, workspace, [student.step])
