"""Could noise do this? The last search's result among those that it gets from shuffled responses."""

from dash import html

from analysis.search.shuffles import SHUFFLES
from components.choosing.jobs import NOISE, CheckNoise, Search, job_progress
from components.framework.cards import note
from components.framework.controls import button, sends
from components.framework.frame import Node
from components.framework.view import View
from figures.comparing import noise_figure
from reports.search_tables import noise_sentences
from workspace.jobs.runner import latest_job

NOISE_MEANING = "A search finds something even where there is nothing to find. This shows how much."


def noise_check(view: View, search: Search) -> Node:
    if not search.record.findings.finished:
        return html.P(
            "The search ran out of time, so it cannot be run again on noise. Offer fewer candidates."
        )
    if check := search.noise:
        verdict, detail = noise_sentences(check)
        return [html.P([html.B(verdict), f" {detail}"]), html.Div(noise_figure(check), className="sized")]
    job = latest_job(view.store, view.workspace, NOISE)
    if job and job.created < search.made:
        job = None
    if job and (job.active or job.state == "done"):  # Done, if it ended after `search` was read.
        return job_progress(view, job, "Searching noise.")
    shuffled = "the residuals of the terms that must stay" if search.record.forced else "the response"
    offer = html.P(f"Shuffle {shuffled} among the cases {SHUFFLES} times, and run the same search on each.")
    start = button("Shuffle and search", sends(CheckNoise(search.made)), disabled=not view.workspace.can_edit)
    failure = job and job.problem and note(f"{job.problem.problem} {job.problem.hint}", "alert")
    return [html.Div([offer, start], className="found"), failure]
