"""The table of overlaps among terms, and what it comes to in words."""

from dataclasses import dataclass

import numpy as np

from analysis.diagnostics.collinearity import (
    decisive_cases,
    entangled,
    only_jointly_significant,
    term_overlaps,
    unrelated_overlaps,
    with_intercept,
)
from analysis.inference.terms import NOTABLE_VIF, SERIOUS_VIF, variance_inflation
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, percent
from analysis.wording.phrases import listed, p_phrase
from reports.model_tables import inflation_text
from reports.table import Cell, Heading, Table

MAX_REMARKS = 3  # Of each kind.
WITH_FLAGS = Heading(
    "With flags", "The VIF with each flagged case and its indicator, as in the coefficient table."
)


@dataclass(frozen=True)
class Remark:
    headline: str
    detail: str
    case: int | None = None


def overlap_table(fit: Result) -> Table:
    found = {overlap.term: overlap for overlap in term_overlaps(fit)}
    several, flagged = any(overlap.df > 1 for overlap in found.values()), len(fit.indicated) > 0
    headings = [
        Heading("Term", numeric=False),
        Heading("R² on others", "The share of the term's variation that the other terms can predict."),
        Heading(
            "VIF", "1 / (1 − that R²): how many times the overlap multiplies the coefficient's variance."
        ),
        Heading("SE ×", "How many times it multiplies the standard error: the root of VIF, per column."),
        *([WITH_FLAGS] if flagged else []),
        Heading("Mostly with", f"For a VIF of {NOTABLE_VIF:g} or more, the terms behind most of it.", False),
    ]
    reasons = {row.term: row.why_undefined for row in with_intercept(fit).per_coefficient}
    with_flags, rows = variance_inflation(with_intercept(fit)), []
    for term in fit.spec.terms:
        if (overlap := found.get(term)) is None:
            dashes = [Cell(DASH, reasons[term])] * (len(headings) - 2)
            rows.append([Cell(term.name), *dashes, Cell("not estimable", reasons[term], "muted")])
            continue
        per_column = overlap.gvif ** (1 / overlap.df)
        why = f"Its generalized VIF is {inflation_text(overlap.gvif)}, on {overlap.df} df."
        factor = with_flags[term]
        rows.append(
            [
                Cell(term.name),
                Cell(percent(overlap.r_squared)),
                Cell(
                    inflation_text(per_column),
                    why if overlap.df > 1 else "",
                    "alert" if per_column >= SERIOUS_VIF else "strong",
                ),
                Cell(inflation_text(per_column**0.5)),
                *([Cell(inflation_text(factor and factor ** (1 / overlap.df)))] if flagged else []),
                Cell(", ".join(partner.name for partner in overlap.partners)),
            ]
        )
    notes = []
    if several:
        notes.append("A term of several columns has GVIF^(1/df), and its best contrast’s R² on others.")
    if flagged:
        notes.append(
            "Flagged cases are left out, but for “With flags”, which counts their indicators as columns."
        )
    if fit.supports(Feature.DEVIANCE):
        notes.append(
            "Each case counts by its weight in the fit, so these are the inflations of its own errors."
        )
    if len(fit.separated):
        notes.append("Separated cases have no weight, so they are left out.")
    if not fit.spec.intercept:
        notes.append("The model has no intercept; these figures are as if it had one.")
    return Table("Overlap among the terms", headings, rows, notes)


def collinearity_remarks(fit: Result) -> list[Remark]:
    aliased = [row for row in fit.per_coefficient if row.term and row.estimate is None and not row.infinite]
    remarks = [Remark(f"{row.name} adds nothing.", row.why_undefined) for row in aliased[:MAX_REMARKS]]
    remarks += [_group(fit, group) for group in entangled(term_overlaps(fit))[:MAX_REMARKS]]
    if not remarks and not fit.model.all_separated:
        remarks.append(Remark("No terms are entangled.", f"Every VIF, per column, is under {NOTABLE_VIF:g}."))
    if fit.supports(Feature.SUMS_OF_SQUARES) and (p := only_jointly_significant(fit)) is not None:
        detail = (
            f"Together the predictors matter ({p_phrase(p)}), but none is needed once the others are in. "
        )
        remarks.append(
            Remark("F is significant, yet no t is.", detail + "Drop one at a time, never all at once.")
        )
    for case in decisive_cases(fit)[:MAX_REMARKS]:
        label = fit.dataset.labels(np.array([case.row]))[0]
        remarks.append(
            Remark(
                f"{label} {'creates' if case.vif_with > case.vif_without else 'hides'} collinearity.",
                f"The VIF of {case.term.name} is {inflation_text(case.vif_with)} with this case and "
                f"{inflation_text(case.vif_without)} without it.",
                int(fit.dataset.cases[case.row]),
            )
        )
    if fit.model.why_untestable:
        remarks.append(Remark(fit.model.why_untestable, "The overlaps describe the predictors alone."))
    return remarks


def _group(fit: Result, terms: list[Term]) -> Remark:
    """`terms` are entangled."""
    columns = [name for term in terms for name in term.columns]
    detail = "Each coefficient is unstable, though predictions are not. Keep one, or combine them."
    apart = unrelated_overlaps(fit, [term for term in fit.spec.terms if term in terms])
    if len(set(columns)) < len(columns) and all(overlap.inflation < NOTABLE_VIF for overlap in apart):
        detail = (
            "A power or a product overlaps its own parts. That is harmless, and centring removes most of it."
        )
    return Remark(f"{listed([term.name for term in terms])} are entangled.", detail)
