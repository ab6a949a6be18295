"""Ticking steps of the history, to compare or to score."""

import dash_bootstrap_components as dbc

from analysis.pipeline.result import Result
from components.framework import Node, View, dense
from components.framework.cards import card
from components.framework.controls import tick
from components.framework.tables import fitted_names
from components.framework.wiring import binds, labelled, sets
from problems import Problem
from reports.history import figure_texts
from workspace.history.step import path_to

STEPS = "compare.steps"
MAX_LISTED, MAX_CHOSEN = 150, 12


def chosen_steps(view: View, option: str, default: list[int]) -> list[int]:
    if view.visit.given(option) is None:
        return default
    numbers = {int(text) for text in view.visit.chosen(option) if text.isdecimal() and len(text) < 10}
    return sorted(number for number in numbers if 0 < number <= len(view.steps))


def steps_card(view: View, title: str, meaning: str) -> tuple[list[int], Node]:
    """The steps that are ticked, and the card to tick them in. Compare and Validation share the choice."""
    chain = [number for number in sorted(path_to(view.steps, view.number)) if view.steps[number - 1].n]
    chosen = chosen_steps(view, STEPS, chain[-2:])
    shortcuts = {
        "Last two": None,
        "Chain to here": chain[-MAX_CHOSEN:],
        "Starred": [step.number for step in view.steps if step.starred],
        "None": [],
    }
    tools = [
        dbc.Button(name, color="link", **sets({STEPS: numbers and list(map(str, numbers))}))
        for name, numbers in shortcuts.items()
        if numbers or name in ("Last two", "None")
    ]
    return chosen, card(title, step_chooser(view, STEPS, chosen), meaning, tools, "wide")


def step_chooser(view: View, option: str, chosen: list[int]) -> Node:
    """The latest steps, with any that are starred or chosen."""
    earliest = len(view.steps) - MAX_LISTED
    steps = [
        step
        for step in view.steps
        if step.number in chosen or ((step.n or step.parent) and (step.number > earliest or step.starred))
    ]
    rows, changes = [], view.changes(steps)
    for step, change in zip(steps, fitted_names(list(changes.values()), 26), strict=True):
        what = dense.Span([change, " ★" if step.starred else ""], className="what")
        words = [dense.Span(step.number, className="numbered"), what]
        if step.n:
            share, text = next(iter(figure_texts(step.figures).items()))
            words.append(dense.Span(text, className="hint", title=share))
        name = labelled(f"Step {step.number}: {changes[step.number]}")
        box = tick(step.number in chosen, value=str(step.number), **binds(option), **name)
        rows.append(dense.Li(dense.Label([box, dense.Span(words)], className="check"), key=step.number))
    return dense.Ul(rows, className="step-choices")


def fits_of_steps(view: View, numbers: list[int]) -> list[Result]:
    if len(numbers) > MAX_CHOSEN:
        raise Problem(f"At most {MAX_CHOSEN} steps can be set side by side.", "Untick some.")
    fits = []
    for number in numbers:
        try:
            fits.append(view.fit_of(view.spec_at(number)))
        except Problem as error:
            raise Problem(f"Step {number}: {error.problem}", "Untick that step.") from None
    return fits


def step_names(numbers: list[int]) -> list[str]:
    return [f"Step {number}" for number in numbers]
