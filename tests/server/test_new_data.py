"""Corrected files and tables of new cases, through the routes. Oracle: y is exactly 2x."""

import csv
import io

import pytest

from analysis.provenance import Provenance
from data.options import ReadOptions
from server.opening import open_file
from workspace.access import open_workspace
from workspace.history.steps import spec_of
from workspace.storage.datasets import source_of, stored_dataset
from workspace.workspaces import rename_workspace, set_label

SHOPS = "shop;kind;opened;x;y\n" + "".join(
    f"S{n};{'ab'[n % 2]};{n + 10}/0{n % 4 + 1}/2024;{n}.000,5;{2 * n}.001\n" for n in range(1, 10)
)


@pytest.fixture
def opened(site, tmp_path):
    def make(text, formula, **options):
        (tmp_path / "shops.csv").write_text(text, "utf-8")
        return open_file(site.store, tmp_path / "shops.csv", formula, ReadOptions(**options))

    return make


def replaced(site, workspace, text):
    answer = site.host().post(f"/w/{workspace.id}/replace?name=later.csv", data=text.encode())
    return open_workspace(site.store, workspace.person, answer.json["address"].rpartition("/")[2])


@pytest.mark.parametrize("stored_by_first_release", [False, True])
def test_a_replacement_keeps_the_options_and_the_name(stored_by_first_release, site, opened):
    text = f"Run;Count\n1;2\n2;3\n3;5\n4;7\n5;9\n\n{SHOPS}Target;a;01/01/2025;5;99\n".replace("S3", '"S3')
    old = opened(text, "y ~ x", header_row=8, last_row=17, quotes=False, separator=";")
    old = set_label(site.store, rename_workspace(site.store, old, "Shops"), None)
    if stored_by_first_release:
        vars(stored_dataset(site.store, old.dataset_id))["provenance"] = Provenance()
    new = replaced(site, old, "A title\n" + text.replace("Target", "S10;b;20/01/2024;7;14\nTarget"))
    options = source_of(site.store, new)[1]
    assert (new.name, new.rows, options.header_row, options.last_row) == ("Shops", 10, 9, 19)
    assert (spec_of(site.store, new, new.step).formula, new.label) == ("y ~ x", None)
    assert replaced(site, new, text).rows == 9


def predictions(site, workspace, text):
    client = site.host()
    table = client.post(f"/w/{workspace.id}/new-cases?name=new.csv", data=text.encode()).json["options"]
    answer = client.get(f"/w/{workspace.id}/predictions.csv?step=1&table={table['predict.table']}")
    assert answer.status_code == 200, answer.text
    return list(csv.DictReader(io.StringIO(answer.text.removeprefix("\ufeff"))))


def test_new_cases_are_read_as_the_data_were(site, opened):
    text = "x;opened;y\n2.500;01/02/24;tbd\nabc;03/02/24;tbd\n3.250;someday;tbd\n"
    rows = predictions(site, opened(SHOPS, "y ~ x + opened"), text)
    assert (rows[0]["opened"], float(rows[0]["Predicted y"])) == ("2024-02-01", pytest.approx(5_000))
    assert [(row["Predicted y"], row["Remark"]) for row in rows[1:]] == [
        ("", "x is missing."),
        ("", "opened is missing."),
    ]


def test_a_table_that_shows_its_own_decimal_mark_keeps_it(site, opened):
    rows = predictions(site, opened(SHOPS, "y ~ x"), "shop,x\nA,2500.5\nAverage,2.500\n")
    assert [float(row["Predicted y"]) for row in rows] == pytest.approx([5_001, 5])


def test_a_new_case_in_another_unit_costs_only_its_row(site, opened):
    rows = predictions(site, opened("x,y\n$1,2\n$2,4\n$4,8\n", "y ~ x"), "x\n$5\n€6\n$7\n")
    assert [row["Remark"] == "x is missing." for row in rows] == [False, True, False]
    assert [float(row["Predicted y"]) for row in rows[::2]] == pytest.approx([10, 14])
