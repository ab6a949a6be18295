"""The correlation heat map, and a predictor against what the others predict for it."""

import numpy as np

from analysis.dataset import Column, largest
from analysis.describing.correlations import correlations
from analysis.diagnostics.collinearity import decisive_cases, predicted_by_others
from analysis.grammar.expression import display_name
from analysis.model.spec import Term
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed
from figures.figure import ALERT, POINT, UP, Cloud, Figure, axis, escaped, line, short_labels
from figures.names import short_name
from figures.points import Drawn, case_traces, named_cases
from problems import Problem

MAX_VARIABLES, NUMBERED_UP_TO = 40, 12
MAX_NAMED = 3


def correlation_figure(fit: Result) -> Figure:
    """Each pair once, below the diagonal. The response is the first column."""
    related = correlations(fit)
    names = [display_name(variable) for variable in related.variables[:MAX_VARIABLES]]
    count = len(names)
    if count < 2:
        raise Problem("Correlations need a numeric predictor.", "Tick one in the list of variables.")
    pairs = [(row, column) for row in range(1, count) for column in range(row)]
    values = [float(related.values[pair]) for pair in pairs]
    heat = {
        "type": "heatmap",
        "x": [column for _, column in pairs],
        "y": [row for row, _ in pairs],
        "z": values,
        "text": [_text(value) for value in values],
        "hovertext": [f"{escaped(names[a])} and {escaped(names[b])}" for a, b in pairs],
        "hovertemplate": "%{hovertext}<br>r = %{text}<extra></extra>",
        "hoverongaps": False,
        "texttemplate": "%{text}" if count <= NUMBERED_UP_TO else "",
        "textfont": {"size": 12 if count <= 8 else 9, "color": "#10181f"},
        # Light at both ends, so that dark figures can be read on every cell.
        "colorscale": [[0, "#e07b8a"], [0.5, "#f4f6f8"], [1, "#5b9bd5"]],
        "zmin": -1,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorbar": {"thickness": 8, "outlinewidth": 0, "tickvals": [-1, 0, 1], "len": 0.6, "xpad": 2},
    }
    shown = short_labels(names, 16)
    bare = {"showgrid": False, "automargin": True, "tickfont": {"size": 11 if count <= 16 else 9}}
    layout = {
        "xaxis": bare | {"tickvals": list(range(count - 1)), "ticktext": shown[:-1]},
        "yaxis": bare | {"tickvals": list(range(1, count)), "ticktext": shown[1:], "autorange": "reversed"},
        "margin": {"l": 10, "r": 4, "t": 4, "b": 10},
    }
    remarks = ["Weighted."] if fit.spec.weights else []
    remarks += ["Flagged cases are included."] if len(fit.sample.flagged) else []
    remarks += ["Categories have no correlation; see their GVIF."] if fit.encoding.levels else []
    remarks += ["A blank cell is a variable that does not vary."] if np.isnan(values).any() else []
    if len(related.variables) > count:
        remarks.append(f"The first {count} of {len(related.variables):,} variables.")
    strongest = [(pairs[place], values[place]) for place in largest(np.abs(values), 5)]
    description = "Strongest: " + ", ".join(
        f"{names[a]} and {names[b]} {_text(r)}" for (a, b), r in strongest
    )
    return Figure("Correlations", [heat], layout, description, " ".join(remarks))


def _text(correlation: float) -> str:
    """With another digit where two would round to a perfect correlation."""
    return fixed(correlation, 3 if 0.995 <= abs(correlation) < 1 - 1e-12 else 2)


def overlap_figure(drawn: Drawn, term: Term, colour_by: Column | None = None) -> Figure:
    """For a term of one column. Collinearity is a tight line; a case far along it or off it decides."""
    x, y = predicted_by_others(drawn.fit, term)
    decisive = np.array([case.row for case in decisive_cases(drawn.fit)[:MAX_NAMED]], np.int64)
    ends = np.array([np.nanmin(x[drawn.rows]), np.nanmax(x[drawn.rows])])
    name = short_name(term.name, UP, drawn.fit.dataset.columns)
    names = named_cases(drawn, decisive, x, y) | {"textfont": {"size": 11, "color": ALERT}}
    return Figure(
        f"{term.name} against the other predictors",
        [line(ends, ends, POINT, 1, dash="dot"), *case_traces(drawn, x, y, colour_by=colour_by), names],
        {"xaxis": axis(f"{name} as the others predict it", 60), "yaxis": axis(name, automargin=True)},
        "The closer the cases lie to the line, the less the term has of its own.",
        drawn.caption,
        [Cloud(lambda: [(x, y)])],
    )
