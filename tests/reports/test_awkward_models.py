"""Random awkward models on random awkward data: every table and sentence gives sense or a reason."""

import re
from contextlib import suppress
from dataclasses import astuple, replace

import numpy as np
import pytest

from analysis.building.box_cox import box_cox
from analysis.building.ladder import ladder_of
from analysis.case_list import NO_CASES
from analysis.comparing.comparison import compare_models
from analysis.comparing.holdout import score_models
from analysis.diagnostics.residuals import require_residuals
from analysis.findings.ranking import worth_a_look
from analysis.grammar.expression import Name
from analysis.influence.fragility import overturn
from analysis.influence.without import with_and_without
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.notes import model_notes, sample_notes
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import inputs_of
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
from tests.awkward import awkward_data, awkward_fit

pytestmark = pytest.mark.filterwarnings("error")
NONSENSE = re.compile(r"\b(nan|inf|None(?! given| of))\b")


def about_one(model, previous, whole):
    yield from (
        lambda _: model.headline,
        sample_notes,
        model_notes,
        sentences_table,
        overlap_table,
        collinearity_remarks,
    )
    yield from (inference_tables.terms_table, inference_tables.correlations_table)
    yield from (inference_tables.slopes_table, influence_tables.influential_table, box_cox, gains)
    yield lambda _: [*model_section.model_section(model)]
    yield lambda _: coefficients_table(model, previous)
    yield lambda _: cases_table(model, model.sample.rows)
    yield lambda _: [cost_of_dropping(model, [term]) for term in model.spec.terms]
    yield lambda _: [(found.headline, found.evidence) for found in worth_a_look(model, previous)]
    yield lambda _: influence_tables.without_table(*with_and_without(model, np.array([0, 1])))
    yield lambda _: predictions_table(model, whole, on_original_scale(model, model.predict(whole)))
    yield lambda _: [column.name for column in saved_columns(model.dataset, {1: model})]
    yield lambda _: [profile(model, typical(model), own).along.name for own in predictor_inputs(model)]
    yield lambda _: astuple(parallel_test(model, "x", "g"))[2:]
    yield lambda _: [rung.aic_gap or 0 for rung in ladder_of(model, Name("y"), True, refit(model))]
    yield from (conditions_of, fragility_of)


def typical(model):
    return {name: own.typical for name, own in inputs_of(model).items()}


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
    else:
        yield str(result)


@pytest.mark.parametrize("seed", range(200))
def test_only_problems_are_raised_and_no_nonsense_is_shown(seed, monkeypatch):
    monkeypatch.setattr(model_section, "_plots", lambda _: [])  # Slow, and the figures have their own sweep.
    random = np.random.default_rng(seed)
    whole = awkward_data(random)
    held = np.arange(4, len(whole), 5)
    dataset, fits = whole.take(np.setdiff1d(np.arange(len(whole)), held)), []
    while len(fits) < 2:
        with suppress(Problem):
            fits.append(awkward_fit(random, dataset))
    previous, model = fits
    with suppress(Problem):
        fits.append(fit_model(dataset, replace(model.spec, terms=model.spec.terms[:-1], flagged=NO_CASES)))
    work = [
        *about_one(model, previous, whole),
        *(lambda _: compared(fits), lambda _: compared(fits[1:]), lambda _: searched(model, random)),
        lambda _: compare_tables.scores_table(score_models(fits[1:], whole, held), "AB"[: len(fits) - 1]),
    ]
    shown = []
    for make in work:
        with suppress(Problem):
            shown += texts(make(model))
    assert len(shown) > 100
    assert [text for text in shown if NONSENSE.search(text)] == [], model.spec
