"""The Data, Effects and Predict tabs. Oracle: the tables that the tests write."""

import zipfile

import pandas as pd

from workspace.history.archive import packing_of, write_archive
from workspace.storage.datasets import dataset_of

SHOPS = pd.DataFrame({"shop": list("ABCDEFGHIJ"), "x": range(1_000, 11_000, 1_000)})
SHOPS["y"] = 2 * SHOPS.x + [7, -7, -7, 7, 0, 0, 3, -3, -3, 3]
WITH_TOTAL = pd.concat(
    [SHOPS, pd.DataFrame([["Kept secret", SHOPS.x.sum(), SHOPS.y.sum()]], columns=SHOPS.columns)]
)


def cases(page):
    return len(dataset_of(page.store, page.workspace))


def test_one_click_makes_a_row_a_case_or_not(open_page):
    page = open_page(WITH_TOTAL, None)
    assert cases(page) == 10 and "Kept secret" in page.text(tab="Data")
    for number, is_case, count in [
        (12, True, 11),
        (2, False, 10),
        (12, False, 9),
        (2, True, 10),
        (1, True, 11),
    ]:
        assert page.send("SetRow", number=number, is_case=is_case) is None
        assert cases(page) == count
    assert "no longer among" in page.send("SetRow", number=99, is_case=True)["problem"]


def test_skipped_rows_stay_with_the_original_file(open_page, tmp_path):
    page = open_page(WITH_TOTAL, "y ~ x")
    for with_original in (False, True):
        write_archive(
            lambda *_: None, packing_of(page.store, page.workspace, with_original), tmp_path / "saved"
        )
        with zipfile.ZipFile(tmp_path / "saved") as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        assert (b'["Kept secret"' in content) == with_original
    page.send("HoldOutCases", percent=20)
    assert "Kept secret" not in page.text(tab="Data")


def test_a_guess_about_rows_stays_in_sight_until_it_is_confirmed(open_page):
    page = open_page(pd.DataFrame({"x": [1, 2, 3, 4, 10], "y": [2, 4, 6, 8, 20]}), "y ~ x")
    assert "rests on a guess" in page.text(tab="Overview") and "It is not a case" in page.text(tab="Data")
    assert page.send("AnswerQuestion", option="keep_rows", value="6") is None
    assert "rests on a guess" not in page.text(tab="Overview") and cases(page) == 5
    assert "Not applied yet" not in page.text(tab="Data")


def test_effects_and_predict_read_typed_numbers_alike(open_page):
    page = open_page(SHOPS, "y ~ x")
    for tab in ("Effects", "Predict"):
        assert '"9,000' in page.text(tab=tab, **{"at.x": "4,500"})
        unread = page.text(tab=tab, **{"at.x": "4,5,0"})
        assert "x needs a number" in unread and '"10,000' not in unread


def test_alpha_is_read_the_same_way(open_page):
    page = open_page(SHOPS, "y ~ 1")
    search = {"method": "forward", "criterion": "p", "offered": ["x"]}
    assert page.send("StartSearch", alpha="5%", **search) is None
    assert page.send("StartSearch", alpha="five", **search)["problem"] == "Alpha needs a number, not “five”."
