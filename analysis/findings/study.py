"""The residuals of some of a fit's cases, held so that cases, columns and weights can be tried quickly."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.dataset import Floats, Ints, Mask, largest, sampled_rows
from analysis.diagnostics.residuals import judged_rows, weighted_residuals
from analysis.engine.fit import Fit

# Any pattern big enough to report is unmistakable in this many cases.
MAX_CASES = 20_000
MAX_CELLS = 1_000_000
MAX_OUTLIERS = 5


@dataclass(frozen=True, eq=False)
class Study:
    """Arrays have an entry for each of `rows`, and carry the root of its weight."""

    fit: Fit
    rows: Ints
    root_weights: Floats
    basis: Floats  # Orthonormal, columns × cases.
    residual: Floats

    @property
    def df(self) -> int:
        return len(self.rows) - len(self.basis)

    @cached_property
    def rss(self) -> float:
        return float(self.residual @ self.residual)

    @property
    def sampled(self) -> bool:
        return len(self.rows) < len(judged_rows(self.fit))

    @property
    def testable(self) -> bool:
        return self.df >= 4 and self.rss > 1e-18 * self.fit.model.rss

    @cached_property
    def slack(self) -> Floats:
        """One less the leverage; infinite where the fit is forced, so that nothing is made of the case."""
        slack = 1 - np.einsum("ij,ij->j", self.basis, self.basis)
        return np.where(slack > 1e-9, slack, np.inf)

    def unexplained(self, columns: Floats) -> Floats:
        """What the model leaves of some columns, given unweighted."""
        weighted = columns * self.root_weights
        left: Floats = weighted - (weighted @ self.basis.T) @ self.basis
        return left

    def keeping(self, kept: Mask) -> "Study":
        some = Study(self.fit, self.rows[kept], self.root_weights[kept], self.basis, self.residual[kept])
        return some._on(self.basis[:, kept])

    def adding(self, columns: Floats) -> "Study":
        """`columns` come from `unexplained`."""
        return self._on(np.vstack([self.basis, orthonormal(columns)]))

    def weighted(self, roots: Floats) -> "Study":
        scaled = replace(self, root_weights=self.root_weights * roots, residual=self.residual * roots)
        return scaled._on(self.basis * roots)

    def _on(self, columns: Floats) -> "Study":
        basis = orthonormal(columns)
        return replace(self, basis=basis, residual=self.residual - (basis @ self.residual) @ basis)


def orthonormal(columns: Floats) -> Floats:
    """A basis for columns whose lengths are at most about 1. What is next to nothing is dropped."""
    sizes, turn = np.linalg.eigh(columns @ columns.T)
    real = sizes > 1e-12
    basis: Floats = (turn[:, real] / np.sqrt(sizes[real])).T @ columns
    return basis


def study_of(fit: Fit) -> Study:
    """All the judged cases, or a fixed random sample of them with the most extreme."""
    rows, rank = judged_rows(fit), fit.solution.rank
    most = max(min(MAX_CASES, MAX_CELLS // max(rank, 1)), 3 * rank)
    if len(rows) > most:
        extreme = largest(np.abs(fit.per_case.studentized), MAX_OUTLIERS, above=4)
        rows = np.union1d(sampled_rows(rows, most), extreme)
    directions = fit.solution.directions(fit.matrix.block(rows))
    roots = np.ones(len(rows)) * fit.sample.root_weights(rows)
    study = Study(fit, rows, roots, directions, weighted_residuals(fit)[rows])
    return study if len(rows) == len(fit.core) else study._on(directions)
