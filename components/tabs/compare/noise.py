"""Could noise do this? The last search's result among those that it gets from shuffled responses."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.search.shuffles import SHUFFLES
from components.framework import Children, View, dense
from components.framework.cards import note, sized
from components.framework.wiring import sends
from components.tabs.compare.jobs import NOISE, CheckNoise, Search, job_progress
from figures.comparing import noise_figure
from reports.search_tables import noise_sentences
from workspace.jobs.runner import latest_job

NOISE_MEANING = "A search finds something even where there is nothing to find. This shows how much."


def noise_check(view: View, search: Search) -> Children:
    if not search.record.findings.finished:
        return html.P("The search ran out of time, so it cannot be run on noise. Offer fewer candidates.")
    if check := search.noise:
        verdict, detail = noise_sentences(check)
        return [html.P([html.B(verdict), f" {detail}"]), sized(dense.Plot(noise_figure(check)))]
    job = latest_job(view.store, view.workspace, NOISE)
    if job and job.created < search.made:
        job = None
    if job and (job.active or job.state == "done"):  # Done, if it ended after `search` was read.
        return job_progress(view, job, "Searching noise.")
    shuffled = "the residuals of the terms that must stay" if search.record.forced else "the response"
    offer = html.P(f"Shuffle {shuffled} among the cases {SHUFFLES} times, and run the same search on each.")
    shuffling = sends(CheckNoise(search.made))
    start = dbc.Button("Shuffle and search", color="light", disabled=not view.can_edit, **shuffling)
    failure = note(str(job.problem), warning=True) if job and job.problem else None
    return [html.Div([offer, start], className="found"), failure]
