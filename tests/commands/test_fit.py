"""What `fittingroom fit` prints, and how it refuses. Values are from R 4.2.2."""

import pytest
from pytest import approx

NAMES = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Ash", "Yew"]


def test_json_has_the_promised_keys(command_json, edge_file):
    result = command_json("fit", edge_file(), "y ~ x * g", "--cases")
    assert set(result) == {"model", "coefficients", "terms", "notes", "cases"}
    assert (
        " ".join(result["model"]) == "formula n df_residual r_squared adj_r_squared sigma rss f f_p aic bic "
        "family deviance null_deviance d_squared adj_d_squared dispersion press"
    )
    assert " ".join(result["coefficients"][0]) == "name estimate se t p ci_low ci_high"
    assert " ".join(result["terms"][0]) == "name df ss_type1 ss_type2 ss_type3 gvif"
    assert " ".join(result["cases"][0]) == "case label fitted residual leverage studentized cook dffits"
    assert [row["name"] for row in result["coefficients"]] == ["Intercept", "x", "g[b]", "x:g[b]"]


def test_undefined_figures_are_null(command_json, edge_file):
    file = edge_file(w=list(range(2, 18, 2)))
    result = command_json("fit", file, "y ~ x + w", "--flag", 8, "--omit", 2, "--cases")
    assert set(result["coefficients"][2].values()) == {"w", None}
    assert [case["case"] for case in result["cases"]] == [1, 3, 4, 5, 6, 7, 8]
    assert [result["cases"][-1][key] for key in ("leverage", "studentized", "cook")] == [1, None, None]
    assert (result["model"]["n"], result["model"]["press"]) == (7, None)
    assert "1 case omitted." in result["notes"]


def test_semicolons_and_decimal_commas(command_json, tmp_path):
    file = tmp_path / "commas.csv"
    file.write_text("x;y\n1;0,435\n2;1,286\n3;2,5\n")
    assert [row["estimate"] for row in command_json("fit", file, "y ~ x")["coefficients"]] == approx(
        [-0.658, 1.0325]
    )


def test_awkward_names_are_shown_as_typed(command_json, edge_file):
    file = edge_file({"x": "dose (mg/l)", "z": "class", "g": "C", "y": "my y"})
    rows = command_json("fit", file, "`my y` ~ `dose (mg/l)` + class + C")["coefficients"]
    assert {row["name"]: row["estimate"] for row in rows} == approx(
        {"Intercept": -1.228495, "dose (mg/l)": 3.262306, "class": -0.182736, "C[b]": -4.642772}, abs=1e-6
    )


@pytest.mark.parametrize("level", ["NA", "None"])
def test_a_level_spelt_like_a_missing_value(level, command_json, edge_file):
    result = command_json("fit", edge_file(g=[level] * 3 + ["EU"] * 4 + [level]), "y ~ x + g")
    assert (result["model"]["n"], result["coefficients"][1]["estimate"]) == (8, approx(3.127941))


def test_a_case_is_named_by_its_label(command_json, edge_file):
    row = command_json("fit", edge_file(tree=NAMES), "y ~ x", "--label", "tree", "--flag", "Yew")[
        "coefficients"
    ][2]
    assert (row["name"], row["estimate"]) == ("Yew", approx(9.257143))


def test_a_numeric_label_is_not_a_case_number(command_json, edge_file):
    file = edge_file(rank=[8, 7, 6, 5, 4, 3, 2, 1])
    row = command_json("fit", file, "y ~ x", "--label", "rank", "--flag", "1")["coefficients"][2]
    assert row["estimate"] == approx(9.257143)


def test_a_blank_label_leaves_the_cases_their_numbers(command_json, edge_file):
    row = command_json("fit", edge_file(), "y ~ x", "--label", "", "--flag", "8")["coefficients"][2]
    assert (row["name"], row["estimate"]) == ("Case 8", approx(9.257143))


def test_weights_stay_out_of_the_dot(command_json, edge_file):
    result = command_json("fit", edge_file(), "y ~ . - g - k", "--weights", "z")
    assert result["model"]["formula"] == "y ~ x"
    assert result["coefficients"][1]["estimate"] == approx(2.869624)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["y ~ xx"], "no column “xx”"),
        (["y x"], "not understood"),
        (["y ~ x +"], "stops too soon"),
        (["y + x"], "no ~"),
        (["k ~ x"], "not numbers"),
        (["y ~ __import__('os')"], "not a function"),
        (["y ~ x", "--where", "x > 100"], "8 filtered out"),
        (["y ~ x", "--where", "g == 'c'"], "never “c”"),
        (["y ~ x", "--where", "x"], "not a condition"),
        (["y ~ x", "--weights", "g"], "not numbers"),
        (["y ~ x", "--flag", "9"], "from 1 to 8"),
        (["y ~ x", "--flag", "9" * 5000], "from 1 to 8"),
        (["y ~ x", "--flag", "2", "--omit", "2"], "both flagged and omitted"),
        (["y ~ x", "--label", "tree", "--omit", "Ash"], "cases 1 and 7"),
        (["y ~ x", "--label", "tree", "--flag", "Birhc"], "Did you mean “Birch”"),
        (["y ~ x", "--label", "nothing"], "nothing"),
    ],
)
def test_a_problem_comes_with_a_hint(words, said, command, edge_file):
    outcome = command("fit", edge_file(tree=NAMES), *words)
    assert (outcome.status, outcome.out) == (1, "")
    assert said in outcome.err
    assert [line.split(":")[0] for line in outcome.err.splitlines()] == ["Problem", "Hint"]


def test_an_absent_file_and_an_unknown_option(command, edge_file, tmp_path):
    assert command("fit", tmp_path / "absent.csv", "y ~ x").status == 1
    assert command("fit", edge_file(), "y ~ x", "--se", "hc9").status == 2


def test_text_is_tidy(command, edge_file):
    lines = command("fit", edge_file(), "y ~ x").out.splitlines()
    assert lines[1] == "8 of 8 cases   R² 85.4%   adj. R² 83.0%   s 2.916   F(1, 6) 35.16, p = 0.001"
    intercept, slope, _term = (line for line in lines if line.startswith(("Intercept", "x ")))
    assert slope.split() == ["x", "2.668", "0.450", "5.93", "0.001", "1.57", "3.77", "1.00"]
    assert intercept.index(".") == slope.index(".")
    assert all(line == line.rstrip() for line in lines)


def test_text_gives_the_reason_for_a_dash(command, edge_file):
    out = command("fit", edge_file(), "y ~ x + I(2*x)", "--flag", 8, "--cases").out
    assert "nan" not in out.lower()
    assert "it duplicates x" in out
    assert "leverage 1" in out


def test_a_label_cannot_steer_the_terminal(command, edge_file):
    out = command(
        "fit", edge_file(tree=[*NAMES[:7], "Y\x1b[2Jew"]), "y ~ x", "--label", "tree", "--cases"
    ).out
    assert "Y [2Jew" in out
