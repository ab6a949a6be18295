"""The commands that must draw a card to change the report."""

from dataclasses import dataclass, replace

from components.framework import View
from components.report.edits import AddFromThePage, ReportEdit, fitted_step, with_section
from components.report.redrawing import drawn_card, place_on_the_page
from components.sheet import VIEWS
from problems import Problem
from reports.documents.composition import CardPlace, Composition, Section
from workspace.refusals import Unavailable


@dataclass(frozen=True)
class AddCardToReport(AddFromThePage):
    """components/framework/cards.py sends it, by its name."""

    panel: str  # That of the view, which is named after its function.
    title: str

    def section(self, view: View) -> Section:
        shown = next((name for name, draw in VIEWS.items() if draw.__name__ == self.panel), "")
        place, _ = drawn_card(view.workspace, view.number, place_on_the_page(view.visit, shown, self.title))
        return Section(0, "card", view.number, self.title, card=place)


@dataclass(frozen=True)
class MoveSectionsHere(ReportEdit):
    """Those of one step, to the step that is shown."""

    step: int

    def changed(self, composition: Composition, view: View) -> Composition:
        here = fitted_step(view)
        for section in composition.sections:
            if section.step == self.step:
                card = section.card and _card_at(view, section.card)
                composition = with_section(composition, replace(section, step=here, card=card))
        return composition


def _card_at(view: View, card: CardPlace) -> CardPlace:
    try:
        return drawn_card(view.workspace, view.number, card)[0]
    except Unavailable:
        raise
    except Problem:
        raise Problem(
            f"Step {view.number} cannot show “{card.title}”.", "Remove that section, then move the rest."
        ) from None
