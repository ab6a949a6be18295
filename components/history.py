"""The history sidebar: the tree of steps, and moving about in it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import groupby

from dash import html

from analysis.wording.formats import number, percent
from components.framework.actions import Action
from components.framework.cards import note
from components.framework.controls import button, captioned, form, icon_button, opens, sends, sets, text_area
from components.framework.frame import Dialog, Element, Node
from components.framework.view import View
from reports.history import remarks_on
from workspace.history.step import Step
from workspace.history.steps import annotate, step_of
from workspace.history.windows import Window

NEARBY = 25  # Steps shown on each side of the current one before the rest fold away.
DEEPEST = 4


@dataclass(frozen=True)
class GoToStep(Action):
    step: int

    def run(self, view: View) -> Window:
        number = step_of(view.store, view.workspace, self.step).number
        # Redo leads back to the furthest step of the line that this one is on.
        left = view.window.step
        tip = view.window.tip if left in path_to(view.steps, view.window.tip) else left
        return replace(view.window, step=number, tip=tip if number in path_to(view.steps, tip) else number)


@dataclass(frozen=True)
class Undo(Action):
    def run(self, view: View) -> Window:
        return GoToStep(view.step.parent or view.window.step).run(view)


@dataclass(frozen=True)
class Redo(Action):
    def run(self, view: View) -> Window:
        return GoToStep(redo_target(view) or view.window.step).run(view)


@dataclass(frozen=True)
class Annotate(Action):
    step: int
    note: str | None = None
    starred: bool | None = None

    def run(self, view: View) -> None:
        annotate(view.store, view.workspace, self.step, self.note, self.starred)


def path_to(steps: list[Step], number: int | None) -> set[int]:
    path = set()
    while number:
        path.add(number)
        number = steps[number - 1].parent
    return path


def redo_target(view: View) -> int | None:
    """The way back to where undoing began, or else the newest branch."""
    children = [step.number for step in view.steps[view.window.step :] if step.parent == view.window.step]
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


def history(view: View) -> Node:
    rows, current = outline(view.steps), view.window.step
    path, here = path_to(view.steps, current), [row[0].number for row in rows].index(current)
    starred_only, reach = (
        view.visit.option("history.starred", False),
        view.visit.option("history.reach", NEARBY),
    )

    def listed(index: int, step: Step) -> bool:
        near = abs(index - here) <= reach or index == 0 or bool(step.note or step.lapses)
        return step.starred or step.number == current or (near and not starred_only)

    changes = view.changes([step for index, (step, _, _) in enumerate(rows) if listed(index, step)])
    items: list[Node] = []
    for shown, run in groupby(rows, lambda row: row[0].number in changes):
        if shown:
            for step, depth, branches in run:
                marks = {"branch": branches, "on-path": step.number in path}
                classes = " ".join(["step", f"depth-{min(depth, DEEPEST)}", *filter(marks.get, marks)])
                parts = _step(view, step, changes[step.number])
                items.append(Element("li", parts, className=classes, key=step.number))
        elif not starred_only:
            more = button(f"Show {len(list(run)):,} more", sets({"history.reach": reach * 10}), look="link")
            items.append(html.Li(more, className="fold", key=f"fold {len(items)}"))
    only = sets({"history.starred": not starred_only}) | {"aria-pressed": starred_only}
    title = [
        html.H2("History"),
        icon_button("star-fill" if starred_only else "star", "Starred steps only", only),
    ]
    return [html.Header(title), html.Ol(items, className="steps")]


def _step(view: View, step: Step, change: str) -> Node:
    adjusted, sigma = percent(step.figures.adj_r_squared), number(step.figures.sigma, 3)
    figures = f"n {step.n:,} · adj.\u00a0{adjusted} · s\u00a0{sigma}" if step.n else None
    remarks = remarks_on(step)
    text = [
        Element("span", step.number, className="step-number"),
        Element("span", change, className="change"),
        figures and Element("span", figures, className="figures"),
        Element("span", remarks, className="step-note", title=remarks) if remarks else None,
    ]
    current = {"aria-current": "step"} if step.number == view.window.step else {}
    go = button(text, sends(GoToStep(step.number)), current, look="go")
    star = icon_button(
        "star-fill" if step.starred else "star",
        f"Star step {step.number}",
        sends(Annotate(step.number, starred=not step.starred)),
        {"aria-pressed": step.starred, "disabled": not view.workspace.can_edit},
    )
    write = icon_button("pencil", f"Note on step {step.number}", opens("note", step=step.number))
    # Only the current step has both tools, so that a long history is not three times as long to tab through.
    tools = [write, star] if current and view.workspace.can_edit else [star] if step.starred else None
    return [go, tools and Element("span", tools, className="step-tools")]


def note_dialog(view: View) -> Node:
    step = step_of(view.store, view.workspace, view.visit.option("step", view.window.step))
    fields = [
        captioned(
            view.change(step),
            text_area(step.note, name="note", autoFocus=True, placeholder="What did you see?"),
        ),
        note(remarks_on(replace(step, note=""))) if step.lapses else None,
        html.Footer(button("Save note", look="primary", type="submit")),
    ]
    return Dialog(f"Note on step {step.number}", form(fields, sends(Annotate, step=step.number)))
