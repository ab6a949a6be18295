"""Previews for a generalized linear model, whose every neighbour needs a fit of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.dataset import Column, Floats, Ints
from analysis.engine.glm import GlmFit
from analysis.engine.likelihood import Likelihood
from analysis.engine.newton import NoConvergence, least_deviance
from analysis.model.spec import Term

PASSES = 8  # What one such fit costs, in passes over its cases.
NO_FIT = "That model would not converge."


class Neighbours:
    """The changes in adjusted D² on some rows, which may be a sample, or those that have another column."""

    def __init__(self, fit: GlmFit, rows: Ints, loses: bool) -> None:
        # The fit keeps this, so to keep the fit would be a cycle, and hold its memory past its use.
        self.spec, self.encoding, self.model = fit.spec, fit.encoding, fit.model
        self.rows, self.likelihood = rows, fit.likelihood(rows)
        model, intercept = fit.model, fit.spec.intercept
        self.deviance, self.rank = model.misfit, fit.structure.rank
        self.null = model.null_misfit / (model.n - intercept)
        if not np.array_equal(rows, fit.core):
            self.deviance, self.rank = least_deviance(self.likelihood)
        if loses:
            alone = self.likelihood.of_columns([0] if intercept else [])
            self.null = least_deviance(alone)[0] / (len(rows) - intercept)

    def adding(self, column: Column) -> float | str:
        values = column.values[self.rows]
        if column.dictionary is None:
            centre = np.array([np.median(values) if self.spec.intercept else 0.0])
        else:
            levels = np.flatnonzero(np.bincount(values))[int(self.spec.intercept) :]
            centre = np.zeros(len(levels))
        known = self.likelihood

        def block(some: Ints | slice) -> Floats:
            new = values[some] - centre if column.dictionary is None else values[some] == levels[:, None]
            own = known.block(some)
            return np.vstack([own[:-1], new, own[-1]])

        centres = np.concatenate([known.centre[:-1], centre, [0.0]])
        wider = replace(known, block=block, centre=centres, coded=None)
        return self._change(wider.held(), adds=True)

    def dropping(self, terms: Sequence[Term]) -> float | str:
        encoding = self.encoding
        kept = np.setdiff1d(range(len(encoding.columns)), encoding.columns_of(terms))
        return self._change(self.likelihood.of_columns(kept.tolist()), adds=False)

    def _change(self, other: Likelihood, adds: bool) -> float | str:
        count = len(self.rows)
        try:
            deviance, rank = least_deviance(other)
        except NoConvergence:
            return NO_FIT
        if max(rank, self.rank) >= count:
            return "With it there would be as many coefficients as cases."
        if adds and rank == self.rank:
            return "It adds nothing: it is constant, or the terms in the model amount to it."
        if not self.null > 1e-12 * self.model.null_misfit / self.model.n:
            return "Too few cases have a value of it."
        return (self.deviance / (count - self.rank) - deviance / (count - rank)) / self.null
