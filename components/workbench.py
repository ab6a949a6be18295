"""The workbench: where each part stands."""

import dash_bootstrap_components as dbc
from dash import Output, dcc, html

from components import dialogs, history, model_bar, picker, sheet
from components.cases import selection_bar
from components.classes.assignment import class_banner
from components.export import export_button
from components.framework import Dashboard, Node, View, panel, slot
from components.framework.controls import icon
from components.framework.wiring import attributes, sets
from components.header import header, main, workspace_menu
from components.sharing import reader_banner, share_button
from components.tabs.data.questions import question_banner
from components.tabs.data.replacing import replay_account

BANNERS = [class_banner, reader_banner, replay_account, question_banner]
SIDEBARS = {"Variables": "ui-checks", "History": "clock-history"}


def layout() -> list[Node]:
    tools = [slot("sidebar-buttons"), *history.undo_buttons(), slot("tools")]
    centre = [slot("banners"), model_bar.layout(), *sheet.layout(), *selection_bar.layout()]
    top = header("", *tools, beside_brand=slot("workspace"))
    parts = [top, picker.layout(), main(centre), history.layout()]
    # assets/link.js fills the queue. Any callback can take "step" as an Input, to follow the model.
    stores = [dcc.Store(id=name) for name in ("queue", "receipt", "step")]
    return [
        html.Div(parts, id="workbench", className="workbench", disable_n_clicks=True),
        dialogs.layout(),
        *stores,
    ]


def register_callbacks(app: Dashboard) -> None:
    @app.redraw(Output("workbench", "className"), Output("title", "data"), Output("step", "data"))
    def window(view: View) -> tuple[str, str, int]:
        classes = ["workbench", f"showing-{view.visit.option('sidebar', 'neither')}"]
        if view.visit.option("cases.open", False):
            classes.append("with-cases")
        if len(view.selected):
            classes.append("with-selection")
        if view.projected:  # A student may have put their own name in the workspace's.
            return " ".join([*classes, "projecting"]), "Projector", view.number
        return " ".join(classes), view.workspace.name, view.number

    @app.redraw(
        Output("workspace", "children"), Output("sidebar-buttons", "children"), Output("tools", "children")
    )
    def top(view: View) -> tuple[Node, Node, list[Node]]:
        own = view.workspace
        deletable = own.role == "owner" and not own.class_id
        menu = panel(workspace_menu, view.address, own.name, own.can_edit, deletable)
        share = panel(share_button, own.shared) if own.role == "owner" else None
        return menu, panel(sidebar_buttons, view), [share, panel(export_button)]

    @app.redraw(Output("banners", "children"))
    def banners(view: View) -> list[Node]:
        return [panel(banner, view) for banner in BANNERS]

    for part in (model_bar, selection_bar, dialogs):
        part.register_callbacks(app)


def sidebar_buttons(view: View) -> list[Node]:
    """On a narrow screen the sidebars fold away."""

    def button(name: str) -> Node:
        shown = view.visit.option("sidebar", "") == name
        toggle = attributes(aria_expanded=shown, **sets({"sidebar": None if shown else name}))
        return dbc.Button([icon(SIDEBARS[name]), name], color="light", class_name="folded", **toggle)

    return [*map(button, SIDEBARS)]
