"""The bar along the top of every page."""

from dash import html

from components.framework.controls import (
    button,
    captioned,
    field,
    form,
    icon,
    icon_button,
    labelled,
    menu,
    sends,
    sets,
)
from components.framework.frame import Node
from components.framework.view import View
from components.history import Redo, Undo, redo_target
from server.context import start_address, workspace_address


def header(*children: Node) -> Node:
    home = html.A(
        [icon("graph-up"), html.Span("Fitting Room")],
        href=start_address(),
        className="brand",
        **labelled("Fitting Room"),
    )
    theme = icon_button("circle-half", "Switch between light and dark", {"data-theme-switch": ""})
    return html.Header([home, *children, theme], className="top")


def spacer() -> Node:
    return html.Div(className="spacer")


def workbench_header(view: View, tools: Node) -> Node:
    sidebar = view.visit.option("sidebar", "")

    def unfold(name: str, symbol: str) -> Node:
        toggle = sets({"sidebar": None if sidebar == name.lower() else name.lower()})
        return button(
            [icon(symbol), name], toggle, {"aria-expanded": sidebar == name.lower()}, look="quiet folded"
        )

    # Never `disabled`: a click that follows a quick edit must count before the server has said so.
    undo = {"data-keys": "z", "aria-disabled": view.step.parent is None, "title": "Undo (Ctrl+Z)"}
    redo = {"data-keys": "y shift+z", "aria-disabled": redo_target(view) is None, "title": "Redo (Ctrl+Y)"}
    return header(
        _workspace_menu(view),
        spacer(),
        unfold("Variables", "ui-checks"),
        unfold("History", "clock-history"),
        button([icon("arrow-counterclockwise"), "Undo"], sends(Undo()), undo, look="plain"),
        button([icon("arrow-clockwise"), "Redo"], sends(Redo()), redo, look="plain"),
        tools,
    )


def _workspace_menu(view: View) -> Node:
    workspace, address = view.workspace, workspace_address(view.workspace.id)
    items = [
        form(button([icon("copy"), "Make a copy"], look="plain", type="submit"), action=f"{address}/fork")
    ]
    if workspace.can_edit:
        name = captioned("Name", field(workspace.name, name="name", required=True))
        items.insert(
            0, form([name, button("Rename", type="submit")], action=f"{address}/rename", className="rename")
        )
    if workspace.role == "owner" and not workspace.class_id:
        items.append(delete_form(workspace.id, workspace.name, [icon("trash"), "Delete this workspace"]))
    title = [html.H1(workspace.name), icon("chevron-down")]
    return html.Div(menu(title, items, look="plain"), className="workspace-name")


def delete_form(workspace_id: str, name: str, label: Node) -> Node:
    sure = {"data-confirm": f"Delete “{name}”, with its data and history? This cannot be undone."}
    delete = button(label, labelled(f"Delete this workspace: {name}"), look="plain", type="submit")
    return form(delete, sure, action=f"{workspace_address(workspace_id)}/delete")
