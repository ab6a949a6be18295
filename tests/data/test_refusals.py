"""Damaged, wrong and oversized files get a message, quickly and in little memory."""

import gzip
import io
import os
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from problems import Problem

FRAME = pd.DataFrame({"g": list("abab"), "x": [1.5, 2, 3, 4]})


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def sheet_with(cell):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["A2"], book.active[cell] = "x", 1, 2
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"\n \n,,\n", "no rows"),
        ("a.csv", b"x,y\n", "no rows"),
        ("a.csv", b"x,y\n\n,\n", "no rows"),
        ("a.csv", random.Random(1).randbytes(4_000), "holds no table"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(100), "holds no table"),
        ("a.xls", b"<html><table><tr><td>1</td></tr></table></html>", "web page"),
        ("a.json", b'[{"x": 1, "y": 2},\n{"x": 3, "y": 4}]', "JSON"),
        ("a.docx", zipped("word/document.xml", "<w/>"), "not a workbook"),
        ("a.xlsx", sheet_with("A3")[:-200], "damaged"),
        ("a.csv.gz", gzip.compress(b"x\n1\n" * 99)[:-9], "damaged"),
        ("a.sav", b"x,y\n1,2\n", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_file(name, content, cause, read):
    with pytest.raises(Problem, match=cause):
        read(content, name)


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "hex"},
        {"separator": "ab"},
        {"header_row": 99},
        {"last_row": 1},
        {"last_row": -1},
        {"sheet": "S"},
        {"first_year": 10**12},
    ],
)
def test_wrong_option(options, read):
    with pytest.raises(Problem):
        read("x,y\n1,2\n", **options)


OVERSIZED = {
    "bytes": (lambda: b"1,2\n" * 3_000_000, "MOST_FILE_MB"),
    "rows": (lambda: b"x,y\n" + b"1,2\n" * 1_500_000, "MOST_ROWS"),
    "columns": (lambda: b"1," * 1_000_000 + b"\n", "MOST_COLUMNS"),
    "gzip bomb": (lambda: gzip.compress(bytes(1 << 24)) * 400, "MOST_UNPACKED_MB"),
    "zip bomb": (lambda: zipped("xl/worksheets/sheet1.xml", bytes(1 << 27)), "MOST_UNPACKED_MB"),
    "one long row": (lambda: gzip.compress(b"a" * (1 << 25)), "longer than"),
    "far cell": (lambda: sheet_with("XFD1048576"), "stray cell"),
    "wide header": (lambda: b"a," * 9_999 + b"a\n" + b"1,2\n" * 500_000, "far fewer cells"),
    "parquet": (lambda: pd.DataFrame({"x": [0] * 2_000_000}).to_parquet(), "MOST_ROWS"),
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 31, 1 << 31))
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
import cli
sys.exit(cli.main(["describe", sys.argv[1]]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no resource limits")
@pytest.mark.parametrize("kind", OVERSIZED)
def test_refusal_under_a_memory_and_time_cap(kind, tmp_path):
    content, cause = OVERSIZED[kind]
    (tmp_path / "file").write_bytes(content())
    limits = {"MOST_FILE_MB": "10", "MOST_UNPACKED_MB": "64", "MOST_ROWS": "1000000"}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path / "file"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {f"FITTINGROOM_{name}": value for name, value in limits.items()},
        capture_output=True,
    )
    assert done.returncode == 1
    assert done.stderr.startswith(b"Problem: ")
    assert cause.encode() in done.stderr


PIECES = [
    *",;\t |\"'\n\n\r.-%$()\0é0123",
    "NA",
    "Total",
    "1,234",
    "2024-02-30",
    "1/2/03",
    "1e999",
    "kg",
    '""',
    "\r\n",
]


def check_whole(dataset):
    assert len(dataset) > 0
    for column in dataset.columns.values():
        assert len(column.texts(list(range(len(dataset))))) == len(column.values)


def test_fuzzed_text_gives_a_dataset_or_a_problem(read):
    chance = random.Random(5)
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 600))):
        text = list("Title\n\ng,x,day\n" + "a,1.5,2024-01-31\nb,-2,2024-02-01\n" * chance.randrange(4))
        for _ in range(chance.randrange(1, 15)):
            at = chance.randrange(len(text) + 1)
            text[at : at + chance.choice([0, 1, 1, 9])] = [chance.choice(PIECES)]
        options = {"header_row": chance.randrange(5), "last_row": chance.randrange(9), "decimal": ","}
        options |= {"separator": chance.choice(", "), "kinds": {"x": chance.choice(["date", "category"])}}
        with suppress(Problem):
            check_whole(read("".join(text), **dict(chance.sample([*options.items()], chance.randrange(3)))))


@pytest.mark.parametrize("suffix", ["sav", "dta", "parquet", "xlsx"])
def test_fuzzed_binary_files_give_a_dataset_or_a_problem(suffix, read, tmp_path):
    path, chance = tmp_path / f"a.{suffix}", random.Random(suffix)
    writers = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "parquet": pd.DataFrame.to_parquet}
    writers.get(suffix, pd.DataFrame.to_excel)(FRAME, path)
    assert read(path.read_bytes(), path.name).columns["x"].values.sum() == 10.5
    for _ in range(4):
        content = bytearray(path.read_bytes())
        for _ in range(3):
            content[chance.randrange(len(content))] = chance.choice([0, 127, 255])
        with suppress(Problem):
            check_whole(read(bytes(content), path.name))
