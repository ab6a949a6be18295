"""The controls that have the file read another way."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import dash_bootstrap_components as dbc
from dash import html

from analysis.dataset import Kind
from analysis.preparation.edits import SetKind
from analysis.preparation.kinds import Unreadable
from components.framework import Action, Component, Node, View
from components.framework.actions import take_step
from components.framework.cards import banner
from components.framework.controls import captioned, hidden, select
from components.framework.wiring import POST, Attributes, attributes, sends, sets
from data.options import LISTS, SEPARATOR_NAMES, ReadOptions
from data.read import AS_TEXT, format_of, sheets_in
from problems import Problem
from workspace.history.reading import options_from_json, options_to_json, upload_of
from workspace.history.windows import Window
from workspace.jobs.runner import forget_jobs
from workspace.storage.datasets import Upload, read_upload, source_of
from workspace.workspaces import swap_dataset

PENDING = "data.pending"
AUTOMATIC = {"": "Automatic"}
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "mac-roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}
# The options that only answer a question, and are shown once they have.
ANSWERED = {
    "tables": ("Tables further down", {"first": "Skipped", "join": "More cases"}),
    "special_codes": ("Labelled codes", {"missing": "Missing", "numbers": "Numbers"}),
}
Option = Literal[
    "sheet",
    "header_row",
    "last_row",
    "totals",
    "tables",
    "decimal",
    "date_order",
    "first_year",
    "separator",
    "encoding",
    "quotes",
    "missing",
    "not_missing",
    "special_codes",
]


def chosen_options(view: View) -> ReadOptions:
    """As the file was read, or as the user has since asked."""
    pending = view.visit.option(PENDING, "")
    return options_from_json(pending) if pending else source_of(view.store, view.workspace)[1]


def why_fixed(view: View) -> str:
    """Why the reading cannot be changed, if it cannot."""
    try:
        upload_of(view.store, view.workspace)
    except Problem as problem:
        return str(problem)
    return ""


def has_models(view: View) -> bool:
    return view.workspace.step_count > 1 or bool(view.spec.response)


def read_with(view: View, options: ReadOptions) -> Window | None:
    """At once while there is no model. After that, changes gather until the user asks for a new workspace."""
    store, workspace = view.store, view.workspace
    upload, unchanged = upload_of(store, workspace), options == source_of(store, workspace)[1]
    if unchanged or has_models(view):
        view.visit.set_options({PENDING: None if unchanged else options_to_json(options)})
        return None
    swap_dataset(store, workspace, read_upload(store, workspace.person, upload, options))
    forget_jobs(store, workspace)
    return replace(view.window, selection=b"")


def checked(options: ReadOptions) -> ReadOptions:
    """The trip through JSON checks each value, and turns a row's number from text to a number."""
    return options_from_json(options_to_json(options))


@dataclass(frozen=True)
class ChangeReading(Action):
    option: Option
    value: str

    def run(self, view: View) -> Window | None:
        options, value = chosen_options(view), self.value
        change: dict[str, Any] = {self.option: value or None}
        if self.option in LISTS:
            codes = (code.strip() for code in value.split(";" if ";" in value else None))
            change[self.option] = ()
            return read_with(view, replace(options, **change).adding(self.option, *filter(None, codes)))
        if self.option == "quotes":
            change["quotes"] = not value
        elif self.option == "sheet":
            options = ReadOptions(missing=options.missing)
        elif self.option in ("header_row", "separator", "encoding"):
            change["kinds"] = {}  # The columns may get other names.
        return read_with(view, checked(replace(options, **change)))


@dataclass(frozen=True)
class SetColumnKind(Action):
    column: str
    kind: Kind

    def run(self, view: View) -> Window | None:
        """A step, once there are any. Before that, or where it takes the reader, the file is read again."""
        if has_models(view) or why_fixed(view):
            try:
                return take_step(view, SetKind(self.column, self.kind).apply)
            except Unreadable:
                if why_fixed(view):
                    raise
        options, name = chosen_options(view), view.dataset.column(self.column).original or self.column
        kinds = options.kinds | {name: self.kind}
        stored = source_of(view.store, view.workspace)[1]
        if name not in stored.kinds and view.dataset.as_read.column(name).kind == self.kind:
            del kinds[name]
        return read_with(view, replace(options, kinds=kinds))


