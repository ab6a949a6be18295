"""The partial regression plot that the picker shows for a column that is not yet in the model."""

from dataclasses import replace

import numpy as np
import orjson
from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from analysis.grammar.expression import Name
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.fitting import fit_model
from analysis.preparation.prepared import prepared
from analysis.search.previews import MAX_PREVIEWED_LEVELS
from figures.added_variable import added_variable_figure
from figures.figure import Figure
from figures.points import choose_drawn
from problems import Problem
from server.context import current_store
from server.rules import allow
from workspace.access import Workspace
from workspace.history.steps import spec_of
from workspace.storage.datasets import dataset_of

routes = Blueprint("previews", __name__, url_prefix="/w/<workspace_id>")

MAX_CASES = 50_000  # A hover must stay cheap.


@routes.get("/preview")
@allow("read")
def preview(workspace: Workspace) -> ResponseReturnValue:
    spec = spec_of(current_store(), workspace, request.args.get("step", 0, type=int))
    try:
        figure = _figure(workspace, spec, request.args.get("column", ""))
    except Problem:  # The picker already says why the column has no gain.
        return {}
    answer = {"name": figure.name, "description": figure.description, "caption": figure.caption}
    plot = {"figure": {"data": figure.data, "layout": figure.layout}}
    return Response(
        orjson.dumps(answer | plot, default=lambda array: array.tolist()), mimetype="application/json"
    )


def _figure(workspace: Workspace, spec: ModelSpec, name: str) -> Figure:
    dataset, term = prepared(dataset_of(current_store(), workspace), spec), Term((Name(name),))
    if len(dataset.column(name).dictionary or ()) > MAX_PREVIEWED_LEVELS + 1:
        raise Problem(f"{name} has too many levels to preview.", "Add it to the model to see it.")
    if sampled := len(dataset) > MAX_CASES:
        rows = np.sort(np.random.default_rng(0).choice(len(dataset), MAX_CASES, replace=False))
        within = np.zeros(len(dataset), bool)
        within[rows] = True
    fit = fit_model(dataset, replace(spec, terms=(*spec.terms, term)), within if sampled else None)
    table, span = fit.per_coefficient, fit.encoding.spans[term]
    figure = added_variable_figure(choose_drawn(fit), max(span, key=lambda column: abs(table[column].t or 0)))
    remarks = [
        "Its strongest level." * (len(span) > 1),
        figure.caption,
        f"Fitted to a sample of {fit.model.n:,} cases." * sampled,
    ]
    return replace(figure, caption=" ".join(filter(None, remarks)))
