"""Validation: how well the chosen steps predict cases that they were not fitted to."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
from dash import html

from analysis.comparing.folds import (
    USUAL_FOLDS,
    CrossValidation,
    Folding,
    cross_validate,
    foldings_for,
    folds_job,
    work_of,
)
from analysis.model.as_json import from_json, to_json
from analysis.pipeline.result import Result
from components.framework import Action, Children, Node, View, panel
from components.framework.cards import card, note, waiting
from components.framework.controls import captioned, row, select
from components.framework.tables import html_table
from components.framework.wiring import binds, one_of, sends
from components.tabs.compare.holdout import holdout_card, scores_cards
from components.tabs.compare.jobs import watched_job
from components.tabs.compare.steps import fits_of_steps, step_names, steps_card
from problems import Problem
from reports.validation import folds_table
from workspace.jobs.runner import latest_job, start_job

FOLDS, FOLDING, JOB = "validation.folds", "validation.folding", "folds"
COUNTS = ("2", "5", "10", "20", "50")
AT_ONCE_SECONDS, JOB_SECONDS = 0.12, 3.0


def validation_tab(view: View) -> Node:
    chosen, chooser = steps_card(view, "Steps to validate", "Each is scored on the same cases.")
    meaning = "Each part of the cases in turn is predicted by the model as fitted to the other parts."
    cards = []
    if any(step.n for step in view.steps):
        cards = [chooser, card("Cross-validation", panel(cross_validation, view, chosen), meaning)]
    return html.Div(
        [*cards, holdout_card(view, chosen), panel(scores_cards, view)], className="cards validation"
    )


def _foldings(fits: list[Result]) -> dict[str, Folding]:
    """The ways to split the cases, by their names."""
    return {str(own): own for own in foldings_for(fits)}


def cross_validation(view: View, steps: list[int]) -> Children:
    if not steps:
        raise Problem("Tick one or more steps.", "They are scored on the cases that they share.")
    foldings = _foldings(fits_of_steps(view, steps))
    count, way = (
        int(one_of(view.visit, FOLDS, COUNTS, str(USUAL_FOLDS))),
        one_of(view.visit, FOLDING, foldings),
    )
    choices = row(
        captioned("Folds", select(COUNTS, count, **binds(FOLDS)), inline=True),
        captioned("Split", select(foldings.keys(), way, 34, **binds(FOLDING)), inline=True),
    )
    return [choices, panel(_scores, view, steps, count, way)]


def _scores(view: View, steps: list[int], count: int, way: str) -> Children:
    fits = fits_of_steps(view, steps)
    if (seconds := work_of(fits, count)) > JOB_SECONDS:
        return _by_job(view, CrossValidate(tuple(steps), count, way))
    if seconds > AT_ONCE_SECONDS and not view.visit.second_pass():
        return waiting("Fitting the folds")
    return html_table(folds_table(cross_validate(fits, count, _foldings(fits)[way]), step_names(steps)))


@dataclass(frozen=True)
class CrossValidate(Action):
    steps: tuple[int, ...]
    count: int
    way: str

    def run(self, view: View) -> None:
        fits = fits_of_steps(view, list(self.steps))
        foldings = _foldings(fits)
        if not fits or self.way not in foldings:
            raise Problem("Those steps cannot be split that way.", "Choose again.")
        specs = [fit.spec for fit in fits]
        start_job(
            view.store, view.workspace, JOB, folds_job, specs, self.count, foldings[self.way], to_json(self)
        )


def _by_job(view: View, wanted: CrossValidate) -> Children:
    job = latest_job(view.store, view.workspace, JOB)
    if job and job.active:
        return watched_job(view, job, "Fitting the folds…")
    if job and job.result and job.result["asked"] == to_json(wanted):
        found = from_json(CrossValidation, job.result["found"])
        return html_table(folds_table(found, step_names(list(wanted.steps))))
    parts: list[Node] = [note(str(job.problem), warning=True) if job and job.problem else None]
    parts.append(note("Models of this size take a while to fit for every fold."))
    return [*parts, row(dbc.Button("Cross-validate", disabled=not view.can_edit, **sends(wanted)))]
