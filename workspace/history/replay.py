"""A history carried over to a corrected file, as a new workspace."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from analysis.case_list import NO_CASES, CaseList
from analysis.dataset import Dataset
from analysis.grammar.expression import (
    CASE_NUMBERS,
    Call,
    Expression,
    abbreviated,
    call,
    cases_in,
    columns_in,
    with_case_groups,
)
from analysis.grammar.variables import evaluate
from analysis.model.parts import AppliesToData, has_no_case, named_in, with_named, with_parts
from analysis.model.spec import ModelSpec
from analysis.preparation.parts import Correction, Recoding, by_column
from analysis.preparation.words import unscored_text
from data.matching import Matching, match_cases
from data.notes import quoted
from problems import Problem
from workspace.access import Workspace, open_workspace
from workspace.history.documents import Document, documents_of, put_documents
from workspace.history.holdout import CarriedHoldout, carried_holdout
from workspace.history.step import Lapse, Step
from workspace.history.steps import restore_history, steps_of, whole_specs_of
from workspace.storage.datasets import cached_view, dataset_of, stored_dataset, whole_dataset_of
from workspace.storage.store import Store
from workspace.workspaces import carried_label, figures_of, insert_workspace, require_own_data

EMPTY_GROUP = call(CASE_NUMBERS, 0.0)
MAX_NAMED_CASES = 20


@dataclass(frozen=True)
class Recount:
    step: int
    before: int
    after: int


@dataclass(frozen=True)
class ReplayAccount:
    """How the cases changed. What the models lost is in the steps."""

    cases: int
    gone: int  # Old cases that match no new one.
    added: int  # New cases that match no old one.
    recounts: tuple[Recount, ...]  # The steps whose n changed.
    seal: CarriedHoldout | None


REPLAY = Document("replay", ReplayAccount, rests_on="cases")


def replay_history(store: Store, workspace: Workspace, dataset_id: str, name: str) -> Workspace:
    """The workspace that it starts from is left as it is."""
    require_own_data(workspace)
    old, whole = whole_dataset_of(store, workspace), stored_dataset(store, dataset_id)
    label = carried_label(store, workspace, whole)
    matching, steps = match_cases(old, whole), steps_of(store, workspace)
    specs = whole_specs_of(store, workspace)
    holdout, carried = carried_holdout(workspace.holdout, matching, specs, any(step.n for step in steps))
    replayer = Replayer(
        matching, dataset_of(store, workspace), cached_view(store, dataset_id, label, holdout)
    )
    history = replayer.history(steps, specs)
    recounts = tuple(
        Recount(before.number, before.n, after.n)
        for before, (after, _) in zip(steps, history, strict=True)
        if before.n and after.n and before.n != after.n
    )
    account = ReplayAccount(
        len(whole), int((matching.rows < 0).sum()), len(matching.added), recounts, carried
    )
    documents = [document for document in documents_of(store, workspace) if document.rests_on == "steps"]
    kept = {"label": label, "models_searched": float(workspace.models_searched)}
    with store.transaction():
        made = insert_workspace(store, workspace.person, name, dataset_id, holdout, **kept)
        restore_history(store, made, history, workspace.step, workspace.tip)
        put_documents(store, made, documents)
        REPLAY.put(store, made, account)
        return open_workspace(store, workspace.person, made.id)


class Losses:
    """What one model lost."""

    def __init__(self) -> None:
        self.lapses: dict[Lapse, None] = {}  # An ordered set.
        self.cases: dict[str, CaseList] = {}  # By field. A case stands under the first field that names it.


class Replayer:
    """Turns models of the old data into models of the new. Both datasets are without their held-out cases."""

    def __init__(self, matching: Matching, old: Dataset, new: Dataset) -> None:
        self.matching, self.old, self.new = matching, old, new
        # Most steps share most of their parts.
        self.renumbered, self.fault = cache(self._renumbered), cache(self._fault)
        self.unscored = cache(self._unscored)
        self.applied = cache(lambda part, dataset: part.applied_to(dataset))

    def history(self, steps: list[Step], specs: list[ModelSpec]) -> list[tuple[Step, ModelSpec]]:
        history, losses, figures = [], [], cache(partial(figures_of, self.new))
        for step, spec in zip(steps, specs, strict=False):
            spec, lost = self.model(spec)
            losses.append(lost)
            lapses = self.lapses(lost, losses[step.parent - 1] if step.parent else Losses())
            if step.n and spec.response and not figures(spec).n:
                lapses.append(Lapse(cause="Its model can no longer be fitted."))
            lapses[:0] = (replace(lapse, earlier=True) for lapse in step.lapses)
            origin = replace(step.origin, words="")
            history.append((replace(step, figures=figures(spec), origin=origin, lapses=tuple(lapses)), spec))
        return history

    def lapses(self, lost: Losses, inherited: Losses) -> list[Lapse]:
        """What a step lost that its parent had not."""
        lapses = [lapse for lapse in lost.lapses if lapse not in inherited.lapses]
        for field, cases in lost.cases.items():
            if len(rows := self.old.rows_of(cases - inherited.cases.get(field, NO_CASES))):
                labels = tuple(self.old.labels(rows[:MAX_NAMED_CASES]))
                lapses.append(Lapse(field, cases=len(rows), labels=labels))
        return lapses

    def model(self, spec: ModelSpec) -> tuple[ModelSpec, Losses]:
        lost, dataset = Losses(), self.new
        originals, corrections = {own.name: own.original for own in spec.namings}, list[Correction]()

        def carried_cases(field: str, cases: CaseList) -> CaseList:
            found, gone = self.renumbered(cases)
            for other in lost.cases.values():
                gone -= other
            lost.cases[field] = lost.cases.get(field, NO_CASES) | gone
            return found

        def carried_named(field: str, named: Expression | CaseList) -> Expression | CaseList:
            def group(listing: Call) -> Call:
                cases = carried_cases(field, self.matching.old.present(dict.fromkeys(cases_in(listing))))
                return call(CASE_NUMBERS, *map(float, cases.ascending())) if cases else EMPTY_GROUP

            if isinstance(named, CaseList):
                return carried_cases(field, named)
            lost.lapses |= dict.fromkeys(self.changed_kinds(named, originals))
            return with_case_groups(named, group)

        def carried_part(field: str, old: Any) -> Any:
            nonlocal dataset
            if has_no_case(part := with_named(old, partial(carried_named, field))):
                return None
            try:
                if not isinstance(part, Correction):
                    for together in by_column(corrections):
                        dataset = self.applied(together, dataset)
                    corrections.clear()
                for named in named_in(part):
                    if not isinstance(named, CaseList) and (fault := self.fault(named, dataset)):
                        raise Problem(fault, "")
                if isinstance(part, Recoding) and part.scored and (unscored := self.unscored(part, dataset)):
                    lost.lapses[Lapse(cause=unscored)] = None
                if isinstance(part, AppliesToData):
                    dataset = self.applied(part, dataset)
            except Problem as error:
                lost.lapses[Lapse(field, str(with_named(old, abbreviated)), error.problem)] = None
                return None
            if isinstance(part, Correction):
                corrections.append(part)
            return part

        return with_parts(spec, carried_part), lost

    def _renumbered(self, cases: CaseList) -> tuple[CaseList, CaseList]:
        """The new numbers of those that are found, and the old ones of the rest."""
        old, new = self.matching.old, self.matching.new
        rows = old.rows_of(cases)
        to = self.matching.rows[rows]
        found = CaseList(new.cases[to[to >= 0]])
        ascended = (np.diff(cases.numbers) > 0).all()
        return found.ascending() if ascended else found, CaseList(old.cases[rows[to < 0]])

    def _unscored(self, recoding: Recoding, dataset: Dataset) -> str:
        before = replace(recoding, levels=()).applied_to(dataset).column(recoding.column.column)
        return unscored_text(recoding, before)

    def changed_kinds(self, expression: Expression, originals: dict[str, str]) -> list[Lapse]:
        names = (originals.get(name, name) for name in columns_in(expression))
        pairs = ((self.old.columns.get(name), self.new.columns.get(name)) for name in names)
        return [
            Lapse(cause=f"{quoted(new.name)} was a {old.kind} and is now a {new.kind}.")
            for old, new in pairs
            if old and new and new.kind not in (old.kind, "text")
        ]

    def _fault(self, expression: Expression, dataset: Dataset) -> str:
        if expression == EMPTY_GROUP:
            return "None of its cases is left."
        try:
            for name in columns_in(expression):
                column = dataset.column(name)
                before, after = (own.columns.get(column.original or name) for own in (self.old, self.new))
                was_text = before and before.kind == "text"
                if after and after.kind == column.kind == "text" and not was_text:
                    return f"{quoted(name)} is now text. {column.why_text}".strip()
            evaluate(expression, dataset)
        except Problem as error:
            return error.problem
        return ""
