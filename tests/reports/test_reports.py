"""The HTML and Word reports, read back as text. Figures are R's, for the eight-case table."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import docx
import lxml.html
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from analysis.model.spec import ModelSpec
from analysis.search.run import Rule
from cli import main
from figures.figure import FLAGGED, Figure, axis
from figures.static import picture
from reports.documents.as_html import as_html
from reports.documents.as_word import write_word
from reports.documents.report import Choice, report_of
from tests.builders import EDGE_CASES, dataset_of, edge_cases, spec_of
from tests.workspace.stores import CSV
from workspace.history.models_tried import ModelsTried
from workspace.history.step import Figures, Origin, Step

HOSTILE = '<script>alert(1)</script> $\\bad{$ & "x"'


def document_of(dataset, *specs, note=""):
    steps = [Step(at, at - 1 or None, Figures(8, 0.5, 1.0), note=note) for at in (1, 2)]
    steps[1] = replace(steps[1], origin=Origin(Rule("forward")))
    return report_of(
        dataset,
        Choice(
            note or "Sites",
            steps,
            dict(enumerate(specs, 1)),
            ModelsTried(2, 64, None, 0),
            {1: "Change 1", 2: "Search: + z"},
        ),
    )


def word_text(document, folder):
    write_word(document, folder / "report.docx")
    word = docx.Document(folder / "report.docx")
    assert len(word.inline_shapes) == as_html(document).count("<img")
    return " ".join(word.element.xpath("//w:t/text()"))


def test_both_reports_tell_the_whole_story(tmp_path):
    dataset = edge_cases("name", name=[f"Site {n}" for n in range(1, 9)], z=[2, 1, None, 3, 8, 4, 9, 6])
    dataset = replace(dataset, notes=("Skipped 2 rows.",))
    flagged = spec_of(dataset, "y ~ x", flagged=[8], reasons=[(8, "A typing error")])
    omitted = spec_of(dataset, "y ~ x + z", omitted=[1], reasons=[(1, "A pilot run")])
    document = document_of(dataset, flagged, omitted, note="Worth keeping")
    expected = ["1.896", "9.257", "15.68", "A typing error", "A pilot run", "1 case missing z", "Site 3"]
    expected += ["Worth keeping", "64 models by search", "follow a search", "Change 1", "Nested F-tests"]
    expected += ["Studentized residuals.", "Partial regression plot of z.", "Skipped 2 rows."]
    for text in (lxml.html.fromstring(as_html(document)).text_content(), word_text(document, tmp_path)):
        assert [words for words in expected if words not in text] == []


def test_users_text_stays_text_and_the_page_stands_alone(tmp_path):
    names = [f"{HOSTILE}\x0b{n}" for n in range(8)]
    dataset = dataset_of({"name": names, HOSTILE: EDGE_CASES["x"], "y": EDGE_CASES["y"]}, "name")
    document = document_of(dataset, spec_of(dataset, "y ~ .", omitted=[2]), note=HOSTILE)
    page = lxml.html.fromstring(as_html(document))
    assert page.xpath("//script | //link | //*[@href]") == []
    assert {source[:15] for source in page.xpath("//@src")} == {"data:image/png;"}
    assert page.xpath("//h1/text()") == [HOSTILE]
    assert HOSTILE in word_text(document, tmp_path)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ 1", "all 8 cases"),
        ("u ~ x", "The fit is exact"),
        ("y ~ x + w", "it duplicates x"),
        ("y ~ 0 + g", "With no intercept"),
        ("y ~ factor(x)", "as many coefficients as cases"),
        ("", "The model has no response"),
    ],
)
def test_awkward_models_are_explained(formula, words):
    x = np.array(EDGE_CASES["x"])
    dataset = edge_cases(u=1 + 2 * x, w=2 * x)
    page = as_html(document_of(dataset, spec_of(dataset, formula) if formula else ModelSpec()))
    text = lxml.html.fromstring(page).body.text_content()
    assert words in text
    assert not {"nan", "None", "inf"} & set(text.split())


def test_a_point_is_drawn_in_its_place_from_any_thread():
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [8],
        "y": [2],
        "marker": {"color": FLAGGED, "size": 9},
    }
    bare = axis("$\\bad{$", range=[0, 10], visible=False)
    figure = Figure("Point", [trace], {"xaxis": bare, "yaxis": bare})
    with ThreadPoolExecutor(4) as threads:
        (png,) = set(threads.map(lambda _: picture(figure, 3, 3), range(4)))
    pixels = imread(io.BytesIO(png))[..., :3]
    found = np.argwhere(np.abs(pixels - to_rgb(FLAGGED)).max(axis=2) < 0.01)
    assert found.mean(axis=0) / len(pixels) == pytest.approx([0.8, 0.8], abs=0.02)


def test_the_command_writes_a_report_and_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "sites.csv").write_bytes(CSV)
    words = ["export", str(tmp_path / "sites.csv"), "y ~ x", "--to"]
    assert main([*words, str(tmp_path / "report.html")]) == 0
    assert "2.668" in (tmp_path / "report.html").read_text("utf-8")
    assert main([*words, str(tmp_path / "sites.csv")]) == 1
    assert "exists already" in capsys.readouterr().err
    assert (tmp_path / "sites.csv").read_bytes() == CSV
