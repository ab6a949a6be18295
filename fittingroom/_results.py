"""A step's model as statsmodels results. analysis/inference/written_out.py says what the design holds.

statsmodels fits it. A robust covariance is the application's, put where statsmodels keeps its own: its
sandwiches differ in their factors, and cannot all take weights, panels or a case that is fitted exactly.
"""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, WLS

from fittingroom._process import Problem


def results_of(design: Mapping[str, Any], index: "pd.Index[Any]") -> Any:
    columns = pd.DataFrame(design["columns"], index, design["names"], copy=False)
    response = pd.Series(design["response"], index, name=design["response_name"])
    with warnings.catch_warnings():
        # They are of duplicate columns, of which there are none, and of separation, which `fit` reports.
        warnings.simplefilter("ignore")
        wrapped = (_generalized if design["distribution"] else _least_squares)(design, response, columns)
    results = wrapped._results
    results.use_t = bool(np.isfinite(design["df"]))
    if design["covariance"] is not None:
        _use_covariance(results, design)
    # Only here is an error withheld. NaN in the covariance would spoil every test of the other coefficients.
    with np.errstate(all="ignore"):
        errors = np.sqrt(np.diag(results.cov_params()))
    results._cache["bse"] = np.where(design["has_error"], errors, np.nan)
    for method in ("predict", "get_prediction"):
        setattr(results, method, partial(_predict_by_name, getattr(type(results), method), results))
    return wrapped


def _predict_by_name(predict: Any, results: Any, exog: Any = None, *arguments: Any, **options: Any) -> Any:
    """Without a formula, statsmodels would take any frame's columns by their places."""
    if hasattr(exog, "columns"):
        names = results.model.exog_names
        if not set(names) <= set(exog.columns):
            raise Problem(
                "These results have no formula, so they need a column for each coefficient.",
                "To predict from a frame like your own, call room.predict(frame).",
            )
        exog = exog[names]
    return predict(results, exog, *arguments, **options)


def _least_squares(design: Mapping[str, Any], response: "pd.Series[float]", columns: pd.DataFrame) -> Any:
    weights, intercept = design["weights"], design["intercept"]
    if design["offset"] is not None:
        response = response - design["offset"]
    if weights is None:
        model = OLS(response, columns, hasconst=intercept)
    else:
        model = WLS(response, columns, weights, hasconst=intercept)
    # Its usual pseudo-inverse takes columns for duplicates if they differ greatly in size, or lie far from 0.
    count = columns.shape[1]
    model.df_model, model.df_resid = float(count - intercept), float(len(columns) - count)
    fitted = model.fit(method="qr")
    q, inverse = _factors(model.wexog)
    model.rank, model.pinv_wexog = count, inverse @ q.T
    model.normalized_cov_params = fitted._results.normalized_cov_params = inverse @ inverse.T
    return fitted


def _generalized(design: Mapping[str, Any], response: "pd.Series[float]", columns: pd.DataFrame) -> Any:
    family, count = getattr(families, design["distribution"])(), columns.shape[1]
    options = {"offset": design["offset"], "var_weights": design["weights"]}
    model = GLM(response, columns, family, hasconst=design["intercept"], **options)
    model.df_model, model.df_resid = count - 1, len(columns) - count
    scale = None if design["fixes_dispersion"] else "X2"
    # On an orthonormal basis of the columns it converges however they are scaled.
    basis, back = _factors(model.exog)
    rough = GLM(model.endog, basis, family, hasconst=False, **options)
    start = back @ rough.fit(rough.fit().params, maxiter=10, tol=1e-13).params
    fitted = model.fit(start, maxiter=1, wls_method="qr", scale=scale)
    _, inverse = _factors(model.exog * np.sqrt(model.weights)[:, None])
    fitted._results.normalized_cov_params = inverse @ inverse.T
    return fitted


def _factors(columns: Any) -> tuple[Any, Any]:
    """Q, and the inverse of R."""
    q, r = np.linalg.qr(columns)
    return q, solve_triangular(r, np.eye(len(r)))


def _use_covariance(results: Any, design: Mapping[str, Any]) -> None:
    # An infinite coefficient keeps its classical variance, which is too vast for any test of it to succeed.
    vast = np.where(design["infinite"], np.diag(results.cov_params()), 0.0)
    results.cov_params_default = design["covariance"] + np.diag(vast)
    results.cov_type = design["covariance_name"]
    results.cov_kwds = {"description": design["covariance_text"]}
    if results.use_t:
        results.df_resid_inference = design["df"]
    if not design["distribution"]:
        results._cache["fvalue"], results._cache["f_pvalue"] = design["overall_test"]
