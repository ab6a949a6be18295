"""A class's link, code and QR code, on the page and on the projector."""

from dash import html

from components.classes.entrances import students_text
from components.classes.roster import Roster
from components.framework.controls import binds, button, captioned, field, icon, sets
from components.framework.frame import Node, Panel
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
    return button([icon("qr-code"), "Show how to join"], sets({"class.projector": True}), look="primary")


def how_to_join(roster: Roster) -> Node:
    (link, address), settings = _links(roster), roster.visit.store.settings
    # A machine has several addresses, and a container knows none of its machine's.
    guessed = settings.host in EVERY_ADDRESS and not settings.public_url
    other = field(
        roster.visit.option("class.address", ""), binds("class.address"), placeholder=origin_in(link)
    )
    words = [
        html.H2("How students join"),
        html.P(
            [
                "They go to ",
                html.B(address),
                " and type ",
                html.B(roster.taught.spaced_code, className="class-code"),
                ", scan the QR code, or open this link:",
            ]
        ),
        link_box(link, "Link to the class"),
        local_warning(link),
        captioned("This server’s address, if students reach it by another", other) if guessed else None,
    ]
    return html.Div([html.Div(words, className="stack"), _qr(link)], className="with-qr")


def _qr(link: str) -> Node:
    return Panel(qr_code, link, "join the class", depends=link)


def projector(roster: Roster) -> Node:
    taught, (link, address) = roster.taught, _links(roster)
    words = [
        html.H1(taught.name),
        html.P(["Go to", html.B(address)]),
        html.P(["and type", html.B(taught.spaced_code, className="class-code")]),
        html.P(
            "This class is closed." if taught.closed else f"{students_text(taught.student_count)} joined",
            role="status",
        ),
        local_warning(link),
    ]
    close = button([icon("x-lg"), "Close"], sets({"class.projector": None}), {"data-keys": "escape"})
    return html.Main([html.Div(words), _qr(link), close], className="projector")
