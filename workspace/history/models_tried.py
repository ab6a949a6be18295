"""How much looking lies behind a workspace's models: by hand, by search, and at sealed cases."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from analysis.model.spec import ModelSpec
from workspace.access import Workspace
from workspace.history.seal import Seal
from workspace.history.steps import Step, set_figures, specs_of, steps_of
from workspace.jobs.runner import forget_jobs
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store
from workspace.workspaces import NO_FIGURES, Figures, figures_of, set_seal

# A step taken from a search says so in its change, which goes with it into copies, exports and replays.
FROM_SEARCH = "Search: "
# Other people's edits wait for a reseal, so the oldest steps of a large history lose their figures instead.
REFIT_SECONDS = 3


@dataclass(frozen=True)
class ModelsTried:
    by_hand: int  # Distinct fits in the history, less those that a search found.
    by_search: int
    seal: Seal | None
    sealed_cases: int

    @property
    def models(self) -> int:
        return self.by_hand + self.by_search


def models_tried(store: Store, workspace: Workspace, steps: Sequence[Step] | None = None) -> ModelsTried:
    """`steps` spares reading the history again."""
    # Steps with the same figures are one fit, however it was reached or coded.
    fits = {
        (step.n or -step.number, round(step.adj_r_squared or 0, 10), f"{step.sigma or 0:.9e}")
        for step in steps or steps_of(store, workspace)
        if (step.n or step.parent) and not step.change.startswith(FROM_SEARCH)
    }
    sealed = workspace.rows - len(dataset_of(store, workspace)) if workspace.seal else 0
    return ModelsTried(len(fits), workspace.models_searched, workspace.seal, sealed)


def follows_search(steps: Sequence[Step], number: int | None) -> bool:
    """Whether a step's model came from a search, or descends from one that did."""
    while number and not steps[number - 1].change.startswith(FROM_SEARCH):
        number = steps[number - 1].parent
    return bool(number)


def reseal(store: Store, workspace: Workspace, seal: Seal | None) -> None:
    """Changes which cases are hidden, and renews or drops everything stored that rests on the cases."""
    with store.transaction():
        workspace = set_seal(store, workspace, seal)
        forget_jobs(store, workspace)
        dataset, deadline = dataset_of(store, workspace), time.monotonic() + REFIT_SECONDS

        @cache
        def figures(spec: ModelSpec) -> Figures:
            return figures_of(dataset, spec) if time.monotonic() < deadline else NO_FIGURES

        for number, spec in reversed(list(enumerate(specs_of(store, workspace), 1))):
            set_figures(store, workspace, number, *figures(spec))
