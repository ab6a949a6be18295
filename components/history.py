"""The history sidebar: the tree of steps, and moving about in it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import groupby

import dash_bootstrap_components as dbc
from dash import Output, html

from components.framework import Action, Component, Dashboard, Node, View, dense, panel, slot
from components.framework.cards import dialog, note
from components.framework.controls import captioned, icon, icon_button
from components.framework.wiring import REPEATS, attributes, labelled, opens, sends, sets
from components.sidebars import edge, folder
from components.trend import trend
from reports.history import StepWords, figure_texts, remarks_on
from workspace.history.step import Step, path_to
from workspace.history.steps import annotate, step_of
from workspace.history.windows import Window

NEARBY = 25  # Steps shown on each side of the current one before the rest fold away.
DEEPEST = 4


def layout() -> Component:
    head = html.Header([html.H2("History"), slot("starred-only"), folder("History", "right")])
    words = html.Span("Compare steps", className="compare-words")
    compare = dbc.Button(
        [icon("columns"), words], color="light", title="Compare steps", **sets({"tab": "Compare"})
    )
    foot = html.Footer([slot("trend"), compare])
    return html.Aside(
        [head, slot("steps"), foot, edge("History")], className="history", **labelled("History")
    )


def undo_buttons() -> list[Node]:
    """Never `disabled`: a click that follows a quick edit must count before the server has answered."""
    back = attributes(title="Undo (Ctrl+Z)", data_keys="z", **sends(Undo()), **REPEATS)
    forth = attributes(title="Redo (Ctrl+Y)", data_keys="y shift+z", **sends(Redo()), **REPEATS)
    return [
        dbc.Button([icon("arrow-counterclockwise"), "Undo"], id="undo", color="plain", **back),
        dbc.Button([icon("arrow-clockwise"), "Redo"], id="redo", color="plain", **forth),
    ]


def register_callbacks(app: Dashboard) -> None:
    @app.redraw(Output("steps", "children"), Output("starred-only", "children"), Output("trend", "children"))
    def history(view: View) -> tuple[Node, Node, Node]:
        return panel(step_tree, view), panel(starred_button, view), panel(trend, view)

    @app.redraw(Output("undo", "aria-disabled"), Output("redo", "aria-disabled"))
    def undoing(view: View) -> tuple[bool, bool]:
        return view.step.parent is None, redo_target(view) is None


@dataclass(frozen=True)
class GoToStep(Action):
    step: int

    def run(self, view: View) -> Window:
        number = step_of(view.store, view.workspace, self.step).number
        # Redo leads back to the furthest step of the line that this one is on.
        left = view.number
        tip = view.window.tip if left in path_to(view.steps, view.window.tip) else left
        return replace(view.window, step=number, tip=tip if number in path_to(view.steps, tip) else number)


@dataclass(frozen=True)
class Undo(Action):
    def run(self, view: View) -> Window:
        return GoToStep(view.step.parent or view.number).run(view)


@dataclass(frozen=True)
class Redo(Action):
    def run(self, view: View) -> Window:
        return GoToStep(redo_target(view) or view.number).run(view)


@dataclass(frozen=True)
class Annotate(Action):
    step: int
    note: str | None = None
    starred: bool | None = None

    def run(self, view: View) -> None:
        annotate(view.store, view.workspace, self.step, self.note, self.starred)


def redo_target(view: View) -> int | None:
    """The way back to where undoing began, or else the newest branch."""
    children = [step.number for step in view.steps[view.number :] if step.parent == view.number]
    ahead = path_to(view.steps, view.window.tip) if len(children) > 1 else set()
    return max(children, key=lambda child: (child in ahead, child), default=None)


def outline(steps: list[Step]) -> list[tuple[Step, int, bool]]:
    """Each step with its depth and whether it starts a branch.

    The line that leads to the newest step stays at the margin; branches left behind hang from their fork.
    """
    newest = list(range(len(steps) + 1))
    children: dict[int | None, list[Step]] = defaultdict(list)
    for step in reversed(steps):
        newest[step.parent or 0] = max(newest[step.parent or 0], newest[step.number])
        children[step.parent].append(step)
    rows, stack = [], [(step, 0, False) for step in children[None]]
    while stack:
        step, depth, _ = row = stack.pop()
        rows.append(row)
        after = sorted(children[step.number], key=lambda child: -newest[child.number])
        stack += [(child, depth, False) for child in after[:1]]
        stack += [(child, depth + 1, True) for child in after[1:]]
    return rows


def starred_button(view: View) -> Node:
    only = view.visit.option("history.starred", False)
    toggle = attributes(aria_pressed=only, **sets({"history.starred": not only}))
    return icon_button("star-fill" if only else "star", "Starred steps only", **toggle)


def step_tree(view: View) -> Node:
    rows, current = outline(view.steps), view.number
    path, here = path_to(view.steps, current), [row[0].number for row in rows].index(current)
    starred_only = view.visit.option("history.starred", False)
    reach = view.visit.option("history.reach", NEARBY)

    def listed(index: int, step: Step) -> bool:
        near = abs(index - here) <= reach or index == 0 or bool(step.note or step.lapses)
        return step.starred or step.number == current or (near and not starred_only)

    changes = view.step_words([step for index, (step, _, _) in enumerate(rows) if listed(index, step)])
    items: list[Node] = []
    for shown, run in groupby(rows, lambda row: row[0].number in changes):
        if shown:
            for step, depth, branches in run:
                marks = {"branch": branches, "on-path": step.number in path}
                classes = " ".join(["step", f"depth-{min(depth, DEEPEST)}", *filter(marks.get, marks)])
                parts = _step(view, step, changes[step.number])
                items.append(dense.Li(parts, className=classes, key=step.number))
        elif not starred_only:
            further = sets({"history.reach": reach * 10})
            words = [dense.Span("Show ", className="fold-words"), f"{len(list(run)):,} more"]
            more = dbc.Button(dense.Span(words), color="link", **further)
            items.append(dense.Li(more, className="fold", key=f"fold {len(items)}"))
    return dense.Ol(items, className="steps")


def _step(view: View, step: Step, words: StepWords) -> list[Node]:
    (_, adjusted), (name, error) = figure_texts(step.figures).items()
    share = "adj." if step.figures.deviance is None else "adj.\u00a0D²"
    figures = f"n {step.n or 0:,} · {share}\u00a0{adjusted} · {name}\u00a0{error}"
    remarks, current = "\n".join(filter(None, [words.reason, remarks_on(step)])), step.number == view.number
    text = [
        dense.Span(step.number, className="step-number"),
        dense.Span(words.change, className="change"),
        dense.Span(figures, className="figures") if step.n else None,
        dense.Span(remarks, className="step-note", title=remarks) if remarks else None,
        dense.Span(adjusted, className="share", **attributes(aria_hidden=True)) if step.n else None,
    ]
    going = attributes(aria_current="step" if current else None, **sends(GoToStep(step.number)))
    # Only the current step has both tools, so that a long history is not three times as long to tab through.
    tools, editing = [], current and view.can_edit
    if editing:
        tools.append(icon_button("pencil", f"Note on step {step.number}", **opens("note", step=step.number)))
    if editing or step.starred:
        starring = sends(Annotate(step.number, starred=not step.starred)) | {"aria-pressed": step.starred}
        star = "star-fill" if step.starred else "star"
        tools.append(icon_button(star, f"Star step {step.number}", disabled=not view.can_edit, **starring))
    go = dense.Button(text, className="btn btn-plain go", **going)
    return [go, dense.Span(tools, className="step-tools") if tools else None]


def note_dialog(view: View) -> Node:
    step = step_of(view.store, view.workspace, view.visit.option("step", view.number))
    text = dbc.Textarea(value=step.note, name="note", rows=3, autofocus="on", placeholder="What did you see?")
    lapses = note(remarks_on(replace(step, note=""))) if step.lapses else None
    body, save = [captioned(view.change(step), text), lapses], dbc.Button("Save note", type="submit")
    return dialog(f"Note on step {step.number}", body, [save], **sends(Annotate, step=step.number))
