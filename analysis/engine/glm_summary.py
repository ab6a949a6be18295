"""The figures that describe a generalized linear fit as a whole."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from analysis.engine.newton import maximise
from analysis.inference.wald import NO_PREDICTOR, wald_statistic
from analysis.pipeline.records import MEANINGS, ModelSummary, Statistic
from analysis.wording.formats import DASH, fixed, number, percent
from analysis.wording.phrases import p_phrase

if TYPE_CHECKING:
    from analysis.engine.glm import GlmFit

ROUNDING = 1e-11  # Of a deviance, as a share of the null deviance.


def summarise(fit: "GlmFit") -> ModelSummary:
    sample, family, n = fit.sample, fit.family, len(fit.sample.rows)
    # Flagged and separated cases are fitted exactly, and add nothing to either sum.
    rows = np.setdiff1d(fit.core, fit.separated, assume_unique=True) if len(fit.separated) else fit.core
    where = slice(None) if len(rows) == len(fit.dataset) else rows
    deviance = family.deviance(sample.response[where], fit.linear[where], sample.weights_of(where))
    pearson = float(np.square(fit.working_residuals(where)).sum())
    shell = ModelSummary(
        *(fit.spec.formula, n, 0, 0, 0, math.nan, math.nan, math.nan, None, None, None, None, None, None),
        family=family.key,
        errors_need_residuals=fit.spec.covariance.robust or not family.fixes_dispersion,
        null_deviance=_null_deviance(fit),
    )
    rank = fit.structure.rank + len(fit.indicated)
    model = with_deviance(shell, fit.spec.intercept, rank, deviance, family.saturated_likelihood(sample))
    dispersion = None
    if model.df_residual and (not family.fixes_dispersion or family.can_overdisperse(sample)):
        dispersion = pearson / model.df_residual if model.deviance else 0.0
    return replace(model, dispersion=dispersion, all_separated=not len(rows))


def with_deviance(
    model: ModelSummary, intercept: bool, rank: int, deviance: float, saturated: float | None
) -> ModelSummary:
    """The summary of another model of the same cases. `saturated` is the log-likelihood of an exact fit."""
    n, null = model.n, model.null_deviance or 0.0
    if rank == n or deviance < ROUNDING * null:
        deviance = 0.0
    elif abs(deviance - null) < ROUNDING * null:
        deviance = null
    aic = bic = None
    if saturated is not None:
        aic, bic = (deviance - 2 * saturated + price * rank for price in (2.0, math.log(n)))
    share = 1 - deviance / null if null else None
    return replace(
        model,
        rank=rank,
        df_model=rank - intercept,
        df_residual=n - rank,
        aic=aic,
        bic=bic,
        deviance=deviance,
        d_squared=share,
        adj_d_squared=1 - deviance / null * (n - intercept) / (n - rank) if null and n > rank else None,
        dispersion=None,
    )


def _null_deviance(fit: "GlmFit") -> float:
    """With the offset and any intercept, and with flagged cases as ordinary ones."""
    sample, family = fit.sample, fit.family
    rows = slice(None) if len(sample.rows) == len(fit.dataset) else sample.rows
    response, weights = sample.response[rows], sample.weights_of(rows)
    if fit.spec.intercept and sample.offset is not None:
        alone = replace(
            fit.likelihood(sample.rows),
            block=lambda some: np.ones((2, len(response[some]))),
            centre=np.zeros(2),
            coded=None,
        )
        return maximise(alone).deviance
    linear = sample.offsets(rows)
    if fit.spec.intercept:
        linear = float(family.distribution.link(np.average(response, weights=weights)))
    if sample.yes_or_no and sample.offset is None:  # Two kinds of case, so two deviances.
        events = float(response.sum() if weights is None else response @ weights)
        total = len(response) if weights is None else float(weights.sum())
        response, weights = np.array([0.0, 1.0]), np.array([total - events, events])
    return family.deviance(response, np.broadcast_to(linear, len(response)), weights)


def headline(fit: "GlmFit") -> list[Statistic]:
    model, why = fit.model, fit.model.why_untestable
    last = "aic" if fit.family.fixes_dispersion and model.aic is not None else "dispersion"
    statistics = []
    for key, text in (
        ("adj_d_squared", percent(model.adj_d_squared)),
        ("deviance", fixed(model.deviance, 1) if model.misfit >= 100 else number(model.deviance)),
        (last, fixed(model.aic, 1) if last == "aic" else number(model.dispersion, 3)),
    ):
        name, meaning = MEANINGS[key]
        statistics.append(Statistic(name, text, why or meaning if text == DASH else meaning))
    if fit.spec.covariance.robust:
        return [*statistics, wald_statistic(fit)]
    test = fit.fall_test(model.null_misfit - model.misfit, model.df_model)
    if test is None:
        name = "χ²" if fit.family.fixes_dispersion else "F"
        return [*statistics, Statistic(name, DASH, why or NO_PREDICTOR)]
    tested = "the predictors and the flagged cases' indicators" if len(fit.indicated) else "the predictors"
    name, value = test.named(fit.dispersion_df)
    explanation = f"Tests, by the fall in deviance, whether {tested} together do better than none."
    return [*statistics, Statistic(name, f"{number(value)}, {p_phrase(test.p)}", explanation)]
