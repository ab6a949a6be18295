"""A table of new cases on its way in, and predictions on their way out."""

from tempfile import TemporaryFile

from flask import Blueprint, request, send_file
from flask.typing import ResponseReturnValue

from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import conformed, typed_cases
from reports.prediction_tables import prediction_columns
from reports.spreadsheets import write_csv
from server.context import current_store
from server.identity import current_person
from server.rules import allow
from server.uploads import received_upload
from workspace.access import Workspace
from workspace.history.fits import fit_in_turn
from workspace.history.steps import spec_of
from workspace.jobs.turns import Waiting
from workspace.refusals import Unavailable
from workspace.storage.new_tables import new_table, read_new_table, release_new_table

routes = Blueprint("predictions", __name__, url_prefix="/w/<workspace_id>")

TABLE_OPTION = "predict.table"
VALUE_PREFIX = "at."  # Before a column's name, in an option or a query.


@routes.post("/new-cases")
@allow("read")
def new_cases(workspace: Workspace) -> ResponseReturnValue:
    store, person = current_store(), current_person()
    with received_upload() as upload:
        table_id = read_new_table(store, person, workspace, upload)
    release_new_table(store, person, request.args.get("replaces", ""))
    return {"options": {TABLE_OPTION: table_id}}


@routes.get("/predictions.csv")
@allow("read")
def download(workspace: Workspace) -> ResponseReturnValue:
    """For the query's `table`, or else for the one case that it spells out."""
    store, query = current_store(), request.args
    spec = spec_of(store, workspace, query.get("step", 0, int))
    try:
        fit = fit_in_turn(store, workspace, spec, current_person().id, apart=False)
    except Waiting as waiting:
        raise Unavailable(waiting.problem, "Try again in a moment.") from None
    if "table" in query:
        table = new_table(store, current_person(), query["table"])[1]
        new = conformed(fit, table)
    else:
        given = {key.removeprefix(VALUE_PREFIX): query[key] for key in query if key.startswith(VALUE_PREFIX)}
        new = table = typed_cases(fit, [given])
    predictions = on_original_scale(fit, fit.predict(new))
    file = TemporaryFile(dir=store.folder)  # noqa: SIM115 - the response closes it
    write_csv(prediction_columns(fit, table, predictions), file)
    file.seek(0)
    return send_file(file, "text/csv", as_attachment=True, download_name="predictions.csv")
