"""The start page: a file, an example, or a recent workspace."""

import time
from collections.abc import Callable

from dash import html

from components.classes.entrances import people_tools, your_classes
from components.framework.cards import note
from components.framework.controls import button, file_input, form, icon, sets
from components.framework.frame import Node, Panel
from components.framework.visit import Visit
from components.header import delete_form, header, spacer
from data.examples import EXAMPLES
from server.context import start_address, workspace_address
from workspace.access import Workspace
from workspace.workspaces import recent_workspaces

RECENT = 8

HEADER_TOOLS: list[Callable[[Visit], Node]] = [people_tools]
SECTIONS: list[Callable[[Visit], Node]] = [your_classes]


def start_page(visit: Visit) -> Panel:
    return Panel(start, visit)


def start(visit: Visit) -> Node:
    drop = html.Div(
        [
            icon("file-earmark-arrow-up"),
            html.P("Drop a data file here, or paste cells from a spreadsheet"),
            file_input("Choose a file", f"{start_address()}upload", look="primary", **{"data-drop": ""}),
            note("CSV and other text, Excel, OpenDocument, SPSS, Stata, SAS, Parquet, or a saved workspace"),
        ],
        className="drop",
    )
    body = [
        html.H1("Build a regression by looking at it"),
        html.P(
            "Tick a predictor, see every plot change, flag an odd case, go back. Each model you try is kept.",
            className="lead",
        ),
        drop,
        Panel(recent, visit),
        html.Section(
            [html.H2("Try an example"), html.Div(list(map(_example, EXAMPLES)), className="examples")]
        ),
        *(Panel(section, visit) for section in SECTIONS),
    ]
    return [
        header(spacer(), *(Panel(tool, visit) for tool in HEADER_TOOLS)),
        html.Main(body, className="start"),
    ]


def _example(name: str) -> Node:
    example = EXAMPLES[name]
    words = [html.B(example.title), html.Span(example.teaches), html.Small(f"{name}. {example.credit}")]
    return form(button(words, look="example", type="submit"), action=f"{start_address()}examples/{name}")


def recent(visit: Visit) -> Node:
    everything = visit.option("recent.all", False)
    workspaces = recent_workspaces(visit.store, visit.person, None if everything else RECENT + 1)
    if not workspaces:
        return None
    shown = workspaces if everything else workspaces[:RECENT]
    more = (
        button("Show all", sets({"recent.all": True}), look="link") if len(workspaces) > len(shown) else None
    )
    return html.Section(
        [html.H2("Your workspaces"), html.Ul(list(map(_recent, shown)), className="recent"), more]
    )


def _recent(workspace: Workspace) -> Node:
    steps = "1 step" if workspace.step_count == 1 else f"{workspace.step_count:,} steps"
    facts = html.Span(" · ".join(filter(None, [workspace.student, steps, ago(workspace.changed)])))
    delete = None if workspace.class_id else delete_form(workspace.id, workspace.name, icon("trash"))
    return html.Li([html.A([html.B(workspace.name), facts], href=workspace_address(workspace.id)), delete])


def ago(moment: float) -> str:
    for unit, seconds in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if (count := int((time.time() - moment) // seconds)) >= 1:
            return f"{count:,} {unit}{'s' * (count > 1)} ago"
    return "just now"
