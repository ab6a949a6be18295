"""Predict, on prepared data. Oracle: NumPy's least squares on columns prepared by hand."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.components.test_report import add_card, exported


def test_an_emptied_field_of_a_filled_variable_is_missing(open_page):
    frame = pd.DataFrame({"y": [1, 2, 4, 5, 7, 770, 784], "x": [1, 2, 3, 4, 5, None, None]})
    page = open_page(frame, "y ~ fill(x)")
    assert "777" in page.text(**{"tab": "Predict", "at.x": ""})
    assert "777" not in page.text(**{"tab": "Predict", "at.x": "3"})


def test_a_typed_case_is_scored_once_in_its_download(open_page):
    frame = pd.DataFrame({"y": [1, 5, 9, 2, 4, 11], "g": [1, 2, 3, 1, 2, 3]})
    page = open_page(frame, "y ~ g")
    assert not page.send("SetLevels", column="g", levels=["1", "2", "3"], scores=["3", "2", "1"])
    answer = page.browser.get(f"/w/{page.first.id}/predictions.csv?step=2&at.g=1")
    expected = np.polyval(np.polyfit(4 - frame.g, frame.y, 1), 1)
    assert pd.read_csv(io.BytesIO(answer.data)).iloc[0, 1] == pytest.approx(expected)


def test_one_lost_case_in_hundreds_is_no_reason_to_drop_a_predictor(open_page):
    x, z, error = np.random.default_rng(0).normal(size=(3, 300))
    page = open_page(pd.DataFrame({"y": x + z + error, "x": x, "z": [None, *z[1:]]}), "y ~ x")
    assert not page.send("AddTerms", terms="z")
    assert "This step lost 1 case" in (text := page.text()) and "Drop z" not in text


def test_a_report_says_that_an_emptied_field_is_missing(open_page):
    frame = pd.DataFrame({"y": [1, 2, 4, 5, 7, 770, 784], "x": [1, 2, 3, 4, 5, None, None]})
    window = open_page(frame, "y ~ fill(x)").opened(**{"at.x": ""}).open()
    add_card(window, "Predict", "Prediction")
    report = exported(window).text_content()
    assert "777" in report and "x = missing" in report
