"""The Overview's coefficient table: its folded terms, its interval bars and its notes."""

from collections.abc import Callable, Sequence

from analysis.pipeline.notes import model_notes
from components.framework import Node, View, dense
from components.framework.cards import explained, note, tip
from components.framework.controls import page_button
from components.framework.tables import MAX_TABLE_ROWS, fitted_name, scrolling_table
from components.framework.wiring import attributes, sets
from components.tabs.compare.caution import search_notes
from data.notes import quoted
from figures.names import cut, short_names
from reports.by_term import PAGE, Fold, Row, folds_of, term_rows
from reports.table import Cell, Heading

NAME_CHARACTERS, IF_NARROW = 30, 24
BAR = (
    "The estimate and its interval, with all terms on one scale: for two standard deviations of a number, or "
    "the step to a level. Grey intervals include 0."
)


def open_pages(view: View, comfortable: int, most: int) -> dict[Fold, int]:
    """Each fold with the page of it that is open, or 0. The numbers are of rows; see `folds_of`."""
    return {fold: view.visit.option(_option(fold), 0) for fold in folds_of(view.fit, comfortable, most)}


def _option(fold: Fold) -> str:
    return f"unfolded.{fold.term or ''}"


def coefficients(view: View, comfortable: int, most: int, narrow: bool) -> Node:
    pages = open_pages(view, comfortable, most)
    table = term_rows(view.fit, view.previous_fit, pages)
    rows, titles = table.rows[:MAX_TABLE_ROWS], [heading.text for heading in table.headings]
    split, bar = titles.index("VIF"), _bars(rows, view.spec.level, titles.index("VIF"))
    names = short_names([_own_name(row) for row in rows], IF_NARROW if narrow else NAME_CHARACTERS)
    body = [
        dense.Tr(
            [
                _name_cell(row, name, pages),
                *map(_number, row.cells[1:split]),
                bar(row),
                *map(_number, row.cells[split:]),
            ],
            className="level" if row.within else None,
        )
        for row, name in zip(rows, names, strict=True)
    ]
    headings = [_heading(heading, titles, len(view.spec.terms) == 1) for heading in table.headings]
    hidden = dense.Span(" and sign", className="visually-hidden")  # It also keeps the column from a copy.
    size = {"data-column": "Size", "data-rank": 5}
    headings.insert(split, dense.Th([explained("Size", BAR), hidden], scope="col", className="bar", **size))
    whole = scrolling_table("Coefficients", headings, body, "coefficients")
    pagers = [_pager(fold, page) for fold, page in pages.items() if page and fold.pages > 1]
    menu = dense.Element("fittingroom.ColumnMenu")
    return dense.Fragment([whole, menu, *pagers, *map(note, _notes(view, table.notes))])


def _heading(heading: Heading, titles: list[str], one_term: bool) -> Node:
    """assets/columns.js leaves out those that do not fit, from the highest rank down."""
    label = explained(heading.text, heading.explanation)
    if not heading.numeric:
        return dense.Th(label, scope="col")
    ratios = titles[5].endswith("ratio")
    ranks = {
        "Estimate": 0,
        "p": 1,
        "SE": 2,
        "t": 3,
        "z": 6,
        "VIF": 11 if one_term else 7,
        "Change": 10 if one_term else 8,
    }
    interval = heading.text.endswith(("low", "high"))
    name = "Interval" if interval else heading.text
    rank = (4 if ratios else 9) if interval else ranks.get(name, 0)
    return dense.Th(label, scope="col", className="number", **{"data-column": name, "data-rank": rank})


def _own_name(row: Row) -> str:
    """Under its term's row, a level needs no more than its own name."""
    name, fold = row.cells[0].text, row.within
    if fold and fold.term and len(fold.term.variables) == 1 and name.startswith(f"{fold.name}["):
        return name[len(fold.name) + 1 : -1]
    return name


def _name_cell(row: Row, short: str, pages: dict[Fold, int]) -> Node:
    cell, name = row.cells[0], fitted_name(row.cells[0].text, short) if short != row.cells[0].text else short
    if fold := row.opens:
        unfolded = pages[fold] > 0
        toggle = attributes(aria_expanded=unfolded, **sets({_option(fold): None if unfolded else 1}))
        name = dense.Button(name, className="btn btn-plain unfold", **toggle)
    reason = {"data-reason": cut(row.reason, 80) or None}
    return dense.Td(name, className=f"words {cell.tone}", **tip(cell.why), **reason)


def _number(cell: Cell) -> Node:
    return dense.Td(cell.text, className=f"number {cell.tone}", **tip(cell.why))


def _bars(rows: Sequence[Row], level: str, split: int) -> Callable[[Row], Node]:
    ends = [0.0, *(end for row in rows for end in row.bar or ())]
    low, spread = min(ends), max(ends) - min(ends) or 1.0

    def bar(row: Row) -> Node:
        if row.remark:
            return dense.Td(explained(row.remark.text, row.remark.why), className="bar remark")
        if not row.bar:
            return dense.Td(className="bar")
        places = zip(("--zero", "--low", "--at", "--high"), (0.0, *row.bar), strict=True)
        style = {name: f"{(value - low) / spread:.1%}" for name, value in places}
        look = "effect-size clear" if row.bar[0] * row.bar[2] > 0 else "effect-size"
        ends = tip(f"{level} interval: {row.cells[split - 2].text} to {row.cells[split - 1].text}")
        return dense.Td(dense.Span(className=look, style=style), className="bar", **ends)

    return bar


def _pager(fold: Fold, page: int) -> Node:
    page, option = min(page, fold.pages), _option(fold)
    first, last = (page - 1) * PAGE + 1, min(page * PAGE, len(fold.span))
    back = page_button("left", f"Earlier rows of {fold.name}", option, page - 1, page == 1)
    forth = page_button("right", f"Later rows of {fold.name}", option, page + 1, page == fold.pages)
    return note([f"{fold.name}: rows {first:,} to {last:,} of {len(fold.span):,}", back, forth])


def _notes(view: View, own: Sequence[str]) -> list[str]:
    # Entries that the reader took for missing are named beside the model that loses those cases.
    lacking = [view.dataset.column(loss.column) for loss in view.fit.sample.losses if loss.column]
    gaps = [quoted(column.original or column.name) for column in lacking]
    reading = [text for text in view.dataset.notes if any(name in text for name in gaps)]
    return [*search_notes(view), *model_notes(view.fit, brief=True), *own, *reading]
