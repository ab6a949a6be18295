"""The top and the bottom of the table, with the rows that were skipped. A tick makes a row a case."""

from dataclasses import dataclass, replace

import dash_bootstrap_components as dbc
import numpy as np

from analysis.dataset import Column
from analysis.provenance import ROLE_NAMES, FileRow
from analysis.wording.phrases import counted
from components.framework import Action, Children, Node, View, dense
from components.framework.cards import card
from components.framework.controls import tick
from components.framework.tables import scrolling_table
from components.framework.wiring import labelled, sends, toggles
from components.tabs.data.reading import ChangeReading, chosen_options, read_with, why_fixed
from data.options import NO_HEADER, ReadOptions
from data.rows.pattern import JUDGED_COLUMNS
from problems import Problem
from workspace.history.windows import Window
from workspace.storage.datasets import source_of

END_CASES = 4
EXPLAINED = "The first and last rows of the file, and those that were skipped. Tick a row to make it a case."
PROSE = ("title", "note", "table")  # Their cells need not be under the table's columns.


@dataclass(frozen=True)
class SetRow(Action):
    number: int
    is_case: bool

    def run(self, view: View) -> Window | None:
        rows, options = view.dataset.provenance.rows, chosen_options(view)
        row = next((row for row in rows if row.number == self.number), None)
        if row is None:
            raise Problem(f"Row {self.number:,} is no longer among those shown.", "Look at the rows again.")
        stored = source_of(view.store, view.workspace)[1]
        if row.role == "header":
            titles = [own.number for own in rows if own.number < row.number]
            headless = replace(options, header_row=NO_HEADER, kinds={}).adding("skip_rows", *titles)
            return read_with(view, headless if self.is_case else stored)
        if self.is_case != (row.role == "case"):
            return read_with(view, options.adding("keep_rows" if self.is_case else "skip_rows", self.number))
        # A change that was waiting is taken back.
        keep, skip = (
            [number for number in now if number != self.number]
            + [own for own in before if own == self.number]
            for now, before in [(options.keep_rows, stored.keep_rows), (options.skip_rows, stored.skip_rows)]
        )
        return read_with(view, replace(options, keep_rows=tuple(keep), skip_rows=tuple(skip)))


def rows_card(view: View, columns: list[Column]) -> Node:
    """Only someone who could have the file read again sees the rows that are not cases."""
    dataset = view.dataset.as_read
    columns = [dataset.columns[own.original or own.name] for own in columns if not own.definition]
    rows = () if why_fixed(view) else dataset.provenance.rows
    if rows:
        titles, body, explained = ["Row", "Case"], file_rows(view, rows, columns), EXPLAINED
    else:
        titles, body, explained = ["Case"], end_cases(view, columns), "The first and last cases."
    headings = [dense.Th(title, scope="col") for title in titles]
    headings += [dense.Th(own.name, scope="col", className=alignment(own)) for own in columns]
    return card("Rows", scrolling_table("Rows", headings, body), explained, className="data-rows")


def alignment(column: Column) -> str:
    return "number" if column.kind == "number" else "words"


def case_cells(row: int, columns: list[Column]) -> list[Node]:
    texts = [column.shown(np.array([row]))[0][:200] for column in columns]
    return [
        dense.Td(text or "–", className=alignment(column) if text else f"{alignment(column)} muted")
        for column, text in zip(columns, texts, strict=True)
    ]


def ellipsis(count: int, what: str, width: int) -> Node:
    return dense.Tr(dense.Td(f"⋮ {counted(count, f'more {what}')}", colSpan=width, className="words muted"))


def end_cases(view: View, columns: list[Column]) -> list[Node]:
    size = len(view.dataset)
    shown = sorted({*range(min(size, END_CASES)), *range(max(size - END_CASES, 0), size)})
    numbers = {at: dense.Td(f"{view.dataset.cases[at]:,}", className="words muted") for at in shown}
    lines: list[Node] = [dense.Tr([numbers[at], *case_cells(at, columns)]) for at in shown]
    if len(shown) < size:
        lines.insert(END_CASES, ellipsis(size - len(shown), "case", len(columns) + 1))
    return lines


def file_rows(view: View, rows: tuple[FileRow, ...], columns: list[Column]) -> list[Node]:
    options, places = chosen_options(view), {name: at for at, name in enumerate(view.dataset.as_read.columns)}
    lines: list[Node] = []
    for before, row in zip([None, *rows], rows, strict=False):
        if before and row.number > before.number + 1 and far(before, row):
            lines.append(ellipsis(row.number - before.number - 1, "row", len(columns) + 2))
        cells: list[Node]
        if row.case:
            cells = case_cells(row.case - 1, columns)
        elif row.role in PROSE:
            cells = [dense.Td(row.text, colSpan=len(columns), className="words")]
        else:
            texts = (kept_cell(row, places[column.name]) for column in columns)
            cells = [dense.Td(t, className=alignment(own)) for own, t in zip(columns, texts, strict=True)]
        status = dense.Td(status_of(row, before, options), className="words")
        number = dense.Td(f"{row.number:,}", className="words muted")
        look = row.role if row.role in ("case", "header") else "skipped"
        lines.append(dense.Tr([number, status, *cells], className=look, key=row.number))
    return lines


def kept_cell(row: FileRow, place: int) -> str:
    """Of a row that is no case, only the first cells are kept."""
    if place < len(row.cells):
        return row.cells[place]
    return "…" if place >= JUDGED_COLUMNS else ""


def far(before: FileRow, row: FileRow) -> bool:
    """An empty row or two need no mention."""
    cases_between = bool(before.case and row.case and row.case > before.case + 1)
    return cases_between or row.number > before.number + 3


def status_of(row: FileRow, before: FileRow | None, options: ReadOptions) -> Children:
    name = f"{row.case:,}" if row.case else ROLE_NAMES[row.role]
    starts_table = row.role == "table" and before is not None and before.role != "table"
    label = "Read it instead" if starts_table else "Use as header"
    change = sends(ChangeReading("header_row", str(row.number)))
    as_header = dbc.Button(label, color="link", title=f"Row {row.number} has the names.", **change)
    if row.role == "title" or starts_table:
        return [name, as_header]
    if row.role == "header":
        is_case = options.header_row == NO_HEADER
    else:
        is_case = row.number in options.keep_rows or (bool(row.case) and row.number not in options.skip_rows)
    switch = toggles(SetRow(row.number, True), SetRow(row.number, False))
    box = tick(is_case, **switch, **labelled(f"Row {row.number} is a case"))
    return [box, " ", name, as_header if row.role == "description" else None]
