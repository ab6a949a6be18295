"""Long work, such as a search or an export. Its state is in SQL, so any server can show or cancel it."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import func, select

from problems import Problem, explained
from worker import Watch
from workspace.access import Workspace
from workspace.classroom.people import Person
from workspace.jobs.calls import on_dataset
from workspace.jobs.pool import WorkerPool, time_limit
from workspace.refusals import Unavailable
from workspace.storage.datasets import view_for_worker
from workspace.storage.schema import new_id
from workspace.storage.store import Store
from workspace.storage.tables import jobs

BEAT_SECONDS = 3
# A job whose server has been silent for this long has lost its server.
LOST_SECONDS = 15
# A job that makes no progress for this many times a search's limit has hung.
HUNG_IN_SEARCH_LIMITS = 10
MAX_JOBS_EACH = 3

ACTIVE = jobs.c.state.in_(["waiting", "running"])


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    state: Literal["waiting", "running", "done", "failed", "cancelled"]
    fraction: float
    text: str
    result: Any  # None until it is done.
    problem: Problem | None  # Why it failed.
    created: float

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")


class Cancelled(Exception):
    """The job's row is no longer active."""


def start_job(
    store: Store,
    workspace: Workspace,
    kind: str,
    function: Callable[..., Any],
    *arguments: Any,
    on_done: Callable[[Any], object] | None = None,
) -> str:
    """Calls the module-level `function(dataset, progress, *arguments)` in a worker, once committed.

    It replaces the workspace's last job of this kind. Cancelling ends the worker's process.
    `on_done(result)` runs on the server, in the transaction that stores the result.
    """
    workspace.require("edit")
    call = (on_dataset, view_for_worker(store, workspace), function, *arguments)
    runner = Runner(store, store.job_pool, new_id(), call, on_done)
    with store.transaction() as connection:
        connection.execute(jobs.delete().where(jobs.c.workspace == workspace.id, jobs.c.kind == kind))
        queue_job(runner, workspace.person, workspace.id, kind)
    return runner.id


def queue_job(runner: "Runner", person: Person, workspace_id: str | None, kind: str) -> None:
    store, now = runner.store, time.time()
    theirs = select(func.count()).where(jobs.c.person == person.id, ACTIVE, jobs.c.beat > now - LOST_SECONDS)
    with store.transaction() as connection:
        if (connection.scalar(theirs) or 0) >= MAX_JOBS_EACH:
            raise Problem(f"You have {MAX_JOBS_EACH} long jobs running.", "Wait for one, or cancel it.")
        values = {"id": runner.id, "workspace": workspace_id, "person": person.id, "kind": kind}
        connection.execute(jobs.insert(), values | {"state": "waiting", "created": now, "beat": now})
        store.after_commit(threading.Thread(target=Context().run, args=[runner.run], daemon=True).start)


def find_job(store: Store, *conditions: Any) -> Job | None:
    query = jobs.select().where(*conditions).order_by(jobs.c.created.desc())
    with store.transaction() as connection:
        row = connection.execute(query).first()
    if row is None:
        return None
    state, result, problem = row.state, json.loads(row.result or "null"), None
    if state == "failed":
        result, problem = None, Problem(*json.loads(row.result))
    elif state in ("waiting", "running") and row.beat < time.time() - LOST_SECONDS:
        lost = "The server stopped, or could not write to its database, before this was done."
        state, problem = "failed", Problem(lost, "Start it again.")
    return Job(row.id, row.kind, state, row.fraction, row.text, result, problem, row.created)


def latest_job(store: Store, workspace: Workspace, kind: str) -> Job | None:
    return find_job(store, jobs.c.workspace == workspace.id, jobs.c.kind == kind)


def cancel_job(store: Store, workspace: Workspace, job_id: str) -> None:
    workspace.require("edit")
    stop_jobs(store, jobs.c.workspace == workspace.id, jobs.c.id == job_id)


def stop_jobs(store: Store, *conditions: Any) -> None:
    with store.transaction() as connection:
        connection.execute(jobs.update().where(ACTIVE, *conditions).values(state="cancelled"))


def forget_jobs(store: Store, workspace: Workspace) -> None:
    """Stops them and drops their results, which no longer hold once the data change."""
    workspace.require("edit")
    with store.transaction() as connection:
        connection.execute(jobs.delete().where(jobs.c.workspace == workspace.id))


@dataclass
class Runner:
    """The server's thread that stands between one job's worker and its row."""

    store: Store
    pool: WorkerPool
    id: str
    call: tuple[Any, ...]
    on_done: Callable[[Any], object] | None = None
    on_end: Callable[[], object] | None = None  # However it ends, once its worker has stopped.
    seen: tuple[float, str] | None = None
    written: tuple[float, str] | None = None
    written_at: float = 0.0
    limit: Watch | None = None

    def run(self) -> None:
        self.written_at = time.monotonic()
        with suppress(Cancelled):
            try:
                self.finish("done", self.pool.run(*self.call, watch=self.watch))
            except Cancelled:
                raise
            except Exception as error:
                self.finish("failed", explained(error, "A job").args)
        if self.on_end:
            self.on_end()

    def write(self, **values: Any) -> None:
        with self.store.transaction() as connection:
            this = jobs.update().where(jobs.c.id == self.id, ACTIVE)
            if not connection.execute(this.values(beat=time.time(), **values)).rowcount:
                raise Cancelled

    def watch(self, progress: tuple[float, str] | None) -> None:
        if self.pool.closed:
            raise Cancelled
        if progress != self.seen:
            seconds = max(HUNG_IN_SEARCH_LIMITS * self.store.settings.search_seconds, 60)
            self.seen, self.limit = progress, time_limit(seconds, "One part of this")
        if self.limit:
            self.limit(progress)
        waited = time.monotonic() - self.written_at
        # The work goes on while the database is away.
        with suppress(Unavailable):
            if waited > (BEAT_SECONDS if progress == self.written else 0.3):
                self.write(
                    **{"state": "running", "fraction": progress[0], "text": progress[1]} if progress else {}
                )
                self.written, self.written_at = progress, time.monotonic()
                return
            with self.store.transaction() as connection:
                if not connection.scalar(select(jobs.c.id).where(jobs.c.id == self.id, ACTIVE)):
                    raise Cancelled

    def finish(self, state: str, result: Any) -> None:
        packed = json.dumps(result, default=lambda value: value.tolist())
        for _ in range(LOST_SECONDS):
            with suppress(Unavailable), self.store.transaction():
                self.write(state=state, fraction=1.0, result=packed)
                if self.on_done and state == "done":
                    self.on_done(result)
                return
            time.sleep(1)
