"""Where instructors create classes, and the host runs the server."""

import dash_bootstrap_components as dbc
from dash import Input, Output, html
from flask import url_for

from components.classes.entrances import your_classes
from components.framework import Children, Dashboard, Node, View, Visit, panel, slot
from components.framework.cards import dialog, note, paper
from components.framework.controls import captioned, hidden, post_button, row, select
from components.framework.visit import current_visit
from components.framework.wiring import POST, binds, one_of
from components.header import header, main
from components.sharing import link_box
from components.upload import file_input
from data.examples import EXAMPLES
from server.context import link_to
from workspace.access import Workspace
from workspace.classroom.classes import OPEN_EXAMPLE, OPEN_LINK, is_example
from workspace.classroom.people import instructors, is_closed, open_invitations, require_instructor
from workspace.workspaces import recent_workspaces

MAX_OFFERED = 50
CREATE = dbc.Button("Create the class", type="submit")
HELD_PERCENTS = {0: "None", **{percent: f"{percent}% of the cases" for percent in (10, 20, 25, 30, 40, 50)}}


def layout() -> list[Node]:
    visit = current_visit()
    source = captioned("Data", dbc.Select(id="class-source", name="workspace", **binds("class.source")))
    chooser = row(source, file_input("Upload a file", url_for("classes.upload")))
    fields = [*class_fields(visit, chooser, slot("class-holdout")), html.Footer(CREATE)]
    form = dbc.Form(fields, action=url_for("classes.create"), class_name="stack", **POST)
    body: list[Node] = [
        html.H1("Teach"),
        your_classes(visit),
        html.Section([html.H2("New class"), paper(form)]),
    ]
    if visit.person.role == "host":
        body += hosting(visit)
    return [header("Teach"), main(body, "start narrow")]


def register_callbacks(app: Dashboard) -> None:
    @app.callback(
        Output("class-source", "options"),
        Output("class-source", "value"),
        Output("class-holdout", "children"),
        Input("options", "data"),
    )
    def show_source(_options: object) -> tuple[list[dict[str, str]], str, Node]:
        visit = current_visit()
        recent = recent_workspaces(visit.store, visit.person, MAX_OFFERED)
        own = {one.id: one for one in recent if one.owns_data}
        names = {key: workspace.name for key, workspace in own.items()}
        names |= {name: f"Example: {example.title}" for name, example in EXAMPLES.items()}
        chosen = one_of(visit, "class.source", names)
        options = [{"label": names[key], "value": key} for key in names]
        return options, chosen, panel(holding, visit, own.get(chosen))


def description_fields(name: str = "", task: str = "") -> list[Node]:
    asked = "What should students find out, and hand in?"
    title = dbc.Input(value=name, name="name", required=True, maxlength=120, pattern=r".*\S.*")
    text = dbc.Textarea(value=task, name="task", placeholder=asked, rows=4, maxlength=10_000)
    return [captioned("Name of the class", title), captioned("Task", text)]


def holding(visit: Visit, workspace: Workspace | None) -> list[Node]:
    """`workspace` is None where the data are an example."""
    if workspace is None or is_example(visit.store, workspace.dataset_id):
        return [note(OPEN_EXAMPLE)]
    if workspace.holdout:
        return [note("The cases that are held out in this workspace stay held out from the class.")]
    if workspace.shared:
        return [note(OPEN_LINK)]
    return [
        captioned("Hold out from the class", select(HELD_PERCENTS, 0, name="held_percent")),
        note(
            "Students never see held-out cases, so you can score their models on them afterwards. They are "
            "the last in time if the model has a time, whole clusters if it has those, and otherwise random."
        ),
    ]


def class_fields(visit: Visit, source: Node, *held: Node) -> list[Node]:
    start = note(
        "Each student starts from the workspace’s current model. Its other steps, its notes and your "
        "reasons for correcting, flagging or omitting cases stay yours."
    )
    return [*description_fields(), source, start, *held, hidden(window=visit.request.window)]


def new_class_dialog(view: View) -> Node:
    require_instructor(view.workspace.person)
    source = hidden(workspace=view.workspace.id, step=view.number)
    fields = class_fields(view.visit, source, *holding(view.visit, view.workspace))
    return dialog("Give it to a class", fields, [CREATE], action=url_for("classes.create"), **POST)


def hosting(visit: Visit) -> list[Node]:
    store, closed = visit.store, is_closed(visit.store)
    shut_out = " This server is closed, so they will lose their way to their workspaces." if closed else ""
    others = []
    for one in instructors(store):
        sure = f"Remove {one.name} as an instructor? Their classes will pass to you.{shut_out}"
        remove = post_button("Remove", url_for("people.remove"), sure, person=one.id)
        others.append(setting_row(html.B(one.name), remove))
    for key in open_invitations(store):
        link = link_to("joining.offer_invitation", key=key)
        withdraw = post_button("Withdraw", url_for("people.withdraw"), key=key)
        others.append(setting_row(link_box(link, "Invitation link"), withdraw))
    if closed:
        state = html.B("Closed."), " Only instructors and the students of their classes can use this server."
        door = post_button("Open it to everyone", url_for("people.close"))
    else:
        state = html.B("Open."), " Anyone who can reach this server can use it with their own data."
        door = post_button("Close it to all but classes", url_for("people.close"), closed="1")
    invite = post_button("Invite an instructor", url_for("people.invite"))
    others.append(setting_row("An invitation lets one person create classes. It lasts two weeks.", invite))
    rows = {"Other instructors": others, "This server": [setting_row(state, door)]}
    return [html.Section([html.H2(title), paper(*rows[title])]) for title in rows]


def setting_row(words: Children, *controls: Node) -> Node:
    return html.Div([html.Div(words), *controls], className="setting")
