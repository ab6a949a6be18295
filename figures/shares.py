"""R² taken apart: what each term alone adds, and the shared rest."""

from analysis.inference.shares import shares_of
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.result import Result
from analysis.wording.formats import percent
from figures.figure import FLAGGED, GUIDE, POINT, Figure, axis, escaped, guide, named_rows

MAX_BARS = 12


@needs(Feature.SUMS_OF_SQUARES)
def shares_figure(fit: Result) -> Figure:
    shares = shares_of(fit)
    ranked = sorted(shares.terms, key=lambda share: -share.unique)
    shown, rest = (ranked, []) if len(ranked) <= MAX_BARS + 1 else (ranked[:MAX_BARS], ranked[MAX_BARS:])
    bars = [(share.term.name, share.unique, POINT) for share in shown]
    if rest:
        bars.append((f"{len(rest):,} other terms", sum(share.unique for share in rest), POINT))
    if shares.flags is not None:
        bars.append(("Flagged cases", shares.flags, FLAGGED))
    bars.append(("Shared", shares.shared, GUIDE))
    names, values, colours = zip(*bars, strict=True)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [100 * value for value in values],
        "y": list(range(len(bars))),
        "width": min(0.7, 0.14 * len(bars)),
        "marker": {"color": colours},
        "text": [percent(value) for value in values],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hovertext": [escaped(name) for name in names],
        "hoverinfo": "text",
    }
    low, high = 100 * min(0, *values), 100 * max(0.01, *values)
    room = 0.2 * (high - low)
    layout = {
        "xaxis": axis(
            "Share of the response's variation",
            ticksuffix="%",
            range=[low - room if low < 0 else low, high + room],
        ),
        "yaxis": named_rows(names),
        "shapes": [guide("x", 0, "solid")],
        "showlegend": False,
    }
    caption = f"The bars add up to R², {percent(fit.model.r_squared)}. " + (
        "The shared part is negative: some predictors account for more together than apart."
        if shares.shared < 0
        else "The shared part cannot be credited to any one term."
    )
    description = "; ".join(f"{name[:60]} {percent(value)}" for name, value, _ in bars)
    return Figure("Shares of R²", [trace], layout, description, caption)
