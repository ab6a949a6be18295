"""The edit that best answers a bend or a thickening, chosen by trying it on the cases studied."""

from dataclasses import dataclass

import numpy as np

from analysis.building.edits import ChangeForm, ReexpressResponse
from analysis.building.reexpression import reexpression_of
from analysis.building.standard_errors import SetErrors
from analysis.dataset import Dataset
from analysis.engine.fit import Fit
from analysis.findings.study import Study
from analysis.grammar.expression import Expression, Name, call, formula_text
from analysis.model.edits import AddTerms, Edit
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import HC3
from analysis.pipeline.fitting import fit_model
from problems import Problem


@dataclass(frozen=True)
class TakeLogs(Edit):
    """Replaces columns by their logs, as the response or in any term."""

    columns: tuple[str, ...]

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        for name in map(Name, self.columns):
            logged = str(call("log", name))
            edit = ReexpressResponse(logged) if name == spec.response else ChangeForm(logged, str(name))
            spec = edit.apply(spec, dataset)
        return spec


@dataclass(frozen=True)
class Remedy:
    label: str
    edit: Edit


def straightening(study: Study, variable: Expression | None, strength: float) -> Remedy | None:
    """For a bend in a predictor or, given None, in the predicted values."""
    fit = study.fit
    remedies = _logs(fit, fit.spec.response)
    if variable is not None:
        square = formula_text(call("^", variable, 2.0))
        own = [Remedy("Add its square", AddTerms(square)), *_logs(fit, variable)]
        # A new response changes what every coefficient means, so it is not offered for one predictor of many.
        remedies = own + remedies if len(fit.spec.predictors) == 1 else own
    return _best(study, remedies, strength / 2)


def evening(study: Study, strength: float) -> Remedy | None:
    """For a spread that changes with the predicted value."""
    spec = study.fit.spec
    remedies = _logs(study.fit, spec.response)
    if len(spec.predictors) == 1:
        remedies += _logs(study.fit, spec.response, *spec.predictors)
    robust = Remedy("Use robust errors", SetErrors(HC3.key))
    return _best(study, remedies, strength / 2) or (None if spec.covariance.robust else robust)


def _logs(fit: Fit, *variables: Expression | None) -> list[Remedy]:
    """Offered only for plain columns, and only where no case would be lost."""
    columns = [fit.dataset.columns[v.column] for v in variables if isinstance(v, Name)]
    if len(columns) < len(variables) or not all(
        column.kind == "number" and column.values[fit.sample.rows].min() > 0 for column in columns
    ):
        return []
    names = tuple(column.name for column in columns)
    return [Remedy(f"Use log({names[0]})" if len(names) == 1 else "Take logs of both", TakeLogs(names))]


def _best(study: Study, remedies: list[Remedy], least_gain: float) -> Remedy | None:
    """By AIC on the scale of the present response."""
    fit = study.fit
    within = np.zeros(len(fit.dataset), bool)
    within[study.rows] = True

    def aic(edit: Edit | None) -> float:
        try:
            spec = edit.apply(fit.spec, fit.dataset) if edit else fit.spec
            trial = fit_model(fit.dataset, spec, within)
        except Problem:
            return np.inf
        scale = reexpression_of(trial) if spec.response != fit.spec.response else None
        if trial.model.aic is None:
            return -np.inf if trial.model.df_residual else np.inf
        return trial.model.aic - 2 * ((scale and scale.log_jacobian) or 0.0)

    scores = [aic(remedy.edit) for remedy in remedies]
    if not scores or min(scores) > aic(None) - least_gain:
        return None
    return remedies[int(np.argmin(scores))]
