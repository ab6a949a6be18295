"""Which coefficients of several models share a row, what the row is called, and which terms are folded."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace

from analysis.grammar.expression import Call, Expression, columns_in, display_name
from analysis.model.spec import Term
from analysis.pipeline.encoding import DesignColumn
from analysis.pipeline.fixed_effects import many_effects
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from reports.equations import spoken_name
from reports.journal.design import TableDesign

FOLDED_FROM = 6  # Coefficients of one term that has a category or a curve in it.
NO_LEVEL = "no level"


@dataclass(frozen=True)
class Row:
    label: str
    coefficients: list[Coefficient | None]  # One for each model.
    against: str = ""  # What its levels are compared with.


def variable_label(design: TableDesign, variable: Expression) -> str:
    """A name that was given to a column serves also for its category and its powers."""
    if given := design.choice_for(display_name(variable)).name:
        return given
    spoken = spoken_name(variable)
    if isinstance(variable, Call) and variable.function == "ns":
        return f"{variable_label(design, variable.arguments[0])} spline"
    base = spoken.rstrip("²³")
    if base in columns_in(variable) and (given := design.choice_for(base).name):
        return given + spoken.removeprefix(base)
    return spoken.replace("`", "")


def term_label(design: TableDesign, term: Term) -> str:
    parts = (variable_label(design, variable) for variable in term.variables)
    return design.choice_for(term.name).name or " × ".join(parts)


def term_widths(fits: Sequence[Result]) -> dict[Term, int]:
    """Each term, with the most coefficients that it has in any of the models."""
    widths: dict[Term, int] = {}
    for fit in fits:
        for term, span in fit.encoding.spans.items():
            widths[term] = max(widths.get(term, 0), len(span))
    return widths


def folded_terms(design: TableDesign, fits: Sequence[Result]) -> list[Term]:
    def folded(term: Term, width: int) -> bool:
        chosen = design.choice_for(term.name).folded
        return width >= FOLDED_FROM or (width > 1 and _curved(fits, term)) if chosen is None else chosen

    return [term for term, width in term_widths(fits).items() if folded(term, width)]


def _curved(fits: Sequence[Result], term: Term) -> bool:
    """The coefficients of a spline mean nothing one by one."""
    columns = (fit.sample.variables[own] for fit in fits for own in term.members & fit.encoding.parts.keys())
    return any(not column.is_one_number for column in columns)


def coefficient_rows(design: TableDesign, fits: Sequence[Result]) -> list[Row]:
    """Term by term, with the intercept last. Levels against different baselines never share a row."""
    folded, rows = folded_terms(design, fits), dict[tuple[Term | None, Hashable, str], Row]()
    unestimated = []
    for place, fit in enumerate(fits):
        for column, coefficient in zip(fit.encoding.columns, fit.per_coefficient, strict=False):
            term = column.term
            # Beside many fixed effects, the intercept is only that of whichever unit comes first.
            if term in folded or (term is None and many_effects(fit) in folded):
                continue
            against = _against(fit, term) if term else ""
            if coefficient.estimate is None and NO_LEVEL in against:
                unestimated.append((place, column, coefficient))
                continue
            row = Row(coefficient_label(design, column), [None] * len(fits), against)
            rows.setdefault((term, column.identity, against), row).coefficients[place] = coefficient
    # A category with one level in some model has a dash there, in whichever row the others have for it.
    for place, column, coefficient in unestimated:
        key = next((own for own in rows if own[1] == column.identity), (column.term, column.identity, ""))
        row = Row(coefficient_label(design, column), [None] * len(fits))
        rows.setdefault(key, row).coefficients[place] = coefficient
    places = {term: place for place, term in enumerate([*term_widths(fits), None])}
    ordered = [rows[key] for key in sorted(rows, key=lambda key: places[key[0]])]
    return _told_apart(ordered)


def _against(fit: Result, term: Term) -> str:
    def reference(variable: Expression) -> str:
        if not fit.encoding.contrasted(term, variable):
            return NO_LEVEL
        return "the mean" if fit.spec.coding == "sum" else fit.encoding.baselines[variable]

    return ", ".join(map(reference, sorted(term.members & fit.encoding.levels.keys(), key=str)))


def baseline_notes(design: TableDesign, fit: Result, shown: Collection[Term | None]) -> list[str]:
    encoding = fit.encoding
    baselines = {
        f"{variable_label(design, own)} = {encoding.baselines[own]}": None
        for term in fit.spec.terms
        for own in term.variables
        if term in shown and own in encoding.levels and encoding.contrasted(term, own)
    }
    if baselines and fit.spec.coding == "sum":
        return ["Each level is compared with the mean of the levels."]
    return [f"Baseline: {'; '.join(baselines)}."] if baselines else []


def coefficient_label(design: TableDesign, column: DesignColumn) -> str:
    term, levels = column.term, column.levels
    if term is None:
        return "Intercept"
    if given := design.choice_for(term.name).name:
        return ": ".join(filter(None, [given, ", ".join(own for own in levels if own is not None)]))
    parts = (
        variable_label(design, variable) + ("" if level is None else f": {level}")
        for variable, level in zip(term.variables, levels, strict=True)
    )
    return " × ".join(parts)


def _told_apart(rows: list[Row]) -> list[Row]:
    """Where two would read alike: by their baselines, or else by their names in formulas."""
    uses = Counter(row.label for row in rows)
    pairs = Counter((row.label, row.against) for row in rows)

    def label(row: Row) -> str:
        if pairs[row.label, row.against] > 1:
            name = next(own.name for own in row.coefficients if own)
            return f"{name} (against {row.against})" if row.against else name
        return f"{row.label} (against {row.against})" if uses[row.label] > 1 and row.against else row.label

    return [replace(row, label=label(row)) for row in rows]
