"""Composing a report: cards from every view, the arrangement, and what is always stated."""

import io
import pickle
import re
from unittest.mock import patch
from zipfile import ZipFile

import lxml.html
import orjson
import pytest
import statsmodels.formula.api as smf

from components.sheet import VIEWS
from reports.documents.as_html import as_html
from reports.documents.composition import REPORT
from reports.documents.report import report_of
from tests.components.window import Window, nodes
from tests.random_glms import counts
from tests.server.site import downloaded
from tests.server.test_class_results import handing_in
from tests.workspace.stores import make_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.people import host_person, new_person
from workspace.history.holdout import Holdout
from workspace.jobs.calls import visible_part
from workspace.jobs.turns import Waiting
from workspace.sharing import become_reader, share, share_key
from workspace.workspaces import set_holdout

CSV = counts().to_csv(index=False).encode()


def window_on(site, workspace, person=None):
    return Window(site.browser(person or workspace.person), f"/w/{workspace.id}").open()


def report_buttons(page):
    found = (own for _, own, _ in nodes(page.shown["sheet.children"]) if "data-report" in own)
    return [orjson.loads(own["data-command"]) for own in found]


def add_card(page, tab, title):
    page.options["tab"] = tab
    (command,) = [own for own in report_buttons(page.redraw()) if own["arguments"].get("title") == title]
    return page.send(command["name"], **command["arguments"]).receipt.get("problem")


def exported(page):
    """What the worker would write, from what it is sent."""
    with patch("server.exports.download", return_value={}) as download:
        assert page.browser.post(f"{page.path}/export.html?of=report").status_code == 200
    *_, view, _, _, choice = download.call_args.args
    html = as_html(report_of(visible_part(*view), pickle.loads(pickle.dumps(choice))))
    return lxml.html.fromstring(html)


@pytest.mark.parametrize("formula", ["y ~ x + z + g", "answer ~ x + g"])
def test_every_card_with_a_button_goes_into_the_report(site, formula):
    workspace = make_workspace(site.store, formula=formula.partition(" +")[0], csv=CSV)
    page = window_on(site, workspace).send("SetFormula", formula=formula)
    places = [{"tab": tab} for tab in VIEWS]
    places += [{"tab": "Effects", "effects.view": name} for name in ("Lines by group", "Surface")]
    places += [
        {
            "tab": "Plot",
            "explore.y": "column g",
            "explore.x": f"column {across}",
            "explore.facet": "answer",
        }
        for across in ("answer", "x")
    ]
    for place in places:
        page.options |= place | {"colour": "g"}
        for command in report_buttons(page.redraw()):
            problem = page.send(command["name"], **command["arguments"]).receipt.get("problem")
            assert problem is None or re.search("already|no result yet", problem["problem"]), (
                command,
                problem,
            )
    report = exported(page)
    assert "cannot be drawn" not in report.text_content()
    assert len(report.xpath("//img")) > 12
    assert len(report.xpath("//table")) > 12


def test_a_card_keeps_its_step_and_options_and_follows_the_data(site):
    workspace = make_workspace(site.store, formula="y ~ x", csv=CSV)
    page = window_on(site, workspace)
    page.options["residuals.against"] = "z"
    assert add_card(page, "Residuals", "Straight enough") is None
    assert "already" in add_card(page, "Residuals", "Straight enough")["problem"]
    page.options["residuals.against"] = "t"
    page.send("SetFormula", formula="y ~ g").send("ChangeSection", number=1, move="out")
    text = exported(page).text_content()
    assert ("Added to the model, z" in text, "All 90 cases" in text, "2 models looked at" in text) == (
        True,
    ) * 3
    set_holdout(site.store, workspace, Holdout(0.2, seed=1))
    assert "All 72 cases" in exported(page).text_content()
    page.send("MoveSectionsHere", step=1)
    assert REPORT.of(site.store, workspace).steps == [2]


def test_sections_stay_together_when_a_card_cannot_follow_them(site):
    page = window_on(site, workspace := make_workspace(site.store, formula="y ~ x", csv=CSV))
    add_card(page, "Inference", "Analysis of variance")
    refusal = (
        page.send("SetFormula", formula="answer ~ x").send("MoveSectionsHere", step=1).receipt["problem"]
    )
    assert refusal["problem"] == "Step 2 cannot show “Analysis of variance”."
    assert REPORT.of(site.store, workspace).steps == [1]


