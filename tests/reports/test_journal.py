"""The table of models. Figures are statsmodels'."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis.comparing.by_group import fit_by_group
from analysis.model.edits import OmitCases, SetFilter
from analysis.pipeline.fitting import fit_model
from analysis.preparation.edits import CorrectCell, NameColumn
from cli import main
from problems import Problem
from reports.documents.as_html import as_html
from reports.documents.document import Document
from reports.journal.as_latex import as_latex
from reports.journal.as_markdown import as_markdown
from reports.journal.design import TableColumn, TableDesign
from reports.journal.lineup import lineup_of
from reports.journal.table import journal_table
from tests.awkward import awkward_data, awkward_fit
from tests.builders import dataset_of, spec_of
from tests.printing import latex_pages

random = np.random.default_rng(3)
FRAME = pd.DataFrame({"x": random.normal(size=180), "g": list("abc") * 60, "h": list("uuvv") * 45})
FRAME["y"] = FRAME.x * (FRAME.g == "a") + random.normal(size=180)
FRAME["event"], FRAME["firm"] = (FRAME.y > 0) * 1, np.arange(180) // 4
DATA = dataset_of(FRAME)


def table_of(dataset, specs, by="", **choices):
    design = TableDesign(tuple(TableColumn(step, by=by) for step in range(len(specs))), **choices)
    return journal_table(design, lineup_of(design, lambda step: fit_model(dataset, specs[step])))


def rows_of(table):
    return {row[0].text: [cell.text for cell in row[1:]] for row in table.cells}


def where(formula, condition):
    return SetFilter(condition).apply(spec_of(DATA, formula), DATA)


def slope(frame):
    return f"{smf.ols('y ~ x', frame).fit().params['x']:.3f}".replace("-", "−")


def test_each_column_has_its_own_cases_unless_they_are_shared():
    specs = [spec_of(DATA, "y ~ x"), where("y ~ x", 'h == "u"'), where("y ~ x", 'h == "v"')]
    u, v = FRAME[FRAME.h == "u"], FRAME[FRAME.h == "v"]
    rows = rows_of(table_of(DATA, specs))
    assert (rows["x"], rows["N"]) == ([slope(FRAME), slope(u), slope(v)], ["180", "90", "90"])
    assert rows_of(table_of(DATA, specs[:2], shared_cases=True))["x"] == [slope(u)] * 2
    with pytest.raises(Problem, match="too few cases in common"):
        table_of(DATA, specs, shared_cases=True)


def test_levels_against_different_baselines_never_share_a_row():
    rows = rows_of(table_of(DATA, [spec_of(DATA, "y ~ g"), where("y ~ g", 'g != "a"')]))
    assert (rows["g: c (against a)"][1], rows["g: c (against b)"][0]) == ("", "")


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x * g"])
def test_groups_are_fitted_apart_and_tested_as_chow_did(formula):
    groups = fit_by_group(fit_model(DATA, spec_of(DATA, formula)), "g")
    apart = smf.ols("y ~ x * g", FRAME).fit()
    for test, smaller in ((groups.same_model, "y ~ x"), (groups.same_slopes, "y ~ x + g")):
        assert (test.f, test.p, test.df1) == pytest.approx(
            apart.compare_f_test(smf.ols(smaller, FRAME).fit())
        )
    rows = rows_of(table_of(DATA, [spec_of(DATA, formula)], by="g"))
    assert rows["x"] == [slope(FRAME[FRAME.g == level]) for level in "abc"]


def test_each_group_counts_only_its_own_omissions_and_corrections_under_the_latest_names():
    first = CorrectCell(1, "x", "2").apply(OmitCases((3, 4)).apply(spec_of(DATA, "y ~ x"), DATA), DATA)
    specs = [first, NameColumn("h", "half").apply(where("y ~ x", "firm < 40"), DATA)]
    design = TableDesign((TableColumn(0, by="h"), TableColumn(1)), shared_cases=True)
    rows = journal_table(design, lineup_of(design, lambda step: fit_model(DATA, specs[step])))
    assert [cell.text for cell in rows.cells[0][1:]] == ["half = u", "half = v", ""]
    assert rows_of(rows)["Corrected values"] == ["1", "", ""]
    assert rows_of(rows)["Omitted cases"] == ["", "2", ""]


def test_a_continued_table_has_no_blank_rows():
    specs = [spec_of(DATA, "y ~ x")] * 6 + [spec_of(DATA, "y ~ g")] * 6
    first, *_, last = table_of(DATA, specs, beneath="intervals").parts()
    assert ("g: b" in rows_of(first), "x" in rows_of(last)) == (False, False)
    assert [own.cells[own.rules[-1]][0].text for own in (first, last)] == ["N", "N"]


def test_the_command_sets_ratios_and_clustered_tests_by_group(tmp_path):
    FRAME.to_csv(tmp_path / "d.csv", index=False)
    words = ["export", str(tmp_path / "d.csv"), "--by", "h", "--to"]
    assert main([*words, str(tmp_path / "a.md"), "y ~ x", "--cluster", "firm"]) == 0
    clustered = smf.ols("y ~ x * h", FRAME).fit(cov_type="cluster", cov_kwds={"groups": FRAME.firm})
    assert f"Wald F(1, 44) = {clustered.tvalues['x:h[T.v]'] ** 2:.2f}" in (tmp_path / "a.md").read_text(
        "utf-8"
    )
    logistic = ["event ~ 1", "event ~ x", "--family", "binomial", "--beneath", "intervals"]
    assert main([*words, str(tmp_path / "b.md"), *logistic]) == 0
    low, high = np.exp(smf.logit("event ~ x", FRAME[FRAME.h == "v"]).fit(disp=0).conf_int().loc["x"])
    assert rf"\[{low:.3f}, {high:.3f}\]" in (tmp_path / "b.md").read_text("utf-8")


def test_latex_compiles_whatever_the_names_and_however_large(need, tmp_path):
    name = r"[a]\input{x} 5% & $_#^~<é>"
    noise = {f"z{at}": random.normal(size=180) * 10.0 ** (at % 7 - 3) for at in range(24)}
    data = dataset_of(FRAME.rename(columns={"x": name})[["y", name]].assign(**noise))
    table = table_of(data, [spec_of(data, "y ~ .")] * 9, title=name, stars=True)
    (tmp_path / "large.tex").write_text(as_latex(table), "utf-8")
    text = " ".join(latex_pages(need, tmp_path / "large.tex"))
    assert (text.count("z23"), "5% &" in text, "(9)" in text) == (len(table.parts()), True, True)
    assert len(table.parts()) > 1
    assert "<é>" not in as_html(Document("", "", [table])) + as_markdown(table).replace(r"\<", "")


@pytest.mark.parametrize("seed", range(12))
def test_any_models_make_a_table_whose_errors_never_read_as_zero(seed):
    random = np.random.default_rng(seed)
    dataset = awkward_data(random)
    table = table_of(dataset, [awkward_fit(random, dataset).spec for _ in range(3)])
    texts = [cell.text for row in table.cells for cell in row]
    assert [text for text in texts if re.fullmatch(r"\(0\.?0*\)|.*\b(nan|inf|None)\b.*", text)] == []
    assert {len(row) for row in table.cells} == {4}
