"""Pictures of several models: their intervals, the terms in each, and a search's result among noise."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from analysis.search.run import Findings
from analysis.search.shuffles import NoiseCheck
from analysis.wording.formats import number, percent
from figures.figure import ALERT, GROUPS, GUIDE, POINT, Figure, Trace, axis, escaped, guide, line, named_rows
from figures.intervals import on_its_side, strokes
from problems import Problem

MAX_INTERVALS, MAX_TERMS_PICTURED = 30, 60
SYMBOLS = ("circle", "square", "triangle-up", "diamond", "cross")


def intervals_figure(
    fits: Sequence[Result], coefficients: Mapping[str, Sequence[Coefficient | None]], names: Sequence[str]
) -> Figure:
    """Coefficients are in different units, so each is drawn as a share of its widest reach from 0."""
    slopes = [name for name, rows in coefficients.items() if any(row and row.term and row.se for row in rows)]
    if not slopes:
        raise Problem("These models have no slope with an interval.", "Choose a step that has a predictor.")
    shown, count = slopes[:MAX_INTERVALS], len(names)
    responses = [(fit.spec.response, fit.family.link) for fit in fits]
    ends = np.array(
        [
            [(row.ci_low, row.estimate, row.ci_high) if row else [None] * 3 for row in coefficients[name]]
            for name in shown
        ],
        float,
    )
    traces: list[Trace] = []
    for place, name in enumerate(names):
        alike = [response == responses[place] for response in responses]
        reach = np.nan_to_num(np.abs(ends[:, alike])).max(axis=(1, 2))
        low, middle, high = (ends[:, place] / np.where(reach > 0, reach, 1)[:, None]).T
        y = np.arange(len(shown), dtype=np.float64) + 0.7 * ((place + 0.5) / count - 0.5)
        colour = GROUPS[place % len(GROUPS)]
        texts = [
            f"{escaped(name)}, {escaped(term)}<br>{number(b)} ({number(lower)} to {number(upper)})"
            for term, (lower, b, upper) in zip(shown, ends[:, place].tolist(), strict=True)
        ]
        marker = {"color": colour, "size": 7, "symbol": SYMBOLS[place % len(SYMBOLS)]}
        traces += [
            on_its_side(strokes(y, low, high, colour)),
            {"type": "scatter", "mode": "markers", "x": middle.copy(), "y": y, "marker": marker}
            | {"name": escaped(name, 30), "showlegend": True, "hovertext": texts, "hoverinfo": "text"},
        ]
    rules = [guide("y", row + 0.5, "solid") | {"opacity": 0.25} for row in range(len(shown) - 1)]
    levels = " or ".join(dict.fromkeys(fit.spec.level for fit in fits))
    scales = ", for each response" if len(set(responses)) > 1 else ""
    return Figure(
        "Intervals of the coefficients",
        traces,
        {
            "xaxis": {"range": [-1.08, 1.08], "tickvals": [0], "showgrid": False},
            "yaxis": named_rows(shown),
            "shapes": [guide("x", 0), *rules],
            "margin": {"t": 26, "b": 22},
        },
        "The table beside it holds the estimates.",
        f"{levels} intervals. Each row has its own scale{scales}."
        + (f" The first {len(shown)} of {len(slopes):,}." if len(slopes) > len(shown) else ""),
    )


def terms_figure(findings: Findings, names: Sequence[str], along: str) -> Figure:
    """A column for each listed model, with a mark for each of its terms. The most used terms come first."""
    models = findings.models
    uses = np.bincount([term for found in models for term in found.terms], minlength=len(names))
    order = np.argsort(-uses, kind="stable")[:MAX_TERMS_PICTURED].tolist()
    cells = [
        [
            None if term not in found.terms else 2 if index == findings.chosen else 1
            for index, found in enumerate(models)
        ]
        for term in order
    ]
    texts = [
        f"{len(found.terms)} terms, {found.model.adjusted_name} {percent(found.model.adjusted)}"
        for found in models
    ]
    labels = [len(found.terms) for found in models] if along == "Size" else list(range(len(models)))
    firsts = [labels.index(label) for label in dict.fromkeys(labels)]
    ticks = firsts[:: len(firsts) // 14 + 1]
    grid = {
        "type": "heatmap",
        "z": cells,
        "zmin": 1,
        "zmax": 2,
        "xgap": 2 if len(models) < 40 else 1,
        "ygap": 2,
    }
    look = {
        "colorscale": [[0, POINT], [1, ALERT]],
        "showscale": False,
        "hoverongaps": False,
        "hoverinfo": "text",
    }
    return Figure(
        "Which terms are in",
        [grid | look | {"text": [[f"{escaped(names[term])}<br>{text}" for text in texts] for term in order]}],
        {
            "xaxis": axis(along, tickvals=ticks, ticktext=[labels[tick] for tick in ticks], showgrid=False),
            "yaxis": named_rows([names[term] for term in order]),
        },
        "The table lists the same terms.",
        "A column for each model; the chosen one is red."
        + (f" The {len(order)} most used terms." if len(names) > len(order) else ""),
    )


def noise_figure(check: NoiseCheck) -> Figure:
    counts, edges = np.histogram(100 * np.array(check.shuffled), 20)
    bars = {"type": "bar", "x": (edges[:-1] + edges[1:]) / 2, "y": counts, "marker": {"color": GUIDE}}
    real, top = 100 * check.real, float(counts.max())
    mark = line([real, real], [0, top], ALERT, 2.5, mode="lines+text", cliponaxis=False)
    return Figure(
        "The real result among shuffled ones",
        [
            bars | {"hoverinfo": "y", "showlegend": False},
            mark | {"text": ["", "Real"], "textposition": "top center"},
        ],
        {
            "xaxis": axis("Adjusted R² of the chosen model", ticksuffix="%", showgrid=False),
            "yaxis": axis("Shuffles", range=[0, 1.18 * top]),
            "bargap": 0.06,
        },
        f"{check.as_good} of {len(check.shuffled)} shuffles did as well as the real {percent(check.real)}.",
    )
