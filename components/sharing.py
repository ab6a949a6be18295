"""Links to hand to others, and the bar above a workspace that one can only read."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
from dash import html

from components.framework import Action, Node, View
from components.framework.cards import banner, dialog, note
from components.framework.controls import icon, icon_button, post_button
from components.framework.wiring import REPEATS, STAYS, attributes, labelled, opens, sends, sets
from components.history import GoToStep
from server.context import link_to
from server.origin import is_local
from workspace.classroom.classes import classes_exposed_by
from workspace.classroom.people import is_closed
from workspace.history.windows import Window
from workspace.sharing import share, share_key, stop_sharing


@dataclass(frozen=True)
class Share(Action):
    shared: bool

    def run(self, view: View) -> None:
        (share if self.shared else stop_sharing)(view.store, view.workspace)


@dataclass(frozen=True)
class Replay(Action):
    """Moves through the steps in the order that they were made, whatever their branch."""

    by: int

    def run(self, view: View) -> Window:
        return GoToStep(min(max(view.number + self.by, 1), view.workspace.step_count)).run(view)


def link_box(link: str, name: str) -> list[Node]:
    copying = attributes(data_copy_link="", **labelled(f"Copy: {name}"))
    copy = dbc.Button([icon("clipboard"), "Copy"], color="light", **copying)
    field = dbc.Input(value=link, readonly=True, **labelled(name))
    return [dbc.InputGroup([field, copy], class_name="link-box"), local_warning(link)]


def local_warning(link: str) -> Node:
    if not is_local(link):
        return None
    return note(
        "This link works only on this computer. For others to reach it, start Fitting Room with "
        "--host 0.0.0.0; in a container, set FITTINGROOM_PUBLIC_URL to the address that they will use."
    )


def qr_code(link: str, name: str) -> Node:
    import segno

    picture = segno.make(link).svg_data_uri(light="white", border=3, omitsize=True)
    return html.Img(src=picture, alt=f"QR code: {name}", className="qr")


def share_button(shared: bool) -> Node:
    label: list[Node] = [icon("people-fill"), "Shared"] if shared else [icon("people"), "Share"]
    return dbc.Button(label, color="light", **opens("share"))


def share_dialog(view: View) -> Node:
    workspace, key = view.workspace, share_key(view.store, view.workspace)
    means = "can see these data, every step and your notes, and can fork a copy. They cannot change yours."
    anyone = "Anyone"
    if is_closed(view.store):
        anyone = "This server is closed to outsiders, but any of its instructors or students"
    body: list[Node]
    if key:
        link = link_to("links.shared", key=key)
        body = [html.P(f"{anyone} with this link {means}"), *link_box(link, "Read-only link")]
        choices = [dbc.Button("Revoke the link", color="outline-danger", **sends(Share(False)), **STAYS)]
    else:
        private = "you and your instructor" if workspace.class_id else "you"
        body = [html.P(f"Only {private} can open this workspace. {anyone} with a read-only link {means}")]
        choices = [dbc.Button("Make a read-only link", **sends(Share(True)), **STAYS)]
    for taught in classes_exposed_by(view.store, workspace):
        exposed = f"A link shows the cases that are held out from {taught.name}, so keep it from that class."
        body.append(note(exposed, warning=True))
    if workspace.person.teaches and not workspace.class_id:
        give = dbc.Button([icon("mortarboard"), "Give it to a class"], color="light", **opens("new class"))
        choices.insert(0, give)
    return dialog("Share", body, choices)


def fork_button(view: View) -> Node:
    return post_button([icon("diagram-2"), "Fork a copy"], f"{view.address}/fork")


def replay_controls(view: View) -> Node:
    step, last = view.number, view.workspace.step_count
    playing = view.visit.option("replay.playing", False) and step < last
    if not playing and view.visit.option("replay.playing", False):
        view.visit.set_options({"replay.playing": None})
    if step == last and not playing:
        play = sends(GoToStep(1), {"replay.playing": True})
    else:
        play = sets({"replay.playing": not playing})
    onward = attributes(data_playing="" if playing else None, **sends(Replay(1)), **REPEATS)
    label: list[Node] = [icon("pause-fill"), "Pause"] if playing else [icon("play-fill"), "Replay"]
    controls = [
        icon_button("skip-start-fill", "First step", **sends(GoToStep(1))),
        icon_button("chevron-left", "Previous step", **sends(Replay(-1)), **REPEATS),
        html.Span(f"Step {step:,} of {last:,}"),
        icon_button("chevron-right", "Next step", **onward),
        icon_button("skip-end-fill", "Last step", **sends(GoToStep(last))),
        dbc.Button(label, color="light", **play),
    ]
    return html.Div(controls, className="replay", role="group", **labelled("Replay the history"))


def reader_banner(view: View) -> Node:
    if view.workspace.role != "reader":
        return None
    words = html.P([icon("eye"), html.B(" Read-only."), " Look at any step; fork a copy to make changes."])
    return banner(words, replay_controls(view), fork_button(view))