def test_a_model_that_waits_its_turn_leaves_no_hole_in_the_file(site):
    page = window_on(site, make_workspace(site.store, formula="y ~ x", csv=CSV))
    add_card(page, "Inference", "Analysis of variance")
    page.options["dialog"] = "report"
    with patch("components.framework.view.fit_in_turn", side_effect=Waiting("It waits.", "")):
        assert "not fitted yet" in page.browser.post(f"{page.path}/export.html?of=report").text
        assert "cannot be drawn" not in page.redraw().text
    assert "Main effects" in page.redraw().text


def test_whatever_is_chosen_the_cases_and_doubts_are_stated(site):
    frame = counts().assign(wave=lambda own: own.index // 15 % 2 * 9 + own.z)
    frame.loc[4, "x"] = None
    page = window_on(
        site, make_workspace(site.store, formula="wave ~ x", csv=frame.to_csv(index=False).encode())
    )
    page.send("FlagCases", cases=[7], reason="A storm").send("OmitCases", cases=[9])
    text = exported(page.send("AddSection", kind="words")).text_content()
    for words in ("88 of 90", "1 missing x", "Case 7 (A storm)", "Case 9 (no reason given)", "Durbin-Watson"):
        assert words in text
    assert "Appendix" not in text
    assert "Appendix" in exported(page.send("SetReportOption", history=True)).text_content()


def test_the_first_page_gives_the_error_on_held_out_cases(site):
    frame = counts()
    page = window_on(site, make_workspace(site.store, formula="z ~ x", csv=CSV))
    page.send("HoldOutCases", kind="condition", by='g == "a"').send("BeginReport", point="client")
    held = frame[frame.g == "a"]
    errors = held.z - smf.ols("z ~ x", frame.drop(held.index)).fit().predict(held)
    text = exported(page.send("ScoreSteps", steps=[1])).text_content()
    found = re.search(
        rf"Scored on {len(held)} held-out cases, its root mean square error in z was (\S+\d)", text
    )
    assert float(found[1]) == pytest.approx((errors**2).mean() ** 0.5, rel=0.005)


def test_beginning_again_loses_no_words_and_a_reader_changes_nothing(site):
    workspace = make_workspace(site.store, formula="y ~ x", csv=CSV)
    page = window_on(site, workspace).send("BeginReport", point="homework")
    page.send("ChangeSection", number=1, text="Mine").send("ChangeSection", number=3, text="Also mine")
    page.send("BeginReport", point="client")
    sections = REPORT.of(site.store, workspace).sections
    assert [(own.kind, own.text) for own in (sections[0], sections[-1])] == [
        ("summary", "Mine"),
        ("words", "Also mine"),
    ]
    share(site.store, workspace)
    become_reader(site.store, reader := new_person(site.store), share_key(site.store, workspace))
    theirs = window_on(site, workspace, reader)
    assert report_buttons(theirs) == []
    assert theirs.send("ChangeSection", number=1, move="out").receipt["problem"]
    theirs.options["dialog"] = "report"
    assert "Also mine" in theirs.redraw().text


def test_a_hand_in_keeps_the_report_as_it_was(site):
    taught = create_class(site.store, make_workspace(site.store, host_person(site.store)), "Regression 1", "")
    page = window_on(site, handing_in(site.store, taught, "Student 1", "y ~ x + z")).send("GoToStep", step=2)
    assert add_card(page, "Inference", "Analysis of variance") is None
    for words in ("First draft", "Second draft"):
        page.send("ChangeSection", number=2, text=words).send(
            "HandIn", step=2, note="Here it is", report=True
        )
    page.send("ChangeSection", number=2, text="Too late").send("HandIn", step=1, note="", report=True)
    reports = ZipFile(io.BytesIO(downloaded(site.host(), f"/c/{taught.id}/versions.zip").data))
    _, first, second, other = (reports.read(name).decode() for name in reports.namelist())
    assert ["Step 2: " in own.partition("What was modelled")[0] for own in (second, other)] == [False, True]
    assert ("First draft" in first, "Second draft" in second, "Too late" in first + second) == (
        True,
        True,
        False,
    )
    assert ("Here it is" in first, "Residual" in first.partition("Analysis of variance")[2]) == (True, True)