@lru_cache(maxsize=256)
def layout_of(upload: Upload) -> tuple[str, list[str]]:
    """The file's format and its sheets."""
    return format_of(upload.path, upload.name), sheets_in(upload.path, upload.name)


def chooser(option: str, choices: dict[str, str], chosen: str | None) -> Component:
    return select(choices, chosen or "", name="value", **sends(ChangeReading, option=option))


def choice(caption: str, option: str, choices: dict[str, str], options: ReadOptions) -> Node:
    return captioned(caption, chooser(option, AUTOMATIC | choices, getattr(options, option)))


def sheet_chooser(view: View) -> Node:
    _, sheets = layout_of(upload_of(view.store, view.workspace))
    if len(sheets) < 2:
        return None
    choices = {"": "First with a table"} | {sheet: sheet for sheet in sheets}
    return captioned("Sheet", chooser("sheet", choices, chosen_options(view).sheet), inline=True)


def reading_controls(view: View) -> Node:
    options = chosen_options(view)
    format, _ = layout_of(upload_of(view.store, view.workspace))

    def whole_number(caption: str, option: Option, least: int, tip: str, found: int | None = None) -> Node:
        value, command = getattr(options, option), sends(ChangeReading, option=option)
        automatic = f"Automatic: {found}" if found else "Automatic"
        shape: Attributes = {"type": "number", "min": least, "placeholder": automatic, "title": tip}
        text = "" if value is None else str(value)
        return captioned(caption, dbc.Input(value=text, name="value", **command, **shape))

    def codes(caption: str, option: Option, example: str) -> Node:
        own = getattr(options, option)
        text = "; ".join(own) + ";" if any(" " in code for code in own) else " ".join(own)
        advice = attributes(placeholder=f"Such as {example}", title="Separate them with spaces or semicolons")
        command = sends(ChangeReading, option=option)
        return captioned(caption, dbc.Input(value=text, name="value", **command, **advice))

    found = {row.role: row.number for row in view.dataset.provenance.rows}
    last = "The row of the last case. All below it is cut off."
    controls = [
        whole_number("Last row", "last_row", 1, last, found.get("case")),
        choice("Totals", "totals", {"keep": "Read as cases"}, options),
        codes("Missing codes", "missing", "-200"),
        codes("Not missing", "not_missing", "N/A"),
        choice("Decimal mark", "decimal", DECIMALS, options),
        choice("Date order", "date_order", DATE_ORDERS, options),
    ]
    if options.first_year or any(column.kind == "date" for column in view.dataset.columns.values()):
        century = "Two-digit years stand for this year and the 99 after it."
        controls.append(whole_number("Two-digit years from", "first_year", 1, century))
    if format in AS_TEXT:
        counting = "As a spreadsheet counts rows; 0 if there is no header."
        controls.insert(0, whole_number("Header row", "header_row", 0, counting, found.get("header")))
    if format in ("text", "gzip"):
        ways = {"": "Enclose cells", "plain": "Are plain text"}
        quotes = captioned("Quotation marks", chooser("quotes", ways, "" if options.quotes else "plain"))
        controls += [choice("Separator", "separator", SEPARATOR_NAMES, options), quotes]
        controls.append(choice("Encoding", "encoding", ENCODINGS, options))
    for option, (caption, choices) in ANSWERED.items():
        if getattr(options, option):
            controls.append(choice(caption, option, choices, options))
    return html.Div(controls, className="reading-controls")


def pending_changes(view: View) -> Node:
    if not (pending := view.visit.option(PENDING, "")):
        return None
    words = "The models so far rest on the data as they were read, so the change goes into a new workspace, "
    parts = [
        html.P([html.B("Not applied yet. "), words + "with the whole history replayed."]),
        hidden(options=pending),
        dbc.Button("Apply in a new workspace", type="submit", **sets({PENDING: None})),
        dbc.Button("Discard", color="light", type="button", **sets({PENDING: None})),
    ]
    return dbc.Form(banner(*parts), action=f"{view.address}/read-again", class_name="pending", **POST)
