"""Explore, the case table and a case's card, as the page asks for them."""

import numpy as np
import orjson
import pandas as pd
import pytest

from analysis.describing.grouping import grouped
from figures.explore.bars import counts_figure, histogram_figure, shares_figure
from figures.explore.boxes import boxes_figure
from figures.explore.scatter import scatter_figure
from figures.explore.scene import Scene
from figures.points import NO_ROWS
from figures.regions import rows_between, rows_in_region
from figures.static import picture
from problems import Problem
from reports.descriptives import first_table, levels_table, numbers_table
from reports.table import plain_text
from tests.awkward import awkward_data
from tests.builders import dataset_of

PLOT = {"tab": "Plot"}


def frame_of(size):
    random = np.random.default_rng(1)
    x, g = random.normal(size=size), random.choice(["a", "b"], size)
    y = np.where(g == "a", 2, -1) * x + random.normal(size=size)
    return pd.DataFrame({"y": y, "x": x, "g": g, "coin": random.integers(0, 2, size)})


def scene_of(dataset, colour=None, facet=None, flagged=NO_ROWS, omitted=NO_ROWS, selected=NO_ROWS):
    groups = (name and grouped(dataset.column(name), 8) for name in (colour, facet))
    return Scene(dataset, np.setdiff1d(np.arange(len(dataset)), omitted), flagged, omitted, selected, *groups)


@pytest.mark.parametrize("seed", range(40))
def test_any_pair_of_awkward_columns_is_drawn_and_described(seed):
    random = np.random.default_rng(seed)
    dataset = awkward_data(random)
    columns = [own for own in dataset.columns.values() if own.kind != "text"]
    for _ in range(6):
        y, x, colour, facet = (columns[at] for at in random.integers(len(columns), size=4))
        scene = scene_of(dataset, colour.name, facet.name, *map(np.array, ([0], [1], [2, 3])))
        try:
            figures = [counts_figure(scene, y) if y.levels else histogram_figure(scene, y)]
            if y.levels and x.levels:
                figures.append(shares_figure(scene, x, y, True))
            elif x.levels or len(y.levels) not in (0, 2):
                pair = (y, x) if y.levels else (x, y)
                figures += [
                    boxes_figure(scene, *pair, look, True, bool(y.levels)) for look in ("both", "boxes")
                ]
            else:
                figures += [scatter_figure(scene, x, y, trend) for trend in ("smoother", "line", "joined")]
        except Problem as problem:
            assert problem.problem.startswith("No case has a value")
            continue
        if seed < 2:
            assert picture(figures[-1], 4, 3).startswith(b"\x89PNG")
        for figure in figures:
            assert "nan" not in figure.caption + figure.description
            assert b"null" not in orjson.dumps(figure.layout, option=orjson.OPT_SERIALIZE_NUMPY)
    groups = {"All": slice(None), "Some": np.array([0]), "None": NO_ROWS}
    tables = [first_table(columns, groups, len(dataset))]
    tables += [(levels_table if own.levels else numbers_table)([own], groups) for own in columns]
    assert "nan" not in "".join(map(plain_text, tables))


def test_each_groups_line_rests_on_all_its_cases_but_the_flagged_and_omitted():
    frame = frame_of(20_000)
    frame.loc[:1, "y"] = 1e4
    dataset = dataset_of(frame)
    scene = scene_of(dataset, "g", flagged=np.array([0]), omitted=np.array([1]))
    figure = scatter_figure(scene, dataset.column("x"), dataset.column("y"), "line")
    lines = [trace for trace in figure.data if "slope" in str(trace.get("hovertext"))]
    for trace, (_, own) in zip(lines, frame[2:].groupby("g"), strict=True):
        assert trace["y"] == pytest.approx(np.polyval(np.polyfit(own.x, own.y, 1), trace["x"]))
    drawn = np.concatenate([trace["y"] for trace in figure.data if trace.get("meta") == "cases"])
    assert len(drawn) < 4_000 and drawn.min() == frame.y.min()


def test_a_region_of_one_facet_selects_only_its_cases():
    frame = frame_of(5_000)
    dataset = dataset_of(frame)
    scene, (y, x, g, coin) = scene_of(dataset, facet="g"), dataset.columns.values()
    found = rows_in_region(scatter_figure(scene, x, y, "none"), "2", [(0, -9), (9, 0)])
    assert found.tolist() == frame.query("g == 'b' and x >= 0 and y <= 0").index.tolist()
    found = rows_between(histogram_figure(scene, x), 0, 1, "")
    assert found.tolist() == frame.query("g == 'a' and 0 <= x < 1").index.tolist()
    shares = shares_figure(scene_of(dataset), g, grouped(coin, 2))
    cell = [trace for trace in shares.data if trace.get("meta") == "cells"][1]["customdata"][0]
    found = rows_in_region(shares, "", [cell[:2], cell[2:]])
    assert found.tolist() == frame.query("g == 'a' and coin == 1").index.tolist()


def test_a_bar_of_one_case_has_its_own_height_and_a_mark():
    dataset = dataset_of({"x": [*np.linspace(0, 1, 2_000), 30]})
    bars, marks, _ = histogram_figure(scene_of(dataset), dataset.column("x")).data
    assert bars["y"].sum() == 2_001 and bars["y"][-1] == 1 and bars["x"][-1] in marks["x"]


def test_explore_follows_the_filter_and_offers_what_the_model_lacks(open_page):
    frame = frame_of(60)
    page = open_page(frame, "y ~ x")
    assert "Add g as a predictor" in page.text(**PLOT, **{"explore.x": "column g"})
    assert "Add x:coin" in page.text(**PLOT, colour="coin")
    page.send("SetFilter", condition='g == "a"')
    kept = frame[frame.g == "a"]
    assert f"r = {kept.y.corr(kept.x):.3f} · {len(kept)} cases" in page.text(**PLOT)
    assert f"All (n = {len(kept)})" in page.text(tab="Descriptives", **{"described.layout": "For a paper"})


def test_the_case_table_reaches_every_column(open_page):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 130))).add_prefix("v")
    page, drawer = open_page(frame, "v0 ~ v1"), {"cases.open": True}
    assert "column v99" in page.text(**drawer, tab="Data")
    assert "column v129" in page.text(**drawer, tab="Data", **{"cases.column_page": 1})
    chosen = page.text(**drawer, tab="Data", **{"cases.columns": ["v7"], "cases.column_page": 1})
    assert "column v7" in chosen and "column v8" not in chosen


def test_a_card_says_where_a_case_is_unusual(open_page):
    frame = frame_of(60)
    frame.loc[4, "x"] = 50
    card = open_page(frame, "y ~ x").text(dialog="case", **{"case.number": 5})
    assert "the highest" in card and "rank 1 of 60" in card and "it moves x by" in card
