"""Starting and watching the jobs that search and that shuffle, and keeping what they find."""

import time
from dataclasses import dataclass, replace
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from analysis.dataset import Dataset
from analysis.grammar.expression import display_name
from analysis.grammar.formula import parse_terms
from analysis.model.as_json import from_json
from analysis.model.edits import AddTerms, SetResponse
from analysis.model.spec import ModelSpec
from analysis.preparation.names import named_like
from analysis.search.record import Record, noise_job, search_job
from analysis.search.run import Method, Rule
from analysis.search.shuffles import NoiseCheck
from analysis.search.stepwise import Criterion
from analysis.wording.numerals import typed_number
from components.downloads import job_bar
from components.framework import Action, Children, Node, View
from components.framework.actions import take_step
from components.framework.wiring import sends
from problems import Problem
from workspace.history.documents import Document
from workspace.history.step import Origin
from workspace.history.windows import Window
from workspace.jobs.runner import Job, cancel_job, latest_job, start_job
from workspace.workspaces import count_searched

SEARCH, NOISE = "search", "noise"
POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Search:
    made: float  # When it ended, which tells it from any other.
    step: int  # The one that it was run on.
    record: Record
    noise: NoiseCheck | None = None


LAST_SEARCH = Document("search", Search, rests_on="cases")


def _search_made_at(view: View, made: float) -> Search:
    search = LAST_SEARCH.of(view.store, view.workspace)
    if search is None or search.made != made:
        raise Problem("That search has been replaced, or its cases have changed.", "Search again.")
    return search


def _stop_noise(view: View) -> None:
    if noise := latest_job(view.store, view.workspace, NOISE):
        cancel_job(view.store, view.workspace, noise.id)


def watched_job(view: View, job: Job, words: Children) -> Node:
    view.visit.poll(POLL_SECONDS)
    cancel = dbc.Button("Cancel", color="light", **sends(CancelJob(job.id))) if view.can_edit else None
    return job_bar(words, job.fraction, cancel)


def job_progress(view: View, job: Job, doing: str) -> Node:
    limit = f"It stops after {view.store.settings.search_seconds} seconds."
    state = "Starting…" if job.state == "waiting" or not job.text else f"{job.text}."
    return watched_job(view, job, [html.B(doing), f" {state} {limit}"])


@dataclass(frozen=True)
class StartSearch(Action):
    method: Method
    offered: tuple[str, ...] = ()
    forced: tuple[str, ...] = ()
    more: str = ""
    criterion: Criterion = "aic"
    alpha: str = "0.05"
    keep: int = 1

    def run(self, view: View) -> None:
        rule = Rule(self.method, self.criterion, typed_number(self.alpha, "Alpha"), self.keep)
        store, workspace = view.store, view.workspace
        spec = replace(view.spec, terms=())
        for text in filter(str.strip, [" + ".join([*self.forced, *self.offered]), self.more]):
            spec = AddTerms(text).apply(spec, view.dataset)
        forced = parse_terms(" + ".join(self.forced), view.dataset) if self.forced else ()
        if set(spec.terms) <= set(forced):
            raise Problem("There is nothing to search among.", "Offer at least one term that need not stay.")

        def keep(result: Any) -> None:
            record = from_json(Record, result)
            _stop_noise(view)
            LAST_SEARCH.put(store, workspace, Search(time.time(), view.number, record))
            count_searched(store, workspace, min(record.findings.tried, 10**300))

        _stop_noise(view)
        seconds = store.settings.search_seconds
        start_job(store, workspace, SEARCH, search_job, spec, forced, rule, seconds, on_done=keep)


@dataclass(frozen=True)
class CheckNoise(Action):
    search: float

    def run(self, view: View) -> None:
        store, workspace, search = view.store, view.workspace, _search_made_at(view, self.search)

        def keep(result: Any) -> None:
            checked = replace(_search_made_at(view, self.search), noise=from_json(NoiseCheck, result))
            LAST_SEARCH.put(store, workspace, checked)

        arguments = (view.spec_at(search.step), search.record, store.settings.search_seconds)
        start_job(store, workspace, NOISE, noise_job, *arguments, on_done=keep)


@dataclass(frozen=True)
class CancelJob(Action):
    job: str

    def run(self, view: View) -> None:
        cancel_job(view.store, view.workspace, self.job)


@dataclass(frozen=True)
class UseFound(Action):
    """Takes a found model's terms. All else stays as the current step has it."""

    search: float
    index: int

    def run(self, view: View) -> Window:
        search = _search_made_at(view, self.search)
        record, searched = search.record, view.spec_at(search.step)
        if not 0 <= self.index < len(record.findings.models):
            raise Problem("The search has no such model.", "Choose one in its table.")
        terms = record.terms_at(record.findings.models[self.index].terms)

        def with_terms(spec: ModelSpec, dataset: Dataset) -> ModelSpec:
            then = named_like(replace(searched, terms=terms), spec)
            found = replace(spec, terms=then.terms)
            other = spec.response if spec.response != then.response else None
            if other and SetResponse(str(other)).apply(found, dataset) != found:
                raise Problem(
                    f"That model cannot explain {display_name(other)}, which it has among its predictors.",
                    "Search again, or go back to the step that was searched.",
                )
            return found

        return take_step(view, with_terms, Origin(search=record.rule))
