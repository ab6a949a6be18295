"""What the model would be with a variable on each rung of the ladder of powers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.building.edits import ChangeForm, ReexpressResponse
from analysis.building.forms import LADDER, form_in, on_rung
from analysis.building.reexpression import Link
from analysis.dataset import Floats, sampled_rows
from analysis.grammar.expression import Expression
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import evaluate
from analysis.model.edits import Edit
from analysis.model.spec import ModelSpec
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result
from problems import Problem

PREVIEWED_CASES = 400


@dataclass(frozen=True, eq=False)
class Preview:
    """Residuals of some cases, against the predictor or, for the response, the predicted values."""

    fit: Result
    across: Floats
    residuals: Floats
    lost: int  # Cases of the present model that this one cannot use.
    regained: int
    keeps_order: bool
    aic: float | None  # With the response on its original scale.


@dataclass(frozen=True, eq=False)
class Rung:
    power: float
    form: Expression
    edit: Edit
    preview: Preview | Problem
    aic_gap: float | None  # Above the best of the rungs that use the same cases as the variable itself.


def ladder_of(
    present: Result, base: Expression, response: bool, fit_of: Callable[[ModelSpec], Result]
) -> list[Rung]:
    if response:
        present.family.require(Feature.NORMAL_ERRORS)
    values = numbers_of(evaluate(base, present.dataset))
    found: list[tuple[float, Expression, Edit, Preview | Problem]] = []
    for power in LADDER:
        form = on_rung(base, power)
        edit = ReexpressResponse(str(form)) if response else ChangeForm(str(form), str(base))
        try:
            fit = fit_of(edit.apply(present.spec, present.dataset))
            predictor = None if response else form_in(fit.spec, base)
            found.append((power, form, edit, _preview(present, fit, values, power, predictor)))
        except Problem as problem:
            found.append((power, form, edit, problem))
    previews = {power: preview for power, _, _, preview in found if isinstance(preview, Preview)}
    # A rung can only lose cases, so the same count means the same cases.
    most = max((preview.fit.model.n for preview in previews.values()), default=0)
    aics = {power: p.aic for power, p in previews.items() if p.aic is not None and p.fit.model.n == most}
    if any(preview.fit.model.why_untestable for preview in previews.values()):
        aics = {}
    return [Rung(*own, aics[own[0]] - min(aics.values()) if own[0] in aics else None) for own in found]


def _preview(
    present: Result, fit: Result, base: Floats, power: float, predictor: Expression | None
) -> Preview:
    rows = sampled_rows(fit.core, PREVIEWED_CASES)
    errors = fit.prediction_errors(rows)
    residuals = errors.error * fit.sample.root_weights(rows) if fit.model.misfit else np.zeros(len(rows))
    used = base[fit.sample.rows]
    low, high = used.min(), used.max()
    keeps_order = low >= 0 if power == 2 else power != -1 or not low < 0 < high
    aic = fit.model.aic
    if fit.supports(Feature.DEVIANCE) and aic is None and present.model.dispersion:
        aic = fit.model.misfit / present.model.dispersion + 2 * fit.model.rank  # Its quasi-likelihood form.
    if predictor is None and aic is not None:
        with np.errstate(all="ignore"):
            aic -= 2 * (Link(power=power) if power else Link("log")).log_slope(used)
        aic = aic if math.isfinite(aic) and keeps_order else None
    # With no predictor the predictions differ only by rounding.
    across = errors.predicted if fit.spec.terms else fit.dataset.cases[rows].astype(np.float64)
    return Preview(
        fit,
        across if predictor is None else fit.sample.variables[predictor].values[rows],
        residuals,
        int(np.count_nonzero(present.sample.used & ~fit.sample.used)),
        int(np.count_nonzero(fit.sample.used & ~present.sample.used)),
        bool(keeps_order),
        aic,
    )
