"""A class's models side by side: on the cases they share, and on the cases held out from the class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path

from analysis.comparing.comparison import compare_models
from analysis.comparing.holdout import Score, Scores, score_models
from analysis.comparing.overlap import overlapping
from analysis.dataset import Dataset
from analysis.grammar.expression import abbreviated, columns_in, display_name
from analysis.model.spec import ModelSpec
from analysis.pipeline.families import LeastSquares
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, number
from analysis.wording.phrases import cases_text
from data.storage import load_dataset
from problems import Problem
from reports.compare_tables import fit_table, ranked_cells, side_by_side_table
from reports.table import Cell, Heading, Table
from reports.validation import scores_table
from workspace.classroom.students import Student
from workspace.history.holdout import Holdout, held_rows
from workspace.jobs.pool import Progress

MAX_SIDE_BY_SIDE = 6
LEAST_SHARED = 0.5  # Of the cases that most models use.
MAX_FITTED_ROWS = 20_000_000  # Over all the distinct models, which are in memory together.
APART = "A model that shares too few cases with the rest is ranked, but left out of those columns."
OWN_N = Heading("Own n", "The cases that the model uses by itself. The smallest limits everyone.")
OVERALL = Heading(
    "RMSE, all cases",
    "The ranking: over every held-out case, taking the mean as the prediction where a model has none.",
)


def by_response(students: Sequence[Student]) -> dict[str, list[Student]]:
    """Largest first. A column that is re-expressed in several ways also has a group that holds them all."""
    exact: dict[str, list[Student]] = defaultdict(list)
    by_column: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        if student.figures.n and (response := student.spec.response):
            exact[display_name(response)].append(student)
            if len(columns := columns_in(response)) == 1:
                by_column[f"{columns[0]}, in any form"].append(student)
    mixed = {name: group for name, group in by_column.items() if _common_column(group)}
    return dict(sorted((exact | mixed).items(), key=lambda item: -len(item[1])))


def _common_column(group: Sequence[Student]) -> str | None:
    """The column on whose scale a group's errors are, or None where it has one response."""
    responses = {student.spec.response for student in group if student.spec.response}
    return columns_in(responses.pop())[0] if len(responses) > 1 else None


