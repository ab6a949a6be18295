"""The ways in from the start page, and the page that holds one's own link."""

from typing import Any

from dash import html
from flask import url_for

from components.framework.cards import note
from components.framework.controls import button, form, icon
from components.framework.frame import Element, Node, Panel
from components.framework.visit import Visit
from components.header import header, spacer
from components.sharing import link_box, local_warning, qr_code
from server.classes import class_address
from server.context import link_to
from workspace.classroom.belongings import belongings_of
from workspace.classroom.classes import Class, taught_by


def link_button(symbol: str, label: str, address: str, look: str = "quiet", **more: Any) -> Node:
    return Element("a", [icon(symbol), label], href=address, className=f"button {look}", **more)


def post_button(label: Node, address: str, question: str = "", look: str = "quiet", **fields: str) -> Node:
    hidden = [Element("input", type="hidden", name=name, value=value) for name, value in fields.items()]
    return form(
        [*hidden, button(label, look=look, type="submit")], {"data-confirm": question or None}, action=address
    )


def people_tools(visit: Visit) -> Node:
    return [
        link_button("box-arrow-in-right", "Join a class", url_for("joining.ask", code=""), "plain"),
        link_button("mortarboard", "Teach", url_for("classes.teaching"), "plain")
        if visit.person.teaches
        else None,
        link_button("key", "Your link", url_for("people.you"), "plain"),
    ]


def students_text(count: int) -> str:
    return "1 student" if count == 1 else f"{count:,} students"


def class_facts(taught: Class, *more: str) -> str:
    facts = [students_text(taught.student_count), *more]
    return " · ".join([*facts, "closed"] if taught.closed else facts)


def your_classes(visit: Visit) -> Node:
    classes = taught_by(visit.store, visit.person) if visit.person.teaches else []
    if not classes:
        return None
    return html.Section([html.H2("Your classes"), html.Ul(list(map(_class, classes)), className="recent")])


def _class(taught: Class) -> Node:
    return html.Li(html.A([html.B(taught.name), html.Span(class_facts(taught))], href=class_address(taught)))


def you_page(visit: Visit) -> Panel:
    visit.answer["title"] = "Your link"
    return Panel(you, visit)


def you(visit: Visit) -> Node:
    person = visit.person
    link = link_to("links.enter", key=person.key)
    replace = post_button(
        "Replace the link",
        url_for("people.new_link"),
        "The old link will stop working, and so will every other browser that used it. Replace it?",
        "danger",
    )
    sure = "Have you saved your link? Without it you cannot get back to your work."
    leave = post_button("Sign out of this browser", url_for("people.leave"), sure)
    roles = {
        "host": "You are the host: this is the link that the server prints when it starts.",
        "instructor": "You are an instructor here, and the link opens your classes too.",
        "visitor": "To teach here, open the link that the server printed at its start, or an invitation.",
    }
    names = " and ".join(belongings_of(visit.store, person).names)
    words = [
        html.P(["This browser is signed in as ", html.B(names), "."]) if names else None,
        html.P(
            "There are no accounts: a cookie identifies this browser. Open this link in another browser "
            "to carry on there, and keep it somewhere safe in case the cookie is cleared."
        ),
        link_box(link, "Your personal link"),
        local_warning(link),
        html.P(
            [
                html.B("Anyone who has it can act as you."),
                " To show someone a workspace, use its Share button.",
            ]
        ),
        html.Div([leave, replace], className="row-of"),
        note(roles[person.role]),
    ]
    sheet = html.Div(
        [html.Div(words, className="stack"), qr_code(link, "your personal link")], className="paper with-qr"
    )
    return [header(spacer()), html.Main([html.H1("Your link"), sheet], className="start narrow")]
