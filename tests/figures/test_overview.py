"""The Overview's pictures and its table by term. Oracle: statsmodels."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from analysis.inference.importance import leading_predictors
from analysis.prediction.lines import deletion_of, heights_of, lines_of
from components.framework.dense import Plot
from figures.cells import Scale, Size
from figures.fitted_line import BANDS, fitted_line_figure
from figures.leverage import leverage_figure
from figures.matrix import matrix_figure, response_figure
from figures.points import NO_ROWS, choose_drawn, positions_of
from figures.regions import rows_between
from figures.studentized import studentized_figure
from reports.by_term import PAGE, folds_of, term_rows
from tests.awkward import awkward_data, awkward_fit
from tests.builders import dataset_of, fit

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def frame():
    random, size = np.random.default_rng(2), 600
    table = pd.DataFrame({"x": random.uniform(1, 9, size), "z": random.normal(size=size)})
    table["w"], table["coin"] = random.uniform(0.5, 3, size), random.integers(0, 2, size)
    table["g"], table["firm"] = random.choice(list("abcde"), size), [f"f{i % 120:03}" for i in range(size)]
    return table.assign(y=np.log(table.x) * (1 + (table.g == "b")) + 0.2 * table.z + random.normal(size=size))


def figure(text):
    return float(text.rpartition(" ")[2].replace("−", "-").replace(",", "").rstrip("%"))


def by_term(model, page=0, room=99):
    table = term_rows(model, None, dict.fromkeys(folds_of(model, room, room), page))
    return {row.cells[0].text: row for row in table.rows}


def test_a_long_tail_of_leverages_is_spread_on_a_log_scale(frame):
    skewed = frame.assign(x=np.exp(1.3 * frame.z))
    leverage = smf.ols("y ~ x", skewed).fit().get_influence().hat_matrix_diag
    drawn = leverage_figure(choose_drawn(fit(dataset_of(skewed), "y ~ x")))
    bins = next(trace for trace in drawn.data if trace.get("meta") == "bins")
    assert "log" in drawn.layout["xaxis"]["title"]["text"] and sum(drawn.data[0]["y"]) == len(frame)
    for (low, high), count in zip(bins["customdata"], drawn.data[0]["y"], strict=True):
        within = np.flatnonzero((leverage >= 10**low) & (leverage < 10**high))
        assert rows_between(drawn, low, high).tolist() == within.tolist() and len(within) == count
    ticks = drawn.layout["xaxis"]
    assert [*map(figure, ticks["ticktext"])] == pytest.approx(10 ** np.array(ticks["tickvals"]))


def test_the_outlier_limit_is_drawn_on_each_side_that_a_case_passes(frame):
    wild = frame.assign(y=frame.y + np.append([-14, -13, 9], np.zeros(len(frame) - 3)))
    shapes = studentized_figure(choose_drawn(fit(dataset_of(wild), "y ~ x")), small=True).layout["shapes"]
    limit = stats.t.isf(0.025 / len(frame), len(frame) - 3)
    assert [own["y0"] for own in shapes if own["line"]["dash"] == "dash"] == pytest.approx([limit, -limit])


def test_two_categories_fill_their_cell_evenly():
    dataset = dataset_of({"g": ["a"] * 4000, "k": ["b"] * 4000})
    across, up = (positions_of(dataset.column(name)) for name in "gk")
    for other in (up, np.arange(4000)):
        assert stats.chisquare(np.histogram2d(across, other, 12)[0].ravel()).pvalue > 0.01


@pytest.mark.parametrize(
    ("ours", "theirs", "weighted"),
    [
        ("x", "x", False),
        ("log(x) * g", "np.log(x) * g", False),
        ("poly(x, 3) + coin", "x + I(x**2) + I(x**3) + coin", True),
        ("g", "g", False),
    ],
)
def test_lines_and_bands_with_and_without_some_cases(frame, ours, theirs, weighted):
    model = fit(dataset_of(frame), f"y ~ {ours}", weights="w" if weighted else None, flagged=[600])
    lines, gone = lines_of(model), np.arange(40, 90)
    new = pd.DataFrame({"x": np.exp(lines.x) if "log" in ours else lines.x})
    new["g"], new["coin"] = np.array(list("abcde"))[lines.line], lines.line

    def predicted(rows):
        twin = smf.wls(f"y ~ {theirs}", rows, weights=rows.w if weighted else 1.0).fit()
        return twin.get_prediction(new, weights=1.0).summary_frame()

    heights, expected = heights_of(model, lines), predicted(frame[:599])
    assert heights.fit + heights.confidence == pytest.approx(expected.mean_ci_upper)
    upper = np.full(len(new), np.nan) if weighted else expected.obs_ci_upper
    assert heights.fit + heights.prediction == pytest.approx(upper, nan_ok=True)
    own = deletion_of(model, lines, gone)
    shift = np.linalg.solve(np.eye(own.cases.shape[1]) - own.cases.T @ own.cases, own.cases.T @ own.residuals)
    assert heights.fit - own.points @ shift == pytest.approx(predicted(frame[:599].drop(gone))["mean"])


@pytest.mark.parametrize("formula", ["y ~ x + z", "y ~ x + g + coin", "y ~ x + firm", "y ~ x + offset(z)"])
def test_no_line_stands_for_a_model_that_it_cannot_show(frame, formula):
    assert lines_of(fit(dataset_of(frame), formula)) is None


def test_a_folded_term_has_its_test_and_an_inflation_for_each_coefficient(frame):
    model = fit(dataset_of(frame), "y ~ x * g + z")
    twin, rows = smf.ols("y ~ x * g + z", frame).fit(), by_term(model, room=5)
    assert list(rows) == ["Intercept", "x", "g", "z", "x:g"]
    for term in ("g", "x:g"):
        assert figure(rows[term].cells[3].text) == pytest.approx(
            sm.stats.anova_lm(twin, typ=2).F[term], abs=0.005
        )
    # Oracle: the determinants of Fox and Monette (1992).
    r, own = np.corrcoef(twin.model.exog[:, 1:].T), np.arange(10) < 4
    inflation = np.linalg.det(r[own][:, own]) * np.linalg.det(r[~own][:, ~own]) / np.linalg.det(r)
    assert figure(rows["g"].cells[7].text) == pytest.approx(inflation ** (1 / 4), abs=0.005)
    assert [str(one) for one in leading_predictors(fit(model.dataset, "y ~ w + z + x"))] == ["x", "z", "w"]


def test_fixed_effects_are_one_row_that_unfolds_by_pages(frame):
    model = fit(dataset_of(frame), "y ~ x + firm")
    within = frame[["y", "x"]] - frame.groupby("firm")[["y", "x"]].transform("mean")
    assert figure(by_term(model)["firm"].remark.text) == pytest.approx(
        100 * within.y.corr(within.x) ** 2, abs=0.05
    )
    pages = [list(by_term(model, page))[3:] for page in range(4)]
    assert list(map(len, pages)) == [0, PAGE, PAGE, 19]
    assert [name for page in pages for name in page] == [f"firm[f{i:03}]" for i in range(1, 120)]


def test_decimals_are_steady_but_round_nothing_away(frame):
    scaled = frame.assign(z=frame.z / 100, w=frame.w * 1e7)
    rows = by_term(fit(dataset_of(scaled), "y ~ x + z + w"))
    steady = [rows[name].cells[place].text for name in ("Intercept", "x", "z") for place in (1, 2, 5, 6)]
    assert len({len(text.partition(".")[2]) for text in steady}) == 1
    expected = smf.ols("y ~ x + z + w", scaled).fit().params
    assert [figure(row.cells[1].text) for row in rows.values()] == pytest.approx(list(expected), rel=5e-3)


@pytest.mark.parametrize("seed", range(120))
def test_an_awkward_model_has_its_table_and_its_pictures(seed):
    random = np.random.default_rng(seed)
    model = awkward_fit(random, awkward_data(random))
    texts = [cell.text + cell.why for row in by_term(model, 1, 2).values() for cell in row.cells]
    assert not re.search(r"\b(nan|None|inf)\b(?! of)", " ".join(texts))
    if not model.spec.terms:
        return
    size = Size(*random.uniform(150, 900, 2))
    figures = [matrix_figure(model, size=size), response_figure(model, NO_ROWS, None, 2, 2, size)]
    if lines_of(model):
        figures.append(fitted_line_figure(choose_drawn(model), BANDS, model.core[:2]))
    for own in figures:
        assert Plot(own).attributes["regions"]
    # A tick stands at the value that it names.
    for scale in (Scale.of(model, variable) for variable in model.spec.predictors):
        for at, text in scale.ticks(size.width) if scale.column.kind == "number" else ():
            value = figure(re.sub("[kMBT]", lambda unit: f"e{3 + 3 * 'kMBT'.index(unit[0])}", text))
            assert scale.share(value) == pytest.approx(at, abs=0.01)


def test_a_sample_keeps_the_extremes_and_draws_no_clump_in_the_tails():
    x, y = np.random.default_rng(0).normal(size=(2, 300_000))
    rows = choose_drawn(fit(dataset_of(pd.DataFrame({"x": x, "y": y})), "y ~ x")).rows
    assert set(np.argsort(-np.abs(x - x.mean()))[:25]) <= set(rows)
    counts, _ = np.histogram(np.abs(x[rows]), np.arange(2.4, 4.4, 0.4))
    assert counts.max() < 2 * counts[:3].min()
