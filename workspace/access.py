"""The one place that decides who may open a workspace, and so the only source of a Workspace."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import bindparam, exists, select

from workspace.classroom.people import Person
from workspace.history.holdout import Holdout, holdout_in
from workspace.refusals import Forbidden, NotFound
from workspace.storage.case_lists import StoredLists
from workspace.storage.store import Store
from workspace.storage.tables import classes, datasets, enrolments, readers, workspaces

Need = Literal["read", "edit", "own"]


@dataclass(frozen=True)
class Workspace:
    """A workspace as one person found it at one moment. Open it again to see a change."""

    id: str
    name: str
    dataset_id: str
    rows: int  # Held-out ones included.
    label: str | None
    step: int  # Where its owner last was.
    tip: int  # The step that redo led towards from there.
    step_count: int
    holdout: Holdout | None
    models_searched: int
    class_id: str | None  # Set where it is a student's work for a class.
    student: str | None  # The name under which that work is done. A reader is not told it.
    shared: bool
    changed: float  # Seconds since 1970.
    person: Person  # Who opened it.
    role: Literal["owner", "instructor", "reader"]
    can_edit: bool  # The owner can, unless its class is closed.

    @property
    def owns_data(self) -> bool:
        """Only such a person gets the held-out cases, and the original file with its other sheets."""
        return self.role == "owner" and not self.class_id and (not self.holdout or self.holdout.may_open)

    def require(self, need: Need) -> None:
        if need != "read" and self.role != "owner":
            raise Forbidden("This workspace is read-only.", "Fork it to have a copy that you can change.")
        if need == "edit" and not self.can_edit:
            raise Forbidden("This class is closed.", "Fork the workspace to go on in a copy of your own.")


IS_READER = exists().where(readers.c.workspace == workspaces.c.id, readers.c.person == bindparam("person"))
WITH_ID = (
    select(workspaces, datasets.c.rows, enrolments.c.class_id, classes.c.instructor, classes.c.closed)
    .add_columns(IS_READER.label("is_reader"), enrolments.c.name.label("student"))
    .select_from(workspaces.join(datasets).outerjoin(enrolments))
    .outerjoin(classes, classes.c.id == enrolments.c.class_id)
    .where(workspaces.c.id == bindparam("id"))
)


def open_workspace(store: Store, person: Person, workspace_id: str, need: Need = "read") -> Workspace:
    with store.transaction() as connection:
        row = connection.execute(WITH_ID, {"id": str(workspace_id), "person": person.id}).first()
    if row is None or not person.admitted or not (person.id in (row.owner, row.instructor) or row.is_reader):
        raise NotFound(
            "This workspace is not yours to open, or no longer exists.",
            "If you made it in another browser, open your personal link here. Or ask its owner to share it.",
        )
    owns, teaches = row.owner == person.id, row.instructor == person.id
    workspace = Workspace(
        id=row.id,
        name=row.name,
        dataset_id=row.dataset,
        rows=row.rows,
        label=row.label,
        step=row.step,
        tip=row.tip,
        step_count=row.step_count,
        holdout=holdout_in(row, StoredLists(store, row.dataset)),
        models_searched=int(row.models_searched),
        class_id=row.class_id,
        student=row.student if owns or teaches else None,
        shared=row.share_key is not None,
        changed=row.changed,
        person=person,
        role="owner" if owns else "instructor" if teaches else "reader",
        can_edit=owns and not row.closed,
    )
    workspace.require(need)
    return workspace
