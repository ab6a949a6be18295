"""The figures that describe a least-squares fit as a whole."""

import math

import numpy as np
from scipy import special

from analysis.engine.r_factor import Solution
from analysis.inference.wald import NO_PREDICTOR, wald_statistic
from analysis.model.spec import ModelSpec
from analysis.pipeline.fixed_effects import fixed_effects, within_r_squared
from analysis.pipeline.records import MEANINGS, ModelSummary, Statistic
from analysis.pipeline.result import Result
from analysis.pipeline.sample import Sample
from analysis.wording.formats import DASH, number, percent
from analysis.wording.phrases import p_phrase

NEARLY_ONE = math.nextafter(1.0, 0.0)  # Only an exact fit has an R² of 1.


def f_test(ss: float, df: int, rss: float, df_residual: int) -> tuple[float, float] | tuple[None, None]:
    """F and its p-value for a sum of squares."""
    if not (df and df_residual and rss):
        return None, None
    f = (ss / df) / (rss / df_residual)
    return f, float(special.fdtrc(df, df_residual, f))


def summarise(
    spec: ModelSpec, sample: Sample, core: Solution, whole: Solution, flags: int, hidden: int = 0
) -> ModelSummary:
    n, rank = len(sample.rows), core.rank + flags + hidden
    df_model, df_residual = rank - spec.intercept, n - rank
    rss = core.rss if df_residual else 0.0
    effects = whole.effects[int(spec.intercept) :]
    # Adding up the parts keeps a tiny R² from drowning in 1 - rss / tss.
    explained = float(effects @ effects) + (max(whole.rss - rss, 0.0) if flags else 0.0)
    if explained < whole.negligible**2:
        explained = 0.0
    tss = explained + rss
    r_squared = explained / tss if tss else 0.0
    adjusted = 1 - (1 - r_squared) * (n - spec.intercept) / df_residual if df_residual else None
    f, f_p = f_test(explained, df_model, rss, df_residual)
    aic = bic = None
    if rss:
        r_squared = min(r_squared, NEARLY_ONE)
        adjusted = adjusted and min(adjusted, NEARLY_ONE)
        # As R's logLik.lm: sigma counts as a parameter, and weights scale the density.
        log_weights = 0.0 if sample.weights is None else float(np.log(sample.weights[sample.rows]).sum())
        deviance = n * (math.log(2 * math.pi * rss / n) + 1) - log_weights
        aic, bic = deviance + 2 * (rank + 1), deviance + math.log(n) * (rank + 1)
    return ModelSummary(
        spec.formula,
        n,
        rank,
        df_model,
        df_residual,
        tss,
        rss,
        r_squared,
        adjusted,
        math.sqrt(rss / df_residual) if df_residual else None,
        f,
        f_p,
        aic,
        bic,
    )


def headline(fit: Result) -> list[Statistic]:
    model = fit.model
    why = model.why_untestable or NO_PREDICTOR
    statistics = []
    for key, write in (("r_squared", percent), ("adj_r_squared", percent), ("sigma", number)):
        (name, meaning), value = MEANINGS[key], getattr(model, key)
        statistics.append(Statistic(name, write(value), why if value is None else meaning))
    effects = fixed_effects(fit.spec, fit.encoding)
    if effects and len(fit.spec.terms) > 1 and (within := within_r_squared(fit, effects)) is not None:
        meaning = f"Of the variation within each {effects.name}, the share that the other terms account for."
        statistics.insert(2, Statistic("within R²", percent(within), meaning))
    if model.f is None:
        return [*statistics, Statistic("F", DASH, why)]
    if fit.spec.covariance.robust:
        return [*statistics, wald_statistic(fit)]
    name, value = f"F({model.df_model:,}, {model.df_residual:,})", f"{number(model.f)}, {p_phrase(model.f_p)}"
    tested = "the predictors and the flagged cases' indicators" if len(fit.indicated) else "the predictors"
    return [*statistics, Statistic(name, value, f"Tests whether {tested} together do better than none.")]
