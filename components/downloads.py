"""The files that are being made for this window. assets/download.js fetches each once it is done."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, dcc, html
from flask import url_for

from components.framework import Children, Component, Dashboard, Node, Visit, slot
from components.framework.controls import icon
from components.framework.visit import current_visit
from components.framework.wiring import attributes, labelled
from problems import Problem
from server.exports import DOWNLOAD_PREFIX
from workspace.jobs.downloads import download_of


def layout() -> Component:
    clock = dcc.Interval(id="download-clock", disabled=True)
    return html.Div([dcc.Store(id="downloads"), clock, slot("download-jobs")], className="contents")


def job_bar(words: Children, fraction: float, cancel: Node) -> Component:
    bar = dbc.Progress(value=100 * fraction or 100, animated=not fraction)
    shown = html.Div(bar, role="img", **labelled(f"{fraction:.0%} done"))
    return html.Div([html.P(words), shown, cancel], className="job")


def register_callbacks(app: Dashboard) -> None:
    @app.callback(
        Output("download-jobs", "children"),
        Output("download-clock", "disabled"),
        Input("downloads", "data"),
        Input("download-clock", "n_intervals"),
        running=[(Output("download-clock", "interval"), 10_000, 300)],  # A tick would cancel a slow answer.
        prevent_initial_call=True,
    )
    def show_downloads(names: dict[str, str] | None, _ticks: int | None) -> tuple[list[Node], bool]:
        jobs: list[Node] = [_download(current_visit(), key, name) for key, name in (names or {}).items()]
        return jobs, not jobs


def _download(visit: Visit, key: str, name: str) -> Component:
    job = download_of(visit.store, visit.person, key.removeprefix(DOWNLOAD_PREFIX))
    if job and job.state == "done":
        address = url_for("exports.fetch", job_id=job.id)
        return html.A(href=address, download=name, hidden=True, **attributes(data_ended=key))
    if job is None or not job.active:
        problem = (job and job.problem) or Problem(f"{name} was stopped.", "Export it again.")
        return html.Span(str(problem), hidden=True, **attributes(data_ended=key))
    doing = f"Preparing “{name}”…" if job.state == "running" else f"Waiting to prepare “{name}”…"
    cancel = dbc.Button(
        "Cancel", color="light", **attributes(data_download=url_for("exports.cancel", job_id=job.id))
    )
    return html.Div(job_bar(doing, job.fraction, cancel), className="alert alert-light", key=key)


def download_button(label: str, address: str, **more: Any) -> Component:
    """The route is sent the window's options, and answers by `server.exports.download`."""
    return dbc.Button([icon("download"), label], color="light", **attributes(data_download=address), **more)
