"""The tables of inference: analysis of variance, tests of terms, correlations and slopes."""

from analysis.inference.anova import (
    classical_test,
    flags_sum,
    regression_sum,
    robust_term_test,
)
from analysis.inference.shares import Share, Slopes, shares_of, slope_table
from analysis.inference.terms import SumOfSquares, TermRow, containing_terms, term_table
from analysis.inference.wald import wald_statistic, why_no_test
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.records import Coefficient, FTest
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, fixed, number, p_value, percent
from analysis.wording.phrases import cases_text
from reports.table import Cell, Heading, Table, figure_cell

TYPES = {
    "I": "what a term adds to those above it, so the order matters; these add up to the regression's.",
    "II": "what it adds to every term that does not contain it. This is the usual choice.",
    "III": "what it adds to all the others, its own interactions included: a test with its partners "
    "averaged over their levels, or at 0.",
}
DF = Heading("df", "Degrees of freedom.")
P = Heading("p", "The chance of an F this large if the true coefficients were 0.")
DUPLICATED = "It adds nothing estimable here: other terms duplicate it, or it does not vary."
ABOUT_ZERO = "With no intercept, variation is measured about zero, not about the mean."
FLAGS = "Flagged cases"


@needs(Feature.SUMS_OF_SQUARES)
def anova_table(fit: Result) -> Table:
    model, regression = fit.model, regression_sum(fit)
    headings = [
        Heading("Source", numeric=False),
        DF,
        Heading(
            "Sum of squares", "The response's variation, split into what the model accounts for and the rest."
        ),
        Heading("Mean square", "The sum of squares over its df. The residual one is s²."),
        Heading("F", "The regression's mean square over the residual one."),
        P,
    ]
    nothing = model.why_untestable or "There is no predictor to test."

    def source(name: str, ss: float, df: int) -> list[Cell | str]:
        return [name, f"{df:,}", number(ss, 5), number(ss / df, 5) if df else Cell(DASH, nothing)]

    test = _test(classical_test(fit, regression), nothing)
    if _robust(fit) and fit.spec.terms:
        wald = wald_statistic(fit)
        headings[-2], test = Heading(wald.name, wald.explanation), _test(fit.overall_test, wald.explanation)
    rows: list[list[Cell | str]] = [
        [*source("Regression", regression.ss, regression.df), *test],
        [*source("Residual", model.rss, model.df_residual), "", ""],
        ["Total", f"{model.df_model + model.df_residual:,}", number(model.tss, 5), "", "", ""],
    ]
    notes = [model.why_untestable] if model.why_untestable else []
    if flags_sum(fit):
        subject = "The regression includes" if _robust(fit) else "The regression and its F include"
        notes.append(f"{subject} the indicators of {cases_text(len(fit.indicated))} flagged.")
    if fit.spec.weights:
        notes.append("Sums of squares are weighted.")
    if not fit.spec.intercept:
        notes.append(ABOUT_ZERO)
    if _robust(fit) and fit.overall_test:
        notes.append(f"F is not the ratio of the mean squares, but {headings[-2].explanation}")
    return Table("Analysis of variance", headings, rows, notes)


@needs(Feature.SUMS_OF_SQUARES)
def terms_table(fit: Result) -> Table:
    """Each term's three sums of squares, with their tests. Under robust errors Wald's stands for those."""
    headings = [Heading("Term", numeric=False), DF]
    for name, meaning in TYPES.items():
        headings.append(Heading(f"Type {name} SS", f"The sum of squares for {meaning}"))
        if not _robust(fit):
            headings += [Heading("F", f"The Type {name} mean square over the residual one."), P]
    rows = [_term_row(fit, row) for row in term_table(fit)]
    notes = [f"Type {name}: {meaning}" for name, meaning in TYPES.items()]
    if flags := flags_sum(fit):
        rows.append([Cell(FLAGS, tone="flagged"), f"{flags.df:,}", *_sum(fit, flags, flags.df, "") * 3])
        notes.append("Flagged cases' indicators enter last in Type I, and are allowed for in II and III.")
        if _robust(fit):
            rows[-1] += _test(None, why_no_test(fit))
        else:
            notes[-1] += " Their own p is too small if the cases were flagged for standing out."
    if _robust(fit):
        headings += [Heading("Wald F", "Tests the Type II hypothesis, with the model's standard errors."), P]
        notes.append(
            f"Wald F tests the Type II hypothesis. Errors are {fit.spec.covariance.description(fit)}."
        )
    if fit.spec.alternative != "two-sided":
        notes.append("An F-test has no direction: these p-values are not one-sided.")
    if fit.model.why_untestable:
        notes.append(fit.model.why_untestable)
    return Table("Tests of terms", headings, rows, notes)


@needs(Feature.SUMS_OF_SQUARES)
def one_type_table(fit: Result, kind: str = "II") -> Table:
    """The tests of one of the TYPES. Robust errors test only the Type II hypothesis."""
    whole, place, model = terms_table(fit), list(TYPES).index(kind), fit.model
    headings = [*whole.headings[:2], Heading("Sum of squares", f"That for {TYPES[kind]}")]
    notes = [note for note in whole.notes if not note.startswith(("Type ", "Wald F"))]
    if not _robust(fit):
        columns = [0, 1, *range(2 + 3 * place, 5 + 3 * place)]
    elif kind == "II":
        columns = [0, 1, 3, 5, 6]
        notes.append(f"Errors are {fit.spec.covariance.description(fit)}.")
    else:
        columns = [0, 1, 2 + place]
        notes.append("Under the model's robust errors, only Type II is tested.")
    rows = [[row[at] for at in columns] for row in whole.cells]
    residual = ["Residual", f"{model.df_residual:,}", number(model.rss, 5), "", ""][: len(columns)]
    rows.append([Cell(text, tone="muted") for text in residual])
    headings += [whole.headings[at] for at in columns[3:]]
    return Table(whole.title, headings, rows, [f"Type {kind}: {TYPES[kind]}", *notes])


