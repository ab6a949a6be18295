"""Under another family, what belongs to least squares is absent from every tab, dialog and report."""

import re

import pytest

from components.sheet import VIEWS
from problems import FAULT
from reports.documents.as_html import as_html
from reports.documents.document import Document
from reports.documents.model_section import model_section
from tests.builders import dataset_of, fit
from tests.random_glms import counts

# A predictor's R² on the others has the same meaning in any family, and least squares stays on offer.
OF_LEAST_SQUARES = re.compile(
    r"(?<![Pp]seudo-)(?<!that )(?<!its )R²(?! on others)"
    r"|\bF\(|[Ss]um of squares|prediction interval|Normal|Box-Cox"
)
FRAME = counts().assign(rare=lambda own: own.answer.where(own.g != "a", "no"), sure=lambda own: own.x > 0)
MODELS = {
    "logistic": [("SetFormula", {"formula": "answer ~ x + g"}), ("FlagCases", {"cases": [3]})],
    "poisson": [("SetFamily", {"family": "poisson"}), ("SetExposure", {"variable": "t"})],
    "separated": [("SetFormula", {"formula": "rare ~ x + z + g"})],
    "all separated": [("SetFormula", {"formula": "sure ~ x + z + g"})],
}
PLACES = [
    *({"tab": tab} for tab in VIEWS),
    *(
        {"tab": "Effects", "effects.view": name, "effects.test": True}
        for name in ("Lines by group", "Surface")
    ),
    {"overview.picture": "Matrix", "cases.open": True},
    {"tab": "Residuals", "residuals.against": "g"},
    *({"dialog": name} for name in ("model options", "models tried", "add a term")),
    {"dialog": "variable", "variable": "x"},
]


@pytest.mark.parametrize("model", MODELS)
def test_nothing_of_least_squares_shows_and_nothing_merely_refuses(open_page, model):
    page = open_page(FRAME, "y ~ x + g" if model == "poisson" else "answer ~ z")
    for name, arguments in MODELS[model]:
        assert page.send(name, **arguments) is None
    # The first step of the counts is by least squares, and the history and Compare rightly show it.
    for place in PLACES:
        shown = page.text(**place | {"compare.steps": ["2", "3"]})
        if model == "poisson":
            shown = shown.replace('"adj. R²"', "")
        assert (OF_LEAST_SQUARES.findall(shown), place) == ([], place)
        assert FAULT.problem not in shown, place
        assert "does not apply" not in shown, place


def test_each_family_has_its_own_views(open_page):
    page = open_page(FRAME, "answer ~ x + g")
    for wanted in ("Odds ratio", "Fitted curve", "■ binned", "The mean, p/n", "Change in adj. D²"):
        assert wanted in page.text()
    assert "Confusion table" in page.text(tab="Classify")
    page.send("SetFamily", family="gaussian")
    shown = page.text(tab="Predict")
    assert "Linear probability model" in shown
    assert not re.search('prediction interval|"Classify"', shown)
    assert '"Residuals"' not in page.text(tab="Influence")


def test_a_search_is_of_the_steps_family(open_page):
    page = open_page(counts(), "answer ~ x + z")
    assert page.send("StartSearch", method="backward", criterion="aic", offered=["x", "z"]) is None
    assert page.finished("search").state == "done"
    shown = page.text(tab="Search")
    assert "Deviance" in shown
    assert not re.search("Could noise|Mallows", shown)


@pytest.mark.parametrize(("formula", "family"), [("y ~ x + g", "poisson"), ("rare ~ x + g", "binomial")])
def test_the_report_leaves_out_what_has_no_meaning(formula, family):
    result = fit(dataset_of(FRAME), formula, family=family)
    report = re.sub(
        'base64,[^"]*|<style>.*</style>', "", as_html(Document("", "", [*model_section(result)])), flags=re.S
    )
    assert f"Fitted by {result.family.method}" in report
    assert "<caption>Average marginal effects</caption>" in report
    assert OF_LEAST_SQUARES.findall(report) == []
