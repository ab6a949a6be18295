"""What a report says: the chosen models, then how they were arrived at."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from analysis.comparing.comparison import compare_models
from analysis.comparing.folds import USUAL_FOLDS, cross_validate, work_of
from analysis.dataset import Dataset
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.search.run import FOLLOWS_SEARCH
from analysis.wording.phrases import cases_text
from problems import Problem
from reports.compare_tables import fit_table, side_by_side_table, tests_table
from reports.documents.document import Block, Document, Paragraph, Title
from reports.documents.model_section import model_section
from reports.history import change_texts, figure_names, figure_texts, remarks_on
from reports.journal.design import TableDesign
from reports.models_tried import account_sentences
from reports.spreadsheets import Advance, unheeded
from reports.table import Cell, Heading, Table
from reports.validation import folds_table, scoring_table
from workspace.access import Workspace
from workspace.history.models_tried import ModelsTried, follows_search, models_tried
from workspace.history.scores import Scoring, scorings_of
from workspace.history.step import Step
from workspace.history.steps import spec_of, steps_of
from workspace.storage.store import Store

MAX_CHOSEN_STEPS = 20
MAX_SIDE_BY_SIDE = 4  # More would not fit across a page.
MAX_FOLDS_WORK = 10.0  # In seconds, roughly. Past that a report has no cross-validation.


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
    blocks: list[Block] = []
    fits: dict[str, Result] = {}
    for done, (step, spec) in enumerate(choice.models.items()):
        advance(done / len(choice.models))
        blocks += _opening(choice, choice.steps[step - 1], spec)
        try:
            fits[f"Step {step}"] = fit = fit_model(dataset, spec)
        except Problem as problem:
            blocks.append(Paragraph(problem.problem))
        else:
            blocks += model_section(fit)
    if len(fits) > 1:
        blocks += _comparison(fits)
    blocks += _validation(fits, choice.scorings)
    blocks += _looking(dataset, choice)
    size = f"{cases_text(len(dataset))}, {len(dataset.columns):,} columns"
    return Document(choice.name, f"Regression report · {size} · {time.strftime('%Y-%m-%d')}", blocks)


def _opening(choice: Choice, step: Step, spec: ModelSpec) -> Iterator[Block]:
    yield Title(f"The model at step {step.number}" if len(choice.steps) > 1 else "The model")
    if spec.formula:
        yield Paragraph(spec.short_formula, "formula")
    if remarks := remarks_on(step):
        yield Paragraph(remarks, "quote")
    if follows_search(choice.steps, step.number):
        yield Paragraph(FOLLOWS_SEARCH)


def _comparison(fits: dict[str, Result]) -> Iterator[Block]:
    yield Title("The models compared")
    try:
        comparison = compare_models(list(fits.values()))
    except Problem as problem:
        yield Paragraph(problem.problem)
        return
    yield fit_table(comparison, list(fits))
    yield tests_table(comparison, list(fits))
    if len(fits) <= MAX_SIDE_BY_SIDE:
        yield side_by_side_table(comparison, list(fits))


def _validation(fits: dict[str, Result], scorings: Sequence[Scoring]) -> list[Block]:
    tables: list[Block] = list(map(scoring_table, scorings))
    if fits and work_of(list(fits.values()), USUAL_FOLDS) <= MAX_FOLDS_WORK:
        with suppress(Problem):  # Models of different responses, say, or of too few cases to split.
            tables.insert(0, folds_table(cross_validate(list(fits.values())), list(fits)))
    return [Title("Validation"), *tables] if tables else []


def _looking(dataset: Dataset, choice: Choice) -> Iterator[Block]:
    if choice.account:
        yield Title("The path taken")
        yield Paragraph(" ".join(account_sentences(choice.account)))
        yield _history(choice)
    # What the reader noted may quote a held-out case.
    if dataset.notes and not (choice.account and choice.account.holdout):
        yield Title("How the file was read")
        yield Paragraph("\n".join(dataset.notes))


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
