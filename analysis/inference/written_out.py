"""A fit as plain arrays, from which another program can fit the same model."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from analysis.dataset import Floats, Mask
from analysis.engine.coefficients import coefficient_directions
from analysis.engine.fit import Fit, analysis
from analysis.grammar.expression import display_name
from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.wording.phrases import listed
from problems import Problem

MAX_CELLS = 250_000_000  # Two gigabytes, of which statsmodels makes several copies.


@dataclass(frozen=True, eq=False)
class WrittenOut:
    """Of the cases in the fit. A flagged case has its indicator, and what is not estimable is left out."""

    names: list[str]
    columns: Floats  # Cases × names.
    intercept: bool
    response_name: str
    response: Floats
    weights: Floats | None
    offset: Floats | None
    distribution: str  # As statsmodels names it; empty for least squares.
    fixes_dispersion: bool
    has_error: Mask  # For each name, as is the next.
    infinite: Mask
    separated: str  # A warning, if a term's coefficient is infinite.
    df: float
    covariance: Floats | None  # Only a robust one.
    covariance_name: str
    covariance_text: str
    overall_test: tuple[float, float]  # Wald's F and its p, under a robust covariance.


@analysis()
def written_out(fit: Fit) -> WrittenOut:
    spec, sample, rows, width = fit.spec, fit.sample, fit.sample.rows, len(fit.encoding.columns)
    assert spec.response
    kept = np.array([row.estimate is not None or row.infinite for row in fit.per_coefficient])
    coefficients = list(compress(fit.per_coefficient, kept))
    if not coefficients:
        raise Problem("No coefficient of this model can be estimated.", "Add a predictor that varies.")
    if len(rows) * len(coefficients) > MAX_CELLS:
        raise Problem(
            f"statsmodels would need {len(rows):,} cases × {len(coefficients):,} columns in memory at once.",
            "Use coefficients() and cases(), or a filter.",
        )
    places = np.flatnonzero(kept[:width])
    flagged = np.searchsorted(rows, sample.flagged[kept[width:]])
    columns, done = np.zeros((len(rows), len(coefficients))), 0
    for _, block in replace(fit.matrix, centre=np.zeros(width + 1)).blocks(rows, weighted=False):
        columns[done : (done := done + block.shape[1]), : len(places)] = block[places].T
    columns[flagged, len(places) + np.arange(len(flagged))] = 1.0

    robust = spec.covariance.robust and not fit.model.why_untestable
    test = fit.overall_test if robust else None
    separated = [row.name for row in coefficients if row.infinite and row.case is None]
    return WrittenOut(
        names=_distinct([row.name for row in coefficients]),
        columns=columns,
        intercept=spec.intercept,
        response_name=display_name(sample.outcome),
        response=sample.used_response,
        weights=sample.weights_of(rows),
        offset=None if sample.offset is None else sample.offset[rows],
        distribution=spec.family.distribution_name if isinstance(spec.family, GeneralizedLinear) else "",
        fixes_dispersion=spec.family.fixes_dispersion,
        has_error=np.array([row.se is not None for row in coefficients]),
        infinite=np.array([row.infinite for row in coefficients]),
        separated=f"Separation takes {listed(separated)} to infinity, so the values in params mean nothing."
        if separated
        else "",
        df=fit.df,
        covariance=_covariance(fit, kept[:width], columns[flagged, : len(places)]) if robust else None,
        covariance_name=spec.covariance.name,
        covariance_text=f"Standard errors are {spec.covariance.description(fit)}.",
        overall_test=(test.f, test.p) if test else (np.nan, np.nan),
    )


def _covariance(fit: Fit, kept: Mask, flagged: Floats) -> Floats:
    """A flagged case's coefficient is its response less its prediction, so it moves against that."""
    directions = np.zeros((len(kept), fit.solution.rank))
    directions[fit.solution.kept] = coefficient_directions(fit)
    directions = np.vstack([directions[kept], -flagged @ directions[kept]])
    covariance: Floats = directions @ fit.spec.covariance.matrix(fit) @ directions.T
    return covariance


def _distinct(names: list[str]) -> list[str]:
    """A column may be called "Intercept", so a repeated name gets a prime."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)
