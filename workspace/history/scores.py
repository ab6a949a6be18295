"""The scores of models on a hold-out, which are kept after its cases have been brought back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from analysis.comparing.holdout import Scores, score_models
from analysis.model.spec import ModelSpec
from analysis.pipeline.result import Result
from problems import Problem
from workspace.access import Workspace
from workspace.history.documents import Document
from workspace.history.holdout import Split, held_rows
from workspace.history.steps import whole_spec_of
from workspace.storage.datasets import whole_dataset_of
from workspace.storage.store import Store
from workspace.workspaces import require_own_data, set_holdout

MAX_KEPT = 50


@dataclass(frozen=True)
class Scoring:
    steps: tuple[int, ...]
    scores: Scores
    split: Split
    held: int  # How many cases were held out.
    fitted_before: bool  # Models had been fitted to them before that.
    scored_before: bool  # Earlier scores on them may have guided the choice of these steps.


@dataclass(frozen=True)
class Scorings:
    kept: tuple[Scoring, ...] = ()


SCORINGS = Document("scorings", Scorings, rests_on="data")


def scorings_of(store: Store, workspace: Workspace) -> tuple[Scoring, ...]:
    """The earliest first."""
    return (SCORINGS.of(store, workspace) or Scorings()).kept


def score_steps(
    store: Store, workspace: Workspace, steps: Sequence[int], fit_of: Callable[[ModelSpec], Result]
) -> None:
    """If the steps cannot be scored, nothing changes, and the hold-out is not spent."""
    require_own_data(workspace)
    if not (holdout := workspace.holdout):
        raise Problem("No cases are held out.", "Hold some out first.")
    if not steps:
        raise Problem("No step is ticked.", "Tick the steps to score.")
    fits = []
    for step in steps:
        try:
            fits.append(fit_of(whole_spec_of(store, workspace, step)))
        except Problem as error:
            raise Problem(f"Step {step}: {error.problem}", "Untick that step.") from None
    whole = whole_dataset_of(store, workspace)
    rows = held_rows(holdout, whole)
    scores = score_models(fits, whole, rows)
    if not scores.shared:
        whys = (score.why for score in scores.scores if score.why)
        raise Problem(f"These steps predict no held-out case in common. {next(whys, '')}", "Choose others.")
    new = Scoring(tuple(steps), scores, holdout.split, len(rows), holdout.fitted_before, holdout.spent)
    with store.transaction():
        kept = list(scorings_of(store, workspace))
        if not any(new == replace(old, scored_before=new.scored_before) for old in kept):
            kept.append(new)
        if len(kept) > MAX_KEPT:  # The first look at a hold-out is the fair one, so it is the last to go.
            kept.remove(next((old for old in kept[:-1] if old.scored_before), kept[0]))
        set_holdout(store, workspace, replace(holdout, spent=True))
        SCORINGS.put(store, workspace, Scorings(tuple(kept)))
