"""How much looking lies behind a workspace's models: by hand, by search, and at held-out cases."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from analysis.model.as_json import to_json
from analysis.model.spec import ModelSpec
from workspace.access import Workspace
from workspace.history.documents import drop_documents
from workspace.history.holdout import Holdout
from workspace.history.step import NO_FIGURES, Figures, Step
from workspace.history.steps import steps_of, update_step, whole_specs_of
from workspace.jobs.runner import forget_jobs
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store
from workspace.workspaces import figures_of, set_holdout

# Other people's edits wait meanwhile, so the oldest steps of a large history lose their figures instead.
REFIT_SECONDS = 3


@dataclass(frozen=True)
class ModelsTried:
    by_hand: int  # Distinct fits in the history, less those that a search found.
    by_search: int
    holdout: Holdout | None
    held_cases: int

    @property
    def models(self) -> int:
        return self.by_hand + self.by_search


def models_tried(store: Store, workspace: Workspace, steps: Sequence[Step] | None = None) -> ModelsTried:
    """`steps` spares reading the history again."""
    fits = {
        step.figures.rounded if step.n else step.number
        for step in steps or steps_of(store, workspace)
        if (step.n or step.parent) and not step.origin.search
    }
    held = workspace.rows - len(dataset_of(store, workspace)) if workspace.holdout else 0
    return ModelsTried(len(fits), workspace.models_searched, workspace.holdout, held)


def follows_search(steps: Sequence[Step], number: int | None) -> bool:
    """Whether a step's model came from a search, or descends from one that did."""
    while number and not steps[number - 1].origin.search:
        number = steps[number - 1].parent
    return bool(number)


def change_holdout(store: Store, workspace: Workspace, holdout: Holdout | None) -> None:
    """Changes which cases are hidden, and renews or drops everything stored that rests on the cases."""
    with store.transaction():
        workspace = set_holdout(store, workspace, holdout)
        forget_jobs(store, workspace)
        drop_documents(store, workspace, "cases")
        dataset, deadline = dataset_of(store, workspace), time.monotonic() + REFIT_SECONDS

        @cache
        def figures(spec: ModelSpec) -> Figures:
            return figures_of(dataset, spec) if time.monotonic() < deadline else NO_FIGURES

        for number, spec in reversed(list(enumerate(whole_specs_of(store, workspace), 1))):
            update_step(store, workspace, number, {"figures": to_json(figures(spec))})
