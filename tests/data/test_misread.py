"""Files in the shapes that people really save. Oracle: the expected.json beside them, from pandas."""

import json
import re

import pytest

import cli

FILES = """birth_two_digit.csv duration.xlsx float_dose.dta long_ids.parquet merged.ods na_in_category.csv
refused_code.sav second_header.csv stacked_header.xlsx stata_dates.dta station.txt subtotals.csv
survey_long_header.csv total_row.xlsx two_tables.csv unsaved_formulas.xlsx wells.csv widens.csv"""


@pytest.mark.parametrize("name", FILES.split())
def test_file_gives_what_is_expected(name, shared_data, capsys):
    expected = json.loads((shared_data / "misread" / "expected.json").read_text("utf-8"))[name]
    command, *more = ["fit", *expected["fit"]] if "fit" in expected else ["describe"]
    status = cli.main([command, str(shared_data / "misread" / name), *more, "--json"])
    printed, complaint = capsys.readouterr()
    if expected.get("refused"):
        assert status == 1 and "Row 5, “4,7.8,9”" in complaint
        return
    result = json.loads(printed)
    if command == "fit":
        names, slope = [row["name"] for row in result["coefficients"]], result["coefficients"][1]["estimate"]
        found = {key: result["model"][key] for key in ("n", "df_residual")} | {"slope": pytest.approx(slope)}
        assert expected.get("coefficient", names[0]) in names
    else:
        kinds = {
            own["name"]: own["kind"] for own in result["columns"] if own["name"] in expected.get("kinds", ())
        }
        found = {"rows": result["rows"], "kinds": kinds}
        assert expected.get("note", "") in " ".join(result["notes"])
    assert {key: expected.get(key, value) for key, value in found.items()} == found


def test_rows_are_shown_and_overruled_on_the_command_line(shared_data, capsys):
    file = str(shared_data / "misread" / "subtotals.csv")
    assert cli.main(["describe", file, "--rows", "--keep-rows", "35", "--skip-rows", "2,3"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("29 cases") and "Skipped by you" in printed and "North Total" in printed


@pytest.mark.parametrize("command", [["describe"], ["fit", "y ~ x"]])
def test_rows_in_doubt_stop_a_command_until_an_option_settles_them(command, tmp_path, capsys):
    (file := tmp_path / "a.csv").write_text("x,y\n1,2\n2,5\n3,6\n4,8\n10,21\n")
    arguments = [command[0], str(file), *command[1:], "--json"]
    assert cli.main(arguments) == 1
    options = re.findall(r"--\w+-rows=\d+", capsys.readouterr().err)
    for option, size in zip(options, [5, 4], strict=True):
        assert cli.main([*arguments, option]) == 0
        result = json.loads(capsys.readouterr().out)
        assert (result.get("rows") or result["model"]["n"]) == size
