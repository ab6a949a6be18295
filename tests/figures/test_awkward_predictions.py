"""Every figure and table of these tabs draws an awkward model, unless the test can see why it cannot."""

import numpy as np
import pandas as pd
import pytest

from analysis.influence.fragility import overturn
from analysis.influence.without import with_and_without
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import held_inputs, inputs_of, typed_cases
from analysis.prediction.parallel import parallel_test
from analysis.prediction.profiles import predictor_inputs
from components.framework.dense import Plot
from figures.added_variable import added_variable_figure
from figures.effects import group_lines_figure, profiler_figure, surface_figure
from figures.influence import dfbetas_figure, dffits_figure, influence_figure
from figures.points import choose_drawn
from reports.influence_tables import influential_table, overturn_text, without_table
from reports.prediction_tables import predictions_table
from reports.table import plain_text
from tests.builders import edge_cases, fit
from tests.figures.checks import marks, refused_if

DATA = edge_cases(
    w=[2, 4, 6, 8, 10, 12, 14, 16],
    same=[3] * 8,
    lone=list("aaaaaaab"),
    gaps=[1, None, 3, 4, 2, None, 7, 1],
    day=pd.date_range("2020-01-01", periods=8, freq="7D"),
    **{"<b>": ["<i>", "<a href=x>"] * 4},
)
MODELS = [
    ("y ~ 1", {}),
    ("y ~ 0 + x + z + g", {}),
    ("y ~ x + w + g", {}),
    ("y ~ same + x + g", {}),
    ("w ~ x + z + g", {}),
    ("y ~ x * k + z + g", {}),
    ("y ~ x + z + lone", {"standard_errors": "hc3"}),
    ("I(1/y) ~ x + z + g", {"flagged": [8], "omitted": [2]}),
    ("I(y/z) ~ log(x) * g", {"weights": "w", "alternative": "less"}),
    ("y ~ day + x:z + `<b>`", {"coding": "sum"}),
    ("y ~ is.na(gaps) + I(x > 4) + cases(1) + g", {}),
    ("y ~ gaps + x + k", {"filter": 'k != "r"'}),
    ("y ~ cases(2, 3)", {}),
]
# With a slope for each group these fit exactly, or a group has no two values to draw a slope through.
NO_PARALLEL_TEST = {
    *("y ~ same + x + g", "w ~ x + z + g", "y ~ x * k + z + g", "y ~ x + z + lone", "y ~ gaps + x + k"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("formula", "fields"), MODELS)
def test_an_awkward_model_is_drawn_or_explained(formula, fields):
    model = fit(DATA, formula, **fields)
    drawn, inputs, last = choose_drawn(model), predictor_inputs(model), int(model.solution.kept[-1])
    held = {name: own.typical for name, own in held_inputs(model).items()}
    numeric, groups = ([own for own in inputs if bool(own.choices) == kind] for kind in (False, True))
    new = typed_cases(model, [{name: own.text(own.typical) for name, own in inputs_of(model).items()}])
    figures = [added_variable_figure(drawn, last)]
    figures += [profiler_figure(model, held, inputs)] if inputs else []
    with refused_if(formula == "y ~ x + w + g"):  # Where w is 2x, neither can move while the other is held.
        figures += [group_lines_figure(drawn, held, along, group) for along in numeric for group in groups]
    figures += [surface_figure(drawn, held, *numeric[:2], np.array([0]))] if len(numeric) > 1 else []
    texts = [plain_text(predictions_table(model, new, on_original_scale(model, model.predict(new))))]
    texts.append(plain_text(without_table(*with_and_without(model, np.array([0, 7])))))
    with refused_if(model.model.rss == 0 or model.model.df_residual < 2):
        figures += [influence_figure(drawn), dffits_figure(drawn), dfbetas_figure(drawn, last)]
        texts.append(plain_text(influential_table(model)))
    with refused_if(model.per_coefficient[last].p is None):
        texts.append(overturn_text(model, last, "significance", overturn(model, last, "significance")))
    for along, group in zip(numeric, groups, strict=False):
        with refused_if(formula in NO_PARALLEL_TEST):
            assert 0 <= parallel_test(model, along.name, group.name).p <= 1
    assert all(marks(figure) >= 2 for figure in figures)
    assert "nan" not in " ".join(texts + [own.caption + own.description for own in figures]).lower()
    for figure in figures:
        plotted = Plot(figure).to_plotly_json()["props"]["tree"].encode().partition(b'"figure":')[2]
        assert b"<a href" not in plotted
        assert b"<i>" not in plotted
