"""Every table, plot and analysis of an awkward logistic or Poisson model gives sense, or a Problem."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from analysis.comparing.comparison import compare_models
from analysis.findings.ranking import worth_a_look
from analysis.grammar.formula import parse_variable
from analysis.influence.fragility import overturn
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.glm_families import FAMILIES
from analysis.pipeline.notes import model_notes
from analysis.prediction.new_cases import held_inputs
from analysis.prediction.profiles import predictor_inputs
from analysis.search.candidates import make_pool
from analysis.search.previews import cost_of_dropping, gains
from analysis.search.run import Rule, search
from figures.added_variable import added_variable_figure
from figures.diagnostics.binned import binned_figure, calibration_figure, roc_figure
from figures.effects import profiler_figure
from figures.fitted_curve import fitted_curve_figure
from figures.influence import dfbetas_figure, influence_figure
from figures.leverage import leverage_figure
from figures.matrix import ON_PAPER, matrix_figure, response_figure
from figures.points import NO_ROWS, choose_drawn
from figures.studentized import studentized_figure
from problems import Problem
from reports import compare_tables, glm_tables
from reports.collinearity import collinearity_remarks, overlap_table
from reports.equations import equations_table
from reports.model_tables import cases_table, coefficients_table
from reports.saved_columns import saved_columns
from reports.search_tables import path_table, subsets_table
from reports.sentences import sentences_table
from reports.table import plain_text
from tests.awkward import awkward_data, awkward_fit

pytestmark = pytest.mark.filterwarnings("error")
RESPONSES = {
    "binomial": ["coin", "g", "x > 4", "lone", "z/5"],
    "quasibinomial": ["z/5"],
    "poisson": ["z", "coin", "same"],
    "quasipoisson": ["z", "y"],
}
TABLES = [
    *[coefficients_table, sentences_table, equations_table, overlap_table, glm_tables.deviance_table],
    *[glm_tables.term_tests_table, glm_tables.margins_table, glm_tables.confusion_table],
]
NONSENSE = re.compile(r"\b(nan|None|inf)\b(?! of)|R²(?! on|[.:]|\b is for)")


def awkward_glm(seed):
    random = np.random.default_rng(seed)
    dataset = awkward_data(random)
    while True:
        family = str(random.choice([*RESPONSES, "binomial"]))
        response = parse_variable(random.choice(RESPONSES[family]), dataset)
        offsets = (parse_variable("log(x)"),) if random.random() < 0.25 else ()
        spec = awkward_fit(random, dataset).spec
        terms = tuple(term for term in spec.terms if response not in term.members)
        with suppress(Problem):
            own = replace(spec, response=response, family=FAMILIES[family], offsets=offsets, terms=terms)
            return fit_model(dataset, own)


def figures_of(fit):
    drawn, column = choose_drawn(fit), len(fit.encoding.columns) - 1
    yield from (lambda draw=draw: draw(fit) for draw in (binned_figure, calibration_figure, roc_figure))
    if fit.spec.terms:
        yield lambda: matrix_figure(fit)
        yield lambda: response_figure(fit, NO_ROWS, None, 2, 2, ON_PAPER)
    for draw in (fitted_curve_figure, studentized_figure, leverage_figure, influence_figure):
        yield lambda draw=draw: draw(drawn)
    for draw in (added_variable_figure, dfbetas_figure):
        yield lambda draw=draw: draw(drawn, column)
    for against in fit.sample.variables.values():
        yield lambda against=against: binned_figure(fit, against)
    if predictor_inputs(fit):
        yield lambda: profiler_figure(
            fit, {name: own.typical for name, own in held_inputs(fit).items()}, predictor_inputs(fit)
        )


def texts_of(fit):
    yield from model_notes(fit)
    yield from (f"{own.value} {own.explanation}" for own in fit.headline)
    yield from (f"{own.headline} {own.evidence}" for own in worth_a_look(fit))
    yield plain_text(cases_table(fit, fit.sample.rows))
    for make in TABLES:
        with suppress(Problem):
            yield plain_text(make(fit))
    for draw in figures_of(fit):
        with suppress(Problem):
            figure = draw()
            yield f"{figure.description} {figure.caption}"
            for cloud in figure.clouds:
                list(cloud.positions())
    with suppress(Problem):
        yield from (f"{own.headline} {own.detail}" for own in collinearity_remarks(fit))
    with suppress(Problem):
        pool = make_pool(fit.dataset, fit.spec)
        names = [term.name for term in pool.terms]
        yield from (
            plain_text(path_table(search(pool, Rule(way)), names)) for way in ("stepwise", "backward")
        )
        yield plain_text(subsets_table(search(pool, Rule("subsets")), Rule("subsets"), names))
    with suppress(Problem):
        comparison = compare_models(
            [fit_model(fit.dataset, replace(fit.spec, terms=fit.spec.terms[:-1])), fit]
        )
        for make in (compare_tables.fit_table, compare_tables.tests_table, compare_tables.side_by_side_table):
            yield plain_text(make(comparison, ["One", "Two"]))


def check(seed):
    fit = awkward_glm(seed)
    for text in texts_of(fit):
        assert not NONSENSE.search(text), text
    previews = [*gains(fit).values(), *(cost_of_dropping(fit, [term]) for term in fit.spec.terms)]
    assert all(own.why_undefined if own.change is None else np.isfinite(own.change) for own in previews)
    assert all(row.p is not None or row.why_undefined for row in fit.per_coefficient)
    assert len(saved_columns(fit.dataset, {1: fit})) > len(fit.dataset.columns)
    with suppress(Problem):
        overturn(fit, len(fit.encoding.columns) - 1, "sign")


@pytest.mark.parametrize("seed", range(40))
def test_everything_gives_sense_or_a_problem(seed):
    check(seed)
