"""Starting, watching and reading the jobs that search and that shuffle."""

from dataclasses import dataclass, replace
from typing import Any

from dash import html
from pydantic import TypeAdapter

from analysis.grammar.formula import parse_terms
from analysis.model.changes import describe_change
from analysis.model.edits import AddTerms
from analysis.search.record import Record, noise_job, search_job
from analysis.search.run import Method, Rule
from analysis.search.stepwise import Criterion
from components.framework.actions import Action, take_step
from components.framework.controls import button, labelled, sends
from components.framework.frame import Node
from components.framework.view import View
from problems import Problem
from reports.search_tables import rule_text
from workspace.history.models_tried import FROM_SEARCH
from workspace.history.windows import Window
from workspace.jobs.runner import Job, cancel_job, job_of, latest_job, start_job
from workspace.workspaces import count_searched

SEARCH, NOISE = "search", "noise"
POLL_SECONDS = 0.25


def record_of(job: Job | None) -> Record:
    if job is None or job.kind != SEARCH or job.state != "done":
        raise Problem("That search has been replaced, or its cases have changed.", "Search again.")
    return TypeAdapter(Record).validate_python(job.result)


def noise_job_after(view: View, search: Job) -> Job | None:
    """A check that was made of an earlier search says nothing of this one."""
    job = latest_job(view.store, view.workspace, NOISE)
    return job if job and job.created >= search.created else None


def job_progress(view: View, job: Job, doing: str) -> Node:
    view.visit.poll(POLL_SECONDS)
    limit = f"It stops after {view.store.settings.search_seconds} seconds."
    state = "Starting…" if job.state == "waiting" or not job.text else f"{job.text}."
    return html.Div(
        [
            html.P([html.B(doing), f" {state} {limit}"]),
            html.Progress(value=f"{job.fraction:.3f}", **labelled(doing)),
            button("Cancel", sends(CancelJob(job.id))) if view.workspace.can_edit else None,
        ],
        className="job",
    )


@dataclass(frozen=True)
class StartSearch(Action):
    method: Method
    offered: tuple[str, ...] = ()
    forced: tuple[str, ...] = ()
    more: str = ""
    criterion: Criterion = "aic"
    alpha: float = 0.05
    keep: int = 1

    def run(self, view: View) -> None:
        rule, store, workspace = (
            Rule(self.method, self.criterion, self.alpha, self.keep),
            view.store,
            view.workspace,
        )
        spec = replace(view.spec, terms=())
        for text in filter(str.strip, [" + ".join([*self.forced, *self.offered]), self.more]):
            spec = AddTerms(text).apply(spec, view.dataset)
        forced = parse_terms(" + ".join(self.forced), view.dataset) if self.forced else ()
        if set(spec.terms) <= set(forced):
            raise Problem("There is nothing to search among.", "Offer at least one term that need not stay.")

        def count(result: Any) -> None:
            count_searched(store, workspace, min(result["findings"]["tried"], 10**300))

        if noise := latest_job(store, workspace, NOISE):
            cancel_job(store, workspace, noise.id)
        seconds = store.settings.search_seconds
        start_job(store, workspace, SEARCH, search_job, spec, forced, rule, seconds, on_done=count)


@dataclass(frozen=True)
class CheckNoise(Action):
    search: str

    def run(self, view: View) -> None:
        record = record_of(job_of(view.store, view.workspace, self.search))
        start_job(view.store, view.workspace, NOISE, noise_job, record, view.store.settings.search_seconds)


@dataclass(frozen=True)
class CancelJob(Action):
    job: str

    def run(self, view: View) -> None:
        cancel_job(view.store, view.workspace, self.job)


@dataclass(frozen=True)
class UseFound(Action):
    search: str
    index: int

    def run(self, view: View) -> Window:
        record = record_of(job_of(view.store, view.workspace, self.search))
        if not 0 <= self.index < len(record.findings.models):
            raise Problem("The search has no such model.", "Choose one in its table.")
        spec = record.spec_with(record.findings.models[self.index].terms)
        change = describe_change(view.spec, spec, view.dataset)
        return take_step(view, spec, f"{FROM_SEARCH}{change} ({rule_text(record.rule)})")
