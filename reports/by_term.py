"""The coefficient table by term: a term of many coefficients is one row, which unfolds a page at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from analysis.inference.importance import comparable_step, term_test
from analysis.inference.wald import why_no_test
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.fixed_effects import many_effects, within_r_squared
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, fixed, p_value, percent
from analysis.wording.phrases import cases_text, p_phrase
from reports.model_tables import coefficients_table, inflation_cell
from reports.table import Cell, Heading

FOLDED_FROM, SOONEST_FOLDED = 7, 4  # Coefficients: always, and as soon as rows are scarce.
MAX_UNFOLDED_FLAGS = 10
PAGE = 50
USUAL_DIGITS, MOST_DIGITS = 7, 9  # In the widest figure of a column.
ESTIMATE, SE, STATISTIC, P = 1, 2, 3, 4  # Places in a row.
WITHIN = "Of the response's variation within the levels of {}, the share that the other terms account for."


@dataclass(frozen=True)
class Fold:
    """Coefficients that share one row: those of a term, or of the flagged cases."""

    name: str
    term: Term | None
    span: range

    @property
    def pages(self) -> int:
        return math.ceil(len(self.span) / PAGE)

    def page(self, number: int) -> range:
        """From 1; page 0 is empty."""
        number = min(number, self.pages)
        return self.span[(number - 1) * PAGE : number * PAGE] if number > 0 else range(0)


@dataclass(frozen=True)
class Row:
    cells: list[Cell]
    bar: tuple[float, float, float] | None = None  # The interval's ends, with the estimate between them.
    remark: Cell | None = None  # In place of the bar.
    reason: str = ""  # For a flag.
    opens: Fold | None = None
    within: Fold | None = None


@dataclass(frozen=True)
class TermTable:
    headings: Sequence[Heading]
    rows: list[Row]
    notes: Sequence[str]


def folds_of(fit: Result, comfortable: int, most: int) -> list[Fold]:
    """Splines and wide terms; then others, widest first, while there are more rows than there is room for."""
    spans, variables = fit.encoding.spans, fit.sample.variables
    rows, folded = len(fit.encoding.columns), set()
    for term in sorted(spans, key=lambda own: -len(spans[own])):
        width = len(spans[term])
        spline = any(variables[own].parts and not variables[own].is_one_number for own in term.variables)
        crowded = rows > (comfortable if width >= SOONEST_FOLDED else most)
        if width > 1 and (width >= FOLDED_FROM or spline or crowded):
            folded.add(term)
            rows -= width - 1
    folds = [Fold(term.name, term, span) for term, span in spans.items() if term in folded]
    first, flags = len(fit.encoding.columns), len(fit.sample.flagged)
    return (
        [*folds, Fold("Flagged cases", None, range(first, first + flags))]
        if flags > MAX_UNFOLDED_FLAGS
        else folds
    )


def count_rows(fit: Result, pages: Mapping[Fold, int]) -> int:
    """`pages` has the page that is open of each fold."""
    saved = sum(len(fold.span) - 1 - len(fold.page(page)) for fold, page in pages.items())
    return len(fit.encoding.columns) + len(fit.sample.flagged) - saved


def term_rows(fit: Result, previous: Result | None, pages: Mapping[Fold, int]) -> TermTable:
    """No coefficient that is folded away is formatted."""
    starts, place, every = {fold.span.start: fold for fold in pages}, 0, fit.per_coefficient
    entries: list[Fold | tuple[int, Fold | None]] = []
    while place < len(every):
        fold = starts.get(place)
        entries += [fold, *((own, fold) for own in fold.page(pages[fold]))] if fold else [(place, None)]
        place = fold.span.stop if fold else place + 1
    shown = [every[entry[0]] for entry in entries if not isinstance(entry, Fold)]
    table = coefficients_table(fit, previous, shown)
    formatted = iter(_steady(table.headings, table.cells, shown))
    reasons, rows = fit.spec.reasons_for(fit.spec.flagged.numbers), []
    for entry in entries:
        if isinstance(entry, Fold):
            rows.append(_fold_row(fit, previous, entry, table.headings))
            continue
        (place, fold), cells = entry, next(formatted)
        if fold and fold.term:
            cells[_place(table.headings, "VIF")] = Cell("")  # The term's row has it.
        reason = reasons.get(every[place].case or 0, "")
        rows.append(Row(cells, _bar(fit, place), reason=reason, within=fold))
    return TermTable(table.headings, rows, table.notes)


def _place(headings: Sequence[Heading], text: str) -> int:
    return [heading.text for heading in headings].index(text)


def _bar(fit: Result, place: int) -> tuple[float, float, float] | None:
    row = fit.per_coefficient[place]
    if row.term is None or row.estimate is None or row.ci_low is None or row.ci_high is None:
        return None
    step = comparable_step(fit, place)
    return (step * row.ci_low, step * row.estimate, step * row.ci_high) if step else None


def _fold_row(fit: Result, previous: Result | None, fold: Fold, headings: Sequence[Heading]) -> Row:
    cells, term, remark = [Cell(fold.name), *[Cell("")] * (len(headings) - 1)], fold.term, None
    if term is None:
        cells[:2] = Cell(fold.name, tone="flagged"), Cell(cases_text(len(fold.span)), tone="muted")
        return Row(cells, opens=fold)
    levels = fit.encoding.levels.get(term.variables[0]) if len(term.variables) == 1 else None
    cells[ESTIMATE] = Cell(f"{len(levels):,} levels" if levels else f"{len(fold.span):,} df", tone="muted")
    if test := term_test(fit, term):
        name, value = test.named(fit.df)
        why = f"The test of {term.name} as a whole: {name} = {fixed(value)}, {p_phrase(test.p)}."
        why += (
            ""
            if fit.supports(Feature.SUMS_OF_SQUARES) and not fit.spec.covariance.robust
            else " It is Wald's."
        )
        statistic = f"{name.partition('(')[0]} {fixed(value, 2 if value < 100 else 1 if value < 1000 else 0)}"
        cells[STATISTIC], cells[P] = Cell(statistic, why), Cell(p_value(test.p), why)
    else:
        rows = (fit.per_coefficient[place] for place in fold.span)
        estimated = term == fit.encoding.absorbed or any(row.estimate is not None for row in rows)
        why = why_no_test(fit) if estimated else fit.per_coefficient[fold.span.start].why_undefined
        cells[STATISTIC] = cells[P] = Cell(DASH, why)
    cells[_place(headings, "VIF")] = inflation_cell(fit, term)
    if previous and term not in previous.encoding.spans:
        cells[-1] = Cell("new", tone="muted")
    if len(fit.spec.terms) > 1 and term == many_effects(fit) and fit.supports(Feature.SUMS_OF_SQUARES):
        share = within_r_squared(fit, term)
        remark = None if share is None else Cell(f"within R² {percent(share)}", WITHIN.format(term.name))
    return Row(cells, remark=remark, opens=fold)


def _steady(
    headings: Sequence[Heading], rows: list[list[Cell]], coefficients: list[Coefficient]
) -> list[list[Cell]]:
    """Estimates, errors and intervals with one number of decimals, and ratios with another."""
    low = _place(headings, "VIF") - 2
    has_ratio = low - 1 != P
    linear: list[dict[int, float | None]] = [{ESTIMATE: row.estimate, SE: row.se} for row in coefficients]
    ratios: list[dict[int, float | None]] = []
    for figures, row, cells in zip(linear, coefficients, rows, strict=True):
        ends = dict(enumerate((row.estimate, row.ci_low, row.ci_high), low - 1))
        if has_ratio:
            written = {at: log for at, log in ends.items() if cells[at].text not in ("", DASH)}
            ratios.append({at: math.exp(log or 0) for at, log in written.items()})
        else:
            figures |= {at: end for at, end in ends.items() if at >= low}
    _rewrite(rows, linear, [row.se or row.estimate for row in coefficients], coefficients, 3)
    if has_ratio:
        errors = [
            (own.get(low - 1) or 0) * min(row.se or 1, 1)
            for own, row in zip(ratios, coefficients, strict=True)
        ]
        _rewrite(rows, ratios, errors, coefficients, 2)
    return rows


def _rewrite(
    rows: list[list[Cell]],
    figures: list[dict[int, float | None]],
    precisions: Sequence[float | None],
    coefficients: list[Coefficient],
    digits: int,
) -> None:
    """With the decimals that show every precision to some digits, as far as the widest slope leaves room.

    A row that is too large or too fine for the others keeps its own figures.
    """
    needs = [digits - 1 - math.floor(math.log10(abs(own))) if own else 0 for own in precisions]
    largest = [max((abs(value or 0) for value in own.values()), default=0) for own in figures]
    sizes = [len(f"{value:.0f}") for value in largest]
    slopes = (size for size, row in zip(sizes, coefficients, strict=True) if size <= MOST_DIGITS and row.term)
    widest = max((size for size in sizes if size <= MOST_DIGITS), default=1)
    room = max(min(USUAL_DIGITS - max(slopes, default=1), MOST_DIGITS - widest), 0)
    # It takes one digit of a row's precision, and two of its largest figure.
    fitting = [
        size <= MOST_DIGITS and need - digits < room and (not value or value >= 10.0 ** (1 - room))
        for need, size, value in zip(needs, sizes, largest, strict=True)
    ]
    decimals = min(max([0, *compress(needs, fitting)]), room)
    for cells, own in compress(zip(rows, figures, strict=True), fitting):
        for place, value in own.items():
            cells[place] = replace(cells[place], text=fixed(value, decimals))
