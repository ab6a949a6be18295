"""The printed equation, worked out as a reader would, gives the fitted values."""

import re

import numpy as np
import pytest

from reports.equations import equations_table
from tests.builders import dataset_of, fit


def worked_out(text, columns):
    total = 0.0
    right = text.partition(" = ")[2].replace("\u00a0", "").replace("−", "-").replace(",", "")
    for part in right.split(" "):
        number, name = re.fullmatch(r"([-+]?[\d.]+(?:e-?\d+)?)(.*)", part).groups()
        total = total + float(number) * columns[name]
    return total


@pytest.mark.parametrize(
    ("formula", "weight"),
    [
        *(("y ~ year + I(year^2)", weight) for weight in (1e-9, 1, 1e9)),
        ("y ~ 0 + one + year + I(year^2)", 1),
        ("steady ~ wobble", 1),
        ("small ~ wobble", 1),
    ],
)
def test_rounding_moves_no_prediction_by_much(formula, weight):
    random, year = np.random.default_rng(0), np.arange(1990.0, 2020.0)
    wobble, noise = random.normal(size=(2, 30))
    columns = {"": 1, "one": 1, "year": year, "year²": year**2, "wobble": wobble}
    table = {"y": 50 + 0.0537 * (year - 2003) ** 2 + noise, "steady": 1000.37 + (wobble + noise) / 100}
    table |= {"year": year, "one": 1, "wobble": wobble, "w": weight * random.uniform(1, 2, 30)}
    table["small"] = 1e-9 * (1.004 + (wobble + noise) / 100)
    model = fit(dataset_of(table), formula, weights="w")
    predicted = worked_out(equations_table(model).rows[0][2], columns)
    assert predicted == pytest.approx(model.per_case.fitted, abs=0.15 * model.sample.response.std())
