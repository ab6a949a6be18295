"""Cross-validation and hold-outs. Oracle: statsmodels, refitted fold by fold."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

from analysis.comparing.folds import Folding, cross_validate, fold_numbers, foldings_for
from analysis.comparing.holdout import score_models
from analysis.grammar.expression import Name
from analysis.pipeline.fitting import fit_model
from problems import Problem
from reports.validation import folds_table
from tests.builders import dataset_of, edge_cases, fit
from tests.random_panels import ordered_fit, random_panel
from workspace.history.splits import usual_split


def usable(panel):
    return panel.frame.drop(index=[*panel.flagged, *panel.omitted]).dropna(subset=["a", "g", "firm"])


def errors_by(frame, folds, predict):
    return pd.concat([held.y - predict(frame.drop(held.index), held) for _, held in frame.groupby(folds)])


@pytest.mark.parametrize("seed", range(4))
def test_whole_clusters_are_left_out_and_errors_are_in_the_responses_units(seed):
    panel = random_panel(seed).with_terms("a + g + twice")
    frame, plain = usable(panel), panel.fit(cluster="firm")
    logged = ordered_fit(plain.dataset, "log(y) ~ b", flagged=panel.flagged)
    validation = cross_validate([logged, plain], 100)
    assert (validation.folds, validation.folding) == (frame.firm.nunique(), Folding("clusters", Name("firm")))
    predictors = [
        lambda rest, held: np.exp(smf.ols("np.log(y) ~ b", rest).fit().predict(held)),
        lambda rest, held: (
            smf.wls("y ~ a + g", rest, weights=rest.w if panel.weights else 1).fit().predict(held)
        ),
    ]
    for score, predict in zip(validation.scores.scores, predictors, strict=True):
        errors = errors_by(frame, "firm", predict)
        rmse = np.sqrt((errors**2).mean())
        assert (score.rmse, score.mae) == approx((rmse, errors.abs().mean()))
        assert (score.relative_rmse, score.mape) == approx(
            (rmse / frame.y.mean(), (errors / frame.y).abs().mean())
        )
    assert cross_validate([logged], 5).scores.response == "y"


def test_a_pooled_and_a_fixed_effects_model_are_split_so_that_both_are_scored():
    pooled, fixed = (
        random_panel(0).with_terms(terms).fit(cluster="firm") for terms in ("a", "a + factor(firm)")
    )
    assert all(score.rmse for score in cross_validate([pooled, fixed], 5).scores.scores)
    assert (usual_split(pooled.spec).kind, usual_split(pooled.spec, fixed.spec).kind) == (
        "clusters",
        "random",
    )


@pytest.mark.parametrize(("response", "back"), [("diff(log(y))", 1), ("diff(log(y), 4)", 4)])
def test_a_difference_is_scored_in_the_columns_units_beside_a_model_of_its_level(response, back):
    y = pd.Series(np.exp(np.random.default_rng(0).normal(0.1, 0.2, 30).cumsum()))
    whole = dataset_of(pd.DataFrame({"t": np.arange(30), "y": y}))
    fits = [ordered_fit(whole.take(np.arange(24)), own, time="t") for own in ("y ~ t", f"{response} ~ 1")]
    scores = score_models(fits, whole, np.arange(24, 30))
    errors = (y - y.shift(back) * np.exp(np.log(y[:24]).diff(back).mean()))[24:]
    assert (scores.response, scores.one_step) == ("y", True)
    assert scores.scores[1].rmse == approx(np.sqrt((errors**2).mean()))
    assert all(score.rmse for score in cross_validate(fits, 3).scores.scores)


def test_as_many_folds_as_cases_is_press():
    ours = fit(edge_cases(), "y ~ x + z")
    assert cross_validate([ours], 8).scores.scores[0].rmse ** 2 * 8 == approx(ours.press)


def test_folds_are_even_and_keep_clusters_and_times_together():
    panel = random_panel(0).with_terms("a + g")
    ours, frame = panel.fit(time="year", panel="firm", cluster="firm"), panel.frame
    by_cluster, by_time, at_random = (
        pd.Series(fold_numbers(ours.dataset, ours.sample.rows, 4, own), frame.index[ours.sample.rows])
        for own in foldings_for([ours])
    )
    assert set(by_cluster.groupby(frame.firm).nunique()) == set(by_time.groupby(frame.year).nunique()) == {1}
    assert by_time.groupby(frame.year).first().is_monotonic_increasing
    assert (
        np.ptp(at_random.value_counts()) <= 1
        and np.ptp(by_cluster.groupby(frame.firm).first().value_counts()) <= 1
    )


def test_no_case_of_a_fold_shapes_the_fit_that_predicts_it():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"t": np.arange(60), "x": np.arange(60.0) ** 2, "y": random.normal(size=60)})
    frame = frame.assign(
        z=frame.x.mask(frame.t % 7 == 3), g=random.choice(list("abcde"), 60, p=[0.3, 0.3, 0.2, 0.1, 0.1])
    )

    def predict(rest, held):
        def design(own):
            common = rest.g.value_counts()[lambda counts: counts >= 9].index
            columns = [
                own.z.fillna(rest.z.median()) * own.t,
                own.z.isna() * own.t,
                *(own.g == level for level in common),
            ]
            return np.column_stack([own.t * 0 + 1, *columns]).astype(float)

        return sm.OLS(rest.y, design(rest)).fit().predict(design(held))

    ours = ordered_fit(dataset_of(frame), "y ~ fill(z):t + lump(g, 9)", "t")
    errors = errors_by(frame, frame.t // 20, predict)
    assert cross_validate([ours], 3).scores.scores[0].rmse == approx(np.sqrt((errors**2).mean()))


def test_fixed_effects_cannot_predict_a_new_cluster_and_do_not_spoil_the_others():
    panel = random_panel(0)
    fits = [panel.with_terms(terms).fit(cluster="firm") for terms in ("a", "a + firm")]
    validation = cross_validate(fits, 5, Folding("clusters", Name("firm")))
    assert [score.rmse is None for score in validation.scores.scores] == [False, True]
    assert "B predicts none. No case in the fit has firm" in " ".join(folds_table(validation, "AB").notes)
    pooled, within = cross_validate(fits, 5, Folding()).scores.scores
    assert within.rmse and pooled.rmse and foldings_for(fits[1:])[0] == Folding()


def test_a_logistic_model_is_scored_by_its_probabilities():
    panel = replace(random_panel(0, "binomial"), omitted=()).with_terms("a + g")
    frame = usable(panel).assign(y=lambda own: own.yes)
    errors = errors_by(
        frame, "firm", lambda rest, held: smf.logit("y ~ a + g", rest).fit(disp=0).predict(held)
    )
    ours = cross_validate([panel.fit(cluster="firm")], 100).scores.scores[0]
    assert ours.rmse == approx(np.sqrt((errors**2).mean()))


def test_the_last_part_is_predicted_one_step_ahead_without_its_omitted_cases():
    frame = (
        usable(random_panel(0)).sort_values("day").reset_index(drop=True).assign(day=lambda own: own.index)
    )
    whole, rows = dataset_of(frame), np.arange(120, len(frame))
    ours = ordered_fit(whole, "y ~ lag(y) + a", "day", omitted=[130])
    scores = score_models([fit_model(whole.take(np.arange(120)), ours.spec)], whole, rows)
    frame["before"] = frame.y.shift()
    errors = (frame.y - smf.ols("y ~ before + a", frame[:120]).fit().predict(frame))[120:].drop(129)
    assert (scores.one_step, scores.scores[0].rmse) == (True, approx(np.sqrt((errors**2).mean())))


@pytest.mark.parametrize(
    ("formulas", "folds", "said"), [(["y ~ x"], 1, "from 2 to"), (["y ~ x", "z ~ x"], 2, "responses differ")]
)
def test_bad_requests_are_named(formulas, folds, said):
    with pytest.raises(Problem, match=said):
        cross_validate([fit(edge_cases(), formula) for formula in formulas], folds)
