"""Making, listing, changing and deleting workspaces."""

import time
from dataclasses import replace
from typing import Any

from sqlalchemy import func, literal, select

from analysis.dataset import Dataset
from analysis.model.spec import ModelSpec
from analysis.model.spec_json import spec_to_json
from analysis.pipeline.fitting import fit_model
from problems import Problem
from workspace.access import Workspace, open_workspace
from workspace.classroom.people import MAX_NAME_CHARACTERS, Person, checked_name
from workspace.history.seal import Seal, seal_values
from workspace.history.steps import figure_values
from workspace.refusals import Forbidden, Unavailable
from workspace.storage.datasets import stored_dataset
from workspace.storage.files import release_dataset
from workspace.storage.schema import new_id
from workspace.storage.store import Store
from workspace.storage.tables import datasets, steps, workspaces

Figures = tuple[int | None, float | None, float | None]
NO_FIGURES: Figures = (None, None, None)


def figures_of(dataset: Dataset, spec: ModelSpec) -> Figures:
    """The n, adjusted R² and s that a step shows."""
    if spec.response is None:
        return NO_FIGURES
    try:
        model = fit_model(dataset, spec).model
    except Problem:
        return NO_FIGURES
    return model.n, model.adj_r_squared, model.sigma


def insert_workspace(store: Store, owner: Person, name: str, **values: Any) -> str:
    now, workspace_id, most = time.time(), new_id(), store.settings.most_workspaces
    name = " ".join(name.split())[:MAX_NAME_CHARACTERS] or "Untitled"
    values |= {"id": workspace_id, "owner": owner.id, "name": name, "created": now, "changed": now}
    with store.transaction() as connection:
        if owner.role != "host" and workspace_count(store, owner) >= most:
            raise Problem(
                f"Each person can keep {most:,} workspaces here.", "Delete one that you no longer need."
            )
        connection.execute(workspaces.insert(), values)
    return workspace_id


def start_history(
    store: Store, owner: Person, name: str, first: ModelSpec, figures: Figures, **values: Any
) -> str:
    """The id of a new workspace that has one step."""
    step = {"number": 1, "change": first.formula or "Start", "spec": spec_to_json(first), "time": time.time()}
    with store.transaction() as connection:
        workspace_id = insert_workspace(store, owner, name, step=1, step_count=1, **values)
        connection.execute(steps.insert(), step | figure_values(*figures) | {"workspace": workspace_id})
    return workspace_id


def create_workspace(
    store: Store, owner: Person, name: str, dataset_id: str, first: ModelSpec | None = None
) -> Workspace:
    """Step 1 holds `first`, or no model yet. The label column is the one that the reader chose."""
    figures = figures_of(stored_dataset(store, dataset_id), first) if first else NO_FIGURES
    with store.transaction() as connection:
        label = connection.scalar(select(datasets.c.label).where(datasets.c.id == dataset_id))
        made = start_history(
            store, owner, name, first or ModelSpec(), figures, dataset=dataset_id, label=label
        )
        return open_workspace(store, owner, made)


def workspace_count(store: Store, person: Person) -> int:
    with store.transaction() as connection:
        return connection.scalar(select(func.count()).where(workspaces.c.owner == person.id)) or 0


def recent_workspaces(store: Store, person: Person, most: int | None = None) -> list[Workspace]:
    """The person's own, latest change first."""
    query = (
        select(workspaces.c.id).where(workspaces.c.owner == person.id).order_by(workspaces.c.changed.desc())
    )
    with store.transaction() as connection:
        return [open_workspace(store, person, found) for found in connection.scalars(query.limit(most)).all()]


def update_workspace(store: Store, workspace: Workspace, **values: Any) -> Workspace:
    workspace.require("edit")
    with store.transaction() as connection:
        this = workspaces.update().where(workspaces.c.id == workspace.id)
        connection.execute(this.values(changed=time.time(), **values))
        return open_workspace(store, workspace.person, workspace.id)


def rename_workspace(store: Store, workspace: Workspace, name: str) -> Workspace:
    return update_workspace(store, workspace, name=checked_name(name, "The workspace’s name"))


def set_label(store: Store, workspace: Workspace, label: str | None) -> Workspace:
    if label:
        stored_dataset(store, workspace.dataset_id).column(label)
    return update_workspace(store, workspace, label=label or None)


def count_searched(store: Store, workspace: Workspace, models: int) -> Workspace:
    """Adds to the count of models that searches have looked at."""
    return update_workspace(store, workspace, models_searched=workspaces.c.models_searched + float(models))


def require_own_data(workspace: Workspace) -> None:
    """Call before changing how the data are read or sealed."""
    workspace.require("edit")
    if workspace.class_id:
        raise Forbidden(
            "Everyone in a class works on the same data, as the instructor prepared them.",
            "To treat a number as a category, write factor(name) in the formula.",
        )
    if workspace.seal and not workspace.seal.may_open:
        raise Forbidden("Someone else sealed cases of these data.", "Only they can change that.")


def set_seal(store: Store, workspace: Workspace, seal: Seal | None) -> Workspace:
    """None brings the sealed cases back. The steps' figures are the caller's to renew."""
    require_own_data(workspace)
    if seal and not (0 < seal.share < 1 and workspace.rows > 1):
        raise Problem("That share would seal no case, or all of them.", "Choose one between 0% and 100%.")
    return update_workspace(store, workspace, **seal_values(seal))


def swap_dataset(store: Store, workspace: Workspace, dataset_id: str) -> Workspace:
    """Puts another reading of the file beneath the history. The steps' figures are the caller's to renew."""
    require_own_data(workspace)
    dataset = stored_dataset(store, dataset_id)
    if workspace.seal and len(dataset) != workspace.rows:
        raise Problem(
            "Read that way, the file has other cases, so the sealed ones would come into view.",
            "Upload the file again as a new workspace.",
        )
    label = workspace.label if workspace.label in dataset.columns else dataset.label
    with store.transaction():
        swapped = update_workspace(store, workspace, dataset=dataset_id, label=label)
        release_dataset(store, workspace.dataset_id)
    return swapped


def fork_workspace(store: Store, workspace: Workspace) -> Workspace:
    """A copy for the person who opened it, outside any class. Someone else's seal stays shut."""
    seal = workspace.seal
    if seal and workspace.role == "reader":
        seal = replace(seal, may_open=False)
    kept = {"dataset": workspace.dataset_id, "label": workspace.label, **seal_values(seal)}
    kept |= {"step": workspace.step, "step_count": workspace.step_count}
    kept |= {"models_searched": float(workspace.models_searched)}
    columns = [column for column in steps.c if column.name != "workspace"]
    with store.transaction() as connection:
        made = insert_workspace(store, workspace.person, f"Copy of {workspace.name}", **kept)
        history = select(literal(made), *columns).where(
            steps.c.workspace == workspace.id, steps.c.number <= workspace.step_count
        )
        connection.execute(steps.insert().from_select([steps.c.workspace, *columns], history))
        if connection.scalar(select(func.count()).where(steps.c.workspace == made)) != workspace.step_count:
            raise Unavailable("The workspace was deleted while it was being copied.", "Reload the page.")
        return open_workspace(store, workspace.person, made)


def delete_workspace(store: Store, workspace: Workspace) -> None:
    """Its data go too, unless something else uses them."""
    workspace.require("own")
    if workspace.class_id:
        raise Forbidden("This workspace is your work for a class.", "It goes when the class is deleted.")
    with store.transaction() as connection:
        connection.execute(workspaces.delete().where(workspaces.c.id == workspace.id))
        release_dataset(store, workspace.dataset_id)
