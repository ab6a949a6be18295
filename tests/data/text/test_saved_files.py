"""Files as particular programs and people save them. Oracle: the table that each test wrote."""

import pytest

from data.options import UnclearTable

CLEAN = "site,x,y\nA,1.5,120.5\nB,2.25,133\nC,3,146.2\nD,4.5,207.8\nE,5.5,91\nF,6,117.7\n"
X = [1.5, 2.25, 3, 4.5, 5.5, 6]


def one_column(*cells):
    return "n\tv\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff"sep=;"\r\n' + CLEAN.replace(",", ";").replace(".", ","),
        "sep=^\n" + CLEAN.replace(",", "^"),
        CLEAN.replace("y\n", "y\n---,---,---\n").replace(",", " | "),
        CLEAN + "Total,22.75,816.2\n" + ",,\n" * 50_000,
        CLEAN + "\n" * 50_000 + "x\n",
        CLEAN + "Total,23,816\n",
        CLEAN + "Total,3.8,816.2\n",
        CLEAN + "Total,40,5000\n",
        CLEAN + "Total,,150\n",
        CLEAN + "Average,3.79,136.0\n",
        CLEAN + "All sites,22.75,816.2\n",
    ],
    ids=lambda text: repr(text[:9] + text[-18:]),
)
def test_it_equals_the_clean_file(text, read, table):
    assert table(read(text)) == table(read(CLEAN))


@pytest.mark.parametrize("name", ["Total", "Average"])
@pytest.mark.parametrize("below", ["", "\nSource: a survey\n"])
def test_a_last_case_may_be_named_like_a_summary(name, below, read, table):
    dataset = read(f"{CLEAN}{name},2.5,150\n{below}")
    assert table(dataset)["x"] == [*X, 2.5]
    assert name in dataset.notes[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Site,Na\na,0.5\nb,0.2\n", {"Site": ["a", "b"], "Na": [0.5, 0.2]}),
        ("x,y\nAsh,1.5,2\nElm,2.5,4\n", {"Column 1": ["Ash", "Elm"], "x": [1.5, 2.5], "y": [2, 4]}),
        ("mass\n1,5\n2\n3,75\n", {"mass": [1.5, 2, 3.75]}),
        ("pay\n1.500,5\n2.250,25\n", {"pay": [1500.5, 2250.25]}),
        ('"y"\n"1",5.5\n"2",7\n"3",6\n', {"y": [5.5, 7, 6]}),
        (",0,1\n0,1.5,2\n1,2.5,7\n", {"0": [1.5, 2.5], "1": [2, 7]}),
        (
            "400,410,420\n0.1,0.2,0.4\n0.3,0.1,0.2\n",
            {"400": [0.1, 0.3], "410": [0.2, 0.1], "420": [0.4, 0.2]},
        ),
        ('"g","x"\n"a",1\nNA,2\n"b",4\n', {"g": ["a", None, "b"], "x": [1, 2, 4]}),
        ('"g","x"\n"EU",1\n"NA",2\n"EU",4\n', {"g": ["EU", "NA", "EU"], "x": [1, 2, 4]}),
        ('"g","x"\nEU,1\nNA,2\nEU,4\n', {"g": ["EU", "NA", "EU"], "x": [1, 2, 4]}),
    ],
)
def test_small_tables(text, expected, read, table):
    assert table(read(text)) == expected


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["TRUE", "NA", "FALSE"], ["TRUE", None, "FALSE"]),
        (["1", ".a", ".z", "2"], [1, None, None, 2]),
        (["$5.50", " $-   ", "$7"], [5.5, 0, 7]),
        (["9007199254740993", "9007199254740992"], ["9007199254740993", "9007199254740992"]),
    ],
)
def test_columns(cells, values, read, table):
    assert table(read(one_column(*cells)))["v"] == values


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([*range(200), "<0.5"], "“<0.5” (case 201)"),
        ([*range(200), *["n.d."] * 8], "8 entries that are not numbers"),
        (["1,5", "1.5", "2.5", "1,234"], "decimals or thousands"),
    ],
)
def test_numbers_in_doubt_stay_text(cells, cause, read):
    assert cause in read(one_column(*cells)).columns["v"].why_text


def test_between_semicolons_a_point_may_mark_thousands(read, table):
    text = "x;y\n1;1.250\n2;950\n3;12.400\n"
    assert "--decimal" in read(text).columns["y"].why_text
    assert table(read(text, decimal=","))["y"] == [1250, 950, 12400]
    assert table(read(text + "4;0.5\n"))["y"] == [1.25, 950, 12.4, 0.5]


def test_dropped_zeros_are_mentioned(read):
    assert "leading zeros" in read(one_column("00501", "94110")).notes[0]


def test_a_stray_is_named_however_many_columns_have_one(read):
    rows = [[f"c{n}" for n in range(60)], *[["$1"] * 60] * 8, ["n.d."] * 60, ["$2"] * 60]
    notes = read("\n".join(map(",".join, rows))).notes
    for name in rows[0]:
        assert "“n.d.” (case 9)" in next(note for note in notes if f"“{name}”" in note)


@pytest.mark.parametrize(
    ("text", "option", "first"),
    [
        ("Length, cm;Mass, kg\n1,5;2,5\n3,5;4,5\n5,5;7,5\n", {"separator": ";"}, [1.5, 3.5, 5.5]),
        ('x\tpipe\n1\t"5 inch\n2\twide\n4\tnarrow\n', {"quotes": False}, [1, 2, 4]),
    ],
)
def test_an_option_settles_an_unclear_table(text, option, first, read, table):
    with pytest.raises(UnclearTable):
        read(text)
    assert next(iter(table(read(text, **option)).values())) == first
