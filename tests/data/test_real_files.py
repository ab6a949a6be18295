"""Files as they were published. Oracle: the expected.json beside them."""

import json

import numpy as np
import pytest

from data.options import ReadOptions
from data.read import read_dataset, sheets_in
from settings import Settings

FILES = """air_quality_semicolon.csv auto-mpg.data auto.dta bk_items_tab.txt coasters_macroman.csv
concrete.xls datasets.xlsx deaths.xls deaths.xlsx electric.sav employee.sav energy_indicators.xls
iris.sas7bdat mutual_funds_percent.csv prestige_spaces.txt sample.sas7bdat sample_missing.sav
streams_star_missing.csv world_bank_gdp.csv"""


@pytest.fixture
def real(shared_data):
    def read(name, **options):
        return read_dataset(shared_data / "formats" / name, name, ReadOptions(**options), Settings())

    return read


@pytest.mark.parametrize("name", FILES.split())
def test_file_reads_as_expected(name, real, shared_data):
    expected = json.loads((shared_data / "formats" / "expected.json").read_text("utf-8"))[name]
    dataset = real(name, sheet=expected.get("sheet"))
    assert len(dataset) == expected["rows"]
    assert list(dataset.columns) == [column.strip() for column in expected["columns"]]
    numeric = [column.name for column in dataset.columns.values() if column.kind == "number"]
    assert numeric == [column.strip() for column in expected["numeric"]]
    for column, total in expected["sum"].items():
        assert np.nansum(dataset.columns[column].values) == pytest.approx(total, rel=1e-9)
        assert np.isnan(dataset.columns[column].values).sum() == expected["missing"][column]
    assert all(dataset.columns[column].kind == "category" for column in expected.get("labelled", []))


def test_strays_are_named_and_accents_survive(real):
    coasters = real("coasters_macroman.csv")
    assert any("*100" in note and "*56" in note for note in coasters.notes)
    assert coasters.label == "Name"
    assert "Gröna Lund" in coasters.columns["Park"].levels


def test_extra_missing_code_and_day_first_dates(real):
    air = real("air_quality_semicolon.csv", missing=["−200"])
    assert air.columns["CO(GT)"].missing.sum() == 9
    assert air.columns["Date"].texts(np.arange(1)) == ["2004-03-10"]


def test_labels_of_statistics_packages(real):
    auto = real("auto.dta")
    assert auto.columns["foreign"].levels == ["Domestic", "Foreign"]
    assert auto.columns["mpg"].description == "Mileage (mpg)"
    assert real("electric.sav").columns["DAYOFWK"].missing.sum() == 130
    assert real("auto.dta", kinds={"foreign": "number"}).columns["foreign"].values.sum() == 22


def test_sheets(shared_data):
    assert sheets_in(shared_data / "formats" / "deaths.xls", "deaths.xls") == ["arts", "other"]
    assert sheets_in(shared_data / "formats" / "auto.dta", "auto.dta") == []


def test_clean_files_match_python_to_the_last_bit(shared_data):
    for path in (shared_data / "nist").glob("*.csv"):
        rows = [[*map(float, line.split(","))] for line in path.read_text().splitlines()[1:]]
        dataset = read_dataset(path, path.name, ReadOptions(), Settings())
        assert np.column_stack([column.values for column in dataset.columns.values()]).tolist() == rows
        assert dataset.notes == ()
