"""The link by which one student gets back to their work."""

from dash import html

from components.classes.entrances import link_button
from components.classes.roster import POLL_SECONDS, Roster
from components.framework.frame import Node, Panel
from components.framework.visit import Visit
from components.header import header, spacer
from components.sharing import link_box, local_warning, qr_code
from server.classes import class_address
from server.context import link_to
from workspace.classroom.classes import open_class
from workspace.classroom.joining import unused_recovery_key
from workspace.refusals import NotFound


def recovery_page(visit: Visit, class_id: str, student_id: str) -> Panel:
    roster = Roster(visit, open_class(visit.store, visit.person, class_id))
    names = {student.workspace_id: student.name for student in roster.named}
    if student_id not in names:
        raise NotFound("That student is no longer in the class.", "Go back to the class.")
    visit.answer["title"] = "New link"
    visit.poll(POLL_SECONDS)
    return Panel(recovery, roster, student_id, names[student_id])


def recovery(roster: Roster, student_id: str, name: str) -> Node:
    title = f"New link for {name}"
    back = html.Div(link_button("arrow-left", "Back to the class", class_address(roster.taught)))
    if key := unused_recovery_key(roster.visit.store, roster.taught, student_id):
        link = link_to("joining.offer_return", key=key)
        words = [
            html.P(
                f"Send this to {name} alone, or let them scan it. It works once, and moves their work for "
                "this class to the browser that opens it. Any earlier link has stopped working."
            ),
            link_box(link, title),
            local_warning(link),
            back,
        ]
        body = [html.Div(words, className="stack"), Panel(qr_code, link, title, depends=link)]
    else:
        body = [html.Div([html.P("The link has been used.", role="status"), back], className="stack")]
    sheet = html.Div(body, className="paper with-qr")
    return [header(spacer()), html.Main([html.H1(title), sheet], className="start narrow")]
