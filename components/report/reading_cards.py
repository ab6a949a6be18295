"""What a card shows, as the tables, figures and sentences of a report. Its controls are left out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dash.development.base_component import Component

from components.framework.dense import Element, Plot
from components.framework.panels import Deferred
from reports.documents.document import Paragraph
from reports.documents.sections import Shown
from reports.table import Cell, Heading, Table

CONTROLS = {
    "form",
    "fieldset",
    "label",
    "input",
    "select",
    "textarea",
    "checkbox",
    "button",
    "buttongroup",
    "a",
}
CONTROLS |= {"dropdownmenu", "nav", "progress"}
INLINE = {"span", "b", "i", "em", "strong", "code", "small", "wbr", "br", "sup", "sub"}
# A sentence that tells the user what to do on the page.
INSTRUCTION = re.compile(r"(?:^|(?<=\. ))(?:Click|Drag|Select|Tick|Point at|Press) [a-z][^.]*\. ?")
TONES = ("strong", "muted", "alert", "flagged")


def tag_of(node: Component) -> str:
    return node.tag if isinstance(node, Element) else type(node).__name__.lower()


def _attribute(node: Component, name: str) -> Any:
    return node.attributes.get(name) if isinstance(node, Element) else getattr(node, name, None)


def classes_of(node: Component) -> list[str]:
    return str(_attribute(node, "className") or _attribute(node, "class_name") or "").split()


def children_of(node: Any) -> list[Any]:
    """With lists and fragments opened. A panel is drawn only now."""
    inner = node
    if isinstance(node, Component):
        inner = node.drawn() if isinstance(node, Deferred) else getattr(node, "children", None)
    found = []
    for child in inner if isinstance(inner, list | tuple) else [inner]:
        if isinstance(child, list | tuple) or (isinstance(child, Element) and child.tag == "fragment"):
            found += children_of(child)
        elif isinstance(child, Component | str | int | float):
            found.append(child)
    return found


def text_of(node: Any, with_controls: bool = False) -> str:
    def parts(own: Any) -> Iterator[str]:
        if not isinstance(own, Component):
            yield str(own)
        elif "visually-hidden" not in classes_of(own) and (with_controls or tag_of(own) not in CONTROLS):
            for child in children_of(own):
                yield from parts(child)
                # The style sheet sets apart the parts of a div.
                apart = isinstance(child, Component) and (tag_of(child) not in INLINE or tag_of(own) == "div")
                yield " " if apart else ""
            yield " " if tag_of(own) == "br" else ""

    return " ".join(filter(None, "".join(parts(node)).replace("\n", " ").split(" ")))


def shown_in(body: Component) -> list[Shown]:
    """Notes that follow a table become its own."""
    found: list[Shown] = []
    for own in _contents(body):
        if (
            found
            and isinstance(last := found[-1], Table)
            and isinstance(own, Paragraph)
            and own.style == "note"
        ):
            found[-1] = replace(last, notes=[*last.notes, own.text])
        else:
            found.append(own)
    return found


def _contents(node: Any) -> Iterator[Shown]:
    if isinstance(node, Plot):
        yield replace(node.figure, clouds=[], caption=INSTRUCTION.sub("", node.figure.caption).strip())
    elif not isinstance(node, Component) or tag_of(node) in CONTROLS:
        return
    elif tag_of(node) == "table":
        yield _table(node)
    elif all(map(_in_a_line, children_of(node))):
        if text := INSTRUCTION.sub("", text_of(node)).strip():
            yield Paragraph(text, "note" if {"note", "hint"} & set(classes_of(node)) else "plain")
    else:
        for child in children_of(node):
            yield from _contents(child) if isinstance(child, Component) else [Paragraph(str(child))]


def _in_a_line(node: Any) -> bool:
    return not isinstance(node, Component) or tag_of(node) in INLINE | CONTROLS


def _rows(node: Component) -> Iterator[list[Component]]:
    for child in children_of(node):
        yield from [children_of(child)] if tag_of(child) == "tr" else _rows(child)


def _table(node: Component) -> Table:
    """Without any column of buttons or bars."""

    def cell(own: Component, place: int) -> Cell:
        tone = next((name for name in classes_of(own) if name in TONES), "")
        return Cell(text_of(own, with_controls=not place), _attribute(own, "data-tip") or "", tone)

    head, *body = _rows(node)
    rows = [[cell(own, place) for place, own in enumerate(row)] for row in body]
    rows = [[*row, *[Cell("")] * (len(head) - len(row))] for row in rows]
    kept = [place for place in range(len(head)) if not rows or any(row[place].text for row in rows)]
    headings = [Heading(text_of(head[at], True), numeric="number" in classes_of(head[at])) for at in kept]
    return Table(_attribute(node, "aria-label") or "", headings, [[row[at] for at in kept] for row in rows])
