"""Reading options survive a replacement. Oracle: the cases from which each test laid its files out."""

import os
import random
from dataclasses import asdict, replace

import pytest

from data.options import Precedent, ReadOptions
from data.precedent import read_like
from data.read import read_dataset
from settings import Settings
from tests.data.layouts import HEADER, WRITERS, as_csv, columns_of, stores, total_of

# Nothing but an option keeps these out of the cases, or in.
TARGET, TEST_ROW = ["Target", "East", 999, 9, 4.5, 99_000.5], ["Test till", "East", 1, 1, 1.5, 1.5]


@pytest.fixture
def replaced(tmp_path):
    def read(old, new, options, name="a.csv", new_name=None, shared=False):
        (tmp_path / "old").write_bytes(old)
        (tmp_path / "new").write_bytes(new)
        before = read_dataset(tmp_path / "old", name, options, Settings())
        provenance = before.provenance.of_cases_only() if shared else before.provenance
        precedent = Precedent(options, provenance, tuple(before.columns))
        dataset, used = read_like(tmp_path / "new", new_name or name, precedent, Settings())
        assert len(read_dataset(tmp_path / "new", new_name or name, used, Settings())) == len(dataset)
        return dataset

    return read


def edited(cases, chance):
    """With a cell corrected, and perhaps with rows added, removed or moved."""
    cases = [[*case] for case in cases]
    chance.choice(cases)[5] = 77_777.25
    for _ in range(chance.choice([0, 0, 1, 4])):
        del cases[chance.randrange(len(cases))]
    for number, case in enumerate(stores(chance, 8)[: chance.choice([0, 0, 1, 8])]):
        cases.insert(chance.choice([0, len(cases)]), [f"New {number}", *case[1:]])
    return chance.sample(cases, len(cases)) if chance.random() < 0.3 else cases


def test_any_option_survives(replaced, table):
    chance = random.Random(11)
    choices = "header last skip keep separator quotes encoding decimal missing kinds totals dates".split()  # noqa: SIM905
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 60))):
        chosen = set(chance.sample(choices, chance.randrange(1, 6)))
        header = [*HEADER, "Opened"] if "dates" in chosen else HEADER

        def laid_out(cases, chosen=chosen, header=header):
            """The file, the cases in it, and the options that say so."""
            cases, options = [[*case] for case in cases], {}
            if "quotes" in chosen:
                cases[3][0], options["quotes"] = '"5 inch', False
            if "encoding" in chosen:
                cases[2][0], options["encoding"] = "ĆĘŁ", "cp1250"
            if "missing" in chosen:
                cases[1][3], options["missing"] = -200, ["-200"]
            if chosen & {"keep", "totals"}:
                cases.append(total_of(cases, "All"))
            above = [["Name", "Count"], *(["Run", n] for n in range(chance.randrange(4, 9))), []]
            rows = [*(above if "header" in chosen else []), header, *cases]
            if "header" in chosen:
                options["header_row"] = len(above) + 1
            if "skip" in chosen:
                rows.insert(at := len(rows) - chance.randrange(2, 5), TEST_ROW)
                options["skip_rows"] = [at + 1]
            options |= {"keep_rows": [len(rows)]} if "keep" in chosen else {}
            options |= {"totals": "keep"} if "totals" in chosen else {}
            if "last" in chosen:
                options["last_row"] = len(rows)
                rows += [[*TARGET[:2], chance.randrange(999), *TARGET[3:5], chance.random()], ["Checked"]]
            separator = "^" if "separator" in chosen else ";"
            options |= {"separator": "^"} if "separator" in chosen else {}
            options |= {"decimal": ","} if "decimal" in chosen else {}
            options |= {"kinds": {"Region": "text"}} if "kinds" in chosen else {}
            if "dates" in chosen:
                rows = [[*row, "01/02/61"] if len(row) == 6 else row for row in rows]
                options |= {"date_order": "mdy", "first_year": 1900}
                cases = [[*case, "1961-01-02"] for case in cases]
            text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
            text = text.replace(".", ",") if "decimal" in chosen else text
            cases = [[None if cell == -200 else cell for cell in case] for case in cases]
            return text.encode(options.get("encoding", "utf-8")), cases, ReadOptions(**options)

        first = stores(chance, chance.choice([12, 40]))
        (old, _, options), (new, cases, _) = laid_out(first), laid_out(edited(first, chance))
        dataset = replaced(old, new, options)
        assert table(dataset) == columns_of(header, cases), (chosen, dataset.notes)
        assert (dataset.columns["Region"].kind == "text") == ("kinds" in chosen)


