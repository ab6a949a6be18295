"""The model with some cases and without them."""

import numpy as np

from analysis.dataset import Ints
from analysis.model.edits import RestoreCases
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from problems import Problem


def fit_without(fit: Result, rows: Ints) -> Result:
    """What omitting these rows would give."""
    within = fit.sample.used.copy()
    within[rows] = False
    return fit_model(fit.dataset, fit.spec, within)


def with_and_without(fit: Result, rows: Ints) -> tuple[Result, Result]:
    """In the first fit they are ordinary cases, even those that the model flags or omits."""
    marked = np.intersect1d(
        rows, np.concatenate([fit.sample.flagged, fit.sample.omitted]), assume_unique=True
    )
    restored = RestoreCases(tuple(fit.dataset.cases[marked].tolist())).apply(fit.spec, fit.dataset)
    whole = fit_model(fit.dataset, restored) if len(marked) else fit
    if not whole.sample.used[rows].any():
        raise Problem(
            "None of the selected cases can be in this model.", "They are filtered out, or lack a value."
        )
    return whole, fit_without(whole, rows)
