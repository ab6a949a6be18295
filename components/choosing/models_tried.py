"""The count of models looked at, and its dialog: the check against noise, and cases set aside."""

from dataclasses import dataclass, replace

from dash import html

from analysis.comparing.holdout import Scores, score_models
from components.choosing.caution import search_notes
from components.choosing.jobs import LAST_SEARCH
from components.choosing.noise import NOISE_MEANING, noise_check
from components.choosing.steps import chosen_steps, fits_of_steps, step_chooser, step_names
from components.framework.actions import Action
from components.framework.cards import explained, html_table, note
from components.framework.controls import button, captioned, form, icon, opens, select, sends, sets
from components.framework.frame import Dialog, Node, Panel
from components.framework.view import View
from components.previews import ORDER
from problems import Problem
from reports.compare_tables import scores_table
from reports.models_tried import count_sentence, seal_sentences, short_count
from reports.search_tables import rule_text
from workspace.history.models_tried import ModelsTried, models_tried, reseal
from workspace.history.seal import Seal, sealed_rows
from workspace.storage.datasets import whole_dataset_of
from workspace.workspaces import set_seal

SCORED = "seal.steps"
PERCENTS = {percent: f"{percent}% of the cases" for percent in (10, 20, 25, 30, 50)}


def models_tried_button(view: View) -> Node:
    account = models_tried(view.store, view.workspace, view.steps)
    noun = html.Span(" model" if account.models == 1 else " models", className="wordy")
    words = [icon("journal-text"), html.Span([short_count(account.models), noun, " tried"])]
    if account.seal:
        words += [icon("unlock" if account.seal.spent else "lock"), f"{account.sealed_cases:,} aside"]
    tip = "What the looking has cost: check a search against noise, or set cases aside."
    # It stands beside the model's own p-value, and so above those of every tab.
    cautions = [
        html.Span(explained("p follows a search", text), className="caution") for text in search_notes(view)
    ]
    return [cautions, button(words, opens("account"), look="plain account", title=tip)]


def models_tried_dialog(view: View) -> Node:
    account = models_tried(view.store, view.workspace, view.steps)
    sections = [
        html.P(
            [
                html.B(count_sentence(account)),
                " The more that are tried, the better the best one looks by luck alone.",
            ]
        ),
        html.Section([html.H3(explained("Could noise do this?", NOISE_MEANING)), Panel(last_search, view)]),
        html.Section([html.H3("Set cases aside"), *_seal(view, account)]),
    ]
    return Dialog(
        "The account", html.Div(sections, className="stack account-parts", **{"data-stay": ""}), wide=True
    )


def last_search(view: View) -> Node:
    search = LAST_SEARCH.of(view.store, view.workspace)
    if search is None:
        go = button("Go to Search", sets({"tab": "Search", "dialog": None}))
        return html.Div(
            [html.P("After a search, run it again on shuffled responses here."), go], className="found"
        )
    record = search.record
    chosen = record.findings.models[record.findings.chosen].model.formula
    return [note(f"{rule_text(record.rule)} chose {chosen}."), noise_check(view, search)]


def _seal(view: View, account: ModelsTried) -> list[Node]:
    workspace, seal = view.workspace, account.seal
    own = not workspace.class_id and (seal is None or seal.may_open)
    if seal is None and own and workspace.can_edit:
        fields = [
            captioned("Set aside", select(PERCENTS, 20, name="percent"), inline=True),
            button("Seal them", type="submit"),
        ]
        late = "Models have already been fitted to these cases, and the account will say so."
        return [
            html.P("Hide a random share from every fit, plot and table. Open it at the end to score models."),
            form(fields, sends(SealCases, {ORDER: None}), className="row-of"),
            note(late) if account.models else None,
        ]
    parts = [html.P(" ".join(seal_sentences(account)))]
    if seal is None or not own:
        return [*parts, note("Only whoever set them aside can open them.") if seal else None]
    chosen = chosen_steps(view, SCORED, [view.window.step] if view.spec.response else [])
    if seal.spent or workspace.can_edit:
        parts.append(step_chooser(view, SCORED, chosen))
    if seal.spent:
        parts.append(Panel(sealed_scores, view, chosen, depends=(view.data_key, tuple(chosen))))
    if workspace.can_edit:
        once = {"data-confirm": "Open the sealed cases? They will be marked as spent, for good."}
        back = {
            "data-confirm": "Bring the sealed cases back into every fit? They will be no test of a model."
        }
        buttons = [
            button("Bring them back", sends(SealCases(0), {ORDER: None}), back),
            None
            if seal.spent
            else button("Open and score", sends(OpenSeal(tuple(chosen))), once, look="primary"),
        ]
        parts.append(html.Footer(buttons))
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
        reseal(
            view.store,
            view.workspace,
            Seal(self.percent / 100, fitted_before=looked) if self.percent else None,
        )


@dataclass(frozen=True)
class OpenSeal(Action):
    steps: tuple[int, ...]

    def run(self, view: View) -> None:
        """If the steps cannot be scored the transaction is undone, and the seal is not spent."""
        if seal := view.workspace.seal:
            set_seal(view.store, view.workspace, replace(seal, spent=True))
        _scores(view, list(self.steps))
