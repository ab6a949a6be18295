"""The table of models: estimates above, and below them what each model is and how well it fits."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from propcache import cached_property

from analysis.building.circularity import circular_notes
from analysis.diagnostics.separation import separation_of
from analysis.grammar.expression import abbreviated, display_name
from analysis.model.spec import Term
from analysis.pipeline.covariance import Clustered
from analysis.pipeline.features import Feature
from analysis.pipeline.fixed_effects import fixed_effects, within_r_squared
from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result
from analysis.search.run import FOLLOWS_SEARCH
from analysis.wording.formats import fixed
from analysis.wording.phrases import listed
from problems import Problem
from reports.journal.design import TableDesign
from reports.journal.estimates import FIGURE, STARS, at_the_point, ratio_of, row_cells, usual_decimals
from reports.journal.lineup import Entry, Lineup
from reports.journal.rows import baseline_notes, coefficient_rows, folded_terms, term_label, variable_label
from reports.shared_notes import said_once
from reports.table import Cell, Heading, Table, continued, table_notes

TITLE = "Regression models"
MAX_COEFFICIENTS = 200
MAX_UNBROKEN_ROWS = 40  # A longer table may run from one page to the next.
LABEL_CHARACTERS, PAGE_CHARACTERS = 26, 104  # Across a page, in small type.
WRAPS_AT = 14  # Characters of the words in a model's column.


@dataclass(frozen=True)
class JournalTable(Table):
    """It has no rules but these. A row with no label belongs to the one above."""

    rules: Sequence[int] = ()  # The rows that have a rule above them. Those before the first are headings.

    def width_of(self, column: int) -> int:
        """In characters, once words have wrapped."""
        texts = [self.headings[column].text, *(row[column].text for row in self.cells)]
        if not column:
            return min(max(map(len, texts)), LABEL_CHARACTERS) + 2
        # Stars hang to one side of a centred figure, so they need as much room on the other.
        words = (len(word) + word.count("*") // 2 for text in texts for word in text.split(" "))
        return max(min(max(map(len, texts)), WRAPS_AT), min(max(words), 30)) + 2

    def point_of(self, column: int) -> float:
        """How many digits right of the column's middle its decimal points stand, for it to look centred."""
        return self._points[column]

    @cached_property
    def _points(self) -> list[float]:
        def offset(column: Sequence[Cell]) -> float:
            parts = [at_the_point(cell.text.rstrip("*")) for cell in column if cell.tone == FIGURE]
            whole, rest = (max(map(len, side)) for side in zip(("", ""), *parts, strict=True))
            return (whole - rest) / 2

        return list(map(offset, zip(*self.cells, strict=True)))

    def parts(self) -> list["JournalTable"]:
        """The columns shared out so that each part fits across a page. The last has the notes."""
        count, notes = len(self.headings), table_notes(self)
        for size in (-(-(count - 1) // parts) for parts in range(1, count)):
            shares = [[0, *range(start, min(start + size, count))] for start in range(1, count, size)]
            if all(sum(map(self.width_of, share)) <= PAGE_CHARACTERS for share in shares):
                break
        parts = [self._of_columns(share) for share in shares]
        return [
            replace(
                part,
                title=self.title if part is parts[0] else continued(self.title),
                notes=notes if part is parts[-1] else (),
            )
            for part in parts
        ]

    def _of_columns(self, columns: list[int]) -> "JournalTable":
        """Without the rows that are blank in all of them."""
        rows = [[row[place] for place in columns] for row in self.cells]
        kept = [at for at, row in enumerate(rows) if any(cell.text for cell in row[1:])]
        rules = sorted({bisect_left(kept, rule) for rule in self.rules})
        headings = [self.headings[place] for place in columns]
        return replace(self, headings=headings, rows=[rows[at] for at in kept], rules=rules)


def journal_table(
    design: TableDesign, lineup: Lineup, searched: bool = False, steps: bool = False
) -> JournalTable:
    """`searched` is for models that follow a search, and `steps` for a report that speaks of their steps."""
    entries, rows = lineup.entries, coefficient_rows(design, lineup.fits)
    if len(rows) > MAX_COEFFICIENTS:
        raise Problem(f"The table would have {len(rows):,} coefficients.", "Fold its largest terms.")
    ratios, usual = [ratio_of(design, fit) for fit in lineup.fits], usual_decimals(design, rows)

    def line(label: str, write: Callable[[Entry], str]) -> list[Cell]:
        return [Cell(label), *(Cell(write(entry)) for entry in entries)]

    head = [line("", lambda entry: entry.name), line("Response", lambda entry: _response(design, entry.fit))]
    if any(ratios):
        head.append(line("Shown as", lambda e: f"{ratio_of(design, e.fit) or 'coefficient'}s"))
    body = [cells for row in rows for cells in row_cells(design, row, ratios, usual)]
    folded = [
        line(_folded_label(design, lineup, term), partial(_has, term))
        for term in folded_terms(design, lineup.fits)
    ]
    foot = [line(label, write) for label, write in _facts()]
    foot += [line("Step", lambda entry: str(entry.step))] if steps else []
    head, foot = ([cells for cells in some if any(cell.text for cell in cells[1:])] for some in (head, foot))
    rules = sorted({len(head), len(head) + len(body), len(head) + len(body) + len(folded)})
    headings = [Heading("", numeric=False), *(Heading(f"({entry.number})") for entry in entries)]
    notes = [" ".join(_legend(design, lineup)), *lineup.notes, *_cautions(design, lineup)]
    notes += [FOLLOWS_SEARCH] if searched else []
    return JournalTable(design.title or TITLE, headings, [*head, *body, *folded, *foot], notes, rules)


def _response(design: TableDesign, fit: Result) -> str:
    assert fit.spec.response
    label = variable_label(design, fit.spec.response)
    named = design.choice_for(Term((fit.spec.response,)).name).name
    return event_text(fit.sample.outcome) if fit.sample.outcome != fit.spec.response and not named else label


def _has(term: Term, entry: Entry) -> str:
    return "Yes" if term in entry.fit.encoding.spans else "No"


def _folded_label(design: TableDesign, lineup: Lineup, term: Term) -> str:
    category = any(term.members <= fit.encoding.levels.keys() for fit in lineup.fits)
    return _effects_label(design, term) if category else term_label(design, term)


def _effects_label(design: TableDesign, term: Term) -> str:
    return f"{term_label(design, term).removesuffix(' effects')} effects"


def _facts() -> Iterator[tuple[str, Callable[[Entry], str]]]:
    """A row that would be blank is dropped later."""

    def share(value: float | None, fit: Result, feature: Feature) -> str:
        return fixed(value, 3) if fit.supports(feature) else ""

    def count(value: int) -> str:
        return f"{value:,}" if value else ""

    def named(*variables: object) -> str:
        return ", ".join(str(own).replace("`", "") for own in variables if own)

    squares = Feature.SUMS_OF_SQUARES
    yield "N", lambda e: f"{e.fit.model.n:,}"
    yield "R²", lambda e: share(e.fit.model.r_squared, e.fit, squares)
    yield "Adjusted R²", lambda e: share(e.fit.model.adj_r_squared, e.fit, squares)
    yield "Within R²", lambda e: _within(e.fit)
    yield "Pseudo-R² (deviance)", lambda e: share(e.fit.model.d_squared, e.fit, Feature.DEVIANCE)
    yield "Method", lambda e: _method(e.fit)
    yield "Standard errors", lambda e: e.fit.spec.covariance.name
    yield "Weights", lambda e: named(e.fit.spec.weights and abbreviated(e.fit.spec.weights))
    yield "Offset", lambda e: named(*map(abbreviated, e.fit.spec.offsets))
    yield (
        "Cases kept",
        lambda e: named(
            e.fit.spec.filter and abbreviated(e.fit.spec.filter), "" if e.name == e.group else e.group
        ),
    )
    yield "Flagged cases", lambda e: count(len(e.fit.sample.flagged))
    yield "Omitted cases", lambda e: count(e.omitted)
    yield "Corrected values", lambda e: count(e.corrected)


def _within(fit: Result) -> str:
    effects = fixed_effects(fit.spec, fit.encoding)
    if not (effects and fit.supports(Feature.SUMS_OF_SQUARES)):
        return ""
    return fixed(within_r_squared(fit, effects), 3)


def _method(fit: Result) -> str:
    if fit.supports(Feature.DEVIANCE):
        return fit.family.name.removesuffix(" regression")
    return "WLS" if fit.spec.weights else "OLS"


def _legend(design: TableDesign, lineup: Lineup) -> Iterator[str]:
    if design.beneath == "intervals":
        yield from _of_columns(lineup, lambda fit: [f"{fit.spec.level} confidence intervals in brackets."])
    else:
        yield (
            "p-values in parentheses." if design.beneath == "p-values" else "Standard errors in parentheses."
        )
    if design.beneath == "errors" and any(ratio_of(design, fit) for fit in lineup.fits):
        yield "Those of ratios are by the delta method, and their tests are of the logs."
    if design.stars:
        yield ", ".join(f"{stars}\u00a0p\u00a0<\u00a0{p}" for stars, p in reversed(STARS.items())) + "."


def _errors(design: TableDesign, fit: Result) -> str:
    """The clusters go by the name that their column has in the table."""
    covariance = fit.spec.covariance
    text = covariance.description(fit)
    if isinstance(covariance, Clustered) and (given := design.name_for(by := display_name(covariance.by))):
        return text.replace(f"by {by} (", f"by {given.removesuffix(' effects')} (", 1)
    return text


def _cautions(design: TableDesign, lineup: Lineup) -> list[str]:
    shown = {row.term for line in coefficient_rows(design, lineup.fits) for row in line.coefficients if row}
    tested = design.stars or design.beneath == "p-values"

    def notes(fit: Result) -> Iterator[str]:
        spec, covariance = fit.spec, fit.spec.covariance
        if covariance.correlated:
            yield f"Standard errors are {_errors(design, fit)}."
        yield from covariance.cautions(fit)
        if isinstance(fit.family, GeneralizedLinear) and not design.ratios:
            yield f"The coefficients are logs of {fit.family.ratio}s."
        if (
            _within(fit)
            and (effects := fixed_effects(spec, fit.encoding))
            and fit.encoding.levels.keys() - effects.members
        ):
            yield f"Within R² removes only the {_effects_label(design, effects)}."
        yield from baseline_notes(design, fit, shown)
        if tested and spec.alternative != "two-sided":
            yield f"p-values are one-sided, for a coefficient {spec.alternative} than 0."
        if not spec.intercept and fit.supports(Feature.SUMS_OF_SQUARES):
            yield "With no intercept, R² measures variation about zero."
        if spec.offsets and fit.supports(Feature.SUMS_OF_SQUARES):
            yield "R² is that of the response less the offset."
        if separation := separation_of(fit):
            yield separation.headline
        yield from circular_notes(spec)

    return _of_columns(lineup, notes)


def _of_columns(lineup: Lineup, notes: Callable[[Result], Iterable[str]]) -> list[str]:
    columns = [(f"({entry.number})", notes(entry.fit)) for entry in lineup.entries]
    return said_once(columns, partial(listed, most=len(columns)))
