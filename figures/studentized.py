"""Externally Studentized residuals against predicted values, or any column."""

import numpy as np

from analysis.dataset import Column, Floats, largest
from analysis.diagnostics.binned import bins_by_prediction
from analysis.diagnostics.residuals import predictions_vary
from analysis.influence.outliers import outlier_limit
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit
from analysis.wording.formats import fixed
from figures.diagnostics.binned import bin_marks
from figures.figure import ALERT, Cloud, Figure, axis, guide
from figures.points import Drawn, case_traces, named_cases, positions_of, variable_axis
from problems import Problem

MAX_NAMED, NAMED_IF_SMALL = 5, 2
MIN_BINNED = 100  # Counts.


@per_fit
def studentized_positions(fit: Result) -> tuple[Floats, Floats]:
    """A flagged case lies on the zero line; an omitted one shows its prediction error in standard errors."""
    table, sample = fit.per_case, fit.sample
    if not (len(sample.flagged) or len(sample.omitted)):
        return table.fitted, table.studentized
    predicted, studentized = table.fitted.copy(), table.studentized.copy()
    errors = fit.prediction_errors(sample.omitted)
    predicted[sample.omitted] = errors.predicted
    studentized[sample.omitted] = errors.error / np.where(errors.se > 0, errors.se, np.nan)
    studentized[sample.flagged] = 0.0
    return predicted, studentized


def predicted_axis(fit: Result) -> dict[str, object]:
    """Predictions that differ only by rounding stand in the middle."""
    options = axis(f"Predicted {fit.scale}")
    if len(fit.estimated) - len(fit.indicated) <= 1 and not predictions_vary(fit):
        centre = float(fit.per_case.fitted[fit.core[0]])
        reach = abs(centre) / 10 or 1.0
        options |= {"range": [centre - reach, centre + reach]}
    return options


def require_studentized(fit: Result) -> None:
    if fit.model.why_untestable:
        raise Problem(fit.model.why_untestable, "So there are no Studentized residuals, and no outliers.")
    if fit.model.df_residual < 2:
        raise Problem("Studentized residuals need two more cases than coefficients.", "Drop a term.")


def studentized_figure(
    drawn: Drawn, colour_by: Column | None = None, against: Column | None = None, small: bool = False
) -> Figure:
    """A small one has fewer names and a briefer caption."""
    fit = drawn.fit
    require_studentized(fit)
    x, y = studentized_positions(fit)
    x = x if against is None else positions_of(against)
    sizes = np.abs(fit.per_case.studentized[drawn.ordinary])
    extreme = drawn.ordinary[largest(sizes, NAMED_IF_SMALL if small else MAX_NAMED, above=2)]
    limit = outlier_limit(fit)
    shapes = [guide("y", 0, "solid"), guide("y", 2), guide("y", -2)]
    # The limit is drawn only on a side where a case comes near it; otherwise it would squash the plot.
    near = [side for side in (1, -1) if (side * y[drawn.ordinary] > 0.8 * limit).any()]
    shapes += [guide("y", side * limit, "dash", ALERT) for side in near]
    dashed = "Dashed: outlier limit." if small else f"Dashed: Bonferroni 5% limit, ±{fixed(limit)}."
    remarks = [dashed] if near else []
    remarks += ["◆ flagged: fitted exactly."] if len(drawn.flagged) else []
    remarks += ["○ omitted: prediction error."] if len(drawn.omitted) else []
    if undefined := len(fit.core) - np.count_nonzero(~np.isnan(fit.per_case.studentized)):
        why = "separated, or leverage 1" if len(fit.separated) else "leverage 1, or the only misfit"
        remarks.append(f"{undefined:,} undefined." if small else f"Undefined for {undefined:,}: {why}.")
    traces = case_traces(drawn, x, y, colour_by=colour_by)
    # A single yes or no, or a small count, shows no bend. Their bins do, on the same scale.
    binning = fit.supports(Feature.DEVIANCE) and (fit.sample.yes_or_no or len(fit.core) >= MIN_BINNED)
    if binning and against is None and len((bins := bins_by_prediction(fit)).cases) > 1:
        traces.append(bin_marks(bins, bins.expected, bins.z))
        remarks.insert(0, "■ binned." if small else "■ binned: the mean of like cases, in standard errors.")
    named = zip(fit.dataset.labels(extreme), y[extreme], strict=True)
    return Figure(
        "Studentized residuals",
        [*traces, named_cases(drawn, extreme[np.isfinite(x[extreme])], x, y)],
        {
            "xaxis": predicted_axis(fit) if against is None else variable_axis(against),
            "yaxis": axis("Studentized residual"),
            "shapes": shapes,
        },
        "Beyond ±2: " + (", ".join(f"{label} {fixed(value)}" for label, value in named) or "none") + ".",
        " ".join([*remarks, drawn.caption]).strip(),
        [Cloud(lambda: [(x, y)])],
    )
