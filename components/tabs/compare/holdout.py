"""The hold-out: choosing its cases, scoring steps on them, and the scores that are kept."""

from dataclasses import dataclass
from typing import Literal

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.circularity import outcome_columns
from analysis.grammar.expression import Name, columns_in
from analysis.grammar.formula import parse_condition
from analysis.wording.phrases import listed
from components.framework import Action, Children, Node, View, panel
from components.framework.cards import card, note
from components.framework.controls import captioned, row, select
from components.framework.tables import html_table
from components.framework.wiring import asks, binds, one_of, sends
from components.previews import ORDER
from components.tabs.compare.steps import MAX_CHOSEN
from problems import Problem
from reports.models_tried import holdout_sentences
from reports.validation import scoring_table
from workspace.history.holdout import Holdout, Split
from workspace.history.models_tried import change_holdout, models_tried
from workspace.history.scores import score_steps, scorings_of
from workspace.history.splits import split_as, usual_split

KIND = "holdout.kind"
PERCENTS = {percent: f"{percent}%" for percent in (5, 10, 20, 25, 30, 50)}
# What each kind is called, and what it is for.
KINDS = {
    "random": ("At random", "It suits cases that are independent. It flatters a time series or a panel."),
    "last": ("The last part", "The fair test of a forecast: the models see only what came before."),
    "clusters": ("Whole clusters", "The fair test for new groups: each is held out whole, at random."),
    "condition": ("By a condition", "To see whether a model carries over to other kinds of case."),
}


def holdout_card(view: View, steps: list[int]) -> Node:
    meaning = (
        "Cases that are hidden from every fit, plot and table are a fair test of the model that you choose."
    )
    return card("Hold-out", html.Div(panel(_holdout, view, steps), className="stack"), meaning, to_report={})


def _holdout(view: View, steps: list[int]) -> Children:
    holdout, own = view.workspace.holdout, view.workspace.owns_data
    tried = models_tried(view.store, view.workspace, view.steps)
    if holdout is None and own:
        late = "Models have already been fitted to these cases, and the report will say so."
        return [*_choosing(view, steps), note(late) if tried.models else None]
    said = html.P(" ".join(holdout_sentences(tried)))
    if holdout is None or not own:
        return [said, note("Only whoever held them out can score models on them.") if holdout else None]
    once = asks("Score on the held-out cases? After that they are no fair test of a later choice.")
    back = asks("Bring the held-out cases back into every fit? Any scores are kept.")
    label = (
        f"Score {'step' if len(steps) == 1 else 'steps'} {listed([*map(str, steps)], 4)}"
        if steps
        else "Score"
    )
    score = dbc.Button(
        label, disabled=not steps, **sends(ScoreSteps(tuple(steps))), **({} if holdout.spent else once)
    )
    return [
        said,
        row(score, dbc.Button("Bring them back", color="light", **sends(BringBack(), {ORDER: None}), **back)),
    ]


def _choosing(view: View, steps: list[int]) -> list[Node]:
    usual, columns = usual_split(view.spec, *map(view.spec_at, steps)), view.dataset.columns.values()
    dates = [column.name for column in columns if column.kind == "date"]
    dated = any(name in dates for name in view.spec.predictor_columns)
    kind = one_of(view.visit, KIND, KINDS, "last" if dated and usual.kind == "random" else usual.kind)
    suggested = columns_in(usual.by)[0] if usual.by and usual.kind == kind else ""
    others = [column for column in columns if column.name not in outcome_columns(view.spec)]
    fields: list[Node] = [captioned("Share", select(PERCENTS, 20, name="percent"))]
    if kind == "last":
        times = {"": "The file's order"} | {own.name: own.name for own in others if own.dictionary is None}
        fields.append(
            captioned("In order of", select(times, suggested or next(iter(dates), ""), 20, name="by"))
        )
    elif kind == "clusters":
        groups = [own.name for own in sorted(others, key=lambda own: own.dictionary is None)]
        chosen = suggested or view.dataset.panel or next(iter(groups), "")
        fields.append(captioned("Clusters", select(groups, chosen, 20, name="by")))
    elif kind == "condition":
        example = f'{Name(dates[0])} >= "2020-01-31"' if dates else "x > 100"
        fields = [captioned("Where", dbc.Input(value="", name="by", placeholder=example, required=True))]
    kinds = select({key: name for key, (name, _) in KINDS.items()}, kind, **binds(KIND))
    go = dbc.Button("Hold them out", color="light", type="submit")
    form = dbc.Form(
        [*fields, go], class_name="contents", key=kind, **sends(HoldOutCases, {ORDER: None}, kind=kind)
    )
    return [row(captioned("Hold out", kinds), form), note(KINDS[kind][1])]


def scores_cards(view: View) -> Children:
    """The latest first."""
    tables = map(scoring_table, reversed(scorings_of(view.store, view.workspace)))
    return [card(table.title, html_table(table), className="wide") for table in tables]


@dataclass(frozen=True)
class HoldOutCases(Action):
    percent: int = 20
    kind: Literal["random", "clusters", "last", "condition"] = "random"
    by: str = ""  # A column, or the condition.

    def run(self, view: View) -> None:
        if view.workspace.holdout:
            raise Problem("Cases are already held out.", "Bring them back first.")
        if not 0 < self.percent < 100:
            raise Problem(
                "That share would hold out no case, or all of them.", "Choose one between 0% and 100%."
            )
        dataset, split = view.dataset, Split(self.kind)
        if self.kind == "condition":
            split = Split(self.kind, parse_condition(self.by, dataset))
        elif self.kind == "clusters" or (self.kind == "last" and self.by):
            split = Split(self.kind, Name(dataset.column(self.by).name))
        looked = bool(models_tried(view.store, view.workspace, view.steps).models)
        drawn = Holdout(self.percent / 100, fitted_before=looked)
        change_holdout(view.store, view.workspace, split_as(dataset, drawn, split))


@dataclass(frozen=True)
class BringBack(Action):
    def run(self, view: View) -> None:
        change_holdout(view.store, view.workspace, None)


@dataclass(frozen=True)
class ScoreSteps(Action):
    steps: tuple[int, ...]

    def run(self, view: View) -> None:
        if len(self.steps) > MAX_CHOSEN:
            raise Problem(f"At most {MAX_CHOSEN} steps can be scored together.", "Untick some.")
        score_steps(view.store, view.workspace, self.steps, view.fit_of)
