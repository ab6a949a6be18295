"""The upload panel. `dcc.Upload` holds a whole file in memory as text, so assets/upload.js streams ours."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, NoUpdate, Output, dcc, html, no_update
from flask import url_for

from components.framework import Children, Component, Dashboard, dense
from components.framework.cards import note
from components.framework.controls import icon
from components.framework.visit import current_visit
from components.framework.wiring import attributes
from data.options import UnclearTable
from server.context import workspace_address
from server.messages import tell
from server.uploads import workspace_from
from workspace.storage.datasets import unread_upload
from workspace.storage.files import release_upload

FORMATS = "CSV and other text, Excel, OpenDocument, SPSS, Stata, SAS, Parquet, or a saved workspace"


def layout() -> Component:
    parts = [
        icon("file-earmark-arrow-up"),
        html.P("Drop a data file here, or paste cells from a spreadsheet"),
        file_input("Choose a file", url_for("uploads.upload"), "primary", **attributes(data_drop="")),
        note(FORMATS),
        dcc.Store(id="uploaded"),
    ]
    return dbc.Card(parts, class_name="drop")


def file_input(label: Children, address: str, color: str = "light", **more: Any) -> Component:
    """The route answers with the id of an "upload", an "address" to go to, or "options" to set."""
    chooser = dense.Input(type="file", className="visually-hidden", **attributes(data_upload=address), **more)
    return html.Label([chooser, html.Span(label, className="contents")], className=f"btn btn-{color}")


def register_callbacks(app: Dashboard) -> None:
    @app.callback(
        Output("url", "href"),
        Input("uploaded", "data"),
        running=[(Output("uploading", "is_open"), True, False)],
        prevent_initial_call=True,
    )
    def open_upload(upload_id: str | None) -> str | NoUpdate:
        """A file whose table is unclear is kept, for its sender to say how to read it."""
        if not upload_id:
            return no_update
        visit = current_visit()
        upload, unclear = unread_upload(visit.store, visit.person, str(upload_id)), False
        try:
            return workspace_address(workspace_from(upload).id)
        except UnclearTable as problem:
            unclear = True
            tell(problem)
            return url_for("uploads.read_otherwise", upload=upload.id)
        finally:
            if not unclear:
                release_upload(visit.store, upload.id)