@pytest.mark.parametrize("format", ["xlsx", "parquet"])
def test_rows_are_found_in_another_format(format, replaced, table):
    cases = stores(random.Random(1), 12)
    old, new = as_csv([HEADER, TEST_ROW, *cases[:9], TARGET]), [HEADER, *cases, TEST_ROW, TARGET]
    options = ReadOptions(skip_rows=(2,), last_row=11, separator=",", encoding="cp1250")
    assert table(replaced(old, WRITERS[format](new), options, new_name=f"a.{format}")) == columns_of(
        HEADER, cases
    )


def test_what_was_cut_or_skipped_may_be_gone(replaced):
    cases = stores(random.Random(2), 14)
    old, options = as_csv([HEADER, TEST_ROW, *cases[:10], TARGET]), ReadOptions(skip_rows=(2,), last_row=12)
    dataset = replaced(old, as_csv([HEADER, *cases[:10]]), options)
    assert (len(dataset), dataset.provenance.questions) == (10, ())
    assert "which you skipped, was not found" in dataset.notes[0]
    dataset = replaced(old, as_csv([HEADER, *cases]), options)
    assert len(dataset) == 14 and "This file ends with row 15" in dataset.provenance.questions[0].text


def test_numbers_alone_and_a_workspace_that_came_without_its_file(replaced):
    cases = [case[2:] for case in stores(random.Random(3), 20)]
    old, options = as_csv([HEADER[2:], *cases]), ReadOptions(last_row=11)
    assert len(replaced(old, as_csv([HEADER[2:], [1, 2, 3, 4], *cases]), options)) == 11
    cases[4][0] = 5
    assert len(replaced(old, as_csv([HEADER[2:], *cases]), options, shared=True)) == 10


def test_a_file_saved_another_way_is_read_its_own_way(replaced, table):
    old = "name;x;y\nZoë;1,5;1.250\nElm;2,5;3.500\n".encode("cp1252")
    options = ReadOptions(separator=";", decimal=",", encoding="cp1252")
    new = "name,x,y\nZoë,1.5,1.250\nElm,2.5,3.500\n".encode()
    assert table(replaced(old, new, options)) == {"name": ["Zoë", "Elm"], "x": [1.5, 2.5], "y": [1.25, 3.5]}


def test_what_the_old_file_proved_settles_the_new(replaced, table):
    old, new = b"day;x\n25/01/2024;1,5\n01/02/2024;2.500\n", b"day;x\n03/04/2024;1.250\n01/02/2024;2.500\n"
    assert table(replaced(old, new, ReadOptions())) == {
        "day": ["2024-04-03", "2024-02-01"],
        "x": [1250, 2500],
    }


def test_options_as_the_first_release_stored_them_still_load():
    stored = {
        "sheet": None,
        "header_row": 3,
        "last_row": 9,
        "decimal": ",",
        "date_order": None,
        "separator": ";",
    }
    stored |= {
        "encoding": None,
        "quotes": True,
        "kinds": {},
        "missing": ["-9"],
        "label": None,
        "inherited": True,
    }
    options = ReadOptions(**stored)
    assert replace(options, inherited=False) == ReadOptions(
        header_row=3, last_row=9, decimal=",", separator=";", missing=("-9",)
    )
    assert ReadOptions(**asdict(options)) == options


def test_a_second_header_row_that_was_made_a_case_stays_one(replaced):
    rows = [HEADER, ["Depot", "Head office", "n.d.", "few", "tbd", "secret"], *stores(random.Random(4), 12)]
    assert len(replaced(as_csv(rows), as_csv([["A title"], [], *rows]), ReadOptions(keep_rows=(2,)))) == 13


def test_a_last_row_that_cut_nothing_makes_no_case_of_a_new_total(replaced):
    cases = stores(random.Random(5), 12)
    new = as_csv([HEADER, *cases, total_of(cases, "Total"), [], ["Source: the tills"]])
    assert len(replaced(as_csv([HEADER, *cases]), new, ReadOptions(last_row=13))) == 12


def test_where_the_rows_that_were_cut_are_sorted_in_it_asks(replaced):
    cases = stores(random.Random(6), 20)
    new = as_csv([HEADER, *sorted(cases, key=lambda case: case[5])])
    dataset = replaced(as_csv([HEADER, *cases]), new, ReadOptions(last_row=15))
    assert len(dataset) == 20 and "was not found again" in dataset.provenance.questions[0].text
