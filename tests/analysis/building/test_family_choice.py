"""What a change of response, family, event or exposure carries over."""

import pytest

from analysis.building.family_edits import SetEvent, SetExposure, SetFamily
from analysis.model.as_json import from_json, to_json
from analysis.model.edits import SetFormula, SetResponse
from analysis.model.spec import ModelSpec
from tests.builders import dataset_of, edited
from tests.random_glms import counts

DATA = dataset_of(
    counts().assign(d=lambda f: 1 * (f.z > 0), sex=lambda f: 1 + (f.x > 0), n=lambda f: f.y * 2)
)
RATES = [SetFormula("y ~ x"), SetFamily("poisson"), SetExposure("t")]


@pytest.mark.parametrize(
    ("edits", "family", "formula"),
    [
        ([SetResponse("answer")], "binomial", "answer ~ 1"),
        ([SetFormula("d ~ x")], "binomial", "d ~ x"),
        ([SetResponse("sex")], "binomial", "I(sex == 2) ~ 1"),
        ([SetResponse("y")], "gaussian", "y ~ 1"),
        ([SetResponse("d"), SetFamily("gaussian"), SetFormula("d ~ x")], "gaussian", "d ~ x"),
        ([SetFormula("d ~ x"), SetResponse("z")], "gaussian", "z ~ x"),
        (RATES, "poisson", "y ~ x + offset(log(t))"),
        ([*RATES, SetFamily("quasipoisson"), SetResponse("n")], "quasipoisson", "n ~ x + offset(log(t))"),
        ([*RATES, SetFamily("gaussian")], "gaussian", "y ~ x"),
        ([*RATES, SetResponse("z")], "gaussian", "z ~ x"),
        ([*RATES, SetResponse("answer")], "binomial", "answer ~ x"),
        ([*RATES, SetFormula("y ~ z")], "poisson", "y ~ z"),
        ([*RATES, SetExposure("")], "poisson", "y ~ x"),
        ([SetResponse("answer"), SetEvent("no")], "binomial", 'I(answer == "no") ~ 1'),
        ([SetResponse("answer"), SetEvent("no"), SetEvent("no")], "binomial", 'I(answer == "no") ~ 1'),
        ([SetResponse("answer"), SetEvent("no"), SetEvent("yes")], "binomial", "answer ~ 1"),
        ([SetResponse("d"), SetEvent("0"), SetEvent("1")], "binomial", "d ~ 1"),
        ([SetResponse("sex"), SetEvent("1")], "binomial", "I(sex == 1) ~ 1"),
    ],
)
def test_what_an_edit_carries_over(edits, family, formula):
    spec = edited(DATA, *edits)
    assert (spec.family.key, spec.formula) == (family, formula)
    assert from_json(ModelSpec, to_json(spec)) == spec
    assert SetFormula(formula).apply(spec, DATA) == spec
