"""A person's workspaces on the start page: each with its model, to open, rename or delete."""

import time
from contextlib import suppress

import dash_bootstrap_components as dbc
from dash import Input, Output, html

from analysis.describing.browsing import plain_letters
from analysis.grammar.expression import cases_in
from analysis.wording.phrases import cases_text, counted
from components.framework import Component, Dashboard, Node, dense
from components.framework.controls import icon_button
from components.framework.visit import Visit, current_visit
from components.framework.wiring import labelled
from components.header import delete_form, rename_form
from problems import Problem
from reports.history import figure_texts
from server.context import workspace_address
from workspace.access import Workspace
from workspace.history.steps import step_of, visible_spec, whole_spec_of
from workspace.workspaces import recent_workspaces

RECENT, SEARCHED_FROM = 5, 4


def layout(visit: Visit) -> Node:
    workspaces = recent_workspaces(visit.store, visit.person, RECENT + 1)
    if not workspaces:
        return None
    search = dbc.Input(
        id="find-workspace",
        type="search",
        debounce=150,
        autocomplete="off",
        placeholder="Search names and models",
        class_name="" if len(workspaces) >= SEARCHED_FROM else "d-none",
        **labelled("Search your workspaces"),
    )
    items = [_item(visit, own) for own in workspaces[:RECENT]]
    more = dbc.Button("Show all", id="show-all", color="link", class_name=_more(len(workspaces) > RECENT))
    head = html.Header([html.H2("Your workspaces"), search])
    return html.Section([head, dbc.ListGroup(items, id="recent", class_name="recent"), more])


def register_callbacks(app: Dashboard) -> None:
    @app.callback(
        Output("recent", "children"),
        Output("show-all", "class_name"),
        Input("find-workspace", "value"),
        Input("show-all", "n_clicks"),
        prevent_initial_call=True,
    )
    def list_workspaces(typed: str | None, all_wanted: int | None) -> tuple[list[Node], str]:
        visit, sought = current_visit(), plain_letters(str(typed or "")).split()
        found = recent_workspaces(visit.store, visit.person)
        if sought:
            texts = [plain_letters(f"{own.name} {_formula(visit, own)}") for own in found]
            found = [own for own, text in zip(found, texts, strict=True) if all(w in text for w in sought)]
        shown = found if all_wanted else found[:RECENT]
        none = dbc.ListGroupItem("No workspace has that in its name or its model.", class_name="none hint")
        return [_item(visit, own) for own in shown] or [none], _more(len(shown) < len(found))


def _more(wanted: bool) -> str:
    return "" if wanted else "d-none"


def _formula(visit: Visit, workspace: Workspace) -> str:
    """Of the step at which it was left. One that cannot be read must not keep the others from the list."""
    with suppress(Problem):
        spec = whole_spec_of(visit.store, workspace, workspace.step)
        if any(map(cases_in, spec.expressions)):  # Only then could it name a held-out case.
            spec = visible_spec(visit.store, workspace, spec)
        return spec.short_formula
    return ""


def _figures(visit: Visit, workspace: Workspace) -> list[str]:
    with suppress(Problem):
        if (figures := step_of(visit.store, workspace, workspace.step).figures).n:
            return [cases_text(figures.n), " ".join(next(iter(figure_texts(figures).items())))]
    return []


def _item(visit: Visit, workspace: Workspace) -> Component:
    name, address, formula = workspace.name, workspace_address(workspace.id), _formula(visit, workspace)
    history = filter(None, [workspace.student, counted(workspace.step_count, "step"), ago(workspace.changed)])
    words = [
        dense.B(name),
        dense.Span(" · ".join(history)),
        dense.Code(formula) if formula else dense.Em("No model yet"),
        dense.Span(" · ".join(_figures(visit, workspace))),
    ]
    pencil = dense.I(className="bi bi-pencil", role="img", **labelled(f"Rename {name}"))
    rename = dbc.DropdownMenu(
        rename_form(address, name), label=pencil, color="link", caret=False, align_end=True
    )
    delete = delete_form(address, name, icon_button("trash", f"Delete this workspace: {name}", type="submit"))
    tools = [rename if workspace.can_edit else None, None if workspace.class_id else delete]
    link = dense.A(words, href=address, className="workspace", title=formula or None)
    return dbc.ListGroupItem([link, html.Div(tools, className="workspace-tools")], key=workspace.id)


def ago(moment: float) -> str:
    for unit, seconds in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if (count := int((time.time() - moment) // seconds)) >= 1:
            return f"{counted(count, unit)} ago"
    return "just now"
