"""A long list of columns, a page at a time."""

from typing import TypeVar

from dash import html

from components.framework import Node, View
from components.framework.controls import page_button

Item = TypeVar("Item")


def paged(
    view: View, option: str, items: list[Item], size: int, noun: str, with_total: bool = True
) -> tuple[list[Item], list[Node]]:
    """Those on the page that the option names, and the controls that turn it. A single page has none."""
    if len(items) <= size:
        return items, []
    page = min(max(view.visit.option(option, 0), 0), (len(items) - 1) // size)
    start, end = page * size, min((page + 1) * size, len(items))
    total = f" of {len(items):,}" if with_total else ""
    return items[start:end], [
        page_button("left", f"Earlier {noun}", option, page - 1, not page),
        html.Span(f"{start + 1:,}–{end:,}{total}", title=f"Of {len(items):,} {noun}"),
        page_button("right", f"Later {noun}", option, page + 1, end == len(items)),
    ]
