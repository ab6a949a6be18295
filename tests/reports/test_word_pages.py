"""The Word report as LibreOffice lays it out: no number, and no name of ordinary length, is broken."""

import html
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import numpy as np
import plotly.express as px

from reports.documents import model_section, summary
from reports.documents.as_word import write_word
from reports.documents.report import Choice, report_of
from reports.table import Table
from tests.awkward import awkward_data, awkward_fit
from tests.builders import dataset_of, spec_of
from workspace.history.step import Figures, Step

LONG = "Gross domestic product for each person, in inflation-adjusted international dollars"


def four_models():
    frame = px.data.gapminder().query("year == 2007")
    dataset = dataset_of(
        frame.assign(**{LONG: frame.gdpPercap, "人口の平方根": frame["pop"] ** 0.5}), "country"
    )
    for response in ("lifeExp", "pop", "I(1/pop)"):
        sides = ["gdpPercap", "log(gdpPercap) + continent", "gdpPercap * continent + I(gdpPercap^2)"]
        sides.append(f"`{LONG}` * continent + 人口の平方根")
        yield dataset, [spec_of(dataset, f"{response} ~ {side}", flagged=[25]) for side in sides]
    for seed in range(3):
        random = np.random.default_rng(seed)
        dataset = awkward_data(random)
        yield dataset, [awkward_fit(random, dataset).spec for _ in range(4)]


def test_nothing_is_broken_across_lines(need, tmp_path, monkeypatch):
    need(shutil.which("soffice") and shutil.which("pdftotext"), "LibreOffice and poppler")
    monkeypatch.setattr(model_section, "picture_rows", lambda *_: [])
    monkeypatch.setattr(summary, "level_rows", lambda *_: [])
    steps = [Step(at, at - 1 or None, Figures(142, 0.5, 1.2e8), note="A note") for at in range(1, 5)]
    choice = Choice("Wide", steps, {}, None, dict.fromkeys(range(1, 5), "A change"))
    reports = {
        tmp_path / f"{place}.docx": report_of(dataset, replace(choice, models=dict(enumerate(specs, 1))))
        for place, (dataset, specs) in enumerate(four_models())
    }
    for path, report in reports.items():
        write_word(report, path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, *reports]
    subprocess.run(convert, capture_output=True, check=True)
    for path, report in reports.items():
        boxes = subprocess.check_output(["pdftotext", "-bbox", path.with_suffix(".pdf"), "-"]).decode()
        found = re.findall(r'xMax="([\d.]+)"[^>]*>([^<]*)</word>', boxes)
        assert max(float(right) for right, _ in found) < 72 * (8.5 + 6.6) / 2 + 1  # The right margin.
        printed = Counter(word for _, text in found for word in html.unescape(text).split())
        wanted = Counter(
            word
            for table in report.blocks
            if isinstance(table, Table)
            for row in table.cells
            for cell, heading in zip(row, table.headings, strict=True)
            if heading.numeric or (heading.text == "Term" and len(cell.text) < 30 and cell.text.isascii())
            for word in cell.text.split()
        )
        assert wanted.total() > 100
        assert wanted - printed == Counter()
