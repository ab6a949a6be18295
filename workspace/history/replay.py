"""A history carried over to a corrected file, as a new workspace."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import cache

from pydantic import TypeAdapter, ValidationError

from analysis.case_list import CaseList
from analysis.dataset import Dataset
from analysis.grammar.expression import (
    CASE_NUMBERS,
    Call,
    Expression,
    call,
    cases_in,
    columns_in,
    with_case_groups,
)
from analysis.grammar.variables import evaluate
from analysis.model.spec import Baseline, ModelSpec, Reason, Term
from analysis.wording.phrases import listed
from data.matching import match_cases
from data.notes import quoted
from data.options import ReadOptions
from problems import Problem
from workspace.access import Workspace, open_workspace
from workspace.history.seal import seal_values
from workspace.history.steps import (
    MAX_NOTE_CHARACTERS,
    Step,
    figure_values,
    restore_history,
    specs_of,
    steps_of,
)
from workspace.storage.datasets import Upload, cached_view, source_of, stored_dataset, whole_dataset_of
from workspace.storage.store import Store
from workspace.workspaces import figures_of, insert_workspace, require_own_data

LAPSE = "With the new data: "  # Starts a line of a step's note that says what first lapses there.
NO_CASES = call(CASE_NUMBERS, 0.0)
OPTIONS = TypeAdapter(ReadOptions)


def options_to_json(options: ReadOptions) -> str:
    return json.dumps(asdict(options))


def options_from_json(text: str) -> ReadOptions:
    try:
        options = OPTIONS.validate_json(text)
        if all(0 <= (row or 0) < 2**31 for row in (options.header_row, options.last_row)):
            return options
    except ValidationError:
        pass
    raise Problem("The file cannot be read that way.", "Give a row as a whole number, or leave it blank.")


def upload_of(store: Store, workspace: Workspace) -> Upload:
    """The original file, for someone who may have it read again."""
    require_own_data(workspace)
    upload, _ = source_of(store, workspace)
    if upload is None:
        raise Problem(
            "These data came to you without their original file.",
            "To read them another way, ask for the file and replace the data.",
        )
    return upload


def lapses_in(steps: list[Step]) -> list[tuple[int, str]]:
    lines = ((step.number, line) for step in steps for line in step.note.splitlines())
    return [(number, line.removeprefix(LAPSE)) for number, line in lines if line.startswith(LAPSE)]


def replay_history(store: Store, workspace: Workspace, dataset_id: str, name: str) -> Workspace:
    """The workspace that it starts from is left as it is."""
    require_own_data(workspace)
    old, whole = whole_dataset_of(store, workspace), stored_dataset(store, dataset_id)
    label = workspace.label if workspace.label in whole.columns else whole.label
    specs = specs_of(store, workspace)
    rows = match_cases(old, whole).rows
    matched = dict(zip(old.cases[rows >= 0].tolist(), whole.cases[rows[rows >= 0]].tolist(), strict=True))
    seal = workspace.seal
    if seal and workspace.step_count > 1 and (len(old) != len(whole) or (rows != range(len(old))).any()):
        # A seal goes by position, so it now covers cases that the models have seen.
        seal = replace(seal, fitted_before=True)
    new = cached_view(store, dataset_id, label, seal)
    carry = Replayer(old, new, {case: to for case, to in matched.items() if len(new.rows_of([to]))})
    figures = cache(lambda spec: figure_values(*figures_of(new, spec)))
    history = []
    for step, spec in zip(steps_of(store, workspace), specs, strict=False):
        known, carried = len(carry.lapsed), carry.model(spec)
        lines = [line.replace(LAPSE, "With earlier data: ", 1) for line in step.note.splitlines()]
        note = "\n".join(lines + [LAPSE + lapse for lapse in list(carry.lapsed)[known:]])[
            :MAX_NOTE_CHARACTERS
        ]
        history.append((replace(step, note=note, **figures(carried)), carried))
    kept = {"label": label, "models_searched": float(workspace.models_searched), **seal_values(seal)}
    with store.transaction():
        made = insert_workspace(
            store, workspace.person, name, dataset=dataset_id, step=1, step_count=1, **kept
        )
        restore_history(store, open_workspace(store, workspace.person, made), history, workspace.step)
        return open_workspace(store, workspace.person, made)


class Replayer:
    """Turns models of the old data into models of the new, and remembers what it had to leave behind."""

    def __init__(self, old: Dataset, new: Dataset, matched: dict[int, int]) -> None:
        self.old, self.new, self.matched = old, new, matched
        self.lapsed: dict[str, None] = {}
        self.fault: Callable[[Expression], str] = cache(self.find_fault)
        self.moved: Callable[[Expression], Expression] = cache(lambda own: with_case_groups(own, self.group))

    def find_fault(self, variable: Expression) -> str:
        if variable == NO_CASES:
            return "None of its cases is left."
        try:
            for name in columns_in(variable):
                column, before = self.new.column(name), self.old.columns.get(name)
                if column.kind == "text" and not (before and before.kind == "text"):
                    return f"{quoted(name)} is now text. {column.why_text}".strip()
                if before and before.kind != column.kind:
                    self.lapsed[f"{quoted(name)} was a {before.kind} and is now a {column.kind}."] = None
            evaluate(variable, self.new)
        except Problem as error:
            return error.problem
        return ""

    def applies(self, what: str, variables: Iterable[Expression]) -> bool:
        if fault := next(filter(None, map(self.fault, map(self.moved, variables))), ""):
            self.lapsed[f"{what} no longer applies. {fault}"] = None
        return not fault

    def part(self, what: str, variable: Expression | None) -> Expression | None:
        if variable and self.applies(f"{what} {quoted(str(variable))}", [variable]):
            return self.moved(variable)
        return None

    def group(self, group: Call) -> Call:
        members = self.old.cases[self.old.rows_of(cases_in(group))].tolist()
        cases = sorted(self.cases(tuple(members), f"in {CASE_NUMBERS}(…)"))
        return call(CASE_NUMBERS, *map(float, cases)) if cases else NO_CASES

    def cases(self, cases: tuple[int, ...], done: str) -> tuple[int, ...]:
        if lost := [case for case in cases if case not in self.matched]:
            names = listed([*map(quoted, self.old.labels(self.old.rows_of(lost)))], 20)
            self.lapsed[f"No longer {done}, for want of one matching case in the new data: {names}."] = None
        return tuple(self.matched[case] for case in cases if case in self.matched)

    def has_level(self, variable: Expression, level: str) -> bool:
        if self.fault(variable):
            return False
        if not (found := level in evaluate(variable, self.new).levels):
            self.lapsed[f"The baseline {quoted(level)} is no longer a level of {quoted(str(variable))}."] = (
                None
            )
        return found

    def model(self, spec: ModelSpec) -> ModelSpec:
        terms = (term for term in spec.terms if self.applies(f"The term {quoted(term.name)}", term.variables))
        baselines = ((self.moved(variable), level) for variable, level in spec.baseline_levels.items())
        return replace(
            spec,
            response=self.part("The response", spec.response),
            terms=tuple(Term(tuple(map(self.moved, term.variables))) for term in terms),
            filter=self.part("The filter", spec.filter),
            weights=self.part("Weighting by", spec.weights),
            flagged=CaseList(self.cases(tuple(spec.flagged), "flagged")),
            omitted=CaseList(sorted(self.cases(tuple(spec.omitted), "omitted"))),
            reasons=tuple(
                Reason(reason.text, CaseList(cases))
                for reason in spec.reasons
                if (cases := [self.matched[case] for case in reason.cases if case in self.matched])
            ),
            baselines=tuple(Baseline(*pair) for pair in baselines if self.has_level(*pair)),
        )
