"""The main tables of one model."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Ints
from analysis.engine.cases import case_table, why_no_studentized
from analysis.engine.coefficients import Coefficient, coefficient_table
from analysis.engine.fit import Fit
from analysis.engine.terms import SERIOUS_VIF, contrasted, term_places, variance_inflation
from analysis.grammar.expression import display_name
from analysis.wording.formats import DASH, fixed, number, p_value, percent, signed
from analysis.wording.phrases import p_phrase
from reports.table import Cell, Heading, Table, figure_cell

FIT_HEADINGS = {
    "r_squared": Heading("R²", "The share of the response's variation that the model accounts for."),
    "adj_r_squared": Heading("adj. R²", "R² with a penalty for each coefficient."),
    "sigma": Heading("s", "The standard deviation of the residuals, in the response's units."),
    "aic": Heading("AIC", "Lack of fit plus 2 for each coefficient. Lower is better."),
    "bic": Heading("BIC", "Like AIC, with a heavier penalty. Lower is better."),
}
CASE_HEADINGS = {
    "fitted": Heading("Fitted", "The value that the model predicts for the case."),
    "residual": Heading("Residual", "The response less the fitted value."),
    "leverage": Heading("Leverage", "How unusual the case's predictor values are, from 0 to 1."),
    "studentized": Heading(
        "Studentized", "The residual in standard errors, judged by a fit without the case."
    ),
    "cook": Heading("Cook's D", "How far all the coefficients move when the case is left out."),
    "dffits": Heading("DFFITS", "How many standard errors the case moves its own fitted value."),
}


@dataclass(frozen=True)
class Statistic:
    name: str
    value: str
    explanation: str


def headline(fit: Fit) -> list[Statistic]:
    model = fit.model
    why = model.why_untestable or "There is no predictor to test."
    statistics = []
    for key, write in (("r_squared", percent), ("adj_r_squared", percent), ("sigma", number)):
        heading, value = FIT_HEADINGS[key], getattr(model, key)
        statistics.append(
            Statistic(heading.text, write(value), why if value is None else heading.explanation)
        )
    if model.f is None:
        return [*statistics, Statistic("F", DASH, why)]
    name, value = f"F({model.df_model:,}, {model.df_residual:,})", f"{number(model.f)}, {p_phrase(model.f_p)}"
    flags = " and the flagged cases' indicators" * bool(len(fit.indicated))
    return [
        *statistics,
        Statistic(name, value, f"Tests whether the predictors{flags} together do better than none."),
    ]


def coefficients_table(fit: Fit, previous: Fit | None = None) -> Table:
    """With a previous fit, a last column shows how each estimate moved."""
    level = fit.spec.level
    interval = f"end of the {level} confidence interval for the coefficient."
    headings = [
        Heading("Term", numeric=False),
        Heading("Estimate", "The coefficient, after allowing for the other predictors."),
        Heading("SE", "Standard error: how much the estimate would vary from sample to sample."),
        Heading("t", "The estimate divided by its standard error."),
        Heading("p", "The chance of a t this extreme if the true coefficient were 0."),
        Heading(f"{level} low", f"The lower {interval}"),
        Heading(f"{level} high", f"The upper {interval}"),
        Heading(
            "VIF", "Variance inflation: how many times overlap with other predictors multiplies the variance."
        ),
    ]
    reasons = dict(fit.spec.reasons)
    before = (
        {}
        if previous is None
        else dict(zip(coefficient_identities(previous), coefficient_table(previous), strict=True))
    )
    rows = []
    for identity, row in zip(coefficient_identities(fit), coefficient_table(fit), strict=True):
        why = row.why_undefined
        flag = "" if row.case is None else f"Flagged case {row.case}. {reasons.get(row.case, '')}".strip()
        figures = [
            number(row.se, 3),
            fixed(row.t),
            p_value(row.p),
            number(row.ci_low, 3),
            number(row.ci_high, 3),
        ]
        if row.se and row.estimate and abs(row.estimate) > 10 * row.se:
            # The ends of a narrow interval need enough digits to differ.
            digits = min(len(str(int(abs(row.estimate) / row.se))) + 2, 12)
            figures[3:] = number(row.ci_low, digits), number(row.ci_high, digits)
        else:
            digits = 4
        cells = [
            Cell(row.name, flag, "flagged" if flag else ""),
            Cell(DASH, why) if row.estimate is None else Cell(number(row.estimate, digits), tone="strong"),
            *(figure_cell(text, why) for text in figures),
            _inflation(fit, row),
        ]
        if previous is not None:
            cells.append(_movement(row, before.get(identity), _same_meaning(fit, previous, row)))
        rows.append(cells)
    if previous is not None:
        headings.append(
            Heading("Change", "How the estimate moved since the previous step; ⇅ marks a change of sign.")
        )
    return Table("Coefficients", headings, rows, _coding_notes(fit))


def coefficient_identities(fit: Fit) -> list[object]:
    """What each row of the coefficient table stands for, whichever way round an interaction is written."""
    columns = [
        column.term and frozenset(zip(column.term.variables, column.levels, strict=True))
        for column in fit.design.columns
    ]
    return [*columns, *fit.dataset.cases[fit.sample.flagged].tolist()]


def _same_meaning(fit: Fit, previous: Fit, row: Coefficient) -> bool:
    """Estimates on another scale, or against another baseline, have not "moved"."""
    categories = fit.design.levels.keys() & (row.term.members if row.term else previous.design.levels.keys())
    return fit.spec.response == previous.spec.response and all(
        (fit.spec.coding, fit.design.baselines[variable])
        == (previous.spec.coding, previous.design.baselines.get(variable))
        for variable in categories
    )


def _movement(row: Coefficient, before: Coefficient | None, comparable: bool) -> Cell:
    if before is None:
        return Cell("new", tone="muted")
    earlier = before.estimate
    if row.estimate is None or earlier is None or not comparable:
        return Cell(DASH, "The previous step has no comparable estimate.", "muted")
    change, was = row.estimate - earlier, f"It was {number(earlier)}."
    if abs(change) <= 1e-9 * abs(earlier):
        return Cell("same", tone="muted")
    if row.estimate * earlier < 0:
        return Cell("⇅ " + signed(number(change, 2)), f"The sign changed. {was}", "alert")
    return Cell(signed(number(change, 2)), was, "muted")


def inflation_text(factor: float | None) -> str:
    return fixed(factor) if factor is not None and factor < 100 else number(factor, 3)


def _inflation(fit: Fit, row: Coefficient) -> Cell:
    if row.term is None:
        return Cell("")
    factor, place = variance_inflation(fit)[row.term], term_places(fit)[row.term]
    if factor is None or row.estimate is None:
        why = (
            "It is too large to compute." if fit.spec.intercept else "Variance inflation needs an intercept."
        )
        return Cell(DASH, row.why_undefined if row.estimate is None else why)
    text = inflation_text(factor)
    if (df := place.stop - place.start) > 1:
        return Cell(f"G {text}", f"Generalized VIF of {row.term.name} as a whole, on {df} df.")
    return Cell(text, tone="alert" if factor >= SERIOUS_VIF else "")


def _coding_notes(fit: Fit) -> list[str]:
    notes = []
    measured = {v for term in fit.spec.terms for v in term.variables if contrasted(fit, term, v)}
    baselines = [
        f"{display_name(variable)} = {level}"
        for variable, level in fit.design.baselines.items()
        if variable in measured
    ]
    if baselines and fit.spec.coding == "treatment":
        notes.append(f"Baseline: {'; '.join(baselines)}.")
    if fit.spec.intercept and any(place.stop - place.start > 1 for place in term_places(fit).values()):
        notes.append("G marks the generalized VIF of a whole term.")
    return notes


def cases_table(fit: Fit, rows: Ints) -> Table:
    table = case_table(fit)
    figures = [map(number, getattr(table, name)[rows].tolist()) for name in CASE_HEADINGS]
    lines = zip(map(str, fit.dataset.cases[rows].tolist()), fit.dataset.labels(rows), *figures, strict=True)
    headings = [Heading("Case"), Heading("Label", numeric=False), *CASE_HEADINGS.values()]
    undefined = rows[np.isnan(table.studentized[rows])].tolist()
    reasons = [*dict.fromkeys(why_no_studentized(fit, row) for row in undefined[:10_000])]
    reasons += ["No coefficient is estimable, so none can move."] * (not table.rank)
    return Table("Cases", headings, list(lines), [f"{DASH} {reason}" for reason in reasons])
