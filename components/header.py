"""The bar along the top of every page."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Input, dcc, html

from components.framework import Children, Component, Dashboard, Node
from components.framework.controls import captioned, icon, icon_button
from components.framework.wiring import POST, asks, attributes
from server.context import start_address


def header(title: str, *tools: Node, beside_brand: Node = None) -> Component:
    """`title` is the browser tab's."""
    words = [icon("graph-up"), html.Span("Fitting Room")]
    brand = dbc.NavbarBrand(words, href=start_address(), external_link=True)
    theme = icon_button("circle-half", "Switch between light and dark", id="theme")
    parts = [
        brand,
        beside_brand,
        html.Div(dcc.Store(id="title", data=title), className="spacer"),
        *tools,
        theme,
    ]
    return dbc.Navbar(parts, tag="header", color="body", dark=False, expand=True)


def register_callbacks(app: Dashboard) -> None:
    app.clientside_callback(ClientsideFunction("header", "switchTheme"), Input("theme", "n_clicks"))
    app.clientside_callback(ClientsideFunction("header", "setTitle"), Input("title", "data"))


def main(children: Children, className: str = "", **more: Any) -> Component:
    """It is busy until assets/link.js finds that every callback has been drawn."""
    return html.Main(children, className=className, **attributes(aria_busy="true"), **more)


def workspace_menu(address: str, name: str, can_edit: bool, can_delete: bool) -> Component:
    copy = dbc.DropdownMenuItem([icon("copy"), "Make a copy"])
    items: list[Node] = [dbc.Form(copy, action=f"{address}/fork", **POST)]
    if can_edit:
        items.insert(0, rename_form(address, name))
    if can_delete:
        delete = dbc.DropdownMenuItem([icon("trash"), "Delete this workspace"])
        items.append(delete_form(address, name, delete))
    menu = dbc.DropdownMenu(items, label=html.H1(name), color="link")
    return html.Div(menu, className="workspace-name")


def rename_form(address: str, name: str) -> Component:
    new_name = captioned("Name", dbc.Input(value=name, name="name", required=True, autocomplete="off"))
    parts = [new_name, dbc.Button("Rename", color="light", type="submit")]
    return dbc.Form(parts, action=f"{address}/rename", class_name="rename", **POST)


def delete_form(address: str, name: str, button: Component) -> Component:
    sure = asks(f"Delete “{name}”, with its data and history? This cannot be undone.")
    return dbc.Form(button, action=f"{address}/delete", **POST, **sure)
