"""The files that are being made for this window. assets/download.js fetches each once it is done."""

import time

from dash import html
from flask import url_for

from components.framework.controls import button, labelled
from components.framework.frame import Element, Node
from components.framework.visit import Visit
from problems import Problem
from server.exports import DOWNLOAD_PREFIX
from workspace.jobs.downloads import download_of


def downloads(visit: Visit) -> Node:
    options = [name for name, value in visit.options.items() if name.startswith(DOWNLOAD_PREFIX) and value]
    return [_download(visit, option) for option in options]


def _download(visit: Visit, option: str) -> Node:
    name = visit.option(option, "")
    job = download_of(visit.store, visit.person, option.removeprefix(DOWNLOAD_PREFIX))
    if job and job.state == "done":
        address = url_for("exports.fetch", job_id=job.id)
        return Element("a", name, href=address, download=name, hidden=True, **{"data-finished": option})
    if job is None or not job.active:
        visit.report((job and job.problem) or Problem(f"{name} was stopped.", "Export it again."))
        visit.set_options({option: None})
        return None
    visit.poll(min(0.2 + (time.time() - job.created) / 10, 2))
    doing = f"Preparing “{name}”…" if job.state == "running" else f"Waiting to prepare “{name}”…"
    parts = [
        html.P(doing),
        html.Progress(value=f"{job.fraction:.3f}" if job.fraction else None, **labelled(doing)),
        button("Cancel", {"data-download": url_for("exports.cancel", job_id=job.id)}),
    ]
    return html.Div(parts, className="job px-3 py-2", key=job.id)
