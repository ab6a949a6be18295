"""Making, listing, changing and deleting workspaces."""

import time
from dataclasses import replace
from typing import Any

from sqlalchemy import func, literal, select

from analysis.dataset import Dataset
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from data.matching import match_cases
from problems import Problem
from workspace.access import Workspace, open_workspace
from workspace.classroom.people import MAX_NAME_CHARACTERS, Person, checked_name
from workspace.history.documents import documents_of, drop_documents, put_documents
from workspace.history.holdout import Holdout, carried_holdout, holdout_values
from workspace.history.step import NO_FIGURES, Figures, Step
from workspace.history.steps import restore_history, whole_specs_of
from workspace.refusals import Forbidden, Unavailable
from workspace.storage.case_lists import StoredLists
from workspace.storage.datasets import stored_dataset, whole_dataset_of
from workspace.storage.files import release_dataset
from workspace.storage.schema import new_id
from workspace.storage.store import Store
from workspace.storage.tables import datasets, steps, workspaces


def figures_of(dataset: Dataset, spec: ModelSpec) -> Figures:
    try:
        return Figures.of(fit_model(dataset, spec).model)
    except Problem:
        return NO_FIGURES


def insert_workspace(
    store: Store, owner: Person, name: str, dataset_id: str, holdout: Holdout | None, **values: Any
) -> Workspace:
    """Its steps are the caller's to add, in the same transaction."""
    now, workspace_id, most = time.time(), new_id(), store.settings.most_workspaces
    name = " ".join(name.split())[:MAX_NAME_CHARACTERS] or "Untitled"
    values = {"step": 1, "step_count": 1, "dataset": dataset_id} | values
    values |= {"id": workspace_id, "owner": owner.id, "name": name, "created": now, "changed": now}
    owned = select(func.count()).where(workspaces.c.owner == owner.id)
    with store.transaction() as connection:
        if owner.role != "host" and connection.execute(owned).scalar_one() >= most:
            raise Problem(
                f"Each person can keep {most:,} workspaces here.", "Delete one that you no longer need."
            )
        connection.execute(
            workspaces.insert(), values | holdout_values(holdout, StoredLists(store, dataset_id))
        )
        return open_workspace(store, owner, workspace_id)


def start_history(store: Store, workspace: Workspace, first: ModelSpec, figures: Figures) -> None:
    restore_history(store, workspace, [(Step(1, figures=figures, time=time.time()), first)], 1, 1)


def create_workspace(
    store: Store, owner: Person, name: str, dataset_id: str, first: ModelSpec | None = None
) -> Workspace:
    """Step 1 holds `first`, or no model yet. The label column is the one that the reader chose."""
    figures = figures_of(stored_dataset(store, dataset_id), first) if first else NO_FIGURES
    with store.transaction() as connection:
        label = connection.scalar(select(datasets.c.label).where(datasets.c.id == dataset_id))
        made = insert_workspace(store, owner, name, dataset_id, None, label=label)
        start_history(store, made, first or ModelSpec(), figures)
        return made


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
    """Call before changing how the data are read, or which cases are held out."""
    workspace.require("edit")
    if workspace.class_id:
        raise Forbidden(
            "Everyone in a class works on the same data, as the instructor prepared them.",
            "To treat a number as a category, write factor(name) in the formula.",
        )
    if workspace.holdout and not workspace.holdout.may_open:
        raise Forbidden("Someone else held out cases of these data.", "Only they can change that.")


def set_holdout(store: Store, workspace: Workspace, holdout: Holdout | None) -> Workspace:
    """None brings the held-out cases back. The steps' figures are the caller's to renew."""
    require_own_data(workspace)
    if holdout and not (0 < holdout.share < 1 and workspace.rows > 1):
        raise Problem("That share would hold out no case, or all of them.", "Choose one between 0% and 100%.")
    return update_workspace(
        store, workspace, **holdout_values(holdout, StoredLists(store, workspace.dataset_id))
    )


def carried_label(store: Store, workspace: Workspace, new: Dataset) -> str | None:
    """For other data. A choice of case numbers over the reader's label carries over too."""
    declined = not workspace.label and stored_dataset(store, workspace.dataset_id).label
    return workspace.label if declined or workspace.label in new.columns else new.label


def swap_dataset(store: Store, workspace: Workspace, dataset_id: str) -> Workspace:
    """Puts another reading of the file beneath the history. The steps' figures are the caller's to renew."""
    require_own_data(workspace)
    dataset, holdout = stored_dataset(store, dataset_id), workspace.holdout
    if holdout:
        matching = match_cases(whole_dataset_of(store, workspace), dataset)
        holdout, _ = carried_holdout(holdout, matching, whole_specs_of(store, workspace), fitted=False)
    label = carried_label(store, workspace, dataset)
    with store.transaction():
        held = holdout_values(holdout, StoredLists(store, dataset_id))
        swapped = update_workspace(store, workspace, dataset=dataset_id, label=label, **held)
        drop_documents(store, workspace, "cases", "data")
        release_dataset(store, workspace.dataset_id)
    return swapped


def fork_workspace(store: Store, workspace: Workspace) -> Workspace:
    """A copy for the person who opened it, outside any class. Someone else's hold-out stays shut."""
    holdout = workspace.holdout
    if holdout and workspace.role == "reader":
        holdout = replace(holdout, may_open=False)
    kept = {name: getattr(workspace, name) for name in ("label", "step", "tip", "step_count")}
    kept |= {"models_searched": float(workspace.models_searched)}
    name, columns = f"Copy of {workspace.name}", [column for column in steps.c if column.name != "workspace"]
    with store.transaction() as connection:
        made = insert_workspace(store, workspace.person, name, workspace.dataset_id, holdout, **kept)
        history = select(literal(made.id), *columns).where(
            steps.c.workspace == workspace.id, steps.c.number <= workspace.step_count
        )
        connection.execute(steps.insert().from_select([steps.c.workspace, *columns], history))
        put_documents(store, made, documents_of(store, workspace))
        if connection.scalar(select(func.count()).where(steps.c.workspace == made.id)) != made.step_count:
            raise Unavailable("The workspace was deleted while it was being copied.", "Reload the page.")
        return made


def delete_workspace(store: Store, workspace: Workspace) -> None:
    """Its data go too, unless something else uses them."""
    workspace.require("own")
    if workspace.class_id:
        raise Forbidden("This workspace is your work for a class.", "It goes when the class is deleted.")
    with store.transaction() as connection:
        connection.execute(workspaces.delete().where(workspaces.c.id == workspace.id))
        release_dataset(store, workspace.dataset_id)
