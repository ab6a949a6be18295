"""A report as its author arranged it. It holds no figure: each section is drawn afresh from its step."""

from dataclasses import dataclass, replace
from typing import Literal

from reports.journal.design import TableDesign
from workspace.history.documents import Document

MAX_SECTIONS = 60
ModelKind = Literal[
    "summary", "coefficients", "estimates", "words", "tests", "conditions", "means", "validation", "details"
]
Kind = ModelKind | Literal["text", "reading", "card", "table", "table plot"]
# Those that can be added by name, with the heading that each begins with.
HEADINGS: dict[Kind, str] = {
    "text": "Remarks",
    "summary": "Summary",
    "coefficients": "The model",
    "estimates": "Equation and coefficients",
    "words": "Coefficients in words",
    "tests": "Tests of terms",
    "conditions": "Checks of the model",
    "means": "Adjusted means",
    "validation": "Validation",
    "details": "The model in full",
    "reading": "How the file was read",
}
OF_NO_STEP = ("text", "reading", "table", "table plot")


@dataclass(frozen=True)
class Option:
    name: str
    value: str  # As JSON.


@dataclass(frozen=True)
class CardPlace:
    """Where a card stands on the page, and the options with which it was shown."""

    view: str
    title: str
    options: tuple[Option, ...] = ()
    steps: tuple[int, ...] = ()  # Those that it shows the models of.


@dataclass(frozen=True)
class Section:
    number: int  # Stays with it when it moves.
    kind: Kind
    step: int = 0
    heading: str = ""
    text: str = ""  # The author's own, between the heading and the rest.
    card: CardPlace | None = None
    table: TableDesign | None = None

    @property
    def steps(self) -> list[int]:
        if self.table:
            return self.table.steps
        return list(dict.fromkeys(filter(None, [self.step, *(self.card.steps if self.card else ())])))


@dataclass(frozen=True)
class Composition:
    sections: tuple[Section, ...] = ()
    title: str = ""
    history: bool = False  # As an appendix.

    @property
    def steps(self) -> list[int]:
        return list(dict.fromkeys(step for section in self.sections for step in section.steps))

    def changes_step(self, section: Section) -> bool:
        """Whether a reader must be told which model this section is about."""
        earlier = [own.steps for own in self.sections[: self.sections.index(section)] if own.steps]
        return len(self.steps) > 1 and section.steps == [section.step] and earlier[-1:] != [section.steps]

    def adding(self, section: Section) -> "Composition":
        number = max((own.number for own in self.sections), default=0) + 1
        return replace(self, sections=(*self.sections, replace(section, number=number)))


@dataclass(frozen=True)
class StartingPoint:
    name: str
    contents: str
    kinds: tuple[Kind, ...]
    history: bool = False


STARTING_POINTS = {
    "client": StartingPoint(
        "Client’s summary",
        "The findings on one page, then the tests, the model and its checks.",
        ("summary", "tests", "coefficients", "conditions"),
    ),
    "homework": StartingPoint(
        "Homework answer",
        "The equation, each coefficient in words, the conditions, and room for your conclusion.",
        ("summary", "estimates", "words", "conditions", "text"),
    ),
    "audit": StartingPoint(
        "Full audit",
        "The model in full, validation, how the file was read, and the history.",
        ("summary", "details", "conditions", "validation", "reading"),
        history=True,
    ),
}
REPORT = Document("report", Composition, "steps")


def named_section(kind: Kind, step: int) -> Section:
    return Section(0, kind, 0 if kind in OF_NO_STEP else step, HEADINGS[kind])


def started(earlier: Composition, point: StartingPoint, step: int) -> Composition:
    """Whatever the author wrote or picked from the page is kept: in its place if it has one, or else last."""
    own = [one for one in earlier.sections if one.text or one.heading != HEADINGS.get(one.kind)]
    composition = Composition((), earlier.title, point.history)
    for fresh in (named_section(kind, step) for kind in point.kinds):
        same = next((one for one in own if (one.kind, one.step) == (fresh.kind, fresh.step)), None)
        own = [one for one in own if one is not same]
        composition = composition.adding(same or fresh)
    for section in own:
        composition = composition.adding(section)
    return composition
