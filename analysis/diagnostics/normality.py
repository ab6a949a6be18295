"""Studentized residuals beside their Normal scores, with an envelope."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.dataset import Floats
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.result import Result, per_fit
from problems import Problem

ENVELOPE_POINTS = 120


@dataclass(frozen=True, eq=False)
class NormalQuantiles:
    scores: Floats  # For each row of the dataset; NaN where there is no Studentized residual.
    at: Floats  # The scores at which the envelope is given.
    low: Floats
    middle: Floats
    high: Floats
    count: int
    outside: int
    skewness: float


@needs(Feature.NORMAL_ERRORS)
@per_fit
def normal_quantiles(fit: Result) -> NormalQuantiles:
    studentized = fit.per_case.studentized
    rows = np.flatnonzero(~np.isnan(studentized))
    count = len(rows)
    if count < 3:
        raise Problem("Too few cases have a Studentized residual.", "Drop a term, or keep more cases.")
    rows = rows[np.argsort(studentized[rows])]
    ordered, scores = studentized[rows], np.full(len(studentized), np.nan)
    offset = 3 / 8 if count <= 10 else 1 / 2  # As R's ppoints.
    scores[rows] = own = special.ndtri((np.arange(1, count + 1) - offset) / (count + 1 - 2 * offset))

    places = np.arange(count)
    if count > ENVELOPE_POINTS:
        places = np.unique(np.searchsorted(own, np.linspace(own[0], own[-1], ENVELOPE_POINTS)))
    # The k-th of n uniform values is Beta(k, n + 1 - k). Every case gets the same small chance of
    # straying (Aldor-Noiman and others 2013), so that the whole plot strays under one time in twenty.
    chance = 0.05 / math.log(count) ** 2
    shares = special.betaincinv(places + 1, count - places, np.array([[chance / 2], [0.5], [1 - chance / 2]]))
    low, middle, high = special.stdtrit(fit.model.df_residual - 1, shares)
    at = own[places]
    outside = (ordered < np.interp(own, at, low)) | (ordered > np.interp(own, at, high))
    centred = fit.per_case.standardized[rows]
    centred = (centred - centred.mean()) / (centred.std() or 1.0)
    skewness = float((centred * centred) @ centred) / count
    return NormalQuantiles(scores, at, low, middle, high, count, int(outside.sum()), skewness)
