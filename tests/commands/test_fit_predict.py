"""`fittingroom fit --predict`."""

import math

import pytest

KEYS = ("fit", "ci_low", "ci_high", "pi_low", "pi_high")


def test_the_intervals_are_r_s(command_json, edge_file):
    # Oracle: R 4.2.2, predict.lm.
    result = command_json("fit", edge_file(), "y ~ x", "--predict", "x=5", "--predict", "x = 9, g=a")
    inside, outside = result["predictions"]
    expected = [11.596429, 9.014720, 14.178138, 4.009382, 19.183475]
    assert [inside[key] for key in KEYS] == pytest.approx(expected, abs=1e-6)
    assert (inside["extrapolated"], outside["extrapolated"]) == (False, True)


def test_a_logged_response_comes_back_as_a_median(command_json, edge_file):
    result = command_json("fit", edge_file(), "log(y) ~ x", "--predict", "x=5")
    (own,) = result["predictions"]
    assert [own[key] for key in KEYS] == pytest.approx([math.exp(own["model_scale"][key]) for key in KEYS])
    assert any("median" in note for note in result["notes"])


def test_names_and_levels_may_hold_commas_and_equals_signs(command_json, edge_file):
    file = edge_file({"g": "dose, mg=l"}, g=["a, b=1"] * 4 + ["c"] * 4)
    asked = ["--predict", "dose, mg=l=a, b=1", "--predict", '`dose, mg=l`="c"', "--predict", "dose, mg=l=d"]
    result = command_json("fit", file, "y ~ `dose, mg=l`", *asked)
    # Oracle: the two groups' means.
    assert [own["fit"] for own in result["predictions"]] == [pytest.approx(5.25), pytest.approx(15.275), None]
    assert "“d”" in result["notes"][-1]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ("x=5", "value of g"),
        ("x=five,g=a", "five"),
        ("xx=5,g=a", "xx"),
        ("x=5,gg=a", "gg"),
        ("x=1,x=2", "once"),
    ],
)
def test_bad_values_are_refused(command, edge_file, values, named):
    outcome = command("fit", edge_file(), "y ~ x + g", "--predict", values)
    assert outcome.status in (1, 2)
    assert named in outcome.err


def test_the_text_has_the_terms_and_the_predictions(command, edge_file):
    text = command("fit", edge_file(), "y ~ x", "--predict", "x=5").out
    assert all(part in text for part in ("Type III", "11.60", "9.01", "19.18"))
