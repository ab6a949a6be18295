"""Each edit, and how the history describes it."""

from dataclasses import replace

import pytest

from analysis.grammar.expression import Name
from analysis.model import edits
from analysis.model.changes import describe_change, difference
from analysis.model.spec import Baseline
from problems import Problem
from tests.builders import edge_cases, spec_of

DATASET = edge_cases(label="name", name=list("ABCDEFGH"))
START = spec_of(DATASET, "y ~ x * g + log(x)", flagged=[2], omitted=[5], reasons=[(2, "odd")])


@pytest.mark.parametrize(
    ("edit", "formula", "described"),
    [
        (edits.AddTerms("z"), "y ~ x + g + log(x) + z + x:g", "+ z"),
        (edits.AddTerms("g:x"), START.formula, "No change"),
        (edits.DropTerms("x"), "y ~ g + log(x)", "− x, x:g"),
        (edits.DropTerms("g:x"), "y ~ x + g + log(x)", "− x:g"),
        (edits.DropColumn("x"), "y ~ g", "− x, log(x), x:g"),
        (edits.SetResponse("log(y)"), "log(y) ~ x + g + log(x) + x:g", "Response log(y)"),
        (edits.SetResponse("x"), "x ~ g", "Response x; − x, log(x), x:g"),
        (edits.SetFormula("y ~ g * x + log(x)"), "y ~ g + x + log(x) + g:x", "Terms reordered"),
        (edits.SetFormula("y ~ 0 + ."), "y ~ 0 + x + z + g + k", "− log(x), x:g; + z, k; No intercept"),
        (edits.SetFilter("x<7&g='a'"), START.formula, 'Keep x < 7 and g == "a"'),
        (edits.FlagCases((5, 8)), START.formula, "Flag E, H"),
        (edits.FlagCases((2,), "typo"), START.formula, "New reason"),
        (edits.FlagCases((0, 9, 2**32 + 1, 10**30)), START.formula, "No change"),
        (edits.OmitCases((1, 2, 3, 4)), START.formula, "Omit 4 cases"),
        (edits.RestoreCases((2, 5, 6)), START.formula, "Restore B, E"),
    ],
)
def test_edit(edit, formula, described):
    after = edit.apply(START, DATASET)
    assert (after.formula, describe_change(START, after, DATASET)) == (formula, described)
    changed = difference(START, after)
    assert describe_change(changed.before, changed.after, DATASET) == described


def test_a_case_is_never_both_flagged_and_omitted():
    spec = edits.FlagCases((8, 5, 2)).apply(START, DATASET)
    assert (list(spec.flagged), list(spec.omitted), spec.reasons) == ([2, 8, 5], [], START.reasons)
    spec = edits.OmitCases((8,), " typo ").apply(spec, DATASET)
    assert (list(spec.flagged), list(spec.omitted)) == ([2, 5], [8])
    assert spec.reasons_for(DATASET.cases) == {2: "odd", 8: "typo"}
    assert edits.RestoreCases((2, 8)).apply(spec, DATASET).reasons == ()


def test_the_response_cannot_be_added():
    with pytest.raises(Problem, match="cannot also be a predictor"):
        edits.AddTerms("y:x").apply(START, DATASET)


def test_settings_are_described():
    after = replace(START, weights=Name("z"), baselines=(Baseline(Name("g"), "b"),), confidence=0.9)
    assert describe_change(START, after, DATASET) == "Weights z; Baseline of g: b; 90% intervals"
    assert describe_change(after, START, DATASET) == "No weights; Default baseline of g; 95% intervals"
