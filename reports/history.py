"""A history in words: what each step changed, and what a replay on other data lost."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

from analysis.case_list import NO_CASES
from analysis.dataset import Dataset
from analysis.model.changes import Difference, describe_change
from analysis.model.parts import within
from analysis.wording.formats import fixed, number, percent
from analysis.wording.phrases import cases_text, counted, listed
from data.notes import quoted
from reports.search_tables import rule_text
from workspace.access import Workspace
from workspace.history.replay import MAX_NAMED_CASES, ReplayAccount
from workspace.history.step import Figures, Lapse, Step
from workspace.history.steps import edits_of
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store

STATES = {"flagged": "flagged", "omitted": "omitted", "corrections": "corrected"}
PARTS = {
    "namings": "The name",
    "corrections": "The correction",
    "recodings": "The recoding of",
    "definitions": "The variable",
    "order": "Ordering by",
    "label": "Labelling by",
    "terms": "The term",
    "offsets": "The offset",
    "weights": "Weighting by",
    "baselines": "The baseline",
}


@lru_cache(maxsize=16_384)  # Every click lists the nearby steps again.
def figure_texts(figures: Figures, digits: int = 3) -> Mapping[str, str]:
    """The two that describe a step, by name: its share of the variation, and its error or its AIC."""
    if figures.deviance is None:
        return {"adj. R²": percent(figures.adj_r_squared), "s": number(figures.sigma, digits)}
    name, value = ("dev.", figures.deviance) if figures.aic is None else ("AIC", figures.aic)
    return {
        "adj. D²": percent(figures.adj_d_squared),
        name: fixed(value, 1) if 1 < value < 1e4 else number(value),
    }


def figure_names(every: Iterable[Figures]) -> list[str]:
    """The columns of a table of some steps, whose families may differ."""
    names = dict.fromkeys(name for figures in every if figures.n for name in figure_texts(figures))
    return list(names or figure_texts(Figures()))


@dataclass(frozen=True)
class StepWords:
    change: str
    reason: str = ""  # Given for the cases that it flagged or omitted.


# Every click lists the nearby steps again. A step's edit never changes, and a hold-out makes another dataset.
_WORDS: WeakKeyDictionary[Dataset, dict[tuple[str, int, float], StepWords]] = WeakKeyDictionary()


def change_texts(
    store: Store, workspace: Workspace, steps: Sequence[Step], labelled: Dataset | None = None
) -> dict[int, str]:
    return {step: words.change for step, words in step_words(store, workspace, steps, labelled).items()}


def step_words(
    store: Store, workspace: Workspace, steps: Sequence[Step], labelled: Dataset | None = None
) -> dict[int, StepWords]:
    """What each of some steps changed, by its number. No held-out case is named or counted.

    `labelled` is the data as some step prepared them, whose labels then name the cases.
    """
    dataset = labelled or dataset_of(store, workspace)
    known = _WORDS.setdefault(dataset, {})
    keys = {step.number: (workspace.id, step.number, step.time) for step in steps}
    # Old words may name a case that has since been held out, which only the edit can tell.
    unworded = [step for step in steps if workspace.holdout or not step.origin.words]
    new = [step for step in unworded if keys[step.number] not in known]
    edits = edits_of(store, workspace, new) if new else {}
    for step in new:
        edit = edits[step.number]
        known[keys[step.number]] = StepWords(_change_text(step, edit, dataset), _reason_text(edit, dataset))
    return {step.number: known.get(keys[step.number]) or StepWords(step.origin.words) for step in steps}


def _reason_text(edit: Difference, dataset: Dataset) -> str:
    """A reason that only lost some of its cases is not new."""
    earlier = {reason.text: reason.cases for reason in edit.before.reasons}
    fresh = {own.text: own.cases - earlier.get(own.text, NO_CASES) for own in edit.after.reasons}
    return "; ".join(text for text, cases in fresh.items() if len(dataset.rows_of(cases)))


def _change_text(step: Step, edit: Difference, dataset: Dataset) -> str:
    origin = step.origin
    if origin.words and all(within(side, dataset) is side for side in (edit.before, edit.after)):
        return origin.words
    if step.parent is None:
        return edit.after.short_formula or "Start"
    if origin.grouped:
        return f"+ One indicator for {cases_text(origin.grouped)}"
    change = describe_change(edit.before, edit.after, dataset)
    return f"Search: {change} ({rule_text(origin.search)})" if origin.search else change


def lapse_text(lapse: Lapse) -> str:
    if lapse.cases:
        state = STATES.get(lapse.field, f"in the {lapse.field}")
        names = listed(list(map(quoted, lapse.labels)), MAX_NAMED_CASES, lapse.cases)
        return f"No longer {state}, for want of one matching case in the new data: {names}."
    if lapse.part:
        part = PARTS.get(lapse.field, f"The {lapse.field}")
        return f"{part} {quoted(lapse.part)} no longer applies. {lapse.cause}"
    return lapse.cause


def remarks_on(step: Step) -> str:
    """Its note, and below that what it lost in replays."""
    lapses = [
        f"With {'earlier' if own.earlier else 'the new'} data: {lapse_text(own)}" for own in step.lapses
    ]
    return "\n".join(filter(None, [step.note, *lapses]))


def latest_lapses(steps: Sequence[Step]) -> list[str]:
    return [
        f"Step {step.number}: {lapse_text(lapse)}"
        for step in steps
        for lapse in step.lapses
        if not lapse.earlier
    ]


def replay_doubt(account: ReplayAccount, steps: Sequence[Step]) -> str:
    """Empty where everything still applies."""
    if latest_lapses(steps):
        return "Not everything carried over."
    if account.gone or account.added or account.recounts:
        return "The cases are not the same."
    return ""


def replay_sentences(account: ReplayAccount, step: Step) -> list[str]:
    """How the cases changed: in the file, in the fits as seen from one step, and under the hold-out."""
    before = account.cases - account.added + account.gone
    cases = f"The data have {cases_text(account.cases)}, "
    cases += "as before" if before == account.cases else f"where they had {before:,}"
    if account.gone or account.added:
        cases += f" ({account.gone:,} not found again, {account.added:,} new or not recognised)"
    return list(filter(None, [f"{cases}.", _fits_sentence(account, step), _holdout_sentence(account)]))


def _fits_sentence(account: ReplayAccount, step: Step) -> str:
    if not account.recounts:
        return (
            f"n is still {step.n:,} at step {step.number}, and no other step's has changed." if step.n else ""
        )
    shown = next((own for own in account.recounts if own.step == step.number), account.recounts[-1])
    sentence = f"At step {shown.step}, n went from {shown.before:,} to {shown.after:,}."
    if others := len(account.recounts) - 1:
        sentence += f" It changed at {others:,} other {'step' if others == 1 else 'steps'} too."
    return sentence


def _holdout_sentence(account: ReplayAccount) -> str:
    if not (holdout := account.seal):
        return ""
    sentences = [
        f"Still held out, wherever they now stand: {holdout.found:,} of {holdout.found + holdout.lost:,}."
    ]
    if holdout.doubtful:
        unknown = f"{cases_text(holdout.doubtful)} not recognised"
        sentences.append(f"Held out too, since the others may be among them: {unknown}.")
    if holdout.joined:
        sentences.append(f"Held out too, by the same rule: {counted(holdout.joined, 'new case')}.")
    if opened := account.added - holdout.doubtful - holdout.joined:
        sentences.append(f"Not held out: {counted(opened, 'new case')}.")
    return " ".join(sentences)
