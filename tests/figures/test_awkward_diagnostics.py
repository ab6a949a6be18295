"""Every plot, check and finding gives sense, and refuses only where the test can see why."""

import numpy as np
import pandas as pd
import pytest

from analysis.diagnostics.collinearity import single_columns, with_intercept
from analysis.diagnostics.residuals import require_residuals
from analysis.findings.ranking import worth_a_look
from analysis.grammar.expression import Name
from components.framework.dense import Plot
from figures.diagnostics import residuals as plots
from figures.diagnostics.collinearity import correlation_figure, overlap_figure
from figures.points import choose_drawn
from reports import conditions
from reports.collinearity import collinearity_remarks, overlap_table
from reports.table import plain_text
from tests.builders import dataset_of, edge_cases, fit
from tests.figures.checks import marks, refused_if

pytestmark = pytest.mark.filterwarnings("error")
FORMULAS = [
    *[
        "y ~ 1",
        "y ~ g",
        "y ~ 0 + x",
        "y ~ 0 + g + x",
        "y ~ 0 + g + k",
        "y ~ x + double + z",
        "y ~ x * g",
        "y ~ g * k",
    ],
    *[
        "y ~ x + same",
        "exact ~ x + z",
        "log(y) ~ log(x) + when",
        "y ~ x + lone",
        "y ~ x * z + k",
        "almost ~ x",
    ],
    *["y ~ x + gappy", "y ~ factor(x)", "zigzag ~ 1", "zigzag ~ g", "y ~ 0 + same", "y ~ same + double"],
]
CHANGES = [{}, {"weights": "z", "flagged": [8], "omitted": [2]}, {"standard_errors": "hc3"}]


def awkward(copies):
    table = pd.DataFrame(
        {name: c.texts(np.arange(8)) if c.levels else c.values for name, c in edge_cases().columns.items()}
    )
    table = pd.concat([table] * copies, ignore_index=True)
    place = np.arange(len(table))
    return dataset_of(
        table.assign(
            double=2 * table.x,
            same=3.0,
            exact=1 + 2 * table.x - table.z,
            almost=table.x + 5.0 * (place == 3),
            zigzag=1 + place % 2,
            lone=np.where(place == 0, "one", "rest"),
            gappy=table.z.where(place % 3 > 0),
            empty=np.nan,
            when=pd.Timestamp("2020-01-01") + pd.to_timedelta(table.z, "D"),
        )
    )


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize("changes", CHANGES)
@pytest.mark.parametrize("formula", FORMULAS)
def test_nothing_fails_or_shows_nan(formula, changes, copies):
    dataset = awkward(copies)
    model = fit(dataset, formula, **changes)
    drawn, columns = choose_drawn(model), [dataset.column(n) for n in ("k", "gappy", "when", "same", "empty")]
    figures = [plots.observed_figure(drawn, columns[0])]
    figures += [overlap_figure(drawn, term) for term in single_columns(with_intercept(model))]
    words = [plain_text(overlap_table(model)), *collinearity_remarks(model)]
    words += [finding.headline + finding.evidence for finding in worth_a_look(model)]
    with refused_if(all(column.levels for column in model.sample.variables.values())):
        figures.append(correlation_figure(model))
    with refused_if(model.model.rss == 0 or model.model.df_residual < 2):
        require_residuals(model)
        figures += [plots.residuals_figure(drawn, column) for column in (None, *columns)]
        figures += [plots.order_figure(drawn, column) for column in (None, *columns[1:])]
        figures += [plots.spread_figure(drawn), plots.residual_histogram(model)]
        words += [
            conditions.straightness(model, v) for v in (None, *(Name(c.name) for c in columns), Name("x"))
        ]
        words += [conditions.independence(model, column) for column in (None, *columns[1:])]
        words += [conditions.equal_spread(model), conditions.normality(model)]
        figures.append(plots.normal_figure(drawn))
    for figure in figures:
        # Every case is drawn, but for those with no value of a column that the plot is against.
        if "against empty" not in figure.name and figure.layout["xaxis"].get("title") != {"text": "empty"}:
            assert marks(figure) >= (1 if figure.name == "Correlations" else len(model.core) // 3), (
                figure.name
            )
    assert all(figure.name in Plot(figure).to_plotly_json()["props"]["tree"] for figure in figures)
    text = " ".join([*map(str, words), *(figure.description + figure.caption for figure in figures)])
    assert not {"nan", "inf", "–"} & set(
        text.replace(plain_text(overlap_table(model)), "").replace(",", " ").split()
    )


def test_a_flagged_case_is_drawn_at_zero_but_is_no_evidence():
    flagged, omitted = (
        choose_drawn(fit(edge_cases(), "y ~ x", **{how: [8]})) for how in ("flagged", "omitted")
    )
    _, mark, curve, _ = plots.residuals_figure(flagged).data
    _, hollow, same_curve, _ = plots.residuals_figure(omitted).data
    assert (mark["y"][0], hollow["y"][0]) == pytest.approx(
        (0, 9.257143)
    )  # Oracle: R's indicator coefficient.
    assert curve["y"] == pytest.approx(same_curve["y"])
    for check in (
        conditions.independence,
        conditions.equal_spread,
        conditions.normality,
        conditions.straightness,
    ):
        assert check(flagged.fit) == check(omitted.fit)
