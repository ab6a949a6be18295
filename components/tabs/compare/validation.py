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
from reports.models_tried import seal_sentences
from workspace.history.models_tried import ModelsTried, models_tried, reseal
from workspace.history.seal import Seal, sealed_rows
from workspace.storage.datasets import whole_dataset_of
from workspace.workspaces import set_seal

SCORED = "seal.steps"
PERCENTS = {percent: f"{percent}% of the cases" for percent in (10, 20, 25, 30, 50)}


def validation_tab(view: View) -> Node:
    parts = _seal(view, models_tried(view.store, view.workspace, view.steps))
    meaning = "Cases that no model has seen are a fair test of how well one predicts."
    return card("Hold-out", html.Div(parts, className="stack"), meaning)


def _seal(view: View, account: ModelsTried) -> list[Node]:
    workspace, seal = view.workspace, account.seal
    own = not workspace.class_id and (seal is None or seal.may_open)
    if seal is None and own and workspace.can_edit:
        fields = [
            captioned("Set aside", select(PERCENTS, 20, name="percent"), inline=True),
            dbc.Button("Seal them", color="light", type="submit"),
        ]
        late = "Models have already been fitted to these cases, and the report will say so."
        return [
            html.P("Hide a random share from every fit, plot and table. Open it at the end to score models."),
            dbc.Form(fields, class_name="row-of", **sends(SealCases, {ORDER: None})),
            note(late) if account.models else None,
        ]
    parts: list[Node] = [html.P(" ".join(seal_sentences(account)))]
    if seal is None or not own:
        return [*parts, note("Only whoever set them aside can open them.") if seal else None]
    chosen = chosen_steps(view, SCORED, [view.number] if view.spec.response else [])
    if seal.spent or workspace.can_edit:
        parts.append(step_chooser(view, SCORED, chosen))
    if seal.spent:
        parts.append(panel(sealed_scores, view, chosen))
    if workspace.can_edit:
        once = asks("Open the sealed cases? They will be marked as spent, for good.")
        back = asks("Bring the sealed cases back into every fit? They will be no test of a model.")
        buttons = [
            dbc.Button("Bring them back", color="light", **sends(SealCases(0), {ORDER: None}), **back),
            None if seal.spent else dbc.Button("Open and score", **sends(OpenSeal(tuple(chosen))), **once),
        ]
        parts.append(row(*buttons))
    return parts


def _scores(view: View, steps: list[int]) -> Scores:
    seal = view.workspace.seal
    if not (seal and steps):
        raise Problem("Tick the steps to score." if seal else "No cases are set aside.", "")
    whole = whole_dataset_of(view.store, view.workspace)
    return score_models(fits_of_steps(view, steps), whole, sealed_rows(seal, whole))


def sealed_scores(view: View, steps: list[int]) -> Node:
    return html_table(scores_table(_scores(view, steps), step_names(steps)))


@dataclass(frozen=True)
class SealCases(Action):
    percent: int  # Zero brings them back.

    def run(self, view: View) -> None:
        if self.percent and view.workspace.seal:
            raise Problem("Cases are already set aside.", "Bring them back first.")
        looked = bool(models_tried(view.store, view.workspace, view.steps).models)
        seal = Seal(self.percent / 100, fitted_before=looked) if self.percent else None
        reseal(view.store, view.workspace, seal)


@dataclass(frozen=True)
class OpenSeal(Action):
    steps: tuple[int, ...]

    def run(self, view: View) -> None:
        """If the steps cannot be scored the transaction is undone, and the seal is not spent."""
        if seal := view.workspace.seal:
            set_seal(view.store, view.workspace, replace(seal, spent=True))
        _scores(view, list(self.steps))
