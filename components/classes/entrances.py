"""The ways in from the start page, and the page that holds one's own link."""

import dash_bootstrap_components as dbc
from dash import html
from flask import url_for

from analysis.wording.phrases import counted
from components.framework import Children, Node, Visit
from components.framework.cards import note, paper
from components.framework.controls import link_button, post_button, row
from components.framework.visit import current_visit
from components.header import header, main
from components.sharing import link_box, qr_code
from server.classes import class_address
from server.context import link_to
from workspace.classroom.belongings import belongings_of
from workspace.classroom.classes import Class, taught_by


def people_tools(visit: Visit) -> list[Node]:
    join = link_button("box-arrow-in-right", "Join a class", url_for("joining.ask", code=""), "plain")
    teach = link_button("mortarboard", "Teach", url_for("classes.teaching"), "plain")
    own = link_button("key", "Your link", url_for("people.you"), "plain")
    return [join, teach, own] if visit.person.teaches else [join, own]


def students_text(count: int) -> str:
    return counted(count, "student")


def class_facts(taught: Class, *more: str) -> str:
    facts = [students_text(taught.student_count), *more]
    return " · ".join([*facts, "closed"] if taught.closed else facts)


def your_classes(visit: Visit) -> Node:
    classes = taught_by(visit.store, visit.person) if visit.person.teaches else []
    if not classes:
        return None
    listed = dbc.ListGroup([*map(_class, classes)], class_name="recent")
    return html.Section([html.H2("Your classes"), listed])


def _class(taught: Class) -> Node:
    words = [html.B(taught.name), html.Span(class_facts(taught))]
    return dbc.ListGroupItem(html.A(words, href=class_address(taught)))


def your_link_layout() -> list[Node]:
    visit = current_visit()
    person = visit.person
    link = link_to("links.enter", key=person.key)
    sure = "The old link will stop working, and so will every other browser that used it. Replace it?"
    replace = post_button("Replace the link", url_for("people.new_link"), sure, "outline-danger")
    sure = "Have you saved your link? Without it you cannot get back to your work."
    leave = post_button("Sign out of this browser", url_for("people.leave"), sure)
    roles = {
        "host": "You are the host: this is the link that the server prints when it starts.",
        "instructor": "You are an instructor here, and the link opens your classes too.",
        "visitor": "To teach here, open the link that the server printed at its start, or an invitation.",
    }
    names = " and ".join(belongings_of(visit.store, person).names)
    how = html.P(
        "There are no accounts: a cookie identifies this browser. Open this link in another browser "
        "to carry on there, and keep it somewhere safe in case the cookie is cleared."
    )
    who = html.P(["This browser is signed in as ", html.B(names), "."]) if names else None
    risk = html.P(
        [html.B("Anyone who has it can act as you."), " To show a workspace, use its Share button."]
    )
    words = [
        who,
        how,
        *link_box(link, "Your personal link"),
        risk,
        row(leave, replace),
        note(roles[person.role]),
    ]
    return link_page("Your link", words, qr_code(link, "your personal link"))


def link_page(title: str, words: Children, picture: Node) -> list[Node]:
    sheet = paper(html.Div([html.Div(words, className="stack"), picture], className="with-qr"))
    return [header(title), main([html.H1(title), sheet], "start narrow")]
