"""What packages and workbooks store beside their values. Oracle: what each test wrote, and pandas' dates."""

import datetime
import io
import struct

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

from data.formats.package_dates import clock_of
from tests.data.layouts import as_ods, as_package

DAY = pd.Timestamp("2020-07-01")
SINCE_1960, SINCE_1582 = DAY - pd.Timestamp("1960-01-01"), DAY.date() - datetime.date(1582, 10, 14)
STORED_AS = {
    ("dta", SINCE_1960.days): "%td %tdnn/dd/CCYY %tdMon_DD,_CCYY %-td %dD_m_Y %d",
    (
        "dta",
        SINCE_1960.days * 86_400_000,
    ): "%tc %tC %tcCCYY-NN-DD_HH:MM:SS %tcDDmonCCYY_HH:MM %tcHH:MM_DDmonYY",
    ("dta", 60 * 12 + 6): "%tm %tmMon_CCYY",
    ("dta", 60 * 4 + 2): "%tq %tqCCYY!Qq",
    ("dta", 60 * 2 + 1): "%th",
    ("dta", 60 * 52 + 26): "%tw",
    ("sav", SINCE_1582.days * 86_400): "DATE11 ADATE10 EDATE8 SDATE10 JDATE7 QYR8 MOYR8 WKYR10 YMDHMS19",
    ("sas7bdat", SINCE_1960.days): "DATE9 MMDDYYS10 DDMMYYP8 YYMMDDN8 MONYY7 WORDDATE YYQ6 E8601DA NLDATE20",
    ("xport", SINCE_1960.days * 86_400): "DATETIME20 DATEAMPM DTDATE9 E8601DT IS8601DT NLDATM MDYAMPM",
}


def test_every_display_format_of_a_date():
    for (format, stored), displays in STORED_AS.items():
        for display in displays.split():
            (days,) = clock_of(format, display).days(np.array([float(stored)]))
            assert pd.Timestamp(0) + pd.Timedelta(days=days) == DAY, display
    plain = {
        "dta": "%9.0g %10.2fc %ty %-9s",
        "sav": "F8.2 DOLLAR8 DOT8 WKDAY3 MONTH3",
        "xport": "BEST12 DOLLAR8",
    }
    assert not any(clock_of(format, own) for format, displays in plain.items() for own in displays.split())


def test_spss_dates_times_codes_and_weight(read, table):
    start = SINCE_1582.days * 86_400.0
    frame = pd.DataFrame(
        {
            "remark": ["a" * 300, "b", "c", "d", "e"],
            "quarter": [start, None, start, start, start],
            "waited": [5_400.0, 90_000, None, 0, 1_800],
            "age": [20.0, 35, 998, 999, 90],
            "w": [1.0, 2, 1, 3, 1],
        }
    )
    labels = {"age": {90: "90 or older", 998: "Weiß nicht", 999: "Refused"}}
    formats = {"quarter": "QYR8", "waited": "TIME8"}
    content = bytearray(as_package(frame, "sav", variable_format=formats, variable_value_labels=labels))
    struct.pack_into("<i", content, 76, 32 + 6 + 4)  # The long text takes 32 + 6 slots.
    dataset = read(bytes(content), "a.sav")
    found = table(dataset)
    assert found["quarter"][:2] == ["2020-07-01", None]
    assert (found["waited"], dataset.columns["waited"].description) == ([1.5, 25, None, 0, 0.5], "hours")
    assert found["age"] == [20, 35, None, None, 90]
    assert "weights its cases by “w”" in dataset.notes[0]


def test_a_labelled_code_in_no_known_language_is_asked_about(read, table):
    frame = pd.DataFrame({"age": [20.0, 35, 41, 52, 999], "mood": [1.0, 3, 5, 8, 9]})
    labels = {"age": {999: "Ez daki"}, "mood": {1: "Worst", 9: "Best"}}
    content = as_package(frame, "sav", variable_value_labels=labels)
    dataset = read(content, "a.sav")
    (question,) = dataset.provenance.questions
    assert (question.columns, dataset.columns["age"].kind) == (("age",), "text")
    assert table(dataset)["mood"] == [1, 3, 5, 8, 9]
    assert table(read(content, "a.sav", special_codes="missing"))["age"] == [20, 35, 41, 52, None]


def test_single_precision_from_stata(read, table):
    file, doses = io.BytesIO(), [0.1, 0.2, -99.9, 1e-7, 16_777_218]
    pd.DataFrame({"dose": np.array(doses, np.float32)}).to_stata(file, write_index=False)
    assert table(read(file.getvalue(), "a.dta", missing=["-99.9"]))["dose"] == [0.1, 0.2, None, *doses[3:]]


def test_parquet_types(read, table):
    file, hour = io.BytesIO(), datetime.timedelta(hours=1)
    columns = {
        "dose": pa.array([0.2, None, 123.456], pa.float32()),
        "id": pa.array([2**63 + 1, 2**63 + 2, None], pa.uint64()),
        "hash": [-(2**60) - 1, -(2**60) - 2, 7],
        "took": pa.array([1.5 * hour, 30 * hour, None], pa.duration("ms")),
        "at": [datetime.time(9, 30), datetime.time(18), None],
    }
    pyarrow.parquet.write_table(pa.table(columns), file)
    assert table(read(file.getvalue(), "a.parquet", kinds={"at": "number"})) == {
        "dose": [0.2, None, 123.456],
        "id": [str(2**63 + 1), str(2**63 + 2), None],
        "hash": [str(number) for number in columns["hash"]],
        "took": [1.5, 30, None],
        "at": [9.5, 18, None],
    }


def test_elapsed_times_in_a_workbook(read, table):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["long", "short"])
    for minutes in (45, 90, 1_530):
        book.active.append([datetime.timedelta(minutes=minutes), datetime.time(0, minutes // 45, 36)])
    book.save(file)
    found = table(read(file.getvalue(), "a.xlsx"))
    assert found == {"long": [0.75, 1.5, 25.5], "short": pytest.approx([1.6 / 60, 2.6 / 60, 34.6 / 60])}


@pytest.mark.parametrize("saved", [False, True])
def test_formulas_that_nothing_calculated(saved, read, table):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("About").write(0, 0, "Notes")
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "z"])
        sheet.write_row(1, 0, [5, 7])
        for row in (2, 3, 4):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, f"=A{row + 1}-2", value=row - 2 if saved else 0)
    dataset = read(file.getvalue(), "a.xlsx")
    assert table(dataset)["z"] == ([7, 0, 1, 2] if saved else [7, None, None, None])
    assert ("3 formulas have no saved value" in " ".join(dataset.notes)) != saved


def test_merges_and_formulas_in_opendocument(read, table):
    def merged(text, rows):
        spanned = f'table:number-rows-spanned="{rows}" office:value-type="string"'
        return f"<table:table-cell {spanned}><text:p>{text}</text:p></table:table-cell>"

    covered, formula = "<table:covered-table-cell/>", '<table:table-cell table:formula="of:=1"/>'
    ones = '<table:table-cell table:number-columns-repeated="2" office:value-type="float" office:value="1"/>'
    rows = [[], ["a", "b", "g", "y"], [ones, merged("u", 3), 2], [ones, covered, 9], [ones, covered, formula]]
    dataset = read(as_ods([[merged("About", 5)]], [*rows, [ones, "", 4], [ones, "v", 3]]), "a.ods")
    assert table(dataset)["g"] == ["u", "u", "u", None, "v"]
    assert "1 formula has no saved value, from row 5 of column 4" in dataset.notes[0]
