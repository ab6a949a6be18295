"""Finding the table in text. Oracle: the table that each test wrote."""

import csv
import gzip
import io
import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from problems import Problem

CLEAN = "name,x,y\nAsh,1.5,10\nBirch,2.5,30\nCedar,4,20\nElm,5.25,70\nFir,6,50\nOak,7.5,65\n"
HEADER, BODY = CLEAN.split("\n", 1)
TABLE = {
    "name": ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"],
    "x": [1.5, 2.5, 4, 5.25, 6, 7.5],
    "y": [10, 30, 20, 70, 50, 65],
}
SAME = {
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.strip(),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "byte-order mark and quotes": CLEAN.replace("name", '"name"').encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "pasted cells": CLEAN.replace(",", "\t").replace(".", ","),
    "bars": CLEAN.replace(",", " | "),
    "aligned": "  " + CLEAN.replace(",", "    ").replace("\n", "\n  "),
    "spaces after commas": CLEAN.replace(",", ", ").replace("Ash", '"Ash"').replace(" y", ' "y"'),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators on cases": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header": f"{HEADER},\n{BODY}",
    "empty rows": CLEAN.replace("Cedar", "\n,,\n  \nCedar") + ",,\n,,\n",
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
}
NOTED = {
    "title": "Trees of the north wood\n\n" + CLEAN,
    "title with commas": "Trees, measured in May\n" + CLEAN,
    "export details": "Exported,2024-01-01\nRows,6\n\n" + CLEAN,
    "comments": "# made by a logger\n# rate, 5\n" + CLEAN,
    "group names": ",Size,Size\n" + CLEAN,
    "placeholders": "V1,V2,V3\n" + CLEAN,
    "units": f"{HEADER}\n,cm,kg\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,-\n{BODY}",
    "units in brackets": f"{HEADER}\n(text),(cm),(kg)\n{BODY}",
    "total": CLEAN + "Total,26.75,245\n",
    "unlabelled total": CLEAN + ",26.75,245\n",
    "summaries": CLEAN + "\nMean,4.46,40.8\nSD,2.2,24.6\n",
    "notes": CLEAN + "\nSource: a survey\nMeasured twice, then averaged\n",
    "source": CLEAN + "Source:,a survey\n",
    "repeated header": CLEAN.replace("Elm", f"{HEADER}\nElm"),
    "second table": CLEAN + "\nShrubs\nname,age,girth\nBox,3,4\nYew,5,6\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "R's row names": f"{HEADER}\n" + "".join(f'"{n}",{row}\n' for n, row in enumerate(BODY.split(), 1)),
    "pandas' index": f",{HEADER}\n" + "".join(f"{n},{row}\n" for n, row in enumerate(BODY.split())),
}


@pytest.mark.parametrize("form", SAME | NOTED)
def test_file_as_saved_equals_the_clean_one(form, read, table):
    dataset = read((SAME | NOTED)[form])
    assert table(dataset) == TABLE
    assert dataset.notes or form in SAME


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n1;0,435\n2;1,286\n3;2,5\n", {"x": [1, 2, 3], "y": [0.435, 1.286, 2.5]}),
        ("1,2\n3,4\n5,7\n", {"Column 1": [1, 3, 5], "Column 2": [2, 4, 7]}),
        ("x\n1\n2\n\n4\n", {"x": [1, 2, 4]}),
        ("body mass\n1.5\n2\n4\n", {"body mass": [1.5, 2, 4]}),
        ('"",x\n"2",1\n"5",3\n', {"Column 1": ["2", "5"], "x": [1, 3]}),
        ("g,x\n" + "a,1\n" * 7 + "Max,2\n", {"g": [*"a" * 7, "Max"], "x": [1] * 7 + [2]}),
        ('"","a","b"\n"1",u,v\n"2",w,z\n', {"a": ["u", "w"], "b": ["v", "z"]}),
        ("x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("a,b\nu,v\nw,z\n", {"a": ["u", "w"], "b": ["v", "z"]}),
        ("x,x,,x (2)\n1,2,3,4\n", {"x": [1], "x (3)": [2], "Column 3": [3], "x (2)": [4]}),
        ("x y\nAsh 1 2\nElm 3 5\n", {"Column 1": ["Ash", "Elm"], "x": [1, 3], "y": [2, 5]}),
        ("g,2019,2020\na,1.5,2\nb,3,4\n", {"g": ["a", "b"], "2019": [1.5, 3], "2020": [2, 4]}),
        ("y,1,2\n5,1.5,2\n6,3,4\n", {"y": [5, 6], "1": [1.5, 3], "2": [2, 4]}),
        ("g,year\na,2019\nb,2020\n", {"g": ["a", "b"], "year": [2019, 2020]}),
        ("x,y\nNA,NA\n1,2\n3,4\nNA,NA\n", {"x": [None, 1, 3, None], "y": [None, 2, 4, None]}),
        ("g,x\na,1\nb,2\nc,\n", {"g": ["a", "b", "c"], "x": [1, 2, None]}),
        ("g,x\nPoor,1\nGood,2\nAverage,7\n", {"g": ["Poor", "Good", "Average"], "x": [1, 2, 7]}),
        ("x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n", {"x": [1, 2, 3, 4, 10], "y": [2, 4, 6, 8, 20]}),
        ('g,x\n5\'10",1\n"a\nb, c",2\n', {"g": ["5'10\"", "a\nb, c"], "x": [1, 2]}),
        ("name,x\n'tis,1\nO'Neil,2\nrock 'n',3\n", {"name": ["'tis", "O'Neil", "rock 'n'"], "x": [1, 2, 3]}),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", {"x": [1, 4, 6], "y": [2, 5, 7], "z": [3, None, 8]}),
    ],
)
def test_small_tables(text, expected, read, table):
    assert table(read(text)) == expected


