"""The main tables of one model."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from analysis.dataset import Ints
from analysis.grammar.expression import Call, display_name
from analysis.inference.terms import SERIOUS_VIF, variance_inflation
from analysis.influence.outliers import why_no_studentized
from analysis.model.spec import Term
from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.records import MEANINGS, Coefficient
from analysis.pipeline.result import Result, per_fit
from analysis.wording.formats import DASH, fixed, number, p_value, signed
from reports.table import Cell, Heading, Table, figure_cell

FIT_HEADINGS = {key: Heading(*meaning) for key, meaning in MEANINGS.items()}
RATIOS = {
    "odds ratio": "How many times the event's odds are multiplied, for each unit or against the baseline.",
    "rate ratio": "How many times the expected count is multiplied, for each unit or against the baseline.",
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


def coefficients_table(
    fit: Result, previous: Result | None = None, only: Sequence[Coefficient] | None = None
) -> Table:
    """With a previous fit, a last column shows how each estimate moved."""
    shown = fit.per_coefficient if only is None else only
    level, statistic = fit.spec.level, "t" if math.isfinite(fit.df) else "z"
    ratio = fit.family.ratio if isinstance(fit.family, GeneralizedLinear) else ""
    interval = f"end of the {level} confidence interval for the {ratio or 'coefficient'}."
    scale = f", as the log of the {ratio}" if ratio else ""
    headings = [
        Heading("Term", numeric=False),
        Heading("Estimate", f"The coefficient{scale}, after allowing for the other predictors."),
        Heading("SE", "Standard error: how much the estimate would vary from sample to sample."),
        Heading(statistic, "The estimate divided by its standard error."),
        Heading("p", f"The chance of a {statistic} this extreme if the true coefficient were 0."),
        *([Heading(ratio.capitalize(), RATIOS[ratio])] if ratio else []),
        Heading(f"{level} low", f"The lower {interval}"),
        Heading(f"{level} high", f"The upper {interval}"),
        Heading(
            "VIF", "Variance inflation: how many times overlap with other predictors multiplies the variance."
        ),
    ]
    reasons = fit.spec.reasons_for(fit.spec.flagged.numbers)
    terms = {row.term for row in shown if row.term}
    before = {}
    if previous:
        earlier = previous.per_coefficient if previous.encoding.absorbed in terms else previous.unabsorbed
        before = {row.identity: row for row in earlier}
    rows = []
    for row in shown:
        flag = "" if row.case is None else f"Flagged case {row.case}. {reasons.get(row.case, '')}".strip()
        cells = [Cell(row.name, flag, "flagged" if flag else ""), *_figures(row)]
        if ratio:
            cells[1], cells[-2:] = replace(cells[1], tone=""), _ratios(row)
        cells.append(_inflation(fit, row))
        if previous:
            cells.append(_movement(row, before.get(row.identity), _same_meaning(fit, previous, row)))
        rows.append(cells)
    if previous:
        headings.append(
            Heading("Change", "How the estimate moved since the previous step; ⇅ marks a change of sign.")
        )
    notes = _baseline_notes(fit, terms)
    if only is None and fit.spec.intercept and any(_widths(fit)[term] > 1 for term in terms):
        notes.append("For a term of several coefficients, VIF is the generalized VIF to the power 1/df.")
    return Table("Coefficients", headings, rows, notes)


def _figures(row: Coefficient) -> list[Cell]:
    digits, end_digits = 4, 3
    if row.se and row.estimate and abs(row.estimate) > 10 * row.se:
        # The ends of a narrow interval need enough digits to differ.
        digits = end_digits = min(len(str(int(abs(row.estimate) / row.se))) + 2, 12)
    ends = (number(end, end_digits) for end in (row.ci_low, row.ci_high))
    why = row.why_undefined
    return [
        Cell(DASH, why) if row.estimate is None else Cell(number(row.estimate, digits), tone="strong"),
        *(figure_cell(text, why) for text in (number(row.se, 3), fixed(row.t), p_value(row.p), *ends)),
    ]


def _ratios(row: Coefficient) -> list[Cell]:
    """With enough digits to show how far the ratio is from 1.

    The intercept compares nothing, and nor does one part of a curve, which cannot move without the others.
    """
    curved = row.term and any(
        isinstance(own, Call) and own.function in ("ns", "poly") for own in row.term.variables
    )
    if curved or (row.term is None and row.case is None):
        return [Cell("")] * 3
    digits = min(max(1 - math.floor(math.log10(row.se or 1)), 3), 9)
    texts = [
        DASH if log is None or abs(log) > 700 else number(math.exp(log), digits)
        for log in (row.estimate, row.ci_low, row.ci_high)
    ]
    why = row.why_undefined or "It is too far from 1 to write."
    return [figure_cell(texts[0], why, "strong"), *(figure_cell(text, why) for text in texts[1:])]


def _same_meaning(fit: Result, previous: Result, row: Coefficient) -> bool:
    """Estimates on another scale, or against another baseline, have not "moved"."""
    categories = fit.encoding.levels.keys() & (
        row.term.members if row.term else previous.encoding.levels.keys()
    )
    alike = fit.spec.response == previous.spec.response and fit.family.link == previous.family.link
    return alike and all(
        (fit.spec.coding, fit.encoding.baselines[variable])
        == (previous.spec.coding, previous.encoding.baselines.get(variable))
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
        return Cell(
            "⇅ " + signed(number(change, 2)), f"The sign changed. {was}", "alert" if row.term else "muted"
        )
    return Cell(signed(number(change, 2)), was, "muted")


def inflation_text(factor: float | None) -> str:
    return fixed(factor) if factor is not None and factor < 100 else number(factor, 3)


@per_fit
def _widths(fit: Result) -> dict[Term, int]:
    """How many estimates each term has."""
    kept = fit.estimated
    return {
        term: bisect_left(kept, span.stop) - bisect_left(kept, span.start)
        for term, span in fit.encoding.spans.items()
    }


def _inflation(fit: Result, row: Coefficient) -> Cell:
    if row.term is None:
        return Cell("")
    return Cell(DASH, row.why_undefined) if row.estimate is None else inflation_cell(fit, row.term)


def inflation_cell(fit: Result, term: Term) -> Cell:
    """For each coefficient, so that a term of many compares with a term of one: Fox and Monette (1992)."""
    factor, df = variance_inflation(fit)[term], _widths(fit)[term]
    if factor is None or not df:
        why = "It is too large to compute." if df else "None of its coefficients has an estimate."
        return Cell(DASH, why if fit.spec.intercept else "Variance inflation needs an intercept.")
    each = factor ** (1 / df)
    why = (
        f"Overlap with the other terms makes the standard errors of {term.name} {inflation_text(each**0.5)} "
        f"times as large, on average. Its generalized VIF is {inflation_text(factor)}, on {df:,} df."
    )
    return Cell(inflation_text(each), why if df > 1 else "", "alert" if each >= SERIOUS_VIF else "")


def _baseline_notes(fit: Result, terms: set[Term]) -> list[str]:
    measured = {v for term in terms for v in term.variables if fit.encoding.contrasted(term, v)}
    baselines = [
        f"{display_name(variable)} = {level}"
        for variable, level in fit.encoding.baselines.items()
        if variable in measured
    ]
    return [f"Baseline: {'; '.join(baselines)}."] if baselines and fit.spec.coding == "treatment" else []


def cases_table(fit: Result, rows: Ints) -> Table:
    cases = fit.cases.iloc[rows]
    figures = [map(number, cases[name].tolist()) for name in CASE_HEADINGS]
    lines = zip(map(str, cases.index), fit.dataset.labels(rows), *figures, strict=True)
    headings = [Heading("Case"), Heading("Label", numeric=False), *CASE_HEADINGS.values()]
    undefined = rows[cases["studentized"].isna()].tolist()
    reasons = [*dict.fromkeys(why_no_studentized(fit, row) for row in undefined[:10_000])]
    if not fit.estimated:
        reasons.append("No coefficient is estimable, so none can move.")
    return Table("Cases", headings, list(lines), [f"{DASH} {reason}" for reason in reasons])