def _robust(fit: Result) -> bool:
    return fit.spec.covariance.robust and not fit.model.why_untestable


def _term_row(fit: Result, row: TermRow) -> list[Cell | str]:
    empty_cell = "Part of its interaction cannot be estimated, so this test has no one meaning."
    cells: list[Cell | str] = [
        row.term.name,
        f"{row.df:,}",
        *_sum(fit, row.type1, row.df, DUPLICATED),
        *_sum(fit, row.type2, row.df, DUPLICATED),
        *_sum(fit, row.type3, row.df, empty_cell if row.type2 and _within(fit, row) else DUPLICATED),
    ]
    if _robust(fit):
        whole = row.type2 and row.type2.df == row.df
        cells += _test(robust_term_test(fit, row), why_no_test(fit) if whole else DUPLICATED)
    return cells


def _within(fit: Result, row: TermRow | Share | Coefficient) -> str:
    containing = containing_terms(fit)[row.term] if row.term else []
    return f"It is part of {containing[0].name}, and cannot be judged apart from that." if containing else ""


def _sum(fit: Result, part: SumOfSquares | None, df: int, why_none: str) -> list[Cell]:
    if part is None:
        return [Cell(DASH, why_none)] * (1 if _robust(fit) else 3)
    cell = Cell(number(part.ss, 5) + (f" ({part.df:,} df)" if part.df != df else ""))
    return [cell] if _robust(fit) else [cell, *_test(classical_test(fit, part), fit.model.why_untestable)]


def _test(test: FTest | None, why_none: str) -> list[Cell]:
    if test is None:
        return [Cell(DASH, why_none)] * 2
    return [Cell(fixed(test.f)), Cell(p_value(test.p), tone="strong")]


@needs(Feature.SUMS_OF_SQUARES)
def correlations_table(fit: Result) -> Table:
    headings = [
        Heading("Term", numeric=False),
        Heading("Simple r", "Its correlation with the response, ignoring the other predictors."),
        Heading(
            "Partial r", "The correlation once the other terms are removed from both it and the response."
        ),
        Heading("Semipartial r", "The correlation once the other terms are removed from it alone."),
        Heading("Partial R²", "Of the variation that the other terms leave, the share that it accounts for."),
        Heading("Unique R²", "The R² that it adds to every term that does not contain it."),
    ]
    rows = []
    for share in shares_of(fit).terms:
        signless = "A term of several columns has no sign." if len(fit.encoding.spans[share.term]) > 1 else ""
        after = _within(fit, share) or "The other terms duplicate it, or leave nothing to account for."
        alone = "An interaction has no meaning alone." if len(share.term.variables) > 1 else DUPLICATED
        rows.append(
            [
                Cell(share.term.name),
                figure_cell(fixed(share.simple, 3), signless or alone),
                figure_cell(fixed(share.partial, 3), signless or after),
                figure_cell(fixed(share.semipartial, 3), signless or after),
                figure_cell(percent(share.partial_r_squared), after),
                Cell(percent(share.unique), tone="strong"),
            ]
        )
    notes = [] if fit.spec.intercept else [ABOUT_ZERO]
    if len(fit.indicated):
        notes.append("Simple r leaves out the flagged cases; the rest count their indicators as terms.")
    return Table("Correlations with the response", headings, rows, notes)


@needs(Feature.SUMS_OF_SQUARES)
def slopes_table(fit: Result) -> Table:
    headings = [
        Heading("Term", numeric=False),
        Heading("Simple", "The coefficient with no other predictor in the model: the marginal slope."),
        Heading("Partial", "The coefficient in this model, after allowing for the other predictors."),
        Heading(
            "Standardized",
            "The partial slope in standard deviations of the response per one of the predictor.",
        ),
    ]
    slopes = slope_table(fit)
    left_out = ", without the flagged ones" if len(fit.indicated) else ""
    notes = [f"Both slopes rest on the same {cases_text(len(fit.core))}{left_out}."]
    if any(map(_reversed, slopes)):
        notes.append("⇅ marks a slope that changes sign once the other predictors are allowed for.")
    if any(_within(fit, row.partial) for row in slopes):
        notes.append("* In an interaction, so this partial slope holds at one setting of its partners only.")
    return Table("Simple and partial slopes", headings, [_slope_row(fit, row) for row in slopes], notes)


def _reversed(row: Slopes) -> bool:
    return (row.simple or 0) * (row.partial.estimate or 0) < 0


def _slope_row(fit: Result, row: Slopes) -> list[Cell]:
    partial, needs_intercept = row.partial, "" if fit.spec.intercept else "It needs an intercept."
    why = partial.why_undefined if partial.estimate is None else needs_intercept or fit.model.why_untestable
    return [
        Cell(partial.name + (" *" if _within(fit, partial) else "")),
        figure_cell(number(row.simple), why),
        Cell("⇅ " + number(partial.estimate), tone="alert")
        if _reversed(row)
        else figure_cell(number(partial.estimate), why),
        figure_cell(fixed(row.standardized, 3), why),
    ]
