"""The tables of adjusted means, of their pairwise differences, and of typed linear combinations."""

import math

import numpy as np

from analysis.dataset import date_text
from analysis.grammar.expression import display_name
from analysis.inference.combinations import Hypothesis
from analysis.inference.means import MAX_COMPARED, AdjustedMeans, Estimates
from analysis.inference.wald import why_no_test
from analysis.pipeline.notes import errors_notes
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, number, p_value, short_number
from analysis.wording.phrases import listed, p_phrase
from reports.prediction_tables import interval_headings
from reports.table import Cell, Heading, Table, figure_cell

SE = Heading("SE", "Standard error.")


def _interval_headings(fit: Result, kind: str = "confidence interval") -> list[Heading]:
    return interval_headings(fit.spec.level, f"{fit.spec.level} {kind}")


def _figures(means: AdjustedMeans, estimates: Estimates, row: int) -> list[Cell]:
    estimate, low, high = estimates.ends[:, row].tolist()
    se = float(estimates.se[row])
    why = means.why_no_estimate if math.isnan(estimate) else means.why_no_error
    # Enough digits to tell the ends of a narrow interval apart.
    digits = min(max(len(str(int(abs(estimate) / se))) + 2, 4), 12) if se > 0 else 4
    texts = [number(se, 3), number(low, digits), number(high, digits)]
    return [figure_cell(number(estimate, digits), why, "strong"), *(figure_cell(text, why) for text in texts)]


def means_table(fit: Result, means: AdjustedMeans, most: int | None = None) -> Table:
    name, carried = display_name(means.variable), means.unit != means.scale
    headings = [
        Heading(name, numeric=False),
        Heading("n", "The cases in the fit that have this level."),
        Heading(
            "Adjusted mean", f"The predicted {means.scale}, with the other predictors alike for every level."
        ),
        SE,
        *_interval_headings(fit),
    ]
    rows = [
        [Cell(level), Cell(f"{means.counts[row]:,}"), *_figures(means, means.means, row)]
        for row, level in enumerate(means.levels[:most])
    ]
    notes = [f"Of {means.scale}.{_conditions(means)}"]
    if carried:
        headings.append(Heading(means.unit, "The adjusted mean, carried back to the response's own units."))
        for cells, own in zip(rows, means.in_own_units[0].tolist(), strict=False):
            cells.append(figure_cell(number(own), means.why_no_estimate))
    if means.interactions:
        crossed = listed([term.name for term in means.interactions])
        notes.append(f"The model has {crossed}, so the levels differ by other amounts at other settings.")
    if len(rows) < len(means.levels):
        notes.append(f"The first {len(rows):,} of {len(means.levels):,} levels.")
    return Table(f"Adjusted means by {name}", headings, rows, notes)


def _conditions(means: AdjustedMeans) -> str:
    held = [
        f"{name} = {date_text(round(own.values[0])) if own.kind == 'date' else short_number(own.values[0])}"
        for name, own in means.held.items()
    ]
    parts = [f"At the mean: {listed(held, 8)}."] if held else []
    if means.averaged:
        parts.append(f"Averaged equally over {listed(means.averaged, 8)}.")
    return "".join(f" {part}" for part in parts)


def pairs_table(fit: Result, means: AdjustedMeans, most: int | None = None) -> Table:
    """With `most`, so many of the clearest differences."""
    headings = [
        Heading("Pair", numeric=False),
        Heading("Difference", f"The first level's adjusted mean less the second's, in {means.scale}."),
        SE,
        *_interval_headings(fit, "interval, which holds for all the pairs together"),
        Heading(
            "Tukey p", "The chance that some pair would differ this clearly if all the true means were equal."
        ),
    ]
    pairs = np.arange(len(means.p))
    notes = [f"Tukey's method allows for comparing {len(means.levels):,} means."]
    if most and len(pairs) > most:
        pairs = np.argsort(means.p, kind="stable")[:most]
        notes.append(f"The {most:,} clearest of {len(means.p):,} pairs.")
    elif not len(pairs):
        notes = [f"Pairs are compared only among {MAX_COMPARED} levels or fewer."]
    rows = []
    for pair in pairs.tolist():
        cells = _figures(means, means.differences, pair)
        rows.append(
            [Cell(means.pair_name(pair)), *cells, figure_cell(p_value(means.p[pair]), cells[1].why, "strong")]
        )
    if ratio := getattr(fit.family, "ratio", ""):
        headings.append(Heading(ratio.capitalize(), "Of the first level to the second."))
        for cells, difference in zip(rows, means.differences.estimate[pairs].tolist(), strict=True):
            cells.append(figure_cell(number(math.exp(min(difference, 700))), means.why_no_estimate))
    return Table("Pairwise differences", headings, rows, [*notes, *errors_notes(fit)[:1]])


def hypothesis_table(fit: Result, hypothesis: Hypothesis) -> Table:
    statistic = "t" if math.isfinite(fit.df) else "z"
    headings = [
        Heading("Hypothesis", numeric=False),
        Heading("Estimate", "The left side less the right."),
        SE,
        Heading(statistic, "The estimate divided by its standard error."),
        Heading("p", f"The chance of a {statistic} this far from 0 if the equation were true."),
        *_interval_headings(fit),
    ]
    rows = []
    for row in hypothesis.rows:
        texts = [number(row.se, 3), fixed(row.t), p_value(row.p), number(row.ci_low), number(row.ci_high)]
        figures = (figure_cell(text, row.why_undefined) for text in texts)
        rows.append([Cell(row.name), Cell(number(row.estimate), tone="strong"), *figures])
    notes = errors_notes(fit)[:1]
    if joint := hypothesis.joint:
        name, value = joint.named(fit.df)
        notes.insert(0, f"All together: {name} = {number(value)}, {p_phrase(joint.p)}.")
    elif len(rows) > 1:
        notes.insert(0, f"All together: {why_no_test(fit)}")
    if fit.spec.alternative != "two-sided":
        notes.append("These p-values are two-sided.")
    return Table("Linear combinations", headings, rows, notes)
