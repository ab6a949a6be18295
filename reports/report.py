"""What a report says: the chosen models, then how they were arrived at."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from analysis.dataset import Dataset
from analysis.fit import fit_model
from analysis.formats import number, percent
from analysis.notes import cases_text
from analysis.spec import ModelSpec
from problems import Problem
from reports.as_html import as_html
from reports.document import Block, Document, Paragraph, Title
from reports.model_section import model_section
from reports.spreadsheets import Advance, unheeded
from reports.table import Cell, Heading, Table
from workspace.access import Workspace
from workspace.datasets import dataset_of
from workspace.history import Step, spec_of, steps_of
from workspace.store import Store

MOST_CHOSEN_STEPS = 20


@dataclass(frozen=True)
class Choice:
    """All that an export needs beside the dataset, so that a worker can make it."""

    name: str
    steps: Sequence[Step]  # The whole history.
    models: dict[int, ModelSpec]  # The chosen ones, by step.


def choice_of(store: Store, workspace: Workspace, steps: Sequence[int]) -> Choice:
    numbers = sorted(set(steps))
    if len(numbers) > MOST_CHOSEN_STEPS:
        raise Problem(f"At most {MOST_CHOSEN_STEPS} steps can be exported at once.", "Choose fewer.")
    models = {step: spec_of(store, workspace, step) for step in numbers}
    return Choice(workspace.name, steps_of(store, workspace), models)


def html_report(store: Store, workspace: Workspace, steps: Sequence[int], title: str = "") -> str:
    """One self-contained page. The title is the workspace's name unless another is given."""
    choice = choice_of(store, workspace, steps)
    return as_html(report_of(dataset_of(store, workspace), replace(choice, name=title or choice.name)))


def report_of(dataset: Dataset, choice: Choice, advance: Advance = unheeded) -> Document:
    blocks: list[Block] = []
    for done, (step, spec) in enumerate(choice.models.items()):
        advance(done / len(choice.models))
        blocks += _model(dataset, choice.steps[step - 1], spec)
    blocks += [Title("How the models were found"), _history(choice)]
    size = f"{cases_text(len(dataset))}, {len(dataset.columns):,} columns"
    return Document(choice.name, f"Regression report · {size} · {time.strftime('%Y-%m-%d')}", blocks)


def _model(dataset: Dataset, step: Step, spec: ModelSpec) -> Iterator[Block]:
    yield Title(f"The model at step {step.number}")
    if spec.formula:
        yield Paragraph(spec.formula, "formula")
    if step.note:
        yield Paragraph(step.note, "quote")
    try:
        yield from model_section(fit_model(dataset, spec))
    except Problem as problem:
        yield Paragraph(problem.problem)


def _history(choice: Choice) -> Table:
    headings = [Heading("Step"), Heading("From"), Heading("Change", numeric=False)]
    headings += [Heading("n"), Heading("adj. R²"), Heading("s"), Heading("Note", numeric=False)]
    rows = [
        [
            Cell("★ " * step.starred + str(step.number), tone="strong" * (step.number in choice.models)),
            Cell(str(step.parent or ""), tone="muted"),
            Cell(step.change, tone="strong" * (step.number in choice.models)),
            *map(
                Cell, [f"{step.n:,}", percent(step.adj_r_squared), number(step.sigma)] if step.n else [""] * 3
            ),
            Cell(step.note),
        ]
        for step in choice.steps
    ]
    shown = len(headings) - (not any(step.note for step in choice.steps))
    legend = "Each step changes the one that it comes from. Those in bold are reported above."
    legend += " ★ marks a starred step." * any(step.starred for step in choice.steps)
    return Table("History", headings[:shown], [row[:shown] for row in rows], [legend])
