"""What a class handed in, as a spreadsheet and as a folder of reports."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.dataset import Dataset
from reports.class_tables import scores_one_by_one
from reports.documents.as_html import as_html
from reports.documents.composition import Section
from reports.documents.report import Choice, report_of
from reports.spreadsheets import column_of, write_csv, write_xlsx
from workspace.classroom.students import HandIn, Student
from workspace.history.holdout import Holdout
from workspace.jobs.pool import Progress

Value = str | float | None
Row = dict[str, Value]

# What some system's file names cannot hold, and the marks that reverse the direction of text.
NOT_IN_A_FILE_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f\\/:*?"<>|\u202a-\u202e\u2066-\u2069]')
MAX_NAME_CHARACTERS = 55  # A file's name holds 255 bytes, and a character takes up to four.
HAND_IN_HEADINGS = ("Version", "Handed in (UTC)", "Note")
MODEL_HEADINGS = ("Formula", "Filter", "Weights", "n", "Adjusted R²", "s", "Flagged", "Omitted")
FAMILY_HEADINGS = ("Family", "Adjusted D²", "Deviance", "AIC")  # Only where some model is not least squares.
SCORE_HEADINGS = ("Held-out RMS error", "Error in units of", "Held-out cases", "Held-out cases predicted")


@dataclass(frozen=True)
class Scoring:
    """The spent hold-out of a class."""

    path: Path  # Of the whole dataset.
    holdout: Holdout
    time: float | None


@dataclass(frozen=True)
class Register:
    """What goes in a class's spreadsheet."""

    everyone: Sequence[Student]
    models: Sequence[Student]  # Each has a row. So has a student who has none of them.
    handed_in: bool  # False where they are the current models.
    scoring: Scoring | None


def is_late(hand_in: HandIn, scored: float | None) -> bool:
    return scored is not None and hand_in.time > scored


def _utc(hand_in: HandIn) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(hand_in.time))


def _row(student: Student, scoring: Scoring | None) -> Row:
    spec, handed = student.spec, student.hand_in
    model: list[Value] = [
        spec.short_formula,
        str(spec.filter or ""),
        str(spec.weights or ""),
        student.figures.n,
    ]
    model += [student.figures.adj_r_squared, student.figures.sigma, len(spec.flagged), len(spec.omitted)]
    row: Row = {"Step": student.step, **dict(zip(MODEL_HEADINGS, model, strict=True))}
    own: list[Value] = [
        spec.family.key,
        student.figures.adj_d_squared,
        student.figures.deviance,
        student.figures.aic,
    ]
    row |= dict(zip(FAMILY_HEADINGS, own, strict=True))
    if handed:
        row |= dict(zip(HAND_IN_HEADINGS, [handed.version, _utc(handed), handed.note], strict=True))
    if handed and scoring and scoring.time:
        row["Handed in after scoring"] = "yes" if is_late(handed, scoring.time) else "no"
    return row


def write_table(dataset: Dataset, progress: Progress, kind: str, register: Register, target: Path) -> None:
    scoring, handed_in = register.scoring, register.handed_in
    headings = ["Student", "Step", *(HAND_IN_HEADINGS if handed_in else ()), *MODEL_HEADINGS, "Steps taken"]
    if any(student.figures.deviance is not None for student in register.models):
        headings[-1:-1] = FAMILY_HEADINGS
    made = [_row(student, scoring) for student in register.models]
    if scoring:
        headings += [*SCORE_HEADINGS, *(["Handed in after scoring"] if handed_in and scoring.time else [])]
        scored = scores_one_by_one(dataset, progress, register.models, scoring.path, scoring.holdout)
        for row, scores in zip(made, scored, strict=True):
            if scores:
                (own,) = scores.scores
                values: list[Value] = [own.overall_rmse, scores.response, scores.cases, own.predicted]
                row |= dict(zip(SCORE_HEADINGS, values, strict=True))
    theirs: dict[str, list[Row]] = {}
    for student, row in zip(register.models, made, strict=True):
        theirs.setdefault(student.workspace_id, []).append(row)
    rows: list[Row] = [
        row | {"Student": student.name, "Steps taken": student.step_count}
        for student in register.everyone
        for row in theirs.get(student.workspace_id, [{}])
    ]
    columns = [column_of(heading, [row.get(heading) for row in rows]) for heading in headings]
    with target.open("wb") as file:
        (write_csv if kind == "csv" else write_xlsx)(columns, file)


def write_reports(
    dataset: Dataset, progress: Progress, work: Sequence[tuple[Student, Choice]], target: Path
) -> None:
    """The number keeps apart names that differ only in what a file's name cannot hold."""
    numbers: dict[str, int] = {}
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for done, (student, choice) in enumerate(work):
            assert student.hand_in
            progress(done / len(work), "")
            number = numbers.setdefault(student.workspace_id, len(numbers) + 1)
            name = " ".join(NOT_IN_A_FILE_NAME.sub(" ", student.name).split())[:MAX_NAME_CHARACTERS]
            report = report_of(dataset, _with_note(choice, student.hand_in))
            when = f"Version {student.hand_in.version}, handed in {_utc(student.hand_in)} UTC"
            own = choice.composition.title if choice.composition else ""
            report = replace(report, title=student.name, subtitle=" · ".join(filter(None, [own, when])))
            archive.writestr(f"{number:03} {name} v{student.hand_in.version}.html", as_html(report))


def _with_note(choice: Choice, hand_in: HandIn) -> Choice:
    """The note of the hand-in opens a composed report, or else goes before the step's own."""
    if composition := choice.composition:
        formula = choice.models[hand_in.step].short_formula
        said = f"Step {hand_in.step} was handed in: {formula}\n\n{hand_in.note}"
        opening = Section(0, "text", hand_in.step, text=said)  # So that a section on another step says so.
        return replace(choice, composition=replace(composition, sections=(opening, *composition.sections)))
    steps, place = list(choice.steps), hand_in.step - 1
    steps[place] = replace(steps[place], note="\n".join(filter(None, [hand_in.note, steps[place].note])))
    return replace(choice, steps=steps)
