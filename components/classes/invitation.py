"""A class's link, code and QR code, on the page and on the projector."""

import dash_bootstrap_components as dbc
from dash import html

from components.classes.entrances import students_text
from components.classes.roster import Roster
from components.framework import Node, panel
from components.framework.controls import captioned, icon
from components.framework.wiring import attributes, binds, sets
from components.sharing import link_box, local_warning, qr_code
from server.context import link_to
from server.origin import EVERY_ADDRESS, origin_in


def _links(roster: Roster) -> tuple[str, str]:
    """The class's own link, and the address at which to type its code."""
    link = link_to("joining.ask", key=roster.taught.key)
    if typed := roster.visit.option("class.address", "").strip()[:200]:
        link = origin_in(typed if "://" in typed else f"http://{typed}") + link.removeprefix(origin_in(link))
    return link, link.partition("?")[0].removeprefix("http://")


def projector_button() -> Node:
    return dbc.Button([icon("qr-code"), "Show how to join"], **sets({"class.projector": True}))


def how_to_join(roster: Roster) -> Node:
    (link, address), settings = _links(roster), roster.visit.store.settings
    # A machine has several addresses, and a container knows none of its machine's.
    guessed = settings.host in EVERY_ADDRESS and not settings.public_url
    typed = roster.visit.option("class.address", "")
    other = dbc.Input(value=typed, placeholder=origin_in(link), **binds("class.address"))
    code = html.B(roster.taught.spaced_code, className="class-code")
    words = [
        html.H2("How students join"),
        html.P(
            ["They go to ", html.B(address), " and type ", code, ", scan the QR code, or open this link:"]
        ),
        *link_box(link, "Link to the class"),
        captioned("This server’s address, if students reach it by another", other) if guessed else None,
    ]
    return html.Div([html.Div(words, className="stack"), _qr(link)], className="with-qr")


def _qr(link: str) -> Node:
    return panel(qr_code, link, "join the class")


def projector(roster: Roster) -> Node:
    taught, (link, address) = roster.taught, _links(roster)
    state = "This class is closed." if taught.closed else f"{students_text(taught.student_count)} joined"
    go = html.P(["Go to", html.B(address)])
    code = html.P(["and type", html.B(taught.spaced_code, className="class-code")])
    words = [html.H1(taught.name), go, code, html.P(state, role="status"), local_warning(link)]
    closing = attributes(data_keys="escape", **sets({"class.projector": None}))
    close = dbc.Button([icon("x-lg"), "Close"], color="light", **closing)
    return html.Div([html.Div(words), _qr(link), close], className="projector")
