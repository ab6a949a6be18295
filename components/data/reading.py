"""The controls that have the file read another way, and the questions that the reader could not settle."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from dash import html

from analysis.dataset import Kind
from analysis.wording.phrases import listed
from components.framework.actions import Action
from components.framework.controls import button, captioned, field, form, icon, select, sends, sets
from components.framework.frame import Node
from components.framework.view import View
from data.dates import ASK_DATE_ORDER
from data.notes import quoted
from data.numerals import ASK_DECIMAL
from data.options import SEPARATOR_NAMES, ReadOptions
from data.read import format_of, sheets_in
from problems import Problem
from server.context import workspace_address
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
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}
# What the reader asks, the option that answers it, and each answer.
QUESTIONS = {
    ASK_DECIMAL: ("decimal", {".": "1,234 is over a thousand", ",": "1,234 is just over one"}),
    ASK_DATE_ORDER: ("date_order", {"dmy": "01/02 is 1 February", "mdy": "01/02 is January 2"}),
}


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


def read_with(view: View, options: ReadOptions) -> Window | None:
    """At once while there is no model. After that, changes gather until the user asks for a new workspace."""
    store, workspace = view.store, view.workspace
    upload, unchanged = upload_of(store, workspace), options == source_of(store, workspace)[1]
    if unchanged or workspace.step_count > 1 or view.spec.response:
        view.visit.set_options({PENDING: None if unchanged else options_to_json(options)})
        return None
    swap_dataset(store, workspace, read_upload(store, workspace.person, upload, options))
    forget_jobs(store, workspace)
    return replace(view.window, selection=b"")


@dataclass(frozen=True)
class ChangeReading(Action):
    option: Literal[
        "sheet", "header_row", "last_row", "decimal", "date_order", "separator", "encoding", "missing"
    ]
    value: str

    def run(self, view: View) -> Window | None:
        options, value = chosen_options(view), self.value
        change: dict[str, Any] = {self.option: value or None}
        if self.option == "missing":
            change["missing"] = [
                code.strip() for code in value.split(";" if ";" in value else None) if code.strip()
            ]
        elif self.option == "sheet":
            options = ReadOptions(missing=options.missing)
        elif self.option in ("header_row", "separator", "encoding"):
            change["kinds"] = {}  # The columns may get other names.
        # The trip through JSON checks the value, and turns a row's number from text to a number.
        return read_with(view, options_from_json(options_to_json(replace(options, **change))))


@dataclass(frozen=True)
class SetColumnKind(Action):
    column: str
    kind: Kind

    def run(self, view: View) -> Window | None:
        options = chosen_options(view)
        kinds = options.kinds | {self.column: self.kind}
        stored = source_of(view.store, view.workspace)[1]
        if self.column not in stored.kinds and view.dataset.column(self.column).kind == self.kind:
            del kinds[self.column]
        return read_with(view, replace(options, kinds=kinds))


@lru_cache(maxsize=256)
def layout_of(upload: Upload) -> tuple[str, list[str]]:
    """The file's format and its sheets."""
    return format_of(upload.path, upload.name), sheets_in(upload.path, upload.name)


def choice(caption: str, option: str, choices: dict[str, str], options: ReadOptions) -> Node:
    command = sends(ChangeReading, option=option)
    return captioned(
        caption, select(AUTOMATIC | choices, getattr(options, option) or "", command, name="value")
    )


def sheet_chooser(view: View) -> Node:
    _, sheets = layout_of(upload_of(view.store, view.workspace))
    if len(sheets) < 2:
        return None
    choices = {"": "First with a table"} | {sheet: sheet for sheet in sheets}
    command = sends(ChangeReading, option="sheet")
    return captioned(
        "Sheet", select(choices, chosen_options(view).sheet or "", command, name="value"), inline=True
    )


def reading_controls(view: View) -> Node:
    options = chosen_options(view)
    format, _ = layout_of(upload_of(view.store, view.workspace))

    def row_number(caption: str, option: str, least: int, tip: str) -> Node:
        value, command = getattr(options, option), sends(ChangeReading, option=option)
        shape = {"type": "number", "min": least, "placeholder": "Automatic", "title": tip}
        return captioned(caption, field("" if value is None else value, command, shape, name="value"))

    codes = ("; " if any(" " in code for code in options.missing) else " ").join(options.missing)
    codes += ";" * (len(options.missing) == 1 and " " in codes)
    advice = {"placeholder": "Such as -200", "title": "Separate codes with spaces, or with semicolons"}
    controls = [
        captioned(
            "Missing codes", field(codes, sends(ChangeReading, option="missing"), advice, name="value")
        ),
        choice("Decimal mark", "decimal", DECIMALS, options),
        choice("Date order", "date_order", DATE_ORDERS, options),
    ]
    if format in ("text", "gzip", "workbook"):
        controls[:0] = [
            row_number(
                "Header row", "header_row", 0, "As a spreadsheet counts rows; 0 if there is no header"
            ),
            row_number("Last row", "last_row", 1, "The last row that holds a case"),
        ]
    if format in ("text", "gzip"):
        controls += [choice("Separator", "separator", SEPARATOR_NAMES, options)]
        controls += [choice("Encoding", "encoding", ENCODINGS, options)]
    return html.Div(controls, className="reading-controls")


def questions(view: View) -> Node:
    asked = []
    for ask, (option, answers) in QUESTIONS.items():
        doubtful = [column for column in view.dataset.columns.values() if column.why_text.endswith(ask)]
        if doubtful:
            names = listed([quoted(column.name) for column in doubtful])
            words = html.P([html.B(f"How should {names} be read? "), doubtful[0].why_text.removesuffix(ask)])
            buttons = [
                button(text, sends(ChangeReading, option=option, value=value))
                for value, text in answers.items()
            ]
            asked.append(
                html.Div([icon("question-circle"), words, *buttons], className="data-callout question")
            )
    return asked


def pending_changes(view: View) -> Node:
    if not (pending := view.visit.option(PENDING, "")):
        return None
    words = "The models so far rest on the data as they were read, so the change goes into a new workspace, "
    parts = [
        html.P([html.B("Not applied yet. "), words + "with the whole history replayed."]),
        field(pending, type="hidden", name="options"),
        button("Apply in a new workspace", sets({PENDING: None}), look="primary", type="submit"),
        button("Discard", sets({PENDING: None})),
    ]
    return form(
        parts, action=f"{workspace_address(view.workspace.id)}/read-again", className="data-callout pending"
    )
