"""What a class handed in, as a spreadsheet and as a folder of reports."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.dataset import Column, Dataset
from reports.documents.as_html import as_html
from reports.documents.report import Choice, report_of
from reports.spreadsheets import column_of, write_csv, write_xlsx
from workspace.classroom.students import Student
from workspace.jobs.pool import Progress

HEADINGS = (
    *("Student", "Step", "Handed in (UTC)", "Note", "Formula", "Filter", "Weights"),
    *("n", "Adjusted R²", "s", "Flagged", "Omitted", "Steps taken"),
)


def _handed(student: Student) -> list[str | float | None]:
    assert student.hand_in
    spec, when = student.spec, time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(student.hand_in.time))
    return [
        *(
            student.step,
            when,
            student.hand_in.note,
            spec.short_formula,
            str(spec.filter or ""),
            str(spec.weights or ""),
        ),
        *(student.n, student.adj_r_squared, student.sigma, len(spec.flagged), len(spec.omitted)),
    ]


def hand_in_columns(everyone: Sequence[Student], handed_in: Sequence[Student]) -> list[Column]:
    """A row for each student, blank for one who has handed in nothing."""
    handed = {student.workspace_id: _handed(student) for student in handed_in}
    nothing: list[str | float | None] = [None] * (len(HEADINGS) - 2)
    rows = [
        [student.name, *handed.get(student.workspace_id, nothing), student.step_count] for student in everyone
    ]
    return [column_of(name, [row[place] for row in rows]) for place, name in enumerate(HEADINGS)]


def write_table(_progress: Progress, kind: str, columns: list[Column], target: Path) -> None:
    with target.open("wb") as file:
        (write_csv if kind == "csv" else write_xlsx)(columns, file)


def as_handed_in(choice: Choice, student: Student) -> Choice:
    """Under the student's name, with the note of their hand-in before the step's own."""
    steps, place = list(choice.steps), student.step - 1
    notes = [student.hand_in.note if student.hand_in else "", steps[place].note]
    steps[place] = replace(steps[place], note="\n".join(filter(None, notes)))
    return replace(choice, name=student.name, steps=steps)


def write_reports(dataset: Dataset, progress: Progress, choices: Sequence[Choice], target: Path) -> None:
    """The number keeps apart names that differ only in what a file's name cannot hold."""
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for done, choice in enumerate(choices):
            progress(done / len(choices), "")
            name = " ".join(re.findall(r"\w+", choice.name))[:60]
            archive.writestr(f"{done + 1:03} {name}.html", as_html(report_of(dataset, choice)))
