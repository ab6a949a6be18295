"""Descriptive statistics: in full, and as the first table of a paper."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.dataset import Column, date_text
from analysis.describing.descriptives import Rows, Summary, level_counts, summary_of
from analysis.describing.grouping import grouped
from analysis.wording.formats import DASH, number, percent, short_number
from reports.table import Cell, Heading, Table

MAX_LEVELS = 30
Groups = Mapping[str, Rows]  # The rows under each name. All the cases come first.
MOMENTS = {"mean": Heading("Mean"), "sd": Heading("SD", "The standard deviation, on n − 1.")}
QUANTILES = {
    "min": Heading("Min"),
    "q1": Heading("Q1", "A quarter of the cases lie below it. It is interpolated, as by R and Excel."),
    "median": Heading("Median"),
    "q3": Heading("Q3", "A quarter of the cases lie above it."),
    "max": Heading("Max"),
}


def numbers_table(columns: Sequence[Column], groups: Groups, by: str = "") -> Table:
    """A row for each group of each column. They are all numbers, or all dates."""
    lines = []
    for column in columns:
        summaries = [summary_of(column, rows) for rows in groups.values()]
        for place, (group, summary) in enumerate(zip(groups, summaries, strict=True)):
            names = [Cell(column.title, tone="muted" if place else "strong"), *([Cell(group)] if by else [])]
            figures = _figures(column, summary, summaries[0]).values()
            lines.append([*names, Cell(f"{summary.n:,}"), _missing(summary.missing), *figures])
    names_of = [Heading("Variable", numeric=False), *([Heading(by, numeric=False)] if by else [])]
    headings = [*names_of, Heading("n"), Heading("Missing"), *_headings(columns[0]).values()]
    return Table("Dates" if columns[0].kind == "date" else "Numbers", headings, lines)


def levels_table(columns: Sequence[Column], groups: Groups) -> Table:
    """A row for each level, and a count and a share for each group."""
    lines: list[list[Cell]] = []
    for column in columns:
        for place, (level, counts) in enumerate(_levels(column, groups)):
            figures = (Cell(text) for count, share in counts for text in (f"{count:,}", share))
            name = Cell(column.title, tone="muted" if place else "strong")
            lines.append([name, Cell(level or "Missing", tone="" if level else "muted"), *figures])
    share = Heading("%", "Of the cases that have a value.")
    counts_of = [own for name in groups for own in (Heading(name if len(groups) > 1 else "n"), share)]
    headings = [Heading("Variable", numeric=False), Heading("Level", numeric=False), *counts_of]
    return Table("Categories", headings, lines)


def first_table(columns: Sequence[Column], groups: Groups, size: int) -> Table:
    """A column for each group. `size` is that of the dataset."""
    lines: list[list[Cell | str]] = []
    for column in columns:
        if column.kind == "category":
            parts = [
                (
                    level or "Missing",
                    [f"{count:,} ({share})" if share else f"{count:,}" for count, share in own],
                )
                for level, own in _levels(column, groups)
            ]
        else:
            parts = _number_parts(column, [summary_of(column, rows) for rows in groups.values()])
        for place, (name, texts) in enumerate(parts):
            lines.append([Cell("" if place else column.title, tone="strong"), name, *texts])
    sizes = {name: size if isinstance(rows, slice) else len(rows) for name, rows in groups.items()}
    headings = [Heading(f"{name} (n = {count:,})", numeric=False) for name, count in sizes.items()]
    names = [Heading("Variable", numeric=False), Heading("Statistic or level", numeric=False)]
    notes = ["Percentages are of the cases that have a value."]
    categories = any(column.kind == "category" for column in columns)
    return Table("Characteristics of the cases", [*names, *headings], lines, notes if categories else [])


def _number_parts(column: Column, summaries: list[Summary]) -> list[tuple[str, list[str]]]:
    texts = [
        {name: cell.text for name, cell in _figures(column, own, summaries[0]).items()} for own in summaries
    ]
    parts = [("Median [Q1, Q3]", ["{median} [{q1},\u00a0{q3}]".format(**own) for own in texts])]
    if column.kind == "number":
        parts.insert(0, ("Mean (SD)", ["{mean} ({sd})".format(**own) for own in texts]))
    if summaries[0].missing:
        parts.append(("Missing", [f"{own.missing:,}" for own in summaries]))
    return parts


def _figures(column: Column, summary: Summary, whole: Summary) -> dict[str, Cell]:
    """A variable has the same decimals throughout: those that show three digits of its SD."""
    decimals = max(int(2 - np.floor(np.log10(whole.sd))), 0) if whole.sd and np.isfinite(whole.sd) else None
    counting = not any((value or 0) % 1 for value in (whole.min, whole.median, whole.max))

    def cell(name: str) -> Cell:
        value: float | None = getattr(summary, name)
        if value is None:
            return Cell(DASH, "It needs two cases." if summary.n else "No case has a value.")
        if column.kind == "date":
            return Cell(date_text(np.floor(value) if counting else value))
        if decimals is None or decimals > 7 or abs(value) >= 1e15:
            return Cell(short_number(value) if decimals is None else number(value))
        places = 0 if counting and name not in MOMENTS and not value % 1 else decimals
        text = f"{value:z,.{places}f}".replace("-", "−")
        # It may be a year.
        return Cell(text.replace(",", "") if max(-(whole.min or 0), whole.max or 0) < 10_000 else text)

    return {name: cell(name) for name in _headings(column)}


def _headings(column: Column) -> dict[str, Heading]:
    return QUANTILES if column.kind == "date" else MOMENTS | QUANTILES


def _missing(count: int) -> Cell:
    return Cell(f"{count:,}", tone="" if count else "muted")


def _levels(column: Column, groups: Groups) -> list[tuple[str, list[tuple[int, str]]]]:
    """Each level that has cases, with its count and share in each group. The missing come last, unnamed."""
    shown = grouped(column, MAX_LEVELS)
    counted = [level_counts(shown, rows) for rows in groups.values()]
    totals = [int(counts.sum()) for counts, _ in counted]

    def figures(code: int) -> list[tuple[int, str]]:
        counts = (int(own[code]) for own, _ in counted)
        return [(n, _share(n, total)) for n, total in zip(counts, totals, strict=True)]

    levels = [(shown.levels[code], figures(code)) for code in np.flatnonzero(counted[0][0]).tolist()]
    return levels + ([("", [(missing, "") for _, missing in counted])] if counted[0][1] else [])


def _share(count: int, total: int) -> str:
    if not total:
        return ""
    return "< 0.1%" if 0 < count < total / 2_000 else percent(count / total)
