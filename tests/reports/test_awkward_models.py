"""Random awkward models on random awkward data: every table and sentence gives sense.

A feature may refuse only where the test itself can see a reason for that.
"""

import re
from contextlib import suppress
from dataclasses import astuple, replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from analysis.building.box_cox import box_cox
from analysis.building.ladder import ladder_of
from analysis.case_list import NO_CASES
from analysis.comparing.comparison import compare_models
from analysis.comparing.holdout import score_models
from analysis.diagnostics.residuals import require_residuals
from analysis.findings.ranking import worth_a_look
from analysis.grammar.expression import Name
from analysis.grammar.variables import evaluate
from analysis.influence.fragility import overturn
from analysis.influence.without import with_and_without
from analysis.model.edits import SetFormula
from analysis.model.spec import Term
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.notes import model_notes, sample_notes
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import held_inputs
from analysis.prediction.parallel import parallel_test
from analysis.prediction.profiles import predictor_inputs, profile
from analysis.search.candidates import make_pool
from analysis.search.previews import cost_of_dropping, gains
from analysis.search.run import Rule, search
from analysis.search.shuffles import check_against_noise
from analysis.wording.formats import DASH
from problems import Problem
from reports import compare_tables, conditions, inference_tables, influence_tables, search_tables
from reports.collinearity import collinearity_remarks, overlap_table
from reports.documents import model_section
from reports.documents.document import Paragraph
from reports.model_tables import cases_table, coefficients_table
from reports.prediction_tables import predictions_table
from reports.saved_columns import saved_columns
from reports.sentences import sentences_table
from reports.table import Table
from reports.validation import scores_table
from tests.awkward import awkward_data, awkward_fit

pytestmark = pytest.mark.filterwarnings("error")
SEEDS = range(200)
TABLES = [
    *(sentences_table, overlap_table, influence_tables.influential_table),
    *(inference_tables.terms_table, inference_tables.correlations_table, inference_tables.slopes_table),
]
NONSENSE = re.compile(r"\b(nan|inf|None(?! given| of))\b")


