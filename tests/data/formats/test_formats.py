"""Workbooks, packages, examples and the stored form. Oracle: what each test wrote with another library."""

import datetime
import io
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from data.examples import EXAMPLES
from data.storage import load_dataset, save_dataset
from problems import Problem

MIXED = "name,g,x,day,odd\nAsh,b,1.5,2024-01-31,$1\nElm,,,,€2\nFir,a,3,2024-03-01,$3\nOak,b,4,2024-03-02,$4\n"


def workbook(sheets, merge=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(file)
    return file.getvalue()


def test_workbook_opens_on_its_first_table(read, table):
    rows = [
        [],
        [None, "g", "x", "ok", "when"],
        [None, "a", 1.234, True, datetime.date(2024, 1, 2)],
        [None, None, "2,5", False, datetime.datetime(2024, 1, 3, 12, 30)],
        [None, "b", 0.1 + 0.7, True, None],
        [None, "b", "#DIV/0!", True, None],
    ]
    content = workbook({"Empty": [], "About": [["Made in May"]], "Trees": rows}, merge="B3:B4")
    dataset = read(content, "trees.xlsx")
    assert table(dataset) == {
        "g": ["a", "a", "b", "b"],
        "x": [1.234, 2.5, 0.1 + 0.7, None],
        "ok": ["TRUE", "FALSE", "TRUE", "TRUE"],
        "when": ["2024-01-02", "2024-01-03 12:30:00", None, None],
    }
    assert "“Trees”" in dataset.notes[0]
    assert table(read(content, "trees.xlsx", header_row=2, last_row=3))["x"] == [1.234]
    for sheet, cause in [("Empty", "is empty"), ("Tree", "Did you mean “Trees”")]:
        with pytest.raises(Problem, match=cause):
            read(content, "trees.xlsx", sheet=sheet)


def test_opendocument(read, table):
    def row(*cells):
        typed = (
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
            if isinstance(cell, str)
            else f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
            for cell in cells
        )
        return f"<table:table-row>{''.join(typed)}</table:table-row>"

    file, rows = io.BytesIO(), row("g", "x") + row("a", 1.5) + row("b", 2)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<d><table:table table:name="S">{rows}</table:table></d>')
    assert table(read(file.getvalue(), "a.ods")) == {"g": ["a", "b"], "x": [1.5, 2]}


def test_parquet(read, table):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["small", "large", None], ["small", "medium", "large"]),
            "n": pd.array([1, None, 3], "Int32"),
            "price": [Decimal("0.10"), Decimal("2.35"), None],
            "day": pd.to_datetime(["2024-01-31", None, "1901-02-03"]),
            "ok": [True, False, True],
            "lists": [[1], [2], []],
        },
        index=[4, 7, 8],
    )
    dataset = read(frame.to_parquet(), "a.parquet")
    assert table(dataset) == {
        "size": ["small", "large", None],
        "n": [1, None, 3],
        "price": [0.1, 2.35, None],
        "day": ["2024-01-31", None, "1901-02-03"],
        "ok": ["TRUE", "FALSE", "TRUE"],
    }
    assert dataset.columns["size"].levels == ["small", "large"]
    assert any("“lists”: left out" in note for note in dataset.notes)


def test_spss_labels_and_declared_missing_values(read, table, tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"mood": [1.0, 2, 9, 1], "pay": [0.0, 150, 320, 410]}),
        tmp_path / "a.sav",
        column_labels={"pay": "Weekly pay"},
        variable_value_labels={"mood": {1: "Low", 2: "High", 9: "Refused"}, "pay": {0: "None"}},
        missing_ranges={"mood": [9]},
    )
    dataset = read((tmp_path / "a.sav").read_bytes(), "a.sav")
    assert table(dataset) == {"mood": ["Low", "High", None, "Low"], "pay": [0, 150, 320, 410]}
    assert dataset.columns["mood"].levels == ["Low", "High"]
    assert dataset.columns["pay"].description == "Weekly pay"


def test_content_outranks_the_extension(read, table):
    assert table(read("x\ty\n1\t2\n", "export.xls")) == {"x": [1], "y": [2]}
    assert table(read(workbook({"S": [["x", "y"], [1, 2]]}), "export.csv")) == {"x": [1], "y": [2]}


@pytest.mark.parametrize(
    ("name", "rows"), [*zip(EXAMPLES, [51, 142, 944, 1704, 444, 16, 235, 21], strict=True)]
)
def test_examples_read_cleanly_and_suit_their_formulas(name, rows, read, tmp_path):
    EXAMPLES[name].write_csv(tmp_path / name)
    dataset = read((tmp_path / name).read_bytes())
    assert (len(dataset), dataset.notes) == (rows, ())
    assert EXAMPLES[name].first_model(dataset).formula == EXAMPLES[name].formula


@pytest.mark.parametrize("validate", [False, True])
def test_stored_dataset_comes_back_whole_without_copying(validate, read, table, tmp_path):
    dataset = read(MIXED).take(np.array([0, 1, 3]))
    save_dataset(dataset, tmp_path / "stored")
    loaded = load_dataset(tmp_path / "stored", validate)
    assert table(loaded) == table(dataset)
    assert (loaded.label, loaded.notes, loaded.cases.tolist()) == ("name", dataset.notes, [1, 2, 4])
    for ours, theirs in zip(loaded.columns.values(), dataset.columns.values(), strict=True):
        assert (ours.kind, ours.levels, ours.why_text) == (theirs.kind, theirs.levels, theirs.why_text)
        assert not ours.values.flags.owndata


@pytest.mark.parametrize("fault", ["infinity", "code", "cut", "compressed"])
def test_validating_load_refuses_a_faulty_file(fault, read, tmp_path):
    dataset, path = read("g,x\n" + "a,1\nb,1\n" * 5_000), tmp_path / "stored"
    dataset.columns["x"].values[0] = np.inf if fault == "infinity" else 1
    dataset.columns["g"].values[0] = -7 if fault == "code" else 0
    save_dataset(dataset, path)
    content = path.read_bytes()
    if fault == "cut":
        path.write_bytes(content[:-50])
    if fault == "compressed":
        batch = pa.ipc.open_file(content).get_batch(0)
        with pa.ipc.new_file(path, batch.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as file:
            file.write(batch)
    with pytest.raises(Problem, match="damaged"):
        load_dataset(path, validate=True)
