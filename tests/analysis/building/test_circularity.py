"""Terms that are made from the response."""

import pytest

from analysis.building.circularity import circular_notes, outcome_columns
from analysis.comparing.comparison import compare_models
from analysis.findings.ranking import worth_a_look
from analysis.pipeline.notes import model_notes
from analysis.search.candidates import make_pool, pool_warnings
from analysis.search.previews import gains
from tests.builders import edge_cases, fit, spec_of

DATA = edge_cases()


@pytest.mark.parametrize(
    ("response", "own"),
    [
        *[("y", "y"), ("log(y)", "y"), ("I(1000/y)", "y"), ("I(100 - y)", "y"), ("I(y/(30 - y))", "y")],
        *[("log(y/z)", "y"), ("I(y - z)", "y"), ("I((y + x)/z)", "xy"), ("I(y*z)", "yz")],
    ],
)
def test_the_response_s_own_columns_get_no_preview(response, own):
    model = fit(DATA, f"{response} ~ g")
    assert outcome_columns(model.spec) == set(own)
    assert set(gains(model)) == set("xzky") - set(own)


@pytest.mark.parametrize("term", ["y", "I(y/x)", "g:sqrt(y)", "I(y > 8)"])
def test_a_typed_one_is_called_out_wherever_the_model_is_shown(term):
    model, sound = fit(DATA, f"log(y) ~ z + {term}"), fit(DATA, "log(y) ~ z")
    for notes in (
        model_notes(model),
        pool_warnings(make_pool(DATA, model.spec)),
        compare_models([sound, model]).notes,
    ):
        assert sum(note.startswith(f"{term} is made from the response") for note in notes) == 1
    assert model_notes(sound) == []
    (finding,) = worth_a_look(model)
    assert finding.remedy.edit.apply(model.spec, DATA) == sound.spec


def test_the_response_at_another_case_is_no_such_term():
    assert circular_notes(spec_of(DATA, "y ~ log(lag(y))")) == []
    assert len(circular_notes(spec_of(DATA, "y ~ I(y - lag(y))"))) == 1
