"""What a report says: its sections or its models, then how they were arrived at."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from analysis.comparing.comparison import compare_models
from analysis.dataset import Dataset
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.search.run import FOLLOWS_SEARCH
from analysis.wording.phrases import cases_text
from problems import Problem
from reports.compare_tables import fit_table, tests_table
from reports.documents.checks import conditions_table
from reports.documents.composition import HEADINGS, Composition
from reports.documents.disclosures import disclosures
from reports.documents.document import Block, Document, Paragraph, Title
from reports.documents.model_section import model_section
from reports.documents.sections import (
    Shown,
    Sources,
    own_words,
    reading_paragraph,
    section_blocks,
    summary_of,
    validation_tables,
)
from reports.history import change_texts, figure_names, figure_texts, remarks_on
from reports.journal.design import TableColumn, TableDesign
from reports.journal.lineup import lineup_of
from reports.journal.table import journal_table
from reports.spreadsheets import Advance, unheeded
from reports.table import Cell, Heading, Table
from workspace.access import Workspace
from workspace.history.models_tried import ModelsTried, follows_search, models_tried
from workspace.history.scores import Scoring, scorings_of
from workspace.history.step import Step
from workspace.history.steps import spec_of, steps_of
from workspace.storage.store import Store

MAX_CHOSEN_STEPS = 20


@dataclass(frozen=True)
class Choice:
    """All that an export needs beside the dataset, so that a worker can make it."""

    name: str
    steps: Sequence[Step]  # The whole history.
    models: dict[int, ModelSpec]  # The chosen ones, by step.
    account: ModelsTried | None = None
    changes: dict[int, str] = field(default_factory=dict)  # What each step changed, for the history.
    scorings: Sequence[Scoring] = ()
    table: TableDesign | None = None  # Where a table of models is wanted, and nothing else.
    composition: Composition | None = None  # Without one, a report has everything about each model.
    cards: dict[int, list[Shown]] = field(default_factory=dict)  # What its cards show, by section.


def choice_of(store: Store, workspace: Workspace, steps: Sequence[int]) -> Choice:
    numbers = sorted(set(steps))
    if len(numbers) > MAX_CHOSEN_STEPS:
        raise Problem(f"At most {MAX_CHOSEN_STEPS} steps can be exported at once.", "Choose fewer.")
    models = {step: spec_of(store, workspace, step) for step in numbers}
    history = steps_of(store, workspace)
    account = models_tried(store, workspace, history)
    changes = change_texts(store, workspace, history)
    return Choice(workspace.name, history, models, account, changes, scorings_of(store, workspace))


def report_of(dataset: Dataset, choice: Choice, advance: Advance = unheeded) -> Document:
    fit_at = cache(lambda step: fit_model(dataset, choice.models[step]))
    held_out = choice.account.held_cases if choice.account else 0
    sources = Sources(
        dataset, choice.steps, fit_at, lambda own: choice.cards[own.number], choice.scorings, held_out
    )
    if composition := choice.composition:
        blocks = list(_composed(composition, choice, sources, advance))
    else:
        blocks = list(_in_full(choice, sources, advance))
    return Document((composition and composition.title) or choice.name, subtitle_of(dataset), blocks)


def subtitle_of(dataset: Dataset) -> str:
    size = f"{cases_text(len(dataset))}, {len(dataset.columns):,} columns"
    return f"Regression report · {size} · {time.strftime('%Y-%m-%d')}"


def _composed(
    composition: Composition, choice: Choice, sources: Sources, advance: Advance
) -> Iterator[Block]:
    for done, section in enumerate(composition.sections):
        advance(done / len(composition.sections))
        yield from own_words(section)
        yield from section_blocks(section, sources, composition.changes_step(section))
    yield from closing_blocks(choice, sources, composition.history)


def closing_blocks(choice: Choice, sources: Sources, history: bool) -> Iterator[Block]:
    fits = {}
    for step in choice.models:
        with suppress(Problem):  # Its section says why.
            fits[step] = sources.fit_at(step)
    yield from disclosures(fits, choice.account, any(follows_search(choice.steps, step) for step in fits))
    if history and choice.account:
        yield Title("Appendix: the path taken")
        yield _history(choice)


def _in_full(choice: Choice, sources: Sources, advance: Advance) -> Iterator[Block]:
    """Everything about each of the chosen steps."""
    fits: dict[str, Result] = {}
    for done, (step, spec) in enumerate(choice.models.items()):
        advance(done / len(choice.models))
        yield from _opening(choice, choice.steps[step - 1], spec)
        try:
            fits[f"Step {step}"] = fit = sources.fit_at(step)
        except Problem as problem:
            yield Paragraph(problem.problem)
        else:
            yield from (*summary_of(step, sources), *model_section(fit), *conditions_table(fit))
    if len(fits) > 1:
        yield from _comparison(fits, [step for step in choice.models if f"Step {step}" in fits], sources)
    if tables := validation_tables(fits, choice.scorings):
        yield from (Title("Validation"), *tables)
    if sources.dataset.notes and not sources.held_out:
        yield from (Title(HEADINGS["reading"]), reading_paragraph(sources.dataset, held_out=False))
    yield from closing_blocks(choice, sources, history=True)


def _opening(choice: Choice, step: Step, spec: ModelSpec) -> Iterator[Block]:
    yield Title(f"The model at step {step.number}" if len(choice.steps) > 1 else "The model")
    if spec.formula:
        yield Paragraph(spec.short_formula, "formula")
    if remarks := remarks_on(step):
        yield Paragraph(remarks, "quote")
    if follows_search(choice.steps, step.number):
        yield Paragraph(FOLLOWS_SEARCH)


def _comparison(fits: dict[str, Result], steps: list[int], sources: Sources) -> Iterator[Block]:
    yield Title("The models compared")
    design = TableDesign(tuple(TableColumn(step, f"Step {step}") for step in steps))
    with suppress(Problem):  # It would be too large.
        yield journal_table(design, lineup_of(design, sources.fit_at))
    try:
        comparison = compare_models(list(fits.values()))
    except Problem as problem:
        yield Paragraph(problem.problem)
        return
    yield fit_table(comparison, list(fits))
    yield tests_table(comparison, list(fits))


def _history(choice: Choice) -> Table:
    headings = [Heading("Step"), Heading("From"), Heading("Change", numeric=False)]
    names = figure_names([step.figures for step in choice.steps])
    headings += [Heading("n"), *map(Heading, names), Heading("Note", numeric=False)]
    rows: list[list[Cell | str]] = []
    for step in choice.steps:
        tone, figures = "strong" if step.number in choice.models else "", [""] * (1 + len(names))
        if step.n:
            figures = [f"{step.n:,}", *(figure_texts(step.figures, 4).get(name, "") for name in names)]
        name = Cell(f"★ {step.number}" if step.starred else str(step.number), tone=tone)
        change = Cell(choice.changes[step.number], tone=tone)
        rows.append([name, Cell(str(step.parent or ""), tone="muted"), change, *figures, remarks_on(step)])
    shown = len(headings) if any(map(remarks_on, choice.steps)) else len(headings) - 1
    legend = "Each step changes the one that it comes from. Those in bold are reported above."
    if any(step.starred for step in choice.steps):
        legend += " ★ marks a starred step."
    return Table("History", headings[:shown], [row[:shown] for row in rows], [legend])
