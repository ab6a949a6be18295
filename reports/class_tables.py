"""A class's models side by side: on the cases they share, and on the cases sealed from the class."""

from collections.abc import Sequence
from pathlib import Path

from analysis.comparing.comparison import compare_models
from analysis.comparing.holdout import score_models
from analysis.dataset import Dataset
from analysis.engine.fit import Fit, fit_model
from analysis.grammar.expression import abbreviated, columns_in
from analysis.model.spec import ModelSpec
from analysis.wording.formats import number
from analysis.wording.phrases import cases_text
from data.storage import load_dataset
from problems import Problem
from reports.compare_tables import fit_table, ranked_cells, scores_table, side_by_side_table
from reports.table import Cell, Heading, Table
from workspace.history.seal import Seal, sealed_rows
from workspace.jobs.pool import Progress

Models = Sequence[tuple[str, ModelSpec]]  # Each with its student's name.

MAX_SIDE_BY_SIDE = 6
MAX_FITTED_ROWS = 20_000_000  # Over all the distinct models, which are in memory together.
OWN_N = Heading("Own n", "The cases that the model uses by itself. The smallest limits everyone.")
OVERALL = Heading(
    "RMS error, all cases",
    "The ranking: over every sealed case, taking the mean as the prediction where a model has none.",
)


def _fits(dataset: Dataset, models: Models) -> list[Fit]:
    specs = {(spec, spec.formula): spec for _, spec in models}
    if len(specs) > max(MAX_FITTED_ROWS // len(dataset), 2):
        raise Problem("These are too many models to compare on so many cases.", "Tick fewer in the gallery.")
    fits = {key: fit_model(dataset, spec) for key, spec in specs.items()}
    return [fits[spec, spec.formula] for _, spec in models]


def conditions_text(spec: ModelSpec) -> str:
    """What the formula does not say."""
    conditions = [
        spec.filter and f"where {abbreviated(spec.filter)}",
        spec.weights and f"weighted by {abbreviated(spec.weights)}",
        spec.flagged and f"{len(spec.flagged):,} flagged",
        spec.omitted and f"{len(spec.omitted):,} omitted",
    ]
    return " · ".join(str(condition) for condition in conditions if condition)


def _described(spec: ModelSpec) -> str:
    return " · ".join(filter(None, [spec.short_formula, conditions_text(spec)]))


def compared_tables(dataset: Dataset, _progress: Progress, models: Models) -> list[Table]:
    comparison, names = compare_models(_fits(dataset, models)), [name for name, _ in models]
    table = fit_table(comparison, names)
    rows = [
        [row[0], _described(model.fit.spec), *row[2:], f"{model.own_n:,}"]
        for row, model in zip(table.rows, comparison.models, strict=True)
    ]
    aics = [float("inf") if isinstance(model.aic, str) else model.aic for model in comparison.models]
    # The usual first note lists every model's own n, which here has a column.
    notes = [f"Fitted to the {cases_text(comparison.n)} that all these models share.", *table.notes[1:]]
    ranked = Table(table.title, [*table.headings, OWN_N], _in_order(rows, aics), notes)
    return [ranked, side_by_side_table(comparison, names)] if len(models) <= MAX_SIDE_BY_SIDE else [ranked]


def scored_tables(
    dataset: Dataset, _progress: Progress, models: Models, path: Path, seal: Seal
) -> list[Table]:
    """The models explain one column. `path` holds the whole dataset."""
    whole, responses = load_dataset(path), {spec.response for _, spec in models if spec.response}
    columns = columns_in(next(iter(responses)))
    scale = columns[0] if len(responses) > 1 and len(columns) == 1 else None
    scores = score_models(_fits(dataset, models), whole, sealed_rows(seal, len(whole)), scale)
    table = scores_table(scores, [name for name, _ in models])
    errors = [score.overall_rmse for score in scores.scores]
    rows = [
        [row[0], _described(spec), error, *row[1:]]
        for row, (_, spec), error in zip(table.rows, models, ranked_cells(errors, number, min), strict=True)
    ]
    headings = [table.headings[0], Heading("Formula", numeric=False), OVERALL, *table.headings[1:]]
    ranking = f"Ranked on all {cases_text(scores.cases)} that are sealed and have a response."
    notes = [ranking, *(f"The other columns: {note[0].lower()}{note[1:]}" for note in table.notes)]
    return [Table(table.title, headings, _in_order(rows, errors), notes)]


def _in_order(rows: Sequence[Sequence[Cell | str]], keys: Sequence[float]) -> list[Sequence[Cell | str]]:
    return [rows[place] for place in sorted(range(len(rows)), key=keys.__getitem__)]
