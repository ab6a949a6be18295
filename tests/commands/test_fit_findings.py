"""`fit --findings`: each `next` is a command that gives the model with the remedy applied."""

import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf


@pytest.fixture
def table():
    random = np.random.default_rng(3)
    x, firm = random.uniform(1, 10, 400), random.permutation(400) % 50
    errors = random.normal(size=400) + random.normal(size=50)[firm]
    errors[7] = 14
    return pd.DataFrame(
        {"name": [f"n{row}" for row in range(400)], "firm": firm, "x": x, "y": x * (x + errors) - 30}
    )


@pytest.mark.parametrize(("twin_name", "flag"), [("n8", "n7"), ("n7", "8")])
def test_next_is_followed_to_the_end_and_keeps_the_other_options(
    command_json, table, tmp_path, twin_name, flag
):
    table.loc[8, "name"] = twin_name
    table.to_csv(path := tmp_path / "t.csv", index=False, sep="|")
    words, kinds = ["y ~ u", "--separator", "|", "--rename", "x=u", "--label", "name", "--omit", "n1"], []
    while findings := (result := command_json("fit", path, *words, "--findings"))["findings"]:
        kinds.append(findings[0]["kind"])
        words = findings[0]["next"]
        assert len(kinds) < 6
    assert kinds == ["bend", "thickening", "outlier", "clusters"]
    options = dict(zip(words[1::2], words[2::2], strict=True))
    assert (options["--flag"], options["--weights"], options["--cluster"]) == (flag, "u^-2", "firm")
    rest = table.drop(index=[1, 7])
    twin = smf.wls("y ~ x + I(x**2)", rest, weights=rest.x**-2).fit()
    assert [row["estimate"] for row in result["coefficients"][:3]] == pytest.approx(twin.params.tolist())


def test_the_text_prints_the_command(command, table, tmp_path):
    table.to_csv(path := tmp_path / "a table.csv", index=False)
    lines = command("fit", path, "y ~ x", "--findings").out.splitlines()
    first = lines.index("Worth a look") + 1
    assert lines[first].startswith("1. The residuals bend against x.")
    assert shlex.split(lines[first + 1]) == ["fittingroom", "fit", str(path), "y ~ x + I(x^2)", "--findings"]


def test_a_corrected_case_whose_label_has_a_colon_is_renumbered_with_the_rest(command_json, table, tmp_path):
    table.loc[[2, 8], "name"] = ["10:30", "n7"]
    table.to_csv(path := tmp_path / "t.csv", index=False)
    words = ["y ~ x + I(x^2)", "--weights", "x^-2", "--label", "name", "--set", "10:30:firm=4"]
    findings = command_json("fit", path, *words, "--findings")["findings"]
    following = next(finding["next"] for finding in findings if finding["kind"] == "outlier")
    options = dict(zip(following[1::2], following[2::2], strict=True))
    assert (options["--flag"], options["--set"]) == ("8", "3:firm=4")
