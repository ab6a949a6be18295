"""The figures of a report's first page, against refits by statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis.pipeline.fitting import fit_model
from analysis.pipeline.glm_families import Poisson
from analysis.prediction.main_effects import effect_test, main_effects
from analysis.prediction.misses import misses_of
from figures import static
from reports.documents.as_html import as_html
from reports.documents.composition import STARTING_POINTS, Composition, started
from reports.documents.disclosures import disclosures
from reports.documents.report import Choice, report_of
from reports.documents.summary import summary_blocks
from tests.awkward import awkward_data, awkward_fit
from tests.builders import dataset_of, fit, spec_of
from workspace.history.step import Figures, Step

random = np.random.default_rng(8)
FRAME = pd.DataFrame({"x": random.gamma(4, size=41), "g": random.choice(list("aabc"), 41)})
FRAME["y"] = np.exp(FRAME.x / 3 + (FRAME.g == "b") / 5 + random.normal(size=41) / 9)
MODEL = "np.log(y) ~ x + I(x**2) + g"


def our_fit():
    return fit(dataset_of(FRAME), "log(y) ~ x + I(x^2) + g")


def test_the_typical_error_is_of_cases_left_out_in_the_responses_units():
    predicted = [smf.ols(MODEL, FRAME.drop(at)).fit().predict(FRAME.loc[[at]]).item() for at in FRAME.index]
    errors, misses = (FRAME.y - np.exp(predicted)).abs(), misses_of(our_fit())
    expected = errors.median(), errors.quantile(0.9), np.sqrt((errors**2).mean()), (errors / FRAME.y).median()
    assert (misses.median, misses.ninetieth, misses.root_mean_square, misses.median_share) == pytest.approx(
        expected
    )


def test_an_effect_moves_every_term_of_its_predictor_between_its_quartiles():
    ours, theirs = our_fit(), smf.ols(MODEL, FRAME).fit()
    number, category = main_effects(ours)
    new = pd.DataFrame({"x": FRAME.x.quantile([0.25, 0.75]), "g": FRAME.g.mode()[0]})
    assert number.predicted.fit == pytest.approx(np.exp(theirs.predict(new)).tolist())
    assert effect_test(ours, number).f == pytest.approx(
        theirs.compare_f_test(smf.ols("np.log(y) ~ g", FRAME).fit())[0]
    )
    assert category.along.text(category.ends[1]) == "b"


def test_a_predictor_that_fixed_effects_absorb_does_not_hide_the_others():
    frame = FRAME.assign(size=FRAME.g.map({"a": 1.0, "b": 7.0, "c": 9.0}) + 0.5)
    frame = pd.concat([frame, frame[frame.g != "a"]], ignore_index=True)
    (effect,) = main_effects(fit(dataset_of(frame), "y ~ g + size + x"))
    slope = np.diff(effect.predicted.fit) / np.diff(effect.ends)
    assert slope == pytest.approx(smf.ols("y ~ g + x", frame).fit().params["x"])


def test_overdispersion_is_a_doubt_and_is_stated_once():
    data = dataset_of(FRAME.assign(count=np.random.default_rng(1).negative_binomial(1, 0.1, 41)))
    model = fit_model(data, replace(spec_of(data, "count ~ x"), family=Poisson()))
    said = " ".join(f"{own.lead} {own.text}" for own in [*disclosures({1: model}, None, False)][1:])
    assert said.count("overdispersed") == said.partition("Also note.")[0].count("overdispersed") == 1


def test_a_flag_is_given_no_credit_for_the_variation_of_its_case():
    frame = FRAME.assign(y=FRAME.y.mask(FRAME.index == 0, 200))
    share = smf.ols("y ~ x", frame.drop(0)).fit().rsquared
    _, accuracy, *_ = summary_blocks(fit(dataset_of(frame), "y ~ x", flagged=[1]))
    assert f"{share:.0%} of the variation in y, among the cases that are not flagged" in accuracy.text


def test_the_probability_of_a_rare_event_never_reads_as_zero():
    frame = pd.DataFrame({"g": ["a", "b"] * 10_000, "y": ["yes"] * 4 + ["no", "yes"] + ["no"] * 19_994})
    blocks = summary_blocks(fit(dataset_of(frame), "y ~ g"))
    table = next(own for own in blocks if hasattr(own, "cells"))
    assert "from 0.020% to 0.030%" in table.cells[0][1].text


def test_a_number_with_equal_quartiles_is_not_compared_at_a_freak_value():
    frame = FRAME.assign(children=[0] * 34 + [1] * 3 + [2] * 3 + [9])
    assert main_effects(fit(dataset_of(frame), "y ~ children"))[0].ends == (0, 2)


@pytest.mark.parametrize("seed", range(15))
def test_any_model_makes_a_report_with_no_undefined_figure_or_broken_equation(seed, monkeypatch):
    monkeypatch.setattr(static, "_png", lambda _: b"")
    random = np.random.default_rng(seed)
    model = awkward_fit(random, dataset := awkward_data(random))
    composition = started(Composition(), list(STARTING_POINTS.values())[seed % 3], 1)
    choice = Choice(
        "Any", [Step(1, figures=Figures.of(model.model))], {1: model.spec}, composition=composition
    )
    text = as_html(report_of(dataset, choice)).partition("<main>")[2]
    assert [words for words in (" nan", " inf ", "None.", "more)", "cannot be drawn") if words in text] == []
