"""Could noise do this? The last search's result among those that it gets from shuffled responses."""

from dash import html

from analysis.search.shuffles import SHUFFLES, NoiseCheck
from components.choosing.jobs import CheckNoise, job_progress, noise_job_after
from components.framework.cards import note
from components.framework.controls import button, sends
from components.framework.frame import Node
from components.framework.view import View
from figures.comparing import noise_figure
from reports.search_tables import noise_sentences
from workspace.jobs.runner import Job

NOISE_MEANING = "A search finds something even where there is nothing to find. This shows how much."


def noise_check(view: View, search: Job) -> Node:
    if not search.result["findings"]["finished"]:
        return html.P(
            "The search ran out of time, so it cannot be run again on noise. Offer fewer candidates."
        )
    job = noise_job_after(view, search)
    if job and job.active:
        return job_progress(view, job, "Searching noise.")
    if job and job.state == "done":
        check = NoiseCheck(**job.result)
        verdict, detail = noise_sentences(check)
        return [html.P([html.B(verdict), f" {detail}"]), html.Div(noise_figure(check), className="sized")]
    shuffled = "the residuals of the terms that must stay" if search.result["forced"] else "the response"
    offer = html.P(f"Shuffle {shuffled} among the cases {SHUFFLES} times, and run the same search on each.")
    start = button("Shuffle and search", sends(CheckNoise(search.id)), disabled=not view.workspace.can_edit)
    failure = job and job.problem and note(f"{job.problem.problem} {job.problem.hint}", "alert")
    return [html.Div([offer, start], className="found"), failure]
