"""Links to hand to others, and the bar above a workspace that one can only read."""

from dataclasses import dataclass

from dash import html

from components.framework.actions import Action
from components.framework.cards import note
from components.framework.controls import button, field, form, icon, icon_button, labelled, opens, sends, sets
from components.framework.frame import Dialog, Node
from components.framework.view import View
from components.history import GoToStep
from server.context import link_to, workspace_address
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
        return GoToStep(min(max(view.window.step + self.by, 1), view.workspace.step_count)).run(view)


def link_box(link: str, name: str) -> Node:
    copy = button([icon("clipboard"), "Copy"], labelled(f"Copy: {name}"), {"data-copy-link": ""})
    return html.Div([field(link, labelled(name), readOnly=True), copy], className="link-box")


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


def share_button(view: View) -> Node:
    if view.workspace.role != "owner":
        return None
    label = [icon("people-fill"), "Shared"] if view.workspace.shared else [icon("people"), "Share"]
    return button(label, opens("share"))


def share_dialog(view: View) -> Node:
    workspace, key = view.workspace, share_key(view.store, view.workspace)
    means = "can see these data, every step and your notes, and can fork a copy. They cannot change yours."
    anyone = "Anyone"
    if is_closed(view.store):
        anyone = "This server is closed to outsiders, but any of its instructors or students"
    if key:
        link = link_to("links.shared", key=key)
        body = [
            html.P(f"{anyone} with this link {means}"),
            link_box(link, "Read-only link"),
            local_warning(link),
        ]
        choices = [button("Revoke the link", sends(Share(False), {"dialog": "share"}), look="danger")]
    else:
        private = "you and your instructor" if workspace.class_id else "you"
        body = [html.P(f"Only {private} can open this workspace. {anyone} with a read-only link {means}")]
        choices = [button("Make a read-only link", sends(Share(True), {"dialog": "share"}), look="primary")]
    for taught in classes_exposed_by(view.store, workspace):
        exposed = f"A link shows the cases that are sealed from {taught.name}, so keep it from that class."
        body.append(note(exposed, "alert"))
    if workspace.person.teaches and not workspace.class_id:
        choices.insert(0, button([icon("mortarboard"), "Give it to a class"], opens("new class")))
    return Dialog("Share", [*body, html.Footer(choices)])


def fork_button(view: View) -> Node:
    fork = button([icon("diagram-2"), "Fork a copy"], type="submit", title="A copy that you can change")
    return form(fork, action=f"{workspace_address(view.workspace.id)}/fork")


def replay_controls(view: View) -> Node:
    step, last = view.window.step, view.workspace.step_count
    playing = view.visit.option("replay.playing", False) and step < last
    if not playing and view.visit.option("replay.playing", False):
        view.visit.set_options({"replay.playing": None})
    if step == last and not playing:
        play = sends(GoToStep(1), {"replay.playing": True})
    else:
        play = sets({"replay.playing": not playing})
    controls = [
        icon_button("skip-start-fill", "First step", sends(GoToStep(1))),
        icon_button("chevron-left", "Previous step", sends(Replay(-1))),
        html.Span(f"Step {step:,} of {last:,}"),
        icon_button(
            "chevron-right", "Next step", sends(Replay(1)), {"data-playing": "" if playing else None}
        ),
        icon_button("skip-end-fill", "Last step", sends(GoToStep(last))),
        button([icon("pause-fill"), "Pause"] if playing else [icon("play-fill"), "Replay"], play),
    ]
    return html.Div(controls, className="replay", role="group", **labelled("Replay the history"))


def banner(*children: Node) -> Node:
    return html.Div(list(children), className="banner")


def reader_banner(view: View) -> Node:
    if view.workspace.role != "reader":
        return None
    words = html.P([icon("eye"), html.B(" Read-only."), " Look at any step; fork a copy to make changes."])
    return banner(words, replay_controls(view), fork_button(view))
