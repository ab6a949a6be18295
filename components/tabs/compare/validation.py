"""Validation: holding cases out of every fit, and scoring models on them at the end."""

from dataclasses import dataclass, replace

import dash_bootstrap_components as dbc
from dash import html

from analysis.comparing.holdout import Scores, score_models
from components.framework import Action, Node, View, panel
from components.framework.cards import card, note
from components.framework.controls import captioned, row, select
from components.framework.tables import html_table
from components.framework.wiring import asks, sends
from components.previews import ORDER
from components.tabs.compare.steps import chosen_steps, fits_of_steps, step_chooser, step_names
from problems import Problem
from reports.compare_tables import scores_table
from reports.models_tried import holdout_sentences
from workspace.history.holdout import Holdout, held_rows
from workspace.history.models_tried import ModelsTried, change_holdout, models_tried
from workspace.storage.datasets import whole_dataset_of
from workspace.workspaces import set_holdout

SCORED = "holdout.steps"
PERCENTS = {percent: f"{percent}% of the cases" for percent in (10, 20, 25, 30, 50)}


def validation_tab(view: View) -> Node:
    parts = _holdout(view, models_tried(view.store, view.workspace, view.steps))
    meaning = "Cases that no model has seen are a fair test of how well one predicts."
    return card("Hold-out", html.Div(parts, className="stack"), meaning)


def _holdout(view: View, account: ModelsTried) -> list[Node]:
    workspace, holdout = view.workspace, account.holdout
    own = not workspace.class_id and (holdout is None or holdout.may_open)
    if holdout is None and own and workspace.can_edit:
        fields = [
            captioned("Set aside", select(PERCENTS, 20, name="percent"), inline=True),
            dbc.Button("Hold them out", color="light", type="submit"),
        ]
        late = "Models have already been fitted to these cases, and the report will say so."
        return [
            html.P("Hide a random share from every fit, plot and table. Open it at the end to score models."),
            dbc.Form(fields, class_name="row-of", **sends(HoldOutCases, {ORDER: None})),
            note(late) if account.models else None,
        ]
    parts: list[Node] = [html.P(" ".join(holdout_sentences(account)))]
    if holdout is None or not own:
        return [*parts, note("Only whoever set them aside can open them.") if holdout else None]
    chosen = chosen_steps(view, SCORED, [view.number] if view.spec.response else [])
    if holdout.spent or workspace.can_edit:
        parts.append(step_chooser(view, SCORED, chosen))
    if holdout.spent:
        parts.append(panel(held_scores, view, chosen))
    if workspace.can_edit:
        once = asks("Open the held-out cases? They will be marked as spent, for good.")
        back = asks("Bring the held-out cases back into every fit? They will be no test of a model.")
        buttons = [
            dbc.Button("Bring them back", color="light", **sends(HoldOutCases(0), {ORDER: None}), **back),
            None
            if holdout.spent
            else dbc.Button("Open and score", **sends(ScoreSteps(tuple(chosen))), **once),
        ]
        parts.append(row(*buttons))
    return parts


def _scores(view: View, steps: list[int]) -> Scores:
    holdout = view.workspace.holdout
    if not (holdout and steps):
        raise Problem("Tick the steps to score." if holdout else "No cases are set aside.", "")
    whole = whole_dataset_of(view.store, view.workspace)
    return score_models(fits_of_steps(view, steps), whole, held_rows(holdout, whole))


def held_scores(view: View, steps: list[int]) -> Node:
    return html_table(scores_table(_scores(view, steps), step_names(steps)))


@dataclass(frozen=True)
class HoldOutCases(Action):
    percent: int  # Zero brings them back.

    def run(self, view: View) -> None:
        if self.percent and view.workspace.holdout:
            raise Problem("Cases are already set aside.", "Bring them back first.")
        looked = bool(models_tried(view.store, view.workspace, view.steps).models)
        holdout = Holdout(self.percent / 100, fitted_before=looked) if self.percent else None
        change_holdout(view.store, view.workspace, holdout)


@dataclass(frozen=True)
class ScoreSteps(Action):
    steps: tuple[int, ...]

    def run(self, view: View) -> None:
        """If the steps cannot be scored the transaction is undone, and the hold-out is not spent."""
        if holdout := view.workspace.holdout:
            set_holdout(view.store, view.workspace, replace(holdout, spent=True))
        _scores(view, list(self.steps))
