"""Random logistic and Poisson models against R's glm, car and sandwich, in one run of Rscript."""

import json
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from analysis.inference.deviance import deviance_rows
from analysis.inference.terms import variance_inflation
from tests.random_glms import random_glm

SEEDS = range(40)


@cache
def model_of(seed):
    """One in three has an aliased column."""
    model = random_glm(seed)
    aliased = seed % 3 == 0 and " a" in model.formula
    return replace(model, formula=model.formula + " + twice") if aliased else model


@pytest.fixture(scope="module")
def from_r(need, tmp_path_factory):
    need(shutil.which("Rscript"), "R")
    folder, models = tmp_path_factory.mktemp("glm"), []
    for seed in SEEDS:
        model = model_of(seed)
        flags = {f"flag{case}": (model.frame.index == case) * 1 for case in model.flagged}
        model.frame.assign(**flags).drop(index=list(model.omitted)).to_csv(
            folder / f"{seed}.csv", na_rep="NA"
        )
        formula = " + ".join([model.full_formula, *flags])
        own = {"formula": formula, "family": model.family, "weighted": bool(model.weights)}
        models.append(own | {"file": str(folder / f"{seed}.csv")})
    (folder / "models.json").write_text(json.dumps(models))
    command = ["Rscript", Path(__file__).with_name("glm_oracle.R"), folder / "models.json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def close(expected, rel=1e-6, slack=1e-7):
    """R leaves an infinite indicator at about 20, which moves the other figures in the eighth digit."""
    return pytest.approx(np.array(expected, float), rel=rel, abs=slack, nan_ok=True)


def name_in_r(row):
    return f"flag{row.case}" if row.case else row.name.replace("[", "").replace("]", "")


def in_our_order(fit, theirs, key):
    names = [name.replace("(Intercept)", "Intercept") for name in theirs["names"]]
    values = np.atleast_1d(theirs[key]).tolist()
    if len(values) < len(names):
        names = [name for name, b in zip(names, theirs["estimates"], strict=True) if b is not None]
    by_name = dict(zip(names, values, strict=True))
    return np.array([by_name.get(name_in_r(row)) for row in fit.per_coefficient], float)


@pytest.mark.parametrize("seed", SEEDS)
def test_coefficients_and_the_model(from_r, seed):
    fit, theirs = model_of(seed).fit(), from_r[seed]
    table, model = fit.coefficients, fit.model
    at_an_end = fit.family.sides(fit.sample.response[fit.sample.flagged]) != 0
    finite = np.append(np.ones(len(fit.encoding.columns), bool), ~at_an_end)
    for ours, key in (("estimate", "estimates"), ("se", "se"), ("p", "p")):
        assert table[ours].to_numpy() == close(np.where(finite, in_our_order(fit, theirs, key), np.nan))
    figures = [model.n, model.df_residual, model.deviance, model.null_deviance, model.aic, model.bic]
    assert np.array(figures, float) == close(theirs["summary"])
    if theirs["vif"] and not model_of(seed).flagged:
        assert list(variance_inflation(fit).values()) == close(theirs["vif"])


@pytest.mark.parametrize("seed", SEEDS)
def test_cases_and_predictions(from_r, seed):
    fit, theirs = model_of(seed).fit(), from_r[seed]
    ordinary = np.isin(fit.sample.rows, fit.core)
    for key in ("fitted", "leverage", "studentized", "cook"):
        assert getattr(fit.per_case, key)[fit.core] == close(np.array(theirs[key], float)[ordinary])
    predicted = fit.predict(fit.dataset)
    margin = stats.t.ppf(0.975, fit.df) * np.array(theirs["link_se"])
    assert predicted.ci_low[fit.core] == close(fit.family.mean(theirs["link"] - margin)[ordinary])
    assert np.isnan(predicted.pi_low).all()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("errors", ["hc1", "hc3"])
def test_robust_errors(from_r, seed, errors):
    model = model_of(seed)
    if errors == "hc3" and model.flagged:
        return  # sandwich divides by 1 less the flagged case's leverage.
    fit = model.fit(standard_errors=errors)
    columns = len(fit.encoding.columns)
    assert fit.coefficients["se"][:columns].to_numpy() == close(
        in_our_order(fit, from_r[seed], errors)[:columns]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_likelihood_ratio_tests_of_terms(from_r, seed):
    model, theirs = model_of(seed), from_r[seed]
    rows = deviance_rows(model.fit())
    places = [theirs["terms"].index(row.term.name) for row in rows] if len(rows) > 1 else [0]
    # R's refits stop at glm's usual tolerance.
    # Its flags are terms, which come in their turn; and car has its own way with aliased columns.
    for kind in [*([] if model.flagged else ["type1"]), *([] if "twice" in model.formula else ["type2"])]:
        falls = [getattr(row, kind) for row in rows]
        deviances, chances = (np.array(theirs[key], float, ndmin=1)[places] for key in (kind, f"{kind}_p"))
        assert [fall.deviance if fall else 0 for fall in falls] == close(deviances, slack=1e-4)
        assert [fall.test.p if fall else np.nan for fall in falls] == close(chances, slack=1e-3)