class Trial:
    """A model, the one before it, and the data from which some cases were held out."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.whole = awkward_data(self.random)
        self.held = np.arange(4, len(self.whole), 5)
        dataset = self.whole.take(np.setdiff1d(np.arange(len(self.whole)), self.held))
        self.previous, self.model = (awkward_fit(self.random, dataset) for _ in range(2))

    def features(self):
        """By name, what makes each, and whether it has a reason to refuse this model."""
        model, previous, whole, spec = self.model, self.previous, self.whole, self.model.spec
        exact, response = model.model.rss == 0, model.sample.response
        always = {
            "headline": lambda: [model.headline, sample_notes(model), model_notes(model)],
            "report": lambda: [*model_section.model_section(model)],
            "coefficients": lambda: coefficients_table(model, previous),
            "cases": lambda: cases_table(model, model.sample.rows),
            "remarks": lambda: collinearity_remarks(model),
            "gains": lambda: gains(model),
            "costs": lambda: ["Costs:", *(cost_of_dropping(model, [term]) for term in spec.terms)],
            "findings": lambda: [
                "Found:",
                *((f.headline, f.evidence) for f in worth_a_look(model, previous)),
            ],
            "predictions": lambda: predictions_table(
                model, whole, on_original_scale(model, model.predict(whole))
            ),
            "saved": lambda: [column.name for column in saved_columns(model.dataset, {1: model})],
            "profiles": lambda: [
                "Along:",
                *(profile(model, typical(model), own).along.name for own in predictor_inputs(model)),
            ],
            **{table.__name__: partial(table, model) for table in TABLES},
        }
        removed, shared = model.core[:2], model.sample.used & previous.sample.used
        x, g = (model.dataset.columns[name].values[model.core] for name in "xg")
        lines = SetFormula("y ~ x + g").apply(spec, model.dataset)
        return {name: (make, False) for name, make in always.items()} | {
            "ladder": (
                lambda: [rung.aic_gap or 0 for rung in ladder_of(model, Name("y"), True, refit(model))],
                model.sample.yes_or_no,
            ),
            "Box-Cox": (
                lambda: box_cox(model),
                exact or not spec.intercept or response[model.core].min() <= 0,
            ),
            "conditions": (
                lambda: conditions_of(model),
                exact or model.model.df_residual < 2 or model.sample.yes_or_no,
            ),
            "fragility": (
                lambda: fragility_of(model),
                model.per_coefficient[len(model.encoding.columns) - 1].p is None,
            ),
            "without": (
                lambda: influence_tables.without_table(*with_and_without(model, removed)),
                len(set(response[model.core[2:]])) < 2,
            ),
            "parallel": (
                lambda: astuple(parallel_test(refit(model)(lines), "x", "g"))[2:],
                min(len(set(x[g == level])) for level in (0, 1)) < 3,
            ),
            "compared": (
                lambda: compared([previous, model]),
                any(
                    len(set(fit.sample.response[fit.core[shared[fit.core]]])) < 2 for fit in (previous, model)
                ),
            ),
            "nested": (
                lambda: compared(
                    [model, refit(model)(replace(spec, terms=spec.terms[:-1], flagged=NO_CASES))]
                ),
                not spec.intercept and len(spec.terms) < 2,
            ),
            "search": (
                lambda: searched(model, self.random),
                exact
                or len(spec.terms) < 2
                or not spec.intercept
                or lacks_a_main_effect(spec)
                or spec.covariance.correlated,
            ),
            "scores": (
                lambda: scores_table(score_models([model], whole, self.held), "A"),
                np.isnan(evaluate(spec.response, whole).values[self.held]).all(),
            ),
        }


def lacks_a_main_effect(spec):
    return any(Term((variable,)) not in spec.terms for variable in spec.predictors)


def typical(model):
    return {name: own.typical for name, own in held_inputs(model).items()}


def refit(model):
    return lambda spec: fit_model(model.dataset, spec)


def conditions_of(model):
    require_residuals(model)
    checks = [conditions.straightness(model, own) for own in (None, Name("gappy"), *model.spec.predictors)]
    checks += [conditions.independence(model), conditions.equal_spread(model), conditions.normality(model)]
    return [check.evidence for check in checks]


def fragility_of(model):
    column = len(model.encoding.columns) - 1
    return [
        influence_tables.overturn_text(model, column, goal, overturn(model, column, goal))
        for goal in ("sign", "significance")
    ]


def compared(fits):
    comparison, names = compare_models(fits), list("ABC")[: len(fits)]
    makers = (compare_tables.fit_table, compare_tables.tests_table, compare_tables.side_by_side_table)
    return [make(comparison, names) for make in makers]


def searched(model, random):
    rule = Rule(random.choice([*search_tables.METHODS]), random.choice(["aic", "bic", "p"]), 0.2, 2)
    pool = make_pool(model.dataset, model.spec, model.spec.terms[: random.integers(2)])
    found, names = search(pool, rule), [term.name for term in pool.terms]
    table = search_tables.subsets_table(found, rule, names)
    if rule.method != "subsets":
        table = search_tables.path_table(found, names)
    moves = search_tables.moves_table(found.models[0], rule, names, True)
    noise = search_tables.noise_sentences(check_against_noise(pool, rule, shuffles=3))
    return [table, moves, found.warnings, found.notes, noise]


def texts(result):
    """Everything that a reader could see. A dash must come with its reason."""
    if isinstance(result, Table):
        for cell in (cell for row in result.cells for cell in row):
            assert cell.text != DASH or cell.why or result.notes, result
            yield from (cell.text, cell.why)
        yield from (*result.notes, *(heading.text for heading in result.headings))
    elif isinstance(result, list | tuple | dict):
        for part in result.values() if isinstance(result, dict) else result:
            yield from texts(part)
    elif isinstance(result, Paragraph):
        yield result.text
    elif hasattr(result, "__dataclass_fields__"):
        yield from texts([part for part in astuple(result) if part is not None])
    elif not isinstance(result, bytes):  # A picture may spell anything.
        yield str(result)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_feature_gives_sense_unless_it_has_a_reason_to_refuse(seed, monkeypatch):
    monkeypatch.setattr(model_section, "_plots", lambda _: [])  # Slow, and the figures have their own sweep.
    trial = Trial(seed)
    for name, (make, excused) in trial.features().items():
        with suppress(*([Problem] if excused else [])):
            shown = list(texts(make()))
            assert shown, name
            assert [text for text in shown if NONSENSE.search(text)] == [], (name, trial.model.spec)


def test_every_feature_is_often_held_to_an_answer():
    excuses = pd.DataFrame(
        {name: excused for name, (_, excused) in Trial(seed).features().items()} for seed in SEEDS
    )
    assert (~excuses.astype(bool)).sum().min() >= 40
