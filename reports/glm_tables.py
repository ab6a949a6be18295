"""The tables of logistic and Poisson models: deviance, tests, marginal effects and classification."""

import math

from analysis.diagnostics.classification import roc_of
from analysis.inference.deviance import DevianceRow, Fall, deviance_rows, model_test, refits_terms, uses_wald
from analysis.inference.margins import Margin, left_out, marginal_effects
from analysis.inference.wald import NO_PREDICTOR, wald_statistic, why_no_test
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.outcome import event_text
from analysis.pipeline.records import MEANINGS, FTest
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, fixed, number, p_value, percent, short_number, signed
from analysis.wording.phrases import cases_text, listed
from reports.inference_tables import DF, DUPLICATED
from reports.table import Cell, Heading, Table, figure_cell

TYPES = {
    "I": "what a term takes from the deviance after those above it, so the order matters.",
    "II": "what it takes after every term that does not contain it. This is the usual choice.",
}
P = Heading("p", "The chance of a figure this large if the true coefficients were 0.")


def _statistic(df_residual: float, kind: str = "") -> Heading:
    if kind:
        name = "χ²" if math.isinf(df_residual) else "F"
        return Heading(f"{kind} {name}", "Judges the estimates by their standard errors.")
    if math.isinf(df_residual):
        return Heading("χ²", "The fall in deviance: the likelihood-ratio test.")
    return Heading("F", "The fall in deviance for each df, over the dispersion.")


def _test(test: FTest | None, df_residual: float, why_none: str) -> list[Cell]:
    if test is None:
        return [Cell(DASH, why_none)] * 2
    return [Cell(fixed(test.named(df_residual)[1])), Cell(p_value(test.p), tone="strong")]


@needs(Feature.DEVIANCE)
def deviance_table(fit: Result) -> Table:
    model, robust = fit.model, fit.spec.covariance.robust
    why = wald_statistic(fit).explanation if robust else model.why_untestable or NO_PREDICTOR
    fall = number(model.null_misfit - model.misfit, 5)
    rows: list[list[Cell | str]] = [
        ["Model", f"{model.df_model:,}", fall, *_test(model_test(fit), fit.df, why)],
        ["Residual", f"{model.df_residual:,}", number(model.deviance, 5), "", ""],
        ["Null", f"{model.df_model + model.df_residual:,}", number(model.null_deviance, 5), "", ""],
    ]
    headings = [Heading("Source", numeric=False), DF, Heading(*MEANINGS["deviance"])]
    headings += [_statistic(fit.df, "Wald" if robust else ""), P]
    known = (
        "McFadden's pseudo-R²"
        if fit.sample.yes_or_no and fit.supports(Feature.PROBABILITIES)
        else "a pseudo-R²"
    )
    notes = [f"The model accounts for {percent(model.d_squared)} of the null deviance: that is D², {known}."]
    if model.dispersion is not None:
        used = "The errors take it to be 1." if fit.family.fixes_dispersion else "The errors allow for it."
        notes.append(f"The dispersion, Pearson's χ² over its df, is {number(model.dispersion, 3)}.")
        notes[-1] += "" if robust else f" {used}"
    if len(fit.indicated):
        notes.append(f"The model includes the indicators of {cases_text(len(fit.indicated))} flagged.")
    return Table("Analysis of deviance", headings, rows, notes)


@needs(Feature.DEVIANCE)
def term_tests_table(fit: Result, only: str = "") -> Table:
    """Of both TYPES, or only one. Wald's replace likelihood ratios under robust errors, or in a vast fit."""
    kinds = [kind for kind in TYPES if only in ("", kind)] if refits_terms(fit) else []
    wald = uses_wald(fit) and kinds != ["I"]
    headings, notes = [Heading("Term", numeric=False), DF], []
    for name in kinds:
        meaning = TYPES[name]
        headings.append(Heading(f"Type {name} deviance", meaning[0].upper() + meaning[1:]))
        if not uses_wald(fit):
            headings += [P] if fit.family.fixes_dispersion else [_statistic(fit.df), P]
        notes.append(f"Type {name}: {meaning}")
    if wald:
        headings += [_statistic(fit.df, "Wald"), P]
        notes.append("Wald's test is of each term after every term that does not contain it.")
        if fit.spec.covariance.robust:
            notes[-1] += f" Errors are {fit.spec.covariance.description(fit)}."
        else:
            notes[-1] += " Likelihood ratios would take too long here; Compare gives any one of them."
    elif uses_wald(fit):
        notes.append("Under the model's robust errors, only Type II is tested.")
    elif fit.family.fixes_dispersion:
        notes.append("Each p is of the likelihood-ratio test, which takes the fall in deviance as a χ².")
    if len(fit.indicated):
        notes.append("Flagged cases are left out of every test.")
    if fit.spec.alternative != "two-sided":
        notes.append("These tests have no direction: their p-values are not one-sided.")
    rows = [_term_row(fit, row, kinds, wald) for row in deviance_rows(fit)]
    return Table("Tests of terms", headings, rows, notes)


