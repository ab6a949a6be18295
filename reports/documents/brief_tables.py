"""A model's coefficients and tests for a reader who wants few columns, and no row for each of many levels."""

from dataclasses import replace

from analysis.inference.anova import classical_test, robust_term_test
from analysis.inference.terms import term_table
from analysis.inference.wald import why_no_test
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, fixed, p_value, percent
from analysis.wording.phrases import counted, listed
from reports.glm_tables import term_tests_table
from reports.inference_tables import DUPLICATED
from reports.journal.design import TableDesign
from reports.journal.rows import baseline_notes, coefficient_label, folded_terms, term_label
from reports.model_tables import coefficients_table
from reports.table import Cell, Heading, Table

USUAL = TableDesign()
LEFT_OUT = ("t", "z", "VIF")


def brief_coefficients(fit: Result) -> Table:
    folded, table = folded_terms(USUAL, [fit]), coefficients_table(fit)
    kept = [place for place, heading in enumerate(table.headings) if heading.text not in LEFT_OUT]
    rows = [
        [Cell(coefficient_label(USUAL, column)), *(cells[place] for place in kept[1:])]
        for cells, column in zip(table.cells, fit.encoding.columns, strict=False)
        if column.term not in folded
    ]
    notes = baseline_notes(USUAL, fit, set(fit.spec.terms) - set(folded))
    sizes = [
        f"{term_label(USUAL, own)} ({counted(len(fit.encoding.spans[own]), 'coefficient')})" for own in folded
    ]
    sizes += [counted(len(fit.sample.flagged), "flagged case")] if len(fit.sample.flagged) else []
    if sizes:
        notes.insert(0, f"Also in the model: {listed(sizes, len(sizes))}.")
    return replace(table, headings=[table.headings[place] for place in kept], rows=rows, notes=notes)


def brief_tests(fit: Result) -> Table:
    if fit.supports(Feature.DEVIANCE):
        return term_tests_table(fit)
    rows, robust = [], fit.spec.covariance.robust
    for row in term_table(fit):
        if test := robust_term_test(fit, row) if robust else classical_test(fit, row.type2):
            figures = [Cell(f"{test.df:,}"), Cell(fixed(test.f)), Cell(p_value(test.p), tone="strong")]
        else:
            whole = row.type2 and row.type2.df == row.df
            figures = [Cell(DASH, why_no_test(fit) if whole else DUPLICATED)] * 3
        gain = percent(row.type2.ss / fit.model.tss) if row.type2 and fit.model.tss else ""
        rows.append([Cell(term_label(USUAL, row.term)), Cell(gain), *figures])
    notes = ["Each term is judged as a whole, after every term that does not contain it (Type II)."]
    if robust:
        notes[0] += f" F is Wald's, with errors that are {fit.spec.covariance.description(fit)}."
    headings = [Heading("Term", numeric=False), *map(Heading, ("Adds to R²", "df", "F", "p"))]
    return Table("Tests of terms", headings, rows, notes)
