"""The tables of validation: models' errors on cases that they were not fitted to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from analysis.comparing.folds import CrossValidation
from analysis.comparing.holdout import Score, Scores
from analysis.wording.formats import fixed, number, percent
from analysis.wording.phrases import cases_text
from reports.compare_tables import Best, Write, ranked_cells
from reports.table import Cell, Heading, Table
from workspace.history.scores import Scoring

FITTED_BEFORE = "Models had already been fitted to these cases, so the scores may be too kind."
SCORED_BEFORE = "Other scores on these cases had been seen, so this is no fair test of a later choice."
NONE_SHARED = "No held-out case can be predicted by every one of these models."
ONE_STEP = (
    "A model with a lag or a difference of the response is given the true earlier values, so it is scored "
    "only that far ahead: an easier task than a forecast of all these cases."
)
# A field of a Score: its heading, how it is written, which is best, and why it may be undefined.
FIGURES: dict[str, tuple[Heading, Write, Best | None, str]] = {
    "rmse": (
        Heading("RMSE", "Root mean squared error, in the response's units."),
        number,
        min,
        "",
    ),
    "relative_rmse": (
        Heading("RMSE %", "The RMSE as a percentage of the mean response."),
        percent,
        min,
        "Percentages need a response that is never negative.",
    ),
    "mae": (Heading("MAE", "The mean size of the errors, in the response's units."), number, min, ""),
    "mape": (
        Heading("MAPE", "The mean size of the errors, each as a percentage of its own case's response."),
        percent,
        min,
        "MAPE needs a response that is always above 0.",
    ),
    "r_squared": (
        Heading("R²", "The share of squared error saved over predicting the mean. It can be negative."),
        percent,
        None,
        "There is nothing to explain.",
    ),
    "deviance": (
        Heading(
            "Mean deviance", "What the fit minimises, for each case. For a yes or no, twice the log loss."
        ),
        number,
        min,
        "Some of its predictions lie outside the response's range.",
    ),
    "auc": (
        Heading("AUC", "The chance that an event is given a higher probability than a non-event."),
        partial(fixed, decimals=3),
        max,
        "It needs both events and non-events.",
    ),
}
SHOWN = {
    "amounts": ["rmse", "relative_rmse", "mae", "mape", "r_squared"],
    "counts": ["rmse", "relative_rmse", "mae", "deviance"],
    "probabilities": ["rmse", "deviance", "auc"],
}
PREDICTED = Heading("Predicts", "Cases within its filter, with no missing value or unseen level.")


def scores_table(scores: Scores, names: Sequence[str], title: str = "Scores on the hold-out") -> Table:
    """The best figure of each kind is in bold."""
    columns = [[Cell(name) for name in names]]
    shown = {key: FIGURES[key] for key in SHOWN[scores.kind]}
    for key, (_, write, best, undefined) in shown.items():
        figures = [_figure(score, key, undefined) for score in scores.scores]
        columns.append(ranked_cells(figures, write, best))
    columns.append([Cell(f"{score.predicted:,}", score.why) for score in scores.scores])
    headings = [Heading("Model", numeric=False), *(heading for heading, *_ in shown.values()), PREDICTED]
    used = cases_text(scores.cases)
    if scores.shared < scores.cases:
        used = f"{scores.shared:,} of the {used}: those that the models can all predict"
    notes = [f"Unweighted errors in {scores.response}, on {used}." if scores.shared else NONE_SHARED]
    notes += [
        f"{name} predicts none. {score.why}".strip()
        for name, score in zip(names, scores.scores, strict=True)
        if not score.predicted
    ]
    if scores.kind == "probabilities":
        notes.append("For probabilities the RMSE is the root of the Brier score.")
    if scores.one_step:
        notes.append(ONE_STEP)
    return Table(title, headings, list(zip(*columns, strict=True)), notes)


def _figure(score: Score, key: str, undefined: str) -> float | str:
    if score.rmse is None:
        return NONE_SHARED if score.predicted else score.why or NONE_SHARED
    figure: float | None = getattr(score, key)
    return undefined if figure is None else figure


def folds_table(validation: CrossValidation, names: Sequence[str]) -> Table:
    table = scores_table(validation.scores, names, f"{validation.folds:,}-fold cross-validation")
    notes = [f"The cases are split {validation.folding}, and each fold is predicted from the others."]
    if validation.folding.kind == "time":
        notes[0] += " Later cases help to predict earlier ones: to judge a forecast, hold out the last part."
    notes += table.notes
    if validation.folding.by and not all(score.predicted for score in validation.scores.scores):
        notes.append("To score a model that has a level for each of those, split the cases another way.")
    return replace(table, notes=notes)


def scoring_table(scoring: Scoring) -> Table:
    title = f"Hold-out of {cases_text(scoring.held)} {scoring.split}"
    table = scores_table(scoring.scores, [f"Step {step}" for step in scoring.steps], title)
    notes = list(table.notes)
    if scoring.fitted_before:
        notes.append(FITTED_BEFORE)
    if scoring.scored_before:
        notes.append(SCORED_BEFORE)
    return replace(table, notes=notes)
