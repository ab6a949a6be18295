"""`fittingroom fit` against textbook models and NIST's certified values."""

import json
import math
from decimal import Decimal

import pytest
from pytest import approx

# The correct digits of R's lm, which drops a term of Filip. We may fall half a digit short of R.
NIST_DIGITS = {
    "Norris": 12.3,
    "Pontius": 12.0,
    "NoInt1": 14.7,
    "NoInt2": 15,
    "Longley": 12.9,
    "Wampler1": 9.3,
    "Wampler2": 13.8,
    "Wampler3": 9.5,
    "Wampler4": 8.1,
    "Wampler5": 6.1,
    "Filip": 7,
}


@pytest.mark.parametrize("number", range(24))
def test_textbook_model(number, shared_data, command_json):
    # Oracle: the figures that the books print, and statsmodels' refit of each model.
    check = json.loads((shared_data / "textbook" / "checks.json").read_text())[number]
    options = [f"--{name}={check[name]}" for name in ("label", "where") if name in check]
    options += [f"--{name}={case}" for name in ("flag", "omit") for case in check.get(name, [])]
    result = command_json(
        "fit", shared_data / "textbook" / check["file"], check["formula"], "--cases", *options
    )
    model, refit = result["model"], check["refit"]
    rows = {row["name"]: row for row in result["coefficients"]}

    assert list(rows) == list(refit["coefficients"])
    for name, expected in refit["coefficients"].items():
        assert {key: rows[name][key] for key in expected} == approx(expected, rel=1e-8, abs=0)
    for key in model.keys() & refit.keys():
        assert model[key] == approx(refit[key], rel=1e-8, abs=0)
    for key in model.keys() & check["printed"].keys():
        printed = Decimal(str(check["printed"][key]))
        assert model[key] == approx(float(printed), abs=0.51 * 10.0 ** printed.as_tuple().exponent)
    if "top_leverage" in refit:
        top = max(result["cases"], key=lambda case: case["leverage"])
        assert (top["label"], top["leverage"]) == (str(refit["top_leverage"]), approx(refit["max_leverage"]))
    if "fitted" in refit:
        assert [case["fitted"] for case in result["cases"]] == approx(refit["fitted"])


def correct_digits(value, certified):
    error = abs(Decimal(value) - Decimal(certified)) / (abs(Decimal(certified)) or 1)
    return -math.log10(error) if error else math.inf


@pytest.mark.parametrize("name", NIST_DIGITS)
def test_nist(name, shared_data, command_json):
    # Oracle: NIST's Statistical Reference Datasets, certified to 15 digits.
    certified = json.loads((shared_data / "nist" / "certified.json").read_text())[name]
    result = command_json("fit", shared_data / "nist" / certified["file"], certified["formula"])
    wanted = NIST_DIGITS[name] - (0 if name == "Filip" else 0.5)
    for row, estimate, se in zip(
        result["coefficients"], certified["estimates"], certified["se"], strict=True
    ):
        assert correct_digits(row["estimate"], estimate) >= wanted
        assert correct_digits(row["se"], se) >= min(wanted, 11)
    for key in ("sigma", "r_squared"):
        assert correct_digits(result["model"][key], certified[key]) >= min(wanted, 11)
