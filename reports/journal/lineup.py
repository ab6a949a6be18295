"""The fits that stand in a table's columns, and what must be said of their cases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from analysis.comparing.alike import named_alike
from analysis.comparing.by_group import Groups, fit_by_group
from analysis.comparing.comparison import NestedTest
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.records import FTest
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed
from analysis.wording.phrases import cases_text, p_phrase
from problems import Problem
from reports.journal.design import MAX_COLUMNS, TableDesign


@dataclass(frozen=True)
class Entry:
    """One column."""

    number: int  # From 1.
    step: int
    name: str
    fit: Result
    omitted: int
    group: str = ""  # Such as "sex = F".

    @property
    def heading(self) -> str:
        return self.name or f"({self.number})"


@dataclass(frozen=True)
class Lineup:
    entries: list[Entry]
    notes: list[str]

    @property
    def fits(self) -> list[Result]:
        return [entry.fit for entry in self.entries]


def lineup_of(design: TableDesign, fit_at: Callable[[int], Result]) -> Lineup:
    """`fit_at` fits a step to its own cases."""
    if not design.columns:
        raise Problem("The table has no columns.", "Add a step to it.")
    own = {step: _fitted(fit_at, step) for step in design.steps}
    fits, notes = _on_shared_cases(own) if design.shared_cases else (own, [])
    entries: list[Entry] = []
    for column in design.columns:
        step, first = column.step, len(entries) + 1
        if not column.by:
            entries.append(Entry(first, step, column.name, fits[step], len(own[step].sample.omitted)))
            continue
        groups = fit_by_group(fits[step], column.by)
        for level, fit in groups.fits.items():
            group = f"{design.choice_for(column.by).name or column.by} = {level}"
            name = f"{column.name}: {level}" if column.name else group
            entries.append(Entry(len(entries) + 1, step, name, fit, len(fit.sample.omitted), group))
        notes.append(f"Columns {first} to {len(entries)}: {_differences(groups, column.by)}")
    if len(entries) > MAX_COLUMNS:
        raise Problem(f"A table has at most {MAX_COLUMNS} columns.", "Remove some, or fit by fewer groups.")
    alike = named_alike([entry.fit for entry in entries])
    return Lineup([replace(entry, fit=fit) for entry, fit in zip(entries, alike, strict=True)], notes)


def _fitted(fit_at: Callable[[int], Result], step: int) -> Result:
    try:
        return fit_at(step)
    except Problem as problem:
        raise Problem(f"Step {step}: {problem.problem}", "Remove its column from the table.") from None


def _on_shared_cases(own: dict[int, Result]) -> tuple[dict[int, Result], list[str]]:
    shared = reduce(np.logical_and, (fit.sample.used for fit in own.values()))
    count = int(shared.sum())
    if count < 2:
        raise Problem("These models have too few cases in common.", "Put each on its own cases.")
    if all(fit.model.n == count for fit in own.values()):
        return own, []
    fits = {step: fit_model(fit.dataset, fit.spec, shared) for step, fit in own.items()}
    return fits, [f"The models are refitted on the {cases_text(count)} that they share."]


def _differences(groups: Groups, by: str) -> str:
    def result(test: NestedTest | str) -> str:
        if isinstance(test, str):
            return test
        if test.f is None or test.p is None:
            return "There is no residual variation to test against."
        name, value = FTest(test.df1, test.f, test.p).named(test.df2)
        name = name.replace(" ", "\N{NO-BREAK SPACE}")
        return f"{'Wald ' if test.errors else ''}{name} = {fixed(value)}, {p_phrase(test.p)}."

    fit = next(iter(groups.fits.values()))
    sentences = [f"test that every {by} has the same coefficients: {result(groups.same_model)}"]
    if isinstance(groups.same_model, str):
        sentences = [f"no test of whether they differ. {groups.same_model}"]
    if fit.spec.intercept and fit.spec.terms and groups.same_slopes != groups.same_model:
        sentences.append(f"The same slopes: {result(groups.same_slopes)}")
    tested = isinstance(groups.same_model, NestedTest)
    if tested and fit.supports(Feature.SUMS_OF_SQUARES) and not fit.spec.covariance.robust:
        sentences.append("This takes the groups to have equal error variance.")
    if groups.ungrouped:
        sentences.append(f"Left out: {cases_text(groups.ungrouped)} missing {by}.")
    return " ".join(sentences)
