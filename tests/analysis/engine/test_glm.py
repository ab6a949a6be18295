"""The solver of logistic and Poisson models: against statsmodels, on hard data, and under separation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import linalg, optimize
from scipy.special import expit

from analysis.diagnostics.separation import separation_of
from analysis.engine import newton
from analysis.inference.terms import term_table
from analysis.pipeline.features import Unsupported
from problems import Problem
from tests.builders import dataset_of, edge_cases, fit
from tests.random_glms import counts, random_glm


def assert_agrees(model, rel):
    ours, twin = model.fit(), model.twin()
    rows = [row for row in ours.per_coefficient if not row.case]
    assert {model.twin_name(row): row.estimate for row in rows} == pytest.approx(
        twin.params.to_dict(), rel=rel
    )
    assert {model.twin_name(row): row.se for row in rows} == pytest.approx(twin.bse.to_dict(), rel=rel)
    assert (ours.model.deviance, ours.model.df_residual) == pytest.approx((twin.deviance, twin.df_resid))


@pytest.mark.parametrize("seed", range(40, 60))
def test_random_models_agree_with_statsmodels(seed):
    assert_agrees(random_glm(seed), 1e-7)


@pytest.mark.parametrize("seed", [0, 3])
def test_a_fit_that_starts_from_a_sample_agrees_too(seed, monkeypatch):
    monkeypatch.setattr("analysis.passes.BLOCK_VALUES", 0)  # So that threads share its blocks.
    assert_agrees(random_glm(seed, 40_000), 1e-6)


def separable(design, sides):
    """By linear programming: the cases that some direction moves towards their own end, and none away."""
    ends = np.flatnonzero(sides)
    bounds = [(None, None)] * design.shape[1] + [(0, 1)] * len(ends)
    inner = np.hstack([design[sides == 0], np.zeros(((sides == 0).sum(), len(ends)))])
    outer = np.hstack([-sides[ends, None] * design[ends], np.eye(len(ends))])
    gains = np.append(np.zeros(design.shape[1]), -np.ones(len(ends)))
    best = optimize.linprog(gains, outer, np.zeros(len(ends)), inner, np.zeros(len(inner)), bounds)
    return ends[best.x[design.shape[1] :] > 0.5]


def sparse_table(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(12, 60))
    frame = pd.DataFrame({"g": random.choice(list("abcd"), size), "h": random.choice(list("uv"), size)})
    frame = frame.assign(x=random.normal(5, 2, size).round(seed % 3), z=random.normal(size=size))
    linear = random.choice([0.5, 1, 4]) * (frame.x - 5) / 2 + 2 * (frame.g == "a") - 2 * (frame.g == "b")
    family = "poisson" if seed % 4 == 0 else "binomial"
    y = random.poisson(np.exp(linear / 2 - 1.5)) if family == "poisson" else random.binomial(1, expit(linear))
    formula = random.choice(
        ["x", "x + z", "x + g", "x + z + g + h", "g * h", "x * g", "x * h + g", "0 + x + g"]
    )
    return frame.assign(y=y), f"y ~ {formula}", family


def check_separation(seed):
    frame, formula, family = sparse_table(seed)
    if frame.y.nunique() == 1:
        return
    ours = fit(dataset_of(frame), formula, family=family)
    design = ours.matrix.block(ours.core, weighted=False)[:-1].T + ours.matrix.centre[:-1]
    design = design[:, ours.structure.kept].round(12)
    assert ours.model.rank == np.linalg.matrix_rank(design)
    sides = np.where(frame.y == 0, -1.0, 1.0 if family == "binomial" else 0.0)
    separated = separable(design, sides)
    assert ours.separated.tolist() == separated.tolist()
    rest, y = np.delete(design, separated, axis=0), np.delete(frame.y.to_numpy(), separated)
    rank = np.linalg.matrix_rank(rest) if len(rest) else 0
    finite = np.array(
        [np.linalg.matrix_rank(np.vstack([rest, unit])) == rank for unit in np.eye(len(design.T))]
    )
    table = ours.coefficients.iloc[ours.structure.kept]
    assert table["estimate"].notna().tolist() == table["p"].notna().tolist() == finite.tolist()
    assert bool(separation_of(ours)) == bool(len(separated))
    if finite.any() and len(rest) > rank and np.abs(ours.linear[ours.core]).max() < 30:
        columns, count = np.hstack([rest[:, finite], linalg.orth(rest[:, ~finite], 1e-9)]), finite.sum()
        twin = sm.GLM(y, columns, family=ours.family.distribution).fit(tol=1e-13)
        assert table["estimate"][finite].tolist() == pytest.approx(twin.params[:count], rel=1e-5, abs=1e-7)
        assert table["se"][finite].tolist() == pytest.approx(twin.bse[:count], rel=1e-4)
        assert ours.model.deviance == pytest.approx(twin.deviance, abs=1e-7)


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.PerfectSeparationWarning")
def test_separation_is_found_exactly_and_the_finite_coefficients_are_kept():
    for seed in range(120):
        check_separation(seed)


def test_separation_names_its_term_and_cases():
    frame = counts()
    frame.loc[frame.g == "a", "answer"] = "no"  # The baseline, which takes the intercept with it.
    result = fit(dataset_of(frame), "answer ~ x + g + z")
    cases = (np.flatnonzero(frame.g == "a") + 1).tolist()
    separation = separation_of(result)
    assert separation.headline == f"Separation: g predicts {len(cases)} cases perfectly."
    assert separation.cases.startswith(f"Cases {cases[0]}, {cases[1]}, ")
    assert separation.cases.endswith("with g a, never have answer = yes.")
    assert "With another baseline" in separation.consequence
    assert [row.name for row in result.per_coefficient if row.estimate is None] == [
        "Intercept",
        "g[b]",
        "g[c]",
    ]
    assert result.test(result.spec.terms[1:2]) is None
    predicted = result.predict(result.dataset)
    assert np.isnan(predicted.fit).tolist() == (frame.g == "a").tolist()
    assert "separation" in predicted.why[cases[0] - 1]


def test_complete_separation_blames_only_the_term_that_does_it():
    frame = counts()
    result = fit(dataset_of(frame.assign(y=frame.z > 0.2)), "y ~ x + z + g", family="binomial")
    assert separation_of(result).headline == "Separation: z predicts every case perfectly."
    assert result.coefficients[["estimate", "se", "p"]].isna().all(axis=None)
    assert (result.model.deviance, result.model.rank) == (0, 5)


def test_a_flagged_case_is_no_separation():
    result = fit(dataset_of(counts()), "answer ~ x", flagged=[3])
    assert separation_of(result) is None
    assert "infinite" in result.per_coefficient[-1].why_undefined


@pytest.mark.parametrize("wild", [1e3, 1e9])
def test_one_wild_value_on_the_right_side_changes_nothing(wild):
    """R stops early here, with a slope of about 1 over the wild value."""
    frame = counts()
    frame.loc[0, ["x", "answer"]] = wild, "yes"
    twin = sm.Logit((frame.answer[1:] == "yes") * 1, sm.add_constant(frame.x[1:])).fit(disp=0)
    table = fit(dataset_of(frame), "answer ~ x").coefficients
    assert table[["estimate", "se"]].to_numpy() == pytest.approx(np.column_stack([twin.params, twin.bse]))


def test_a_case_far_on_the_wrong_side_has_its_whole_deviance():
    random = np.random.default_rng(0)
    x = np.append(random.normal(size=5000), 60)
    y = np.append(random.binomial(1, expit(2 * x[:-1])), 0)

    def deviance(b):
        return 2 * np.logaddexp(0, (1 - 2 * y) * (b[0] + b[1] * x)).sum()

    best = optimize.minimize(deviance, [0, 1], method="Nelder-Mead", options={"xatol": 1e-8})
    result = fit(dataset_of({"x": x, "y": y}), "y ~ x", family="binomial")
    assert [*result.coefficients["estimate"], result.model.deviance] == pytest.approx(
        [*best.x, best.fun], 1e-5
    )


def test_wild_counts_weights_and_predictors_reach_the_maximum():
    """The start may be far too high, and a count may have a mean too small to be held."""
    for seed in range(60):
        random = np.random.default_rng(seed)
        x, w = random.standard_cauchy((200, 3)), np.exp(random.normal(size=200) * 4 * (seed % 2))
        y = np.append(10**6, random.poisson(np.exp((x[1:] @ random.normal(size=3)).clip(-30, 3))))
        frame = pd.DataFrame(x, columns=list("abc")).assign(y=y, w=w)
        result = fit(dataset_of(frame), "y ~ a + b + c", family="poisson", weights="w")
        x = sm.add_constant(x)
        errors = w * (y - np.exp(x @ result.coefficients["estimate"].to_numpy()))
        assert (np.abs(errors @ x) < 1e-6 * (np.abs(errors) @ np.abs(x))).all(), seed


def test_units_and_origins_do_not_matter():
    frame = counts()
    usual = fit(dataset_of(frame), "y ~ x + g", family="quasipoisson").per_coefficient[1]
    for scale in (1e-12, 1e12):
        moved = dataset_of(frame.assign(x=frame.x * 1e3 + 1.7e9, y=frame.y * scale))
        row = fit(moved, "y ~ x + g", family="quasipoisson").per_coefficient[1]
        assert (row.estimate * 1e3, row.t) == pytest.approx((usual.estimate, usual.t), rel=1e-7)


def test_a_saturated_table_has_its_tests():
    # The log odds ratio of a 2 × 2 table, with Woolf's standard error.
    table = dataset_of({"a": list("ppqq"), "b": list("uvuv"), "n": [30, 10, 15, 25]})
    result = fit(table, "n ~ a * b", family="poisson")
    row = result.per_coefficient[-1]
    assert (row.estimate, row.se) == pytest.approx((np.log(5), (1 / 30 + 1 / 10 + 1 / 15 + 1 / 25) ** 0.5))
    assert result.model.deviance == 0
    assert np.isnan(result.per_case.studentized).all()


def test_a_fit_that_does_not_converge_shows_no_numbers(monkeypatch):
    monkeypatch.setattr(newton, "MAX_STEPS", 2)
    with pytest.raises(Problem, match="does not converge"):
        fit(dataset_of(counts()), "answer ~ x")


@pytest.mark.parametrize(
    ("formula", "family", "problem"),
    [
        ("x ~ z", "binomial", "x is 2 in case 2, so it is not a yes or no"),
        ("I(x / 8) ~ z", "binomial", "not a count, so the standard errors would be wrong"),
        ("y ~ z", "poisson", "y is 3.1 in case 1, which is not a count"),
        ("I(x - 2) ~ z", "poisson", "is -1 in case 1, so it is not a count"),
        ("k ~ z", None, "has 3 of them, not two"),
        ("I(x > 0) ~ z", "binomial", "the same in every case"),
        ("x ~ z:offset(y)", "poisson", "An offset is added to the terms"),
        ("x ~ offset(g)", "poisson", "holds categories"),
        ("cbind(x, z) ~ y", "binomial", "written as a share"),
    ],
)
def test_a_response_that_the_family_cannot_explain_is_refused(formula, family, problem):
    with pytest.raises(Problem, match=problem):
        fit(edge_cases(), formula, family=family)


def test_nothing_of_least_squares_is_offered():
    with pytest.raises(Unsupported, match="has no sums of squares"):
        term_table(fit(dataset_of(counts()), "answer ~ x"))


def test_an_offset_in_least_squares_is_taken_from_the_response():
    ours, twin = (
        fit(dataset_of(counts()), "y ~ x + offset(t)"),
        sm.formula.ols("I(y - t) ~ x", counts()).fit(),
    )
    assert ours.coefficients["se"].tolist() == pytest.approx(twin.bse.tolist())
    assert (ours.model.r_squared, ours.model.aic) == pytest.approx((twin.rsquared, twin.aic + 2))
    for fitted in (ours.per_case.fitted, ours.predict(ours.dataset).fit):
        assert fitted == pytest.approx((twin.fittedvalues + counts().t).to_numpy())


def test_least_squares_on_two_values_has_no_prediction_interval():
    ours = fit(dataset_of(counts()), "answer ~ x", family="gaussian")
    twin = sm.formula.ols("I(1 * (answer == 'yes')) ~ x", counts()).fit()
    predicted = ours.predict(ours.dataset)
    assert (ours.family.name, predicted.scale) == ("Linear probability model", "P(answer = yes)")
    assert predicted.ci_low == pytest.approx(twin.get_prediction().conf_int()[:, 0])
    assert np.isnan(predicted.pi_low).all()


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize("separated", [None, "f07", "f00"])
def test_categories_that_enter_by_their_codes_agree_with_their_columns(family, separated, monkeypatch):
    monkeypatch.setattr(newton, "SAMPLE_ABOVE", 5_000)
    monkeypatch.setattr(newton, "CASES_PER_COLUMN", 50)
    random, size = np.random.default_rng(3), 6_000
    firms, years = random.integers(40, size=size), random.integers(4, size=size)
    frame = pd.DataFrame({"x": random.normal(50, 2, size), "w": random.integers(1, 4, size) * 1.0})
    frame = frame.assign(firm=[f"f{firm:02}" for firm in firms], year=[f"y{year}" for year in years])
    frame["o"] = random.normal(0, 0.3, size)
    linear = 0.2 * (frame.x - 50) + random.normal(0, 0.5, 40)[firms] + 0.1 * years + frame.o
    frame["y"] = random.poisson(np.exp(linear)) if family == "poisson" else random.binomial(1, expit(linear))
    frame.loc[frame.firm == separated, "y"] = 0
    frame.loc[::50, "x"] = np.nan
    formula = "y ~ year + x + firm + offset(o)"
    ours = fit(dataset_of(frame), formula, family=family, weights="w", flagged=(2,))
    assert ours.likelihood(ours.core).coded

    rest = frame.drop(1).dropna().query("firm != @separated")
    options = {"family": ours.family.distribution, "offset": rest.o, "var_weights": rest.w}
    twin = sm.GLM.from_formula("y ~ year + x + firm", rest, **options).fit(tol=1e-12)
    (slope,) = (row for row in ours.per_coefficient if row.name == "x")
    assert (slope.estimate, slope.se) == pytest.approx((twin.params["x"], twin.bse["x"]), rel=1e-6)
    assert ours.model.deviance == pytest.approx(twin.deviance)
    assert ours.per_case.leverage[rest.index] == pytest.approx(twin.get_hat_matrix_diag(), rel=1e-5)
    assert len(ours.separated) == len(frame.drop(1).dropna()) - len(rest)
    smaller = sm.GLM.from_formula("y ~ year + firm", rest, **options).fit(tol=1e-12)
    kept = ours.encoding.columns_of([None, ours.spec.terms[0], ours.spec.terms[2]])
    deviance, _ = newton.least_deviance(ours.likelihood(ours.core).of_columns(kept))
    assert deviance == pytest.approx(smaller.deviance)
