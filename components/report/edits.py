"""The commands that change the workspace's report."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Literal

from dash import set_props

from components.framework import Action, View
from components.tabs.compare.table_edits import checked_name, design_of, fitted_lineup
from problems import Problem
from reports.documents.composition import (
    HEADINGS,
    MAX_SECTIONS,
    REPORT,
    STARTING_POINTS,
    Composition,
    Kind,
    Section,
    named_section,
    started,
)
from reports.documents.report import MAX_CHOSEN_STEPS
from reports.journal.plot import PLOT
from reports.journal.table import TITLE
from workspace.history.steps import checked_note


def composition_of(view: View) -> Composition:
    return REPORT.of(view.store, view.workspace) or Composition()


@dataclass(frozen=True)
class ReportEdit(Action):
    @abstractmethod
    def changed(self, composition: Composition, view: View) -> Composition: ...

    def run(self, view: View) -> None:
        view.workspace.require("edit")
        composition = self.changed(composition_of(view), view)
        if len(composition.sections) > MAX_SECTIONS:
            raise Problem(f"A report has at most {MAX_SECTIONS} sections.", "Remove one first.")
        if len(composition.steps) >= MAX_CHOSEN_STEPS:  # A hand-in may add one.
            raise Problem(f"A report shows fewer than {MAX_CHOSEN_STEPS} steps.", "Remove a section first.")
        REPORT.put(view.store, view.workspace, composition)


def fitted_step(view: View) -> int:
    _ = view.fit  # It says why, where there is no model.
    return view.number


@dataclass(frozen=True)
class BeginReport(ReportEdit):
    point: str

    def changed(self, composition: Composition, view: View) -> Composition:
        if self.point not in STARTING_POINTS:
            raise Problem("No starting point is chosen.", "Choose one from the list.")
        return started(composition, STARTING_POINTS[self.point], fitted_step(view))


@dataclass(frozen=True)
class AddSection(ReportEdit):
    kind: Kind

    def changed(self, composition: Composition, view: View) -> Composition:
        if self.kind not in HEADINGS:
            raise Problem("That section comes from a card.", "Add it with the button in the card's header.")
        section = named_section(self.kind, view.number)
        if section.step:
            fitted_step(view)
        return composition.adding(section)


@dataclass(frozen=True)
class AddFromThePage(ReportEdit):
    """The first thing to be added comes after a summary."""

    @abstractmethod
    def section(self, view: View) -> Section: ...

    def changed(self, composition: Composition, view: View) -> Composition:
        new = self.section(view)
        if not composition.sections and view.step.n:
            composition = composition.adding(named_section("summary", view.number))
        earlier = next((own for own in composition.sections if _origin(own) == _origin(new)), None)
        if earlier is None:
            return composition.adding(new)
        if earlier.card or earlier.table == new.table:
            raise Problem("That is in the report already.", "To see it, press Export, then Compose.")
        return with_section(composition, replace(earlier, table=new.table))

    def run(self, view: View) -> None:
        count = len(composition_of(view).sections)
        super().run(view)
        done = "Added to" if len(composition_of(view).sections) > count else "Brought up to date in"
        words = f"{done} the report. To see it, press Export, then Compose."
        set_props("done", {"children": words, "is_open": True, "duration": 4000})


def _origin(section: Section) -> object:
    """A table with the same title and steps is a new version of one table."""
    return section.kind, section.step, section.card, section.table and (section.table.title, {*section.steps})


@dataclass(frozen=True)
class AddTableToReport(AddFromThePage):
    """A copy, so that the next table can be made without changing this one."""

    kind: Literal["table", "table plot"]

    def section(self, view: View) -> Section:
        design = design_of(view)
        fitted_lineup(view, design)
        return Section(
            0, self.kind, 0, (design.title or TITLE) if self.kind == "table" else PLOT, table=design
        )


def with_section(composition: Composition, section: Section) -> Composition:
    sections = (section if own.number == section.number else own for own in composition.sections)
    return replace(composition, sections=tuple(sections))


@dataclass(frozen=True)
class ChangeSection(ReportEdit):
    number: int
    heading: str | None = None
    text: str | None = None
    move: Literal["up", "down", "out"] | None = None

    def changed(self, composition: Composition, view: View) -> Composition:
        sections = list(composition.sections)
        place = next((at for at, own in enumerate(sections) if own.number == self.number), None)
        if place is None:
            raise Problem("That section has been removed.", "Add it again.")
        section = sections.pop(place)
        if self.heading is not None:
            section = replace(section, heading=checked_name(self.heading))
        if self.text is not None:
            section = replace(section, text=checked_note(self.text))
        if self.move != "out":
            sections.insert(max(place + {"up": -1, "down": 1, None: 0}[self.move], 0), section)
        return replace(composition, sections=tuple(sections))


@dataclass(frozen=True)
class SetReportOption(ReportEdit):
    title: str | None = None
    history: bool | None = None

    def changed(self, composition: Composition, view: View) -> Composition:
        title = composition.title if self.title is None else checked_name(self.title)
        return replace(
            composition, title=title, history=composition.history if self.history is None else self.history
        )