def _fits(dataset: Dataset, students: Sequence[Student], otherwise: str) -> list[Result]:
    specs = {(student.spec, student.spec.formula): student.spec for student in students}
    if len(specs) > max(MAX_FITTED_ROWS // len(dataset), 2):
        raise Problem("These are too many models to hold together on so many cases.", otherwise)
    fits = {key: fit_model(dataset, spec) for key, spec in specs.items()}
    return [fits[student.spec, student.spec.formula] for student in students]


def conditions_text(spec: ModelSpec) -> str:
    """What the formula does not say."""
    conditions = [
        spec.family != LeastSquares() and spec.family.method,
        spec.filter and f"where {abbreviated(spec.filter)}",
        spec.weights and f"weighted by {abbreviated(spec.weights)}",
        spec.covariance.robust and spec.covariance.phrase,
        spec.corrections and f"{len(spec.corrections):,} corrected",
        spec.recodings and f"recoded {', '.join(map(str, spec.recodings))}",
        *(definition for definition in spec.definitions if definition.name in spec.columns_used),
        spec.flagged and f"{len(spec.flagged):,} flagged",
        spec.omitted and f"{len(spec.omitted):,} omitted",
    ]
    return " · ".join(str(condition) for condition in conditions if condition)


def _described(spec: ModelSpec) -> str:
    return " · ".join(filter(None, [spec.short_formula, conditions_text(spec)]))


def compared_tables(
    dataset: Dataset, _progress: Progress, students: Sequence[Student], ticked: bool = False
) -> list[Table]:
    """One student's narrow filter must not decide the cases for a whole class, unless they were ticked."""
    fits = _fits(dataset, students, "Tick fewer in the gallery.")
    together = overlapping(fits, 0 if ticked else LEAST_SHARED)
    comparison = compare_models([*compress(fits, together)])
    names = [student.name for student in compress(students, together)]
    table = fit_table(comparison, names)
    rows = [
        [row[0], _described(model.fit.spec), *row[2:], f"{model.own_n:,}"]
        for row, model in zip(table.rows, comparison.models, strict=True)
    ]
    aics = [float("inf") if isinstance(model.aic, str) else model.aic for model in comparison.models]
    # The usual first note lists every model's own n, which here has a column.
    notes = [f"Fitted to the {cases_text(comparison.n)} that all these models share.", *table.notes[1:]]
    tables = [Table(table.title, [*table.headings, OWN_N], _in_order(rows, aics), notes)]
    if apart := [student for student, compared in zip(students, together, strict=True) if not compared]:
        tables.insert(0, _apart_table(apart, ticked))
    return [*tables, side_by_side_table(comparison, names)] if len(names) <= MAX_SIDE_BY_SIDE else tables


def _apart_table(students: Sequence[Student], ticked: bool) -> Table:
    headings = [Heading("Model", numeric=False), Heading("Formula", numeric=False), Heading("Own n")]
    rows = [[student.name, _described(student.spec), f"{student.figures.n:,}"] for student in students]
    why = "These share too few cases with the models below."
    advice = "" if ticked else " To compare a few on whatever they share, tick them in the gallery."
    return Table("Not compared", headings, rows, [why + advice])


def scored_tables(
    dataset: Dataset, _progress: Progress, students: Sequence[Student], path: Path, holdout: Holdout
) -> list[Table]:
    """The students are one group of `by_response`. `path` holds the whole dataset."""
    fits, whole = _fits(dataset, students, "Download the table, which has every score."), load_dataset(path)
    score = partial(score_models, whole=whole, rows=held_rows(holdout, whole), scale=_common_column(students))
    # As in comparing, one narrow filter must not take the shared cases from everyone.
    together = overlapping(fits, LEAST_SHARED)
    scores = score([*compress(fits, together)])
    shared = iter(scores.scores)

    def apart(fit: Result) -> Score:
        (own,) = score([fit]).scores
        return Score(own.predicted, own.overall_rmse, own.why)

    each = [next(shared) if compared else apart(fit) for fit, compared in zip(fits, together, strict=True)]
    table = scores_table(replace(scores, scores=each), [student.name for student in students])
    errors = [own.overall_rmse for own in each]
    rows = [
        [
            row[0],
            _described(student.spec),
            error,
            *(row[1:-1] if compared else [Cell(DASH, APART)] * (len(row) - 2)),
            row[-1],
        ]
        for row, student, error, compared in zip(
            table.rows, students, ranked_cells(errors, number, min), together, strict=True
        )
    ]
    headings = [table.headings[0], Heading("Formula", numeric=False), OVERALL, *table.headings[1:]]
    ranking = f"Ranked on all {cases_text(scores.cases)} that are held out and have a response."
    first, *others = table.notes
    notes = [ranking, f"The other columns: {first[0].lower()}{first[1:]}", *others]
    if not all(together):
        notes.append(APART)
    return [Table(table.title, headings, _in_order(rows, errors), notes)]


def scores_one_by_one(
    dataset: Dataset, progress: Progress, students: Sequence[Student], path: Path, holdout: Holdout
) -> Iterator[Scores | None]:
    """Each on the scale of the largest group that it is in. None where there is nothing to score."""
    whole, groups = load_dataset(path), reversed(by_response(students).values())
    scales = {student.spec.response: _common_column(group) for group in groups for student in group}
    rows = held_rows(holdout, whole)
    for done, student in enumerate(students):
        progress(done / len(students), "")
        try:
            yield score_models(
                [fit_model(dataset, student.spec)], whole, rows, scales.get(student.spec.response)
            )
        except Problem:
            yield None


def _in_order(rows: Sequence[Sequence[Cell | str]], keys: Sequence[float]) -> list[Sequence[Cell | str]]:
    return [rows[place] for place in sorted(range(len(rows)), key=keys.__getitem__)]
