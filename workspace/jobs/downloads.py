"""Jobs that make a file for one person to download."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy import select

from workspace.classroom.people import Person
from workspace.jobs.calls import write_download
from workspace.jobs.runner import ACTIVE, Job, Runner, find_job, queue_job, stop_jobs
from workspace.refusals import NotFound
from workspace.storage.files import DOWNLOAD, download_path, drop_downloads
from workspace.storage.schema import new_id
from workspace.storage.store import Store
from workspace.storage.tables import jobs

MAX_KEPT_EACH = 3  # Finished ones. A browser may ask for a file again, so fetching it does not remove it.


def start_download(
    store: Store, person: Person, workspace_id: str | None, name: str, write: Callable[..., Any], *more: Any
) -> str:
    """Calls the module-level `write(progress, *more, path)` in a worker. The caller has checked access."""
    job_id = new_id()
    call = (write_download, name, download_path(store, job_id), write, *more)
    runner = Runner(store, store.export_pool, job_id, call, on_end=lambda: drop_downloads(store))
    finished = select(jobs.c.id).where(jobs.c.person == person.id, jobs.c.kind == DOWNLOAD, ~ACTIVE)
    older = finished.order_by(jobs.c.created.desc()).offset(MAX_KEPT_EACH)
    with store.transaction() as connection:
        connection.execute(jobs.delete().where(jobs.c.id.in_(older)))
        queue_job(runner, person, workspace_id, DOWNLOAD)
    return job_id


def _theirs(person: Person, job_id: str) -> Any:
    return (jobs.c.id == job_id) & (jobs.c.person == person.id) & (jobs.c.kind == DOWNLOAD)


def download_of(store: Store, person: Person, job_id: str) -> Job | None:
    return find_job(store, _theirs(person, job_id))


def cancel_download(store: Store, person: Person, job_id: str) -> None:
    stop_jobs(store, _theirs(person, job_id))


def finished_file(store: Store, person: Person, job_id: str) -> tuple[str, Path]:
    """Its name, and where it is."""
    job, path = download_of(store, person, job_id), download_path(store, job_id)
    if job is None or job.state != "done" or not path.is_file():
        raise NotFound("That file is no longer kept.", "Export it again.")
    return job.result, path
