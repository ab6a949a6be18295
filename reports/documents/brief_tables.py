"""A model's coefficients and tests for a reader who wants few columns, and no row for each of many levels."""

from dataclasses import replace

from analysis.pipeline.features import Feature
from analysis.pipeline.fixed_effects import many_effects
from analysis.pipeline.result import Result
from analysis.wording.phrases import counted, listed
from reports.glm_tables import term_tests_table
from reports.inference_tables import one_type_table
from reports.journal.design import TableDesign
from reports.journal.rows import baseline_notes, coefficient_label, folded_terms, term_label
from reports.model_tables import coefficients_table
from reports.table import Cell, Table

USUAL = TableDesign()
LEFT_OUT = ("t", "z", "VIF")


def brief_coefficients(fit: Result) -> Table:
    folded, table = folded_terms(USUAL, [fit]), coefficients_table(fit)
    kept = [place for place, heading in enumerate(table.headings) if heading.text not in LEFT_OUT]
    rows = [
        [Cell(coefficient_label(USUAL, column)), *(cells[place] for place in kept[1:])]
        for cells, column in zip(table.cells, fit.encoding.columns, strict=False)
        if (column.term or many_effects(fit)) not in folded  # Beside those, the intercept is one unit's.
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
    table = term_tests_table(fit, "II") if fit.supports(Feature.DEVIANCE) else one_type_table(fit)
    labels = {term.name: term_label(USUAL, term) for term in fit.spec.terms}
    rows = [[replace(first, text=labels.get(first.text, first.text)), *rest] for first, *rest in table.cells]
    return replace(table, title="Tests of terms", rows=rows)
