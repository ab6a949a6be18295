"""Replacing the data where a model lists cases by number. Oracle: the rows that each test moved."""

from data.matching import match_cases
from tests.builders import EDGE_CASES, dataset_of, spec_of
from workspace.history.replay import Replayer

NAMED = EDGE_CASES | {"name": [f"Site {number}" for number in range(1, 9)]}


def carried(rows, formula, **fields):
    old = dataset_of(NAMED, "name")
    new = dataset_of({name: [values[row] for row in rows] for name, values in NAMED.items()}, "name")
    spec = spec_of(old, formula, **fields)
    replayer = Replayer(
        old, new, {old: new for old, new in enumerate(match_cases(old, new).rows + 1, 1) if new}
    )
    return replayer.model(spec), " ".join(replayer.lapsed)


def test_listed_cases_follow_their_rows_in_every_part_of_a_model():
    parts = {"filter": "x > 0 and not cases(3)", "weights": "1 + cases(4)"}
    spec, lapsed = carried(range(7, -1, -1), "I(y - cases(1)) ~ x * cases(1, 2)", **parts)
    assert spec.formula == "I(y - cases(8)) ~ x + cases(7, 8) + x:cases(7, 8)"
    assert (str(spec.filter), str(spec.weights), lapsed) == ("x > 0 and not cases(6)", "1 + cases(5)", "")


def test_a_case_that_is_gone_leaves_its_group_and_an_empty_group_lapses():
    spec, lapsed = carried(range(2, 8), "y ~ x + cases(1, 2) + cases(2, 8)", filter="x < 9 and not cases(1)")
    assert (spec.formula, str(spec.filter)) == ("y ~ x + cases(6)", "x < 9 and not cases(0)")
    assert "“Site 1” and “Site 2”" in lapsed and "None of its cases is left." in lapsed
