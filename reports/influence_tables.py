"""The most influential cases, the model with and without some cases, and what a coefficient rests on."""

from analysis.dataset import Ints, largest
from analysis.influence.fragility import Goal, Overturn, is_significant, most_removed
from analysis.influence.outliers import why_no_studentized
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, number, p_value
from analysis.wording.phrases import cases_text, p_phrase
from reports.model_tables import CASE_HEADINGS, coefficients_table
from reports.table import Cell, Heading, Table, figure_cell

MAX_LISTED = 8
GONE = "Without them it is not in the fit."


def most_influential(fit: Result) -> Ints:
    return largest(fit.per_case.cook, MAX_LISTED)


def influential_table(fit: Result) -> Table:
    table, rows = fit.per_case, most_influential(fit)
    shown = {"cook": 3, "leverage": 3, "studentized": 3, "dffits": 2}
    figures = [
        [figure_cell(number(getattr(table, name)[row], digits), why_no_studentized(fit, row)) for row in rows]
        for name, digits in shown.items()
    ]
    headings = [Heading("Case", numeric=False), *(CASE_HEADINGS[name] for name in shown)]
    notes = []
    if forced := int((table.leverage[fit.core] == 1).sum()):
        notes.append(
            f"Not ranked: {cases_text(forced)} with leverage 1, which a coefficient rests on entirely."
        )
    return Table(
        "Most influential", headings, list(zip(fit.dataset.labels(rows), *figures, strict=True)), notes
    )


def without_table(whole: Result, rest: Result) -> Table:
    headings = [
        Heading("Term", numeric=False),
        Heading("With", "The estimate with the selected cases in the fit, as ordinary cases."),
        Heading("p", "Its p-value with them."),
        Heading("Without", "The estimate with the selected cases omitted."),
        Heading("p", "Its p-value without them; red where it crosses the significance level."),
        Heading("Change", "How the estimate moves; ⇅ marks a change of sign."),
    ]
    moves = [cells[-1] for cells in coefficients_table(rest, whole).cells]
    after = {row.name: (row, move) for row, move in zip(rest.per_coefficient, moves, strict=True)}
    rows: list[list[Cell | str]] = []
    for row in whole.per_coefficient:
        gone = Coefficient(row.name, row.term, row.case, row.identity, None, why_undefined=GONE)
        other, move = after.get(row.name, (gone, Cell(DASH, GONE)))
        crossed = None not in (row.p, other.p) and is_significant(whole, row) != is_significant(rest, other)
        rows.append([row.name, *_estimate(row), *_estimate(other, "alert" if crossed else ""), move])
    rows.append([Cell("Cases", tone="muted"), f"{whole.model.n:,}", "", f"{rest.model.n:,}", "", ""])
    for before, now in list(zip(whole.headline, rest.headline, strict=True))[:3]:
        values = [figure_cell(own.value, own.explanation) for own in (before, now)]
        rows.append([Cell(before.name, before.explanation, "muted"), values[0], "", values[1], "", ""])
    named = (("With", whole), ("Without", rest))
    notes = [f"{name} them: {own.model.why_untestable}" for name, own in named if own.model.why_untestable]
    if len(whole.estimated) != len(rest.estimated):
        notes.append(
            "Without them fewer coefficients can be estimated, which may change what the others mean."
        )
    return Table("With and without", headings, rows, notes)


def _estimate(row: Coefficient, tone: str = "") -> list[Cell]:
    return [
        figure_cell(number(row.estimate), row.why_undefined, "strong"),
        Cell(p_value(row.p), row.why_undefined, tone),
    ]


def estimate_text(row: Coefficient) -> str:
    return f"{number(row.estimate)} ({p_phrase(row.p)})"


def overturn_text(fit: Result, column: int, goal: Goal, found: Overturn | None) -> str:
    level = f"at {100 * (1 - fit.spec.confidence):.4g}%"
    significant = is_significant(fit, fit.per_coefficient[column])
    outcome = (
        "changes sign"
        if goal == "sign"
        else f"{'stops being' if significant else 'becomes'} significant {level}"
    )
    if found is None:
        return f"It never {outcome} in a search that removes up to {cases_text(most_removed(fit))}."
    share = number(100 * len(found.rows) / fit.model.n, 2)
    return (
        f"Without {cases_text(len(found.rows))} ({share}%) it {outcome}: {estimate_text(found.coefficient)}."
    )
