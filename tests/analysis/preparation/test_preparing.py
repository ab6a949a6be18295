"""Preparing the data. Oracle: the same model of a table that was changed by hand."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis.building.circularity import circular_terms
from analysis.building.edits import SetBaseline
from analysis.comparing.comparison import NestedTest, compare_models
from analysis.comparing.holdout import score_models
from analysis.model.as_json import from_json, to_json
from analysis.model.changes import describe_change, difference
from analysis.model.edits import AddTerms, SetFilter, SetFormula
from analysis.model.parts import within
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from analysis.prediction.new_cases import conformed, inputs_of, typed_cases
from analysis.preparation.edits import (
    CorrectCell,
    DefineVariable,
    NameColumn,
    RemoveVariable,
    SetKind,
    SetLabel,
    SetMissingCodes,
    SetOrder,
)
from analysis.preparation.levels import SetLevels
from analysis.preparation.prepared import prepared
from analysis.preparation.words import preparation_list
from problems import Problem
from tests.builders import EDGE_CASES, dataset_of, edge_cases, edited, fit

DATA = edge_cases()
Y = EDGE_CASES["y"]


def fitted(*edits, data=DATA):
    spec = edited(data, *edits)
    assert from_json(ModelSpec, json.loads(json.dumps(to_json(spec)))) == spec
    return fit_model(data, spec)


def estimates(model):
    return dict(zip(model.coefficients.name, model.coefficients.estimate, strict=True))


def cells(data, name, *edits):
    return prepared(data, edited(data, *edits)).columns[name].texts(np.arange(len(data)))


@pytest.mark.parametrize(
    ("edits", "by_hand"),
    [
        ([CorrectCell(8, "y", "15,5")], {"y": [*Y[:7], 15.5]}),
        ([CorrectCell(3, "x"), CorrectCell(1, "x", "0")], {"x": [0, 2, None, 4, 5, 6, 7, 8]}),
        ([CorrectCell(3, "k", "p"), CorrectCell(6, "k", "s")], {"k": list("pqppqspq")}),
        ([SetMissingCodes("x", ("3", "8.0"))], {"x": [1, 2, None, 4, 5, 6, 7, None]}),
        ([SetMissingCodes("k", ("p",))], {"k": [None, "q", "r"] * 2 + [None, "q"]}),
        ([SetLevels("k", ("p", "r"), ("a", "a"))], {"k": list("aqaaqaaq")}),
        ([SetLevels("k", tuple("pqr"), (), ("1", "2", "5"))], {"k": [1, 2, 5, 1, 2, 5, 1, 2]}),
        ([SetLevels("k", ("p",), ("a",)), CorrectCell(2, "k", "a")], {"k": list("aaraqraq")}),
    ],
)
def test_the_fit_is_that_of_the_file_changed_by_hand(edits, by_hand):
    ours = fitted(SetFormula("y ~ x + k"), *edits)
    assert estimates(ours) == pytest.approx(estimates(fit(edge_cases(**by_hand), "y ~ x + k")))
    assert DATA.columns["y"].values.tolist() == Y


def test_a_correction_copies_only_its_column_and_can_be_taken_back():
    first = fitted(SetFormula("y ~ ns(x, 2) + z"), CorrectCell(8, "y", "15"))
    second = fit_model(DATA, CorrectCell(2, "z", "3").apply(first.spec, first.dataset))
    copied = [name for name, own in second.dataset.columns.items() if own is not first.dataset.columns[name]]
    assert copied == ["z"]
    spline = first.spec.predictors[0]
    assert second.sample.variables[spline] is first.sample.variables[spline]
    assert CorrectCell(2, "z", "1").apply(second.spec, second.dataset) == first.spec


def test_a_date_may_be_typed_as_a_month_or_a_quarter():
    data = dataset_of(pd.DataFrame({"d": pd.date_range("2020-01-01", periods=3, freq="QS"), "y": Y[:3]}))
    edits = [CorrectCell(1, "d", "2021-02"), CorrectCell(2, "d", "2021 Q4")]
    assert cells(data, "d", *edits) == ["2021-02-01", "2021-10-01", "2020-07-01"]


def test_kinds_change_in_place():
    data = dataset_of(
        {"t": ["1,250.5", "12o", "7", None], "d": [20200131, 20200229, 5, None], "n": [10, 2, 2, None]},
        text="t",
    )
    assert cells(data, "t", SetKind("t", "number")) == ["1250.5", "", "7", ""]
    assert cells(data, "t", SetKind("t", "number"), CorrectCell(2, "t", "120")) == ["1250.5", "120", "7", ""]
    assert cells(data, "d", SetKind("d", "date")) == ["2020-01-31", "2020-02-29", "", ""]
    assert prepared(data, edited(data, SetKind("n", "category"))).columns["n"].levels == ["2", "10"]
    assert edited(data, SetKind("n", "category"), SetKind("n", "number")) == ModelSpec()
    with pytest.raises(Problem, match="two ways"):
        edited(dataset_of({"t": ["1,250", "7"]}), SetKind("t", "number"))


def test_a_name_reaches_every_part_and_makes_no_other_model():
    start = [SetFormula("y ~ log(x) + g"), SetFilter("x > 1"), CorrectCell(2, "x", "3"), SetOrder("z")]
    before, after = (
        fitted(*start),
        fitted(*start, NameColumn("x", "Dose level", "mg"), NameColumn("y", "Yield")),
    )
    assert after.spec.formula == "Yield ~ log(`Dose level`) + g"
    assert list(estimates(after).values()) == list(estimates(before).values())
    assert list(after.dataset.columns) == ["Dose level", "z", "g", "k", "Yield"]
    larger = fit_model(DATA, AddTerms("z").apply(after.spec, after.dataset))
    assert isinstance(compare_models([before, larger]).tests[0], NestedTest)
    assert edited(DATA, NameColumn("x", "a"), NameColumn("a")) == ModelSpec()


def test_a_filter_and_a_baseline_follow_a_renamed_level():
    model = fitted(
        SetFormula("y ~ k"),
        SetFilter('k != "p"'),
        SetBaseline("k", "r"),
        SetLevels("k", tuple("pr"), ("P", "R")),
    )
    assert (str(model.spec.filter), list(estimates(model))) == ('k != "P"', ["Intercept", "k[q]"])


def test_the_baseline_of_a_filled_category_follows_a_merged_level():
    merging = SetLevels("k", ("p", "q", "r"), ("", "qr", "qr"))
    model = fitted(SetFormula("y ~ fill(k)"), SetBaseline("fill(k)", "q"), merging)
    assert [*model.encoding.baselines.values()] == ["qr"]


def test_named_variables_may_rest_on_each_other_and_on_the_order():
    model = fitted(
        DefineVariable("before", "lag(y, 1)"),
        DefineVariable("a", "x + 1"),
        DefineVariable("back", "-x"),
        DefineVariable("b", "z * 2"),
        DefineVariable("a", "b + x", replacing="a"),
        SetOrder("back"),
        SetFormula("y ~ a + before"),
    )
    by_hand = edge_cases(a=2 * np.array(EDGE_CASES["z"]) + EDGE_CASES["x"], before=[*Y[1:], None])
    assert estimates(model) == pytest.approx(estimates(fit(by_hand, "y ~ a + before")))
    assert not circular_terms(model.spec)
    assert circular_terms(edited(DATA, DefineVariable("r", "y / x"), SetFormula("y ~ r")))
    assert circular_terms(edited(DATA, DefineVariable("r", "log(y)"), SetFormula("r ~ y")))


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([CorrectCell(2, "x", "two")], "needs a number"),
        ([CorrectCell(9, "x", "2")], "no case 9"),
        ([DefineVariable("a", "x"), CorrectCell(1, "a", "2")], "made from other columns"),
        ([DefineVariable("a", "a + 1")], "a needs a"),
        (
            [DefineVariable("a", "x"), DefineVariable("b", "a"), DefineVariable("a", "b", replacing="a")],
            "a needs b needs a",
        ),
        ([DefineVariable("a", "lag(x)"), SetOrder("a")], "circular"),
        ([DefineVariable("a", "x +")], "stops too soon"),
        ([DefineVariable("a", "log(g)")], "holds categories"),
        ([DefineVariable("a", "ns(x, 2)")], "several columns"),
        ([DefineVariable("x", "z")], "already"),
        ([DefineVariable("a", "x"), DefineVariable("b", "a"), RemoveVariable("a")], "still used"),
        (
            [DefineVariable("v0", "x"), *(DefineVariable(f"v{n + 1}", f"v{n} * v{n}") for n in range(30))],
            "too long",
        ),
        ([NameColumn("x", "a"), NameColumn("z", "x")], "already"),
        ([NameColumn("x", "a"), SetFormula("y ~ x")], "has been renamed"),
        ([SetKind("g", "number")], "Most values of g"),
        ([SetFormula("y ~ log(x)"), SetKind("x", "category")], r"uses log\(x\)"),
        ([DefineVariable("a", "x / 2"), SetKind("x", "category")], r"made from x \(a\)"),
        ([SetMissingCodes("x", ("99",))], "never “99”"),
        ([SetFilter('k == "p"'), SetLevels("k", ("p", "q"), ("pq", "pq"))], "would no longer hold"),
        ([SetLevels("k", ("p", "q"), (), ("1", "2"))], "r has no score"),
        ([SetOrder("x"), CorrectCell(2, "x", "1")], "both have x 1"),
    ],
)
def test_a_bad_edit_is_refused(edits, words):
    with pytest.raises(Problem, match=words):
        edited(DATA, *edits)


def test_each_step_has_its_words():
    spec, told = edited(DATA, SetFormula("y ~ x + k"), SetFilter("x > 1")), []
    for edit in [
        CorrectCell(8, "y", "15", "A slip"),
        NameColumn("y", "Yield", "t/ha"),
        SetKind("z", "category"),
        SetMissingCodes("x", ("2",)),
        SetLevels("k", ("q", "p", "r")),
        SetLevels("k", ("q", "p", "r"), ("", "pr", "pr")),
        DefineVariable("half", "x / 2"),
        AddTerms("half"),
        NameColumn("half", "Half"),
        SetOrder("x", "g"),
        SetLabel("k"),
    ]:
        step = difference(spec, spec := edit.apply(spec, prepared(DATA, spec)))
        told.append(describe_change(step.before, step.after, DATA))
    assert told == [
        *("Correct y of Case 8: 25 → 15", "Rename y to Yield; Yield in t/ha", "z as a category"),
        *("Missing in x: 2", "Reorder the levels of k", "Merge levels of k", "Define half = x/2", "+ half"),
        *("Rename half to Half", "Order by x within g", "Label cases by k"),
    ]
    listed = preparation_list(spec, DATA)
    assert ("Yield", "Case 8 corrected: 25 → 15. Reason: A slip") in listed
    assert ("k", "Levels, in order: q; pr (from p, r).") in listed


def test_what_a_term_takes_from_the_data_is_listed():
    data = dataset_of(pd.DataFrame({"x": [1, 2, None, 4, 9], "k": ["a", "a", None, "b", "a"], "y": Y[:5]}))
    plain = edited(data, SetFormula("y ~ x * k"))
    filled = edited(data, SetFormula("y ~ fill(x) * k"))
    assert describe_change(plain, filled, data) == "Fill x"
    assert describe_change(filled, plain, data) == "Stop filling x"
    assert (
        describe_change(filled, edited(data, SetFormula("y ~ ns(fill(x), 2) * k")), data)
        == "x as a spline of 2 df"
    )
    assert (
        describe_change(plain, edited(data, SetFormula("y ~ cut(x, c(0, 3, 9)) * k")), data) == "x in 2 bins"
    )
    assert preparation_list(
        edited(data, SetFormula("y ~ fill(x) + ns(x, 2) + lump(k, 2) + cut(x, c(0, 3, 9))")), data
    ) == [
        ("x", "Filled with the median, 3, in 1 case, with an indicator."),
        ("x", "A natural spline with knots at 3, and ends at 1 and 9."),
        ("x", "In bins: (0,3] and (3,9]."),
        ("k", "Lumped as “Other”: b."),
    ]


def test_models_whose_data_differ_by_a_correction_are_not_tested():
    small = fitted(SetFormula("y ~ x"))
    for column, has_aic in (("x", True), ("y", False)):
        compared = compare_models([small, fitted(SetFormula("y ~ x + z"), CorrectCell(8, column, "9"))])
        assert "differ by a correction" in compared.tests[0]
        assert isinstance(compared.models[1].aic, float) == has_aic
    unrelated = fitted(SetFormula("y ~ x + k"), CorrectCell(8, "z", "9"))
    assert compare_models([small, unrelated]).tests[0].f == pytest.approx(0.5123, abs=1e-4)  # As R has it.
    # One name for other values makes no model a special case of another.
    one = fitted(DefineVariable("a", "x"), SetFormula("y ~ a"))
    other = fitted(DefineVariable("a", "z"), SetFormula("y ~ a + g"))
    assert "Neither" in compare_models([one, other]).tests[0]


PIPELINE = [
    NameColumn("x", "Dose"),
    SetMissingCodes("z", ("9",)),
    SetLevels("k", tuple("pqr"), (), ("1", "2", "5")),
    SetLevels("g", ("b",), ("B",)),
    DefineVariable("s", "scale(Dose)"),
    SetFormula("y ~ s + fill(z) + k + g"),
]


def test_new_cases_go_through_the_same_preparation():
    model = fitted(*PIPELINE)
    table = dataset_of(pd.DataFrame(EDGE_CASES).iloc[[6, 1]])
    assert model.predict(conformed(model, table)).fit == pytest.approx(model.per_case.fitted[[6, 1]])
    as_shown = dataset_of({"Dose": [2], "z": [1], "k": [2], "g": ["a"]})
    assert model.predict(conformed(model, as_shown)).fit == pytest.approx(model.per_case.fitted[1])
    typed = typed_cases(model, [{"Dose": "4", "z": "3", "k": "1", "g": "b"}])
    assert model.predict(typed).fit == pytest.approx(model.per_case.fitted[3])
    assert list(inputs_of(model)) == ["s", "z", "k", "g"]
    # Beside its own source, a named variable cannot be given a value of its own.
    assert list(inputs_of(fitted(DefineVariable("square", "x^2"), SetFormula("y ~ x + square")))) == ["x"]


def test_a_table_is_in_the_files_words_unless_it_shows_otherwise():
    def predicted(model, *words):
        return model.predict(conformed(model, dataset_of({"k": list(words)}))).fit

    p, q, r = (np.mean(Y[start::3]) for start in range(3))
    shifted = fitted(SetLevels("k", ("p", "q", "r"), ("q", "r", "s")), SetFormula("y ~ k"))
    assert predicted(shifted, "p", "q", "r") == pytest.approx([p, q, r])
    assert predicted(shifted, "q", "r", "s") == pytest.approx([p, q, r])
    with pytest.raises(Problem, match="“q” could be either"):
        predicted(shifted, "p", "q", "s")
    scored = fitted(SetLevels("k", ("p", "q", "r"), scores=("1", "5", "9")), SetFormula("y ~ k"))
    line = np.polyfit([1, 5, 9] * 2 + [1, 5], Y, 1)
    assert predicted(scored, "5", "r", "z") == pytest.approx(np.polyval(line, [5, 9, np.nan]), nan_ok=True)


def test_a_correction_keeps_its_sign_once_the_file_itself_holds_numbers():
    # The kind was set while a stray word made the column text; then the data were replaced.
    spec = edited(dataset_of({"x": ["1", "2", "three", "4"]}), SetKind("x", "number"))
    assert spec.recoding_of("x").kind == "number"
    clean = dataset_of({"x": [1, 2, 3, 4]})
    spec = CorrectCell(2, "x", "-5").apply(spec, clean)
    assert prepared(clean, spec).columns["x"].values.tolist() == [1, -5, 3, 4]


def test_a_correction_by_score_picks_no_level_among_those_that_share_it():
    scoring = SetLevels("k", ("p", "q", "r"), ("", "", "High"), ("1", "1", "9"))
    with pytest.raises(Problem, match="Several levels of k have the score 1"):
        edited(DATA, scoring, CorrectCell(3, "k", "1"))
    for typed in ("9", "High", "r"):
        assert [own.new for own in edited(DATA, scoring, CorrectCell(1, "k", typed)).corrections] == ["r"]


def test_a_correction_to_a_merged_level_invents_none_of_its_parts():
    edits = SetLevels("k", ("p", "r"), ("a", "a")), CorrectCell(2, "k", "a")
    assert cells(DATA, "k", *edits) == list("aaaaqaaq")
    assert cells(DATA, "k", *edits, SetLevels("k")) == list("parpqrpq")
    with pytest.raises(Problem, match="Several levels of k have the score 1"):
        edited(DATA, SetLevels("k", ("p", "r", "q"), ("a", "a"), ("1", "1", "2")), CorrectCell(2, "k", "1"))


@pytest.mark.parametrize("naming", [DefineVariable("top", 'ifelse(k == "p", 1, 0)'), SetFilter('k != "p"')])
def test_a_merge_cannot_change_what_names_its_level(naming):
    with pytest.raises(Problem, match="names the level p"):
        edited(DATA, SetFormula("y ~ x"), naming, SetLevels("k", ("p", "q"), ("p", "p")))
    assert edited(DATA, SetFormula("y ~ x"), naming, SetLevels("k", ("q", "r"), ("q", "q"))).recodings


def test_a_typed_case_may_use_the_files_words():
    scoring = SetLevels("k", ("p", "q", "r"), scores=("1", "5", "9"))
    model = fitted(SetMissingCodes("x", ("8",)), scoring, SetFormula("y ~ fill(x) + k"))
    new = typed_cases(model, [{"x": "8", "k": "q"}, {"x": "2", "k": "9"}])
    assert [new.columns[name].texts(np.arange(2)) for name in "xk"] == [["", "2"], ["5", "9"]]


def test_a_level_that_is_held_out_keeps_its_score():
    spec = edited(DATA, SetLevels("k", ("p", "q", "r"), scores=("1", "5", "9")))
    rare = np.array(DATA.columns["k"].texts(np.arange(len(DATA)))) == "r"
    spec = SetLevels("k", ("p", "q"), scores=("1", "4")).apply(spec, DATA.take(np.flatnonzero(~rare)))
    assert set(prepared(DATA, spec).columns["k"].values[rare]) == {9}


def test_held_out_cases_teach_nothing_and_are_scored_with_their_corrections():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"t": range(60), "x": random.normal(size=60), "y": random.normal(size=60)})
    frame.loc[[3, 20], "x"] = np.nan
    held = np.arange(5, 60, 5)
    edits = [SetOrder("t"), DefineVariable("s", "scale(t)"), SetFormula("y ~ ns(fill(x), 3) + s + lag(y)")]
    whole = dataset_of(frame)
    spec = edited(whole, *edits, CorrectCell(11, "y", "40"))

    def of_open(table):
        return fit_model(dataset_of(table).take(np.delete(np.arange(60), held)), spec)

    model, spoilt = of_open(frame), frame.copy()
    spoilt.loc[held, ["x", "y"]] = 1000
    assert estimates(of_open(spoilt)) == estimates(model)
    assert not within(spec, model.dataset).corrections
    assert "corrected" not in str(preparation_list(spec, model.dataset))

    new = dataset_of(frame.assign(**{"lag(y)": frame.y.shift()}).iloc[held])
    errors = frame.y.mask(frame.t == 10, 40)[held] - model.predict(conformed(model, new)).fit
    assert score_models([model], whole, held).scores[0].rmse == pytest.approx(np.sqrt((errors**2).mean()))
