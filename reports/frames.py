"""The coefficients, the cases and the history as DataFrames of plain values, for a notebook."""

import numpy as np
import pandas as pd

from analysis.dataset import Dataset, Ints
from analysis.pipeline.result import Result
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import conformed
from analysis.preparation.prepared import prepared
from reports.history import change_texts
from reports.model_tables import CASE_HEADINGS
from reports.prediction_tables import FIGURES as PREDICTED
from reports.prediction_tables import remark
from workspace.access import Workspace
from workspace.history.steps import spec_of, steps_of, visible_spec, whole_specs_of
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store

FIGURES = ["estimate", "se", "t", "p", "ci_low", "ci_high"]
STEP_FIGURES = ["adj_r_squared", "sigma", "adj_d_squared", "deviance"]


def coefficients_frame(fit: Result) -> pd.DataFrame:
    """`case` is that of a flagged case's row, by which it joins to the cases."""
    rows = fit.per_coefficient
    table = fit.coefficients[FIGURES].copy()
    table.insert(0, "name", [row.name for row in rows])
    return table.assign(
        term=pd.Series([row.term.name if row.term else None for row in rows]),
        case=pd.array([row.case for row in rows], "Int64"),
        why_undefined=[row.why_undefined for row in rows],
    )


def cases_frame(fit: Result, positions: Ints, rows: int) -> pd.DataFrame:
    """A row for each of a frame's. `positions` has each case's place in it, held out or not."""
    table = fit.cases[list(CASE_HEADINGS)].set_axis(positions[fit.dataset.cases - 1])
    table.insert(0, "label", fit.dataset.labels(np.arange(len(fit.dataset))))
    table = table.reindex(range(rows))
    numbers = pd.Series(np.arange(1, len(positions) + 1), positions)
    table.insert(0, "case", numbers if len(numbers) == rows else numbers.astype("Int64"))
    return table


def predictions_frame(fit: Result, new: Dataset) -> pd.DataFrame:
    """In the response's own units, as the page gives them."""
    shown = on_original_scale(fit, fit.predict(conformed(fit, new)))
    table = pd.DataFrame({name: getattr(shown, name) for name in PREDICTED})
    table.attrs["scale"] = f"median {shown.scale}" if shown.median else shown.scale
    return table.assign(
        extrapolated=shown.extrapolated, remark=[remark(shown, row) for row in range(len(new))]
    )


def history_frame(store: Store, workspace: Workspace) -> pd.DataFrame:
    steps = steps_of(store, workspace)
    specs = [visible_spec(store, workspace, spec) for spec in whole_specs_of(store, workspace)]
    labelled = prepared(dataset_of(store, workspace), spec_of(store, workspace, workspace.step))
    changes = change_texts(store, workspace, steps, labelled)
    records = [
        {"step": step.number, "parent": step.parent, "change": changes[step.number], "formula": spec.formula}
        | {"family": spec.family.key, "n": step.n}
        | {name: getattr(step.figures, name) for name in STEP_FIGURES}
        | {"note": step.note, "starred": step.starred, "current": step.number == workspace.step}
        for step, spec in zip(steps, specs, strict=True)
    ]
    return pd.DataFrame(records).astype(
        {"parent": "Int64", "n": "Int64"} | dict.fromkeys(STEP_FIGURES, "float")
    )
