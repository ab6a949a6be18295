"""The tables of validation: models' errors on cases that they were not fitted to."""

from collections.abc import Sequence
from dataclasses import replace

from analysis.comparing.folds import CrossValidation
from analysis.wording.phrases import cases_text
from reports.compare_tables import scores_table
from reports.table import Table
from workspace.history.scores import Scoring

FITTED_BEFORE = "Models had already been fitted to these cases, so the scores may be too kind."
SCORED_BEFORE = "Other scores on these cases had been seen, so this is no fair test of a later choice."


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
