"""`compare` and `search` on the eight-case table. Expected values are from R 4.2.2."""

import pytest
from pytest import approx


def test_models_are_compared_on_the_cases_they_share(command_json, edge_file):
    result = command_json("compare", edge_file(z=[2, 1, None, 3, 8, 4, 9, 6]), "y ~ x", "y ~ x + z")
    assert [model["n"] for model in result["models"]] == [7, 7]
    assert [model["aic"] for model in result["models"]] == approx([39.766667, 40.803192])
    assert result["tests"] == [approx({"f": 0.59025, "df1": 1, "df2": 4, "p": 0.48517}, abs=1e-5)]
    assert any("7 cases" in note for note in result["notes"])


def test_aic_is_on_the_scale_of_the_column(command_json, edge_file):
    result = command_json("compare", edge_file(), "log(y) ~ x", "y ~ x")
    assert [model["aic"] for model in result["models"]] == approx([25.128493, 43.522930])
    assert result["tests"] == []


def test_a_category_gets_one_test(command, command_json, edge_file):
    words = ("compare", edge_file(), "y ~ x", "y ~ x + k", "y ~ z")
    assert command_json(*words)["tests"] == [
        approx({"f": 0.5123, "df1": 2, "df2": 4, "p": 0.63375}, abs=1e-4)
    ]
    assert "Neither model is a special case" in command(*words).out


def test_cp(command_json, edge_file):
    def cps(*more):
        result = command_json("search", edge_file(), "y ~ x + z + k", "--method", "subsets", *more)
        return {" ".join(model["terms"]): model["cp"] for model in result["models"]}

    assert (cps()["x"], cps()["x z k"]) == approx((0.360623, 5), abs=1e-6)
    assert cps("--force", "k")["x k"] == approx(3.471413)


@pytest.mark.parametrize(
    ("formula", "path"),
    [("y ~ z + g", [["z", "g"], ["z"], []]), ("y ~ x * g", [["x", "g", "x:g"], ["x", "g"]])],
)
def test_backward_by_p(command_json, edge_file, formula, path):
    result = command_json(
        "search", edge_file(), formula, "--method", "backward", "--criterion", "p", "--alpha", 0.1
    )
    assert [model["terms"] for model in result["models"]] == path


def test_the_text_says_that_p_values_follow_a_search(command, edge_file):
    out = command(
        "search", edge_file(), "y ~ z + g", "--method", "backward", "--criterion", "p", "--shuffle"
    ).out
    assert "Chosen: y ~ 1" in out and "10.26" in out
    assert "follow a search" in out and "Noise alone could well have done this." in out


@pytest.mark.parametrize("words", [["y ~ 1"], ["y ~ x", "--alpha", "2"], ["y ~ x", "--seconds", "0"]])
def test_a_search_that_makes_no_sense_is_refused(command, edge_file, words):
    outcome = command("search", edge_file(), *words, "--method", "forward")
    assert outcome.status == 1 and "Hint:" in outcome.err


def test_alpha_alone_means_by_p_value(command_json, edge_file):
    result = command_json("search", edge_file(), "y ~ z + g", "--method", "backward", "--alpha", 0.1)
    assert (result["models"][-1]["terms"], result["notes"][0]) == ([], "Backward by p-value, alpha 0.1.")


def test_a_path_ends_at_the_chosen_model_even_if_that_is_empty(command_json, edge_file):
    words = ("search", edge_file(y=[1, -1, -1, 1, 1, -1, -1, 1]), "y ~ 0 + x", "--method", "backward")
    last = command_json(*words)["models"][-1]
    assert (last["formula"], last["rss"], last["df_residual"]) == ("y ~ 0", approx(8), 8)


@pytest.mark.parametrize(
    "words",
    [["fit", "y ~ x"], ["compare", "y ~ x", "y ~ x + g"], ["search", "y ~ x + g", "--method", "forward"]],
)
def test_a_weighted_fit_says_so(command, command_json, edge_file, words):
    name, *rest = words
    assert "Weighted by z." in command(name, edge_file(), *rest, "--weights", "z").out
    assert "Weighted by z." in command_json(name, edge_file(), *rest, "--weights", "z")["notes"]
    assert "Weighted" not in command(name, edge_file(), *rest).out
