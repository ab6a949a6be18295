"""The host's workspaces of DataFrames. The same frame leads back to the same one."""

from io import BytesIO

from sqlalchemy import select

from analysis.dataset import Ints
from analysis.grammar.formula import parse_formula
from analysis.pipeline.fitting import fit_model
from data.frames import Frame, positions_read
from problems import Problem
from workspace.access import Workspace, open_workspace
from workspace.classroom.people import host_person
from workspace.history.steps import whole_spec_of
from workspace.storage.datasets import source_of, store_dataset, store_upload
from workspace.storage.store import Store
from workspace.storage.tables import datasets, uploads, workspaces
from workspace.workspaces import create_workspace

FILE_NAME = "DataFrame.parquet"


def open_frame(store: Store, frame: Frame, formula: str | None, name: str | None, fresh: bool) -> Workspace:
    """Nothing is stored until the model is known to be good."""
    first = parse_formula(formula, frame.dataset) if formula else None
    if first:
        fit_model(frame.dataset, first)
    for earlier in [] if fresh else _workspaces_of(store, frame):
        if first is None or whole_spec_of(store, earlier, 1) == first:
            return earlier
    host = host_person(store)
    upload = store_upload(store, host, BytesIO(frame.file), FILE_NAME)
    dataset_id = store_dataset(store, host, frame.dataset, upload, frame.options)
    return create_workspace(store, host, name or _name_for(frame), dataset_id, first)


def _name_for(frame: Frame) -> str:
    names = list(frame.dataset.columns)
    return f"DataFrame ({', '.join(names[:3])}{', …' if len(names) > 3 else ''})"


def _workspaces_of(store: Store, frame: Frame) -> list[Workspace]:
    """Latest change first."""
    host = host_person(store)
    query = (
        select(workspaces.c.id, uploads.c.id.label("upload"))
        .select_from(workspaces.join(datasets).join(uploads, uploads.c.id == datasets.c.upload))
        .where(workspaces.c.owner == host.id, uploads.c.name == FILE_NAME, uploads.c.bytes == len(frame.file))
        .order_by(workspaces.c.changed.desc())
    )
    with store.transaction() as connection:
        alike = [(row.id, store.folder / row.upload) for row in connection.execute(query)]
    same = (found for found, path in alike if path.is_file() and path.read_bytes() == frame.file)
    return [open_workspace(store, host, found) for found in same]


def last_changed(store: Store, ids: list[str]) -> Workspace:
    query = select(workspaces.c.id).where(workspaces.c.id.in_(ids)).order_by(workspaces.c.changed.desc())
    with store.transaction() as connection:
        if (found := connection.scalar(query.limit(1))) is None:
            raise Problem("This room’s workspace has been deleted.", "Call explore again.")
        return open_workspace(store, host_person(store), found)


def upload_id_of(store: Store, workspace: Workspace) -> str | None:
    upload, _ = source_of(store, workspace)
    return upload.id if upload else None


def positions_in_frame(store: Store, workspace: Workspace, upload_id: str | None, rows: int) -> Ints:
    """Of each case, held out or not, in the frame that was stored as this upload."""
    positions = positions_read(rows, source_of(store, workspace)[1])
    if upload_id_of(store, workspace) != upload_id or len(positions) != workspace.rows:
        raise Problem(
            "This workspace’s cases are no longer the frame’s rows: its data were replaced on the page.",
            "Take Data with fits from Export, or call explore with the frame that you want.",
        )
    return positions
