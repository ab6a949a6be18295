"""CSV and xlsx, read back by the csv module and openpyxl; saved columns against statsmodels."""

import csv
import io
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from analysis.dataset import Column
from problems import Problem
from reports import spreadsheets
from reports.saved_columns import saved_columns
from reports.spreadsheets import column_of, inert, write_csv, write_xlsx
from tests.builders import EDGE_CASES, dataset_of, edge_cases, fit, random_model

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1"]
MARKUP = "<r></r></is><f>1+1</f><is><r></r>"


def csv_rows(columns):
    write_csv(columns, target := io.BytesIO())
    return list(csv.reader(io.StringIO(target.getvalue().decode("utf-8-sig"), newline="")))


def xlsx_rows(columns):
    write_xlsx(columns, target := io.BytesIO())
    return list(openpyxl.load_workbook(target).active.iter_rows())


def test_csv_text_is_never_a_formula():
    rows = csv_rows([column_of("=name", [*FORMULAS, "-3.5", "a=b"])])
    assert [row[0] for row in rows] == ["'=name", *(f"'{text}" for text in FORMULAS), "-3.5", "a=b"]


def test_xlsx_text_is_kept_and_is_never_a_formula():
    texts = [*FORMULAS, "{=1+1}", "http://example.org", MARKUP]
    cells = [row[0] for row in xlsx_rows([column_of("=name", texts)])]
    assert [cell.value.rstrip(" ") for cell in cells] == ["=name", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@given(st.text("'=- a1", max_size=4), st.text("'=- a1", max_size=4))
def test_distinct_texts_stay_distinct(one, other):
    assert (inert(one) == inert(other)) == (one == other)


def test_numbers_dates_and_gaps_survive_across_blocks(monkeypatch):
    monkeypatch.setattr(spreadsheets, "BLOCK_CELLS", 4)
    dates = {
        "day": ["2020-02-29", None, "1850-01-02"],
        "time": ["2020-01-01 06:30", "2021-01-01 00:00", None],
    }
    table = {"x": [0.1 + 0.2, None, -1e-300], "g": ['a,"b"', "é\nf", None]}
    columns = list(dataset_of(table | {name: pd.to_datetime(dates[name]) for name in dates}).columns.values())
    assert csv_rows(columns) == [
        ["x", "g", "day", "time"],
        ["0.30000000000000004", 'a,"b"', "2020-02-29", "2020-01-01 06:30:00"],
        ["", "é\nf", "", "2021-01-01 00:00:00"],
        ["-1e-300", "", "1850-01-02", ""],
    ]
    assert [[cell.value for cell in row] for row in xlsx_rows(columns)[1:]] == [
        [pytest.approx(0.3), 'a,"b"', datetime(2020, 2, 29), datetime(2020, 1, 1, 6, 30)],
        [None, "é\nf", None, datetime(2021, 1, 1)],
        [-1e-300, None, "1850-01-02", None],
    ]


def test_more_rows_than_a_sheet_holds_are_refused():
    with pytest.raises(Problem, match=r"holds 1,048,575 rows.*1,048,576.*CSV"):
        write_xlsx([Column("x", "number", np.zeros(2**20))], io.BytesIO())


def saved(*fits):
    header, *rows = csv_rows(saved_columns(fits[0].dataset, dict(enumerate(fits, 1))))
    assert len(set(header)) == len(header)
    return pd.DataFrame(rows, columns=header, index=range(1, len(rows) + 1))


@pytest.mark.parametrize("seed", range(6))
def test_saved_columns_agree_with_statsmodels(seed):
    model = random_model(seed)
    table, twin = saved(model.fit()), model.twin()
    weights = twin.model.weights
    intervals = twin.get_prediction(weights=weights).summary_frame().set_axis(twin.resid.index)
    expected = {
        "Fitted y": twin.fittedvalues,
        "Residual": twin.resid,
        "Leverage": intervals.mean_se**2 * weights / twin.scale,
        "Predicted y": twin.fittedvalues,
        "Mean 95% low": intervals.mean_ci_lower,
        "New case 95% high": intervals.obs_ci_upper,
    }
    ordinary = table[table.Status == "in the fit"]
    assert set(ordinary.index) == set(twin.resid.index) - set(model.flagged)
    for name, values in expected.items():
        assert ordinary[name].astype(float).tolist() == pytest.approx(values[ordinary.index].tolist()), name


def test_cases_apart_have_a_status_a_reason_and_a_prediction():
    # Oracle: R, lm(y ~ x) without case 8, whose indicator is 9.257143.
    dataset = edge_cases(residual=range(8), Case=range(8))
    reasons = [(8, "=typo")]
    table = saved(*(fit(dataset, "y ~ x", reasons=reasons, **{how: [8]}) for how in ("flagged", "omitted")))
    last = table.loc[8]
    assert last[["Case (added)", "Status, step 1", "Status, step 2"]].tolist() == ["8", "flagged", "omitted"]
    assert last[["Reason, step 1", "Cook's D, step 1", "Residual, step 2"]].tolist() == ["'=typo", "", ""]
    for step in (1, 2):
        assert float(last[f"Predicted y, step {step}"]) == pytest.approx(25 - 9.257143)


def test_a_member_of_a_group_of_cases_is_predicted_as_one():
    table = saved(fit(edge_cases(), "y ~ x + cases(7, 8)"))
    twin = smf.ols("y ~ x + I(x > 6)", pd.DataFrame(EDGE_CASES)).fit().get_prediction().summary_frame()
    assert table["Mean 95% low"].astype(float).tolist() == pytest.approx(twin.mean_ci_lower.tolist())
    assert table["New case 95% high"].astype(float).tolist() == pytest.approx(twin.obs_ci_upper.tolist())
