"""Downloads. Each is made by a worker, so that a large one holds up nobody's clicks."""

import logging
import queue
import re
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson
from flask import Blueprint, Response, request

from problems import Problem
from reports.documents.report import choice_of
from reports.exports import EXPORTS, write_export
from server.context import current_store
from server.rules import allow
from workspace.access import Workspace
from workspace.history.archive import SUFFIX, packing_of, write_archive
from workspace.jobs.calls import on_dataset
from workspace.refusals import NotFound, Unavailable
from workspace.storage.datasets import view_for_worker
from workspace.storage.files import remove_path
from workspace.storage.schema import new_id
from workspace.storage.store import MEGABYTE, Store, storage_faults

routes = Blueprint("exports", __name__, url_prefix="/w/<workspace_id>")

DATA_EXTENSION = re.compile(r"\.(csv|tsv|txt|dat|xls[xmb]?|ods|sav|dta|sas7bdat|xpt|parquet)$", re.IGNORECASE)
FAULT = Problem(
    "The export failed through a fault in Fitting Room.", "Your work is kept. Its log has details."
)


@routes.get("/export.<kind>")
@allow("read")
def export(workspace: Workspace, kind: str) -> Response:
    """The query's `step`s are the chosen ones; without any, the step that the owner was last on."""
    store = current_store()
    name = DATA_EXTENSION.sub("", workspace.name)[:80].strip(". ") or "Workspace"
    if f".{kind}" == SUFFIX:
        return download(store, name + SUFFIX, write_archive, packing_of(store, workspace))
    if kind not in EXPORTS:
        raise NotFound("There is no such kind of export.", "Choose one under Export.")
    choice = choice_of(store, workspace, request.args.getlist("step", int) or [workspace.step])
    name = f"{name} {EXPORTS[kind].contents}.{kind}"
    return download(store, name, on_dataset, view_for_worker(store, workspace), write_export, kind, choice)


def download(store: Store, name: str, *call: Any) -> Response:
    """With `progress` in the query, lines of JSON come first: fractions done, then a problem or the size."""
    name = " ".join("".join(c if c.isprintable() and c not in '\\/:*?"<>|' else " " for c in name).split())
    path = store.folder / new_id()
    if "progress" in request.args:
        response = Response(_with_progress(store, name, path, call), mimetype="application/octet-stream")
        response.headers["X-Accel-Buffering"] = "no"
    else:
        for _ in _making(store, path, call):
            pass
        response = Response(_blocks(path), mimetype="application/octet-stream")
        response.content_length = path.stat().st_size
    plain = re.sub(r"[^A-Za-z0-9. _-]", "_", name)
    response.headers["Content-Disposition"] = (
        f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    )
    response.call_on_close(lambda: _discard(path))
    return response


def _with_progress(store: Store, name: str, path: Path, call: tuple[Any, ...]) -> Iterator[bytes]:
    try:
        with closing(_making(store, path, call)) as fractions:
            for fraction in fractions:
                yield orjson.dumps({"fraction": fraction}) + b"\n"
    except Exception as error:
        if not isinstance(error, Problem):
            logging.getLogger("fittingroom").exception("An export failed")
        problem = error if isinstance(error, Problem) else FAULT
        busy = isinstance(error, Unavailable) and error.__cause__ is None
        yield orjson.dumps({"problem": problem.problem, "hint": problem.hint, "busy": busy}) + b"\n"
        return
    yield orjson.dumps({"name": name, "size": path.stat().st_size}) + b"\n"
    yield from _blocks(path)


def _discard(path: Path) -> None:
    """With whatever a stopped worker left beside it."""
    for left in path.parent.glob(f"{path.name}*"):
        remove_path(left)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(MEGABYTE):
            yield block


def _making(store: Store, path: Path, call: tuple[Any, ...]) -> Generator[float, None, None]:
    """Yields the fraction done several times a second. Closing it early ends the worker."""
    news: queue.SimpleQueue[float | Exception | None] = queue.SimpleQueue()
    abandoned = threading.Event()

    def watch(progress: tuple[float, str] | None) -> None:
        if abandoned.is_set():
            raise Problem("The download was cancelled.", "Start it again.")
        news.put(progress[0] if progress else 0.0)

    def work() -> None:
        try:
            with storage_faults():
                store.export_pool.run(*call, path, watch=watch)
            news.put(None)
        except Exception as error:
            news.put(error)
            abandoned.set()
        if abandoned.is_set():
            _discard(path)

    threading.Thread(target=work, daemon=True).start()
    try:
        while (latest := news.get()) is not None:
            if isinstance(latest, Exception):
                raise latest
            yield latest
    except GeneratorExit:
        abandoned.set()
        raise
