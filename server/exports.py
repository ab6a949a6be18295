"""Downloads. A job makes each, and the page fetches it when components/downloads.py says that it is done."""

import re
from dataclasses import replace
from typing import Any

from flask import Blueprint, request, send_file
from flask.typing import ResponseReturnValue

from reports.documents.composition import REPORT, Composition
from reports.documents.report import choice_of
from reports.exports import EXPORTS, write_export
from reports.journal.design import TABLE_OF_MODELS, with_columns
from server.context import current_store
from server.identity import current_person
from server.reports import composed_choice
from server.rules import allow
from workspace.access import Workspace
from workspace.history.archive import SUFFIX, packing_of, write_archive
from workspace.history.steps import steps_of
from workspace.jobs.calls import on_dataset
from workspace.jobs.downloads import cancel_download, finished_file, start_download
from workspace.refusals import NotFound
from workspace.storage.datasets import view_for_worker
from workspace.storage.store import Store

routes = Blueprint("exports", __name__)

# Options of the page. Those of the dialog come in the form, and each download under way has one.
STEPS, ORIGINAL, DOWNLOAD_PREFIX = "export.steps", "export.original", "download."
DATA_EXTENSION = re.compile(r"\.(csv|tsv|txt|dat|xls[xmb]?|ods|sav|dta|sas7bdat|xpt|parquet)$", re.IGNORECASE)


@routes.post("/w/<workspace_id>/export.<kind>")
@allow("read")
def export(workspace: Workspace, kind: str) -> ResponseReturnValue:
    """With no steps chosen, it takes the query's, or else the one that the owner was last on."""
    store = current_store()
    name = DATA_EXTENSION.sub("", workspace.name)[:80].strip(". ") or "Workspace"
    if f".{kind}" == SUFFIX:
        packing = packing_of(store, workspace, with_original=request.form.get(ORIGINAL) == "true")
        return download(store, name + SUFFIX, write_archive, packing, about=workspace.id)
    if kind not in EXPORTS:
        raise NotFound("There is no such kind of export.", "Choose one under Export.")
    step, contents = request.args.get("step", workspace.step, int), EXPORTS[kind].contents
    if request.args.get("of") == "table":
        design = with_columns(TABLE_OF_MODELS.of(store, workspace), steps_of(store, workspace), step)
        choice, contents = replace(choice_of(store, workspace, design.steps), table=design), "table"
    elif request.args.get("of") == "report":
        choice = composed_choice(store, workspace, REPORT.of(store, workspace) or Composition())
    else:
        choice = choice_of(store, workspace, request.form.getlist(STEPS, int) or [step])
    call = on_dataset, view_for_worker(store, workspace), write_export, kind, choice
    return download(store, f"{name} {contents}.{kind}", *call, about=workspace.id)


def download(store: Store, name: str, *call: Any, about: str | None = None) -> ResponseReturnValue:
    """The answer to a `data-download` button. The file goes when the workspace that it is `about` does."""
    name = " ".join("".join(c if c.isprintable() and c not in '\\/:*?"<>|' else " " for c in name).split())
    return {"options": {DOWNLOAD_PREFIX + start_download(store, current_person(), about, name, *call): name}}


@routes.get("/downloads/<job_id>")
@allow("admitted")
def fetch(job_id: str) -> ResponseReturnValue:
    name, path = finished_file(current_store(), current_person(), job_id)
    # Whole, so that the server is handed the open file and no thread copies a range of it.
    return send_file(path, "application/octet-stream", True, name, conditional=False)


@routes.post("/downloads/<job_id>/cancel")
@allow("admitted")
def cancel(job_id: str) -> ResponseReturnValue:
    cancel_download(current_store(), current_person(), job_id)
    return {"options": {DOWNLOAD_PREFIX + job_id: None}}
