"""Under another family, what belongs to least squares is absent from every tab and from the report."""

import re
from dataclasses import replace

import pytest

from analysis.pipeline.fitting import fit_model
from analysis.pipeline.glm_families import Poisson
from components.framework.view import View
from components.sheet import VIEWS
from problems import FAULT
from reports.documents.as_html import as_html
from reports.documents.document import Document
from reports.documents.model_section import model_section
from tests.builders import dataset_of, spec_of
from tests.components.window import as_text
from tests.random_glms import counts

OF_LEAST_SQUARES = re.compile(
    r"(?:R²|F\(|[Ss]um of squares|least squares|prediction interval|Normal|DFBETAS)"
)


@pytest.fixture
def page(open_page, monkeypatch):
    stored = View.spec_at
    monkeypatch.setattr(View, "spec_at", lambda view, step: replace(stored(view, step), family=Poisson()))
    return open_page(counts(), "y ~ x + g")


def sheet(page, tab):
    """The page without the history, whose figures were stored by least squares."""
    shown = page.opened(tab=tab).redraw().shown
    return as_text([shown[output] for output in shown if output not in ("steps.children", "trend.children")])


@pytest.mark.parametrize("tab", VIEWS)
def test_no_tab_shows_a_figure_of_least_squares(page, tab):
    # A predictor's R² on the others has the same meaning in any family.
    shown = sheet(page, tab).replace("R² on others", "").replace("that R²", "").replace("its R²", "")
    assert OF_LEAST_SQUARES.findall(shown) == []
    assert FAULT.problem not in shown
    assert "does not apply" not in shown


def test_the_headline_views_still_work(page):
    shown = sheet(page, "Overview")
    for wanted in ("Deviance", '"z"', "Scatterplot matrix", "Beyond ±2", "The mean, p/n"):
        assert wanted in shown
    assert '"Residuals"' not in shown


def test_the_report_leaves_out_what_has_no_meaning():
    dataset = dataset_of(counts())
    result = fit_model(dataset, replace(spec_of(dataset, "y ~ x + g"), family=Poisson()))
    report = re.sub(
        'base64,[^"]*|<style>.*</style>', "", as_html(Document("", "", [*model_section(result)])), flags=re.S
    )
    assert "Fitted by Poisson regression" in report
    assert "<caption>Coefficients</caption>" in report
    assert OF_LEAST_SQUARES.findall(report) == []
