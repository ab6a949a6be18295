"""Where instructors create classes, and the host runs the server."""

from dash import html
from flask import url_for

from components.classes.entrances import post_button, your_classes
from components.framework.cards import note
from components.framework.controls import binds, button, captioned, field, file_input, form, select, text_area
from components.framework.frame import Dialog, Element, Node, Panel
from components.framework.view import View
from components.framework.visit import Visit
from components.header import header, spacer
from components.sharing import link_box, local_warning
from data.examples import EXAMPLES
from server.context import link_to
from workspace.access import Workspace
from workspace.classroom.classes import OPEN_EXAMPLE, OPEN_LINK, is_example
from workspace.classroom.people import instructors, is_closed, open_invitations, require_instructor
from workspace.workspaces import recent_workspaces

MAX_OFFERED = 50
SEALED_PERCENTS = {0: "None", **{percent: f"{percent}% of the cases" for percent in (10, 20, 25, 30, 40, 50)}}


def teaching_page(visit: Visit) -> Panel:
    require_instructor(visit.person)
    visit.answer["title"] = "Teach"
    return Panel(teaching, visit)


def teaching(visit: Visit) -> Node:
    body = [
        html.H1("Teach"),
        Panel(your_classes, visit),
        html.Section([html.H2("New class"), html.Div(Panel(new_class, visit), className="paper")]),
        Panel(hosting, visit) if visit.person.role == "host" else None,
    ]
    return [header(spacer()), html.Main(body, className="start narrow")]


def description_fields(name: str = "", task: str = "") -> Node:
    asked = "What should students find out, and hand in?"
    return [
        captioned(
            "Name of the class", field(name, name="name", required=True, maxLength=120, pattern=r".*\S.*")
        ),
        captioned("Task", text_area(task, name="task", placeholder=asked, rows=4, maxLength=10_000)),
    ]


def class_form(visit: Visit, source: Node, workspace: Workspace | None) -> Node:
    """`workspace` is None where the data are an example."""
    if workspace is None or is_example(visit.store, workspace.dataset_id):
        sealing = note(OPEN_EXAMPLE)
    elif workspace.shared and not workspace.seal:
        sealing = note(OPEN_LINK)
    elif workspace.seal:
        sealing = note("The cases that are sealed in this workspace stay sealed from the class.")
    else:
        sealing = [
            captioned("Seal from the class", select(SEALED_PERCENTS, 0, name="sealed_percent")),
            note("Students never see sealed cases, so you can score their models on them afterwards."),
        ]
    fields = [
        description_fields(),
        source,
        note(
            "Each student starts from the workspace’s current model. Its other steps, its notes and your "
            "reasons for flagging or omitting cases stay yours."
        ),
        sealing,
        Element("input", type="hidden", name="window", value=visit.request.window),
        html.Footer(button("Create the class", look="primary", type="submit")),
    ]
    return form(fields, action=url_for("classes.create"), className="stack")


def new_class(visit: Visit) -> Node:
    own = {
        workspace.id: workspace
        for workspace in recent_workspaces(visit.store, visit.person, MAX_OFFERED)
        if not workspace.class_id and (workspace.seal is None or workspace.seal.may_open)
    }
    choices = {key: workspace.name for key, workspace in own.items()}
    choices |= {name: f"Example: {example.title}" for name, example in EXAMPLES.items()}
    chosen = visit.option("class.source", "")
    chosen = chosen if chosen in choices else next(iter(choices))
    source = [
        captioned("Data", select(choices, chosen, binds("class.source"), name="workspace")),
        file_input("Upload a file", url_for("classes.upload")),
    ]
    return class_form(visit, html.Div(source, className="row-of source"), own.get(chosen))


def new_class_dialog(view: View) -> Node:
    require_instructor(view.workspace.person)
    chosen = {"workspace": view.workspace.id, "step": view.window.step}
    source = [Element("input", type="hidden", name=name, value=value) for name, value in chosen.items()]
    return Dialog("Give this workspace to a class", class_form(view.visit, source, view.workspace))


def hosting(visit: Visit) -> Node:
    store, closed = visit.store, is_closed(visit.store)
    links = {key: link_to("joining.offer_invitation", key=key) for key in open_invitations(store)}
    shut_out = (
        " This server is closed, so they will lose their way to their own workspaces." if closed else ""
    )
    others = [
        setting_row(
            html.B(person.name),
            post_button(
                "Remove",
                url_for("people.remove"),
                f"Remove {person.name} as an instructor? Their classes will pass to you.{shut_out}",
                person=person.id,
            ),
        )
        for person in instructors(store)
    ]
    invited = [
        setting_row(
            link_box(link, "Invitation link"), post_button("Withdraw", url_for("people.withdraw"), key=key)
        )
        for key, link in links.items()
    ]
    door = setting_row(
        [html.B("Closed."), " Only instructors and the students of their classes can use this server."]
        if closed
        else [html.B("Open."), " Anyone who can reach this server can use it with their own data."],
        post_button(
            "Open it to everyone" if closed else "Close it to all but classes",
            url_for("people.close"),
            closed="" if closed else "1",
        ),
    )
    invite = setting_row(
        "An invitation lets one person create classes. It lasts two weeks.",
        post_button("Invite an instructor", url_for("people.invite")),
    )
    warning = local_warning(next(iter(links.values()))) if links else None
    return [
        html.Section(
            [
                html.H2("Other instructors"),
                html.Div([*others, *invited, warning, invite], className="paper stack"),
            ]
        ),
        html.Section([html.H2("This server"), html.Div(door, className="paper")]),
    ]


def setting_row(words: Node, *controls: Node) -> Node:
    return html.Div([html.Div(words), *controls], className="setting")
