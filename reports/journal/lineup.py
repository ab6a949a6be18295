"""The fits that stand in a table's columns, and what must be said of their cases."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from analysis.comparing.alike import named_alike
from analysis.comparing.by_group import Groups, fit_by_group
from analysis.comparing.comparison import NestedTest
from analysis.dataset import Mask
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
    corrected: int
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
    fits = dict(zip(fits, named_alike(list(fits.values())), strict=True))
    entries: list[Entry] = []
    for column in design.columns:
        step, first = column.step, len(entries) + 1
        if not column.by:
            entries.append(Entry(first, step, column.name, fits[step], *_set_apart(own[step])))
            continue
        by = _renamed(column.by, own[step], fits[step])
        try:
            groups = fit_by_group(fits[step], by)
        except Problem as problem:
            raise Problem(f"Step {step} cannot be fitted by {by}. {problem.problem}", problem.hint) from None
        label = design.name_for(by) or by
        for level, fit in groups.fits.items():
            group, counts = f"{label} = {level}", _set_apart(own[step], groups.members[level])
            name = f"{column.name}: {level}" if column.name else group
            entries.append(Entry(len(entries) + 1, step, name, fit, *counts, group))
        span = f"{first} {'and' if len(groups.fits) == 2 else 'to'} {len(entries)}"
        notes.append(f"Columns {span}: {_differences(groups, label)}")
    if len(entries) > MAX_COLUMNS:
        raise Problem(f"A table has at most {MAX_COLUMNS} columns.", "Remove some, or fit by fewer groups.")
    return Lineup(entries, notes)


def _renamed(name: str, before: Result, after: Result) -> str:
    """What a column of one step is called under the table's names."""
    if before.spec.namings == after.spec.namings:
        return name
    original = next((own.original for own in before.spec.namings if own.name == name), name)
    return next((own.name for own in after.spec.namings if own.original == original), original)


def _set_apart(fit: Result, group: Mask | None = None) -> tuple[int, int]:
    """How many cases are omitted, and how many values are corrected in the columns that it uses."""
    among = np.ones(len(fit.dataset), bool) if group is None else group
    used = [own for own in fit.spec.corrections if own.column.column in fit.spec.columns_used]
    corrected = sum(int(among[fit.dataset.rows_of(own.case)].sum()) for own in used)
    return int(among[fit.sample.omitted].sum()), corrected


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
    sentences = [f"test that the coefficients do not differ by {by}: {result(groups.same_model)}"]
    if isinstance(groups.same_model, str):
        sentences = [f"no test of whether they differ. {groups.same_model}"]
    if fit.spec.intercept and fit.spec.terms and groups.same_slopes != groups.same_model:
        sentences.append(f"That the slopes do not: {result(groups.same_slopes)}")
    tested = isinstance(groups.same_model, NestedTest)
    if tested and fit.supports(Feature.SUMS_OF_SQUARES) and not fit.spec.covariance.robust:
        sentences.append("This takes the groups to have equal error variance.")
    if groups.ungrouped:
        sentences.append(f"Left out: {cases_text(groups.ungrouped)} missing {by}.")
    return " ".join(sentences)