def _term_row(fit: Result, row: DevianceRow, kinds: list[str], wald: bool) -> list[Cell]:
    cells = [Cell(row.term.name), Cell(f"{row.df:,}")]
    for kind in kinds:
        cells += _fall(fit, row.type1 if kind == "I" else row.type2, row.df)
    if wald:
        why = why_no_test(fit) if row.df and (row.type2 or not refits_terms(fit)) else DUPLICATED
        if not set(fit.infinite).isdisjoint(fit.encoding.spans[row.term]):
            why = "Separation leaves it no estimate to test."
        cells += _test(row.wald, fit.df, why)
    return cells


def _fall(fit: Result, fall: Fall | None, df: int) -> list[Cell]:
    size = Cell(DASH, DUPLICATED)
    if fall:
        size = Cell(number(fall.deviance, 4) + (f" ({fall.df:,} df)" if fall.df != df else ""))
    if uses_wald(fit):
        return [size]
    statistic, p = _test(
        fall.test if fall else None, fit.df, fit.model.why_untestable if fall else DUPLICATED
    )
    return [size, p] if fit.family.fixes_dispersion else [size, statistic, p]


@needs(Feature.DEVIANCE)
def margins_table(fit: Result) -> Table:
    in_points, level = fit.supports(Feature.PROBABILITIES), fit.spec.level
    unit = "percentage points" if in_points else "its own units"
    headings = [
        Heading("Predictor", numeric=False),
        Heading("Change", numeric=False),
        Heading("Points" if in_points else "Effect", f"The average difference in {fit.scale}, in {unit}."),
        Heading("SE", "Its standard error, by the delta method."),
        Heading("p", "The chance of an effect this far from 0 if there were none."),
        *(Heading(f"{level} {end}", f"The {end} end of its confidence interval.") for end in ("low", "high")),
    ]
    rows = [_margin_row(margin, 100 if in_points else 1) for margin in marginal_effects(fit)]
    cases = "unflagged cases" if len(fit.indicated) else "cases"
    notes = [
        f"The difference in {fit.scale}, in {unit}, averaged over the {cases} with their other "
        "predictors as they are."
    ]
    if many := left_out(fit):
        notes.append(f"Not listed, for their many levels: {listed(many)}.")
    return Table("Average marginal effects", headings, rows, notes)


def _margin_row(margin: Margin, times: float) -> list[Cell]:
    row = margin.row
    effect, se, low, high = (
        number(None if own is None else times * own, 3)
        for own in (row.estimate, row.se, row.ci_low, row.ci_high)
    )
    return [
        Cell(row.name),
        Cell(margin.change, tone="muted"),
        figure_cell(signed(effect), row.why_undefined, "strong"),
        *(figure_cell(text, row.why_undefined) for text in (se, p_value(row.p), low, high)),
    ]


@needs(Feature.PROBABILITIES)
def confusion_table(fit: Result, threshold: float = 0.5) -> Table:
    table, event = roc_of(fit).at(threshold), event_text(fit.sample.outcome)
    names = (event, "Otherwise") if fit.sample.yes_or_no else ("Successes", "Failures")
    headings = [
        Heading("Observed", numeric=False),
        Heading(f"P ≥ {threshold:g}", "The model calls these events."),
        Heading(f"P < {threshold:g}", "The model calls these non-events."),
        Heading("Right", "The share that it calls rightly: the sensitivity, and then the specificity."),
    ]
    counts = [(table.true_positive, table.false_negative), (table.false_positive, table.true_negative)]
    rows = [
        [Cell(name), *(Cell(_count(own)) for own in pair), Cell(percent(right), tone="strong")]
        for name, pair, right in zip(names, counts, (table.sensitivity, table.specificity), strict=True)
    ]
    notes = [
        f"Sensitivity {percent(table.sensitivity)}, specificity {percent(table.specificity)}"
        + ("" if table.precision is None else f", precision {percent(table.precision)}")
        + f". Accuracy is {percent(table.accuracy)}; always naming the commoner outcome gives "
        f"{percent(table.commoner)}. The model was fitted to these cases, so expect less of new ones."
        + (" Each counts by its weight." if fit.spec.weights else ""),
    ]
    return Table("Confusion table", headings, rows, notes)


def _count(value: float) -> str:
    return f"{round(value):,}" if abs(value - round(value)) < 1e-6 else short_number(round(value, 1))