def test_header_row_and_last_row_overrule(read, table):
    text = "Title\n\n1,2\n3,4\n5,6\nTotal,9\n"
    assert table(read(text, header_row=3, last_row=5)) == {"1": [3, 5], "2": [4, 6]}
    assert len(read(CLEAN + "Total,26.75,245\n", last_row=8)) == 7
    assert len(read(CLEAN, header_row=0)) == 7


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("Cedar", "Cedar, red"), "Cedar,red,4,20"),
        (CLEAN.replace("Cedar", '"Cedar'), "never closed"),
        (CLEAN.replace(",", " ").replace("Cedar 4", "Cedar"), "Cedar 20"),
    ],
)
def test_a_row_that_would_shift_its_values_is_refused(text, cause, read):
    with pytest.raises(Problem, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("cp1252", "São Paulo"), ("cp1252", "Zoë"), ("cp1251", "Нижний Новгород"), ("utf-8", "東京")],
)
@pytest.mark.parametrize("rows_before", [0, 40_000])
def test_encodings(encoding, word, rows_before, read, table):
    text = "city,x\n" + "Leeds,1\n" * rows_before + f"{word},2\nYork,3\n"
    assert read(text.encode(encoding)).columns["city"].texts([rows_before]) == [word]


def test_surprises_far_down_a_large_file(read, table):
    rows = [f'{n},{n / 8},"line one\nline, ""{n % 3}""",{n % 7}' for n in range(90_000)]
    rows[50_000] = '50000,broken,"x",NULL'
    rows[70_000] = "70000,1.5"
    rows[80_000] += "\n,,,"
    dataset = read("\n".join(["id,x,remark,k", *rows, "", "Source: a logger"]))
    found = table(dataset)
    assert found["id"] == list(range(90_000))
    assert found["x"] == [{50_000: None, 70_000: 1.5}.get(n, n / 8) for n in range(90_000)]
    assert found["k"][49_999:50_002] == [5, None, 0]
    assert len(dataset.columns["remark"].levels) == 4
    assert any("“broken” (case 50001)" in note for note in dataset.notes)


WORDS = st.sampled_from(
    ["red oak", "Elm", "a, b", 'the "big" one', "x;y", "São Paulo", "two\nlines", "O'Neil"]
)
NUMBERS = st.floats(-1e6, 1e6).map(lambda value: round(value, 2)) | st.integers(-999, 999)


@given(
    rows=st.lists(st.tuples(WORDS, NUMBERS, NUMBERS), min_size=3, max_size=12),
    form=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", ",,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_comes_back(rows, form, quoting, read, table):
    separator, decimal = form
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(["tree name", "x", "height (m)"])
    writer.writerows([word, *(str(value).replace(".", decimal) for value in rest)] for word, *rest in rows)
    assert list(table(read(text.getvalue())).values()) == [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("cell", ["£{}", "{}°C", "{} °C", "€{}"])
@pytest.mark.parametrize("name", ["Temp (°C)", "Area m²", "µg/l", "Größe", "x"])
def test_signs_in_a_western_file_of_numbers(cell, name, read, table):
    values = [round(0.57 + n / 7, 2) for n in range(30)]
    text = f"{name},v\n" + "".join(f"{n % 7},{cell.format(value)}\n" for n, value in enumerate(values))
    assert table(read(text.encode("cp1252"))) == {name: [n % 7 for n in range(30)], "v": values}


PIECES = [
    *",;|\t\"'\n",
    "\r\n",
    "\r",
    '", "',
    "', '",
    ', "',
    " ",
    "It's",
    "5'10\"",
    "Total",
    "é",
    "東",
    "\\",
    "#",
    "7",
]


def any_text(chance):
    return (
        chance.choice("abc'\"<")
        + "".join(chance.choices(PIECES, k=chance.randrange(9)))
        + chance.choice("xy'\"")
    )


def test_a_valid_file_with_any_text_in_its_cells_reads_back_exactly(read, table):
    chance = random.Random(10)
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 150))):
        words, size = chance.choice([1, 2, 5, 30]), chance.choice([2, 5, 20, 250])
        header = [
            f"q{number}{any_text(chance)}".translate({9: "", 10: "", 13: ""}) for number in range(words + 1)
        ]
        rows = [[*(any_text(chance) for _ in range(words)), chance.random()] for _ in range(size)]
        text = io.StringIO()
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
        csv.writer(text, delimiter=chance.choice(",,;\t|"), quoting=quoting).writerows([header, *rows])
        expected = {name: cells for name, *cells in zip(header, *rows, strict=True)}
        assert table(read(text.getvalue(), kinds=dict.fromkeys(header[:-1], "text"))) == expected


def test_apostrophes_quote_only_where_they_do_so_throughout(read, table):
    assert table(read("'name','x'\n'Ash, red',1\n'Elm',2\n")) == {"name": ["Ash, red", "Elm"], "x": [1, 2]}


def test_one_column_may_have_a_space_in_its_name(read):
    dataset = read(b"Kitchen Qual\nEx\nGd\nTA\nFa\n")
    assert (list(dataset.columns), len(dataset)) == (["Kitchen Qual"], 4)
