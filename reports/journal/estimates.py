"""An estimate and what stands beneath it, to steady decimals."""

import math
from collections.abc import Sequence
from statistics import median

from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, fixed, number, p_value
from reports.journal.design import MAX_DECIMALS, TableDesign
from reports.journal.rows import Row
from reports.table import Cell

STARS = {"***": 0.001, "**": 0.01, "*": 0.05}
FIGURE = "figure"  # The tone of a cell whose decimal point lines up with the others'.
MOST_DECIMALS, LARGEST_LOG = 8, 700


def ratio_of(design: TableDesign, fit: Result) -> str:
    """What its estimates are shown as, unless as they are."""
    return fit.family.ratio if design.ratios and isinstance(fit.family, GeneralizedLinear) else ""


def usual_decimals(design: TableDesign, rows: Sequence[Row]) -> int:
    if design.decimals is not None:
        return min(max(design.decimals, 0), MAX_DECIMALS)
    errors = [own.se for row in rows for own in row.coefficients if own and own.se]
    typical = median(errors) if errors else 0
    return 0 if typical >= 100 else 1 if typical >= 10 else 2 if typical >= 1 else 3


def row_cells(design: TableDesign, row: Row, ratios: Sequence[str], usual: int) -> list[list[Cell]]:
    """Two lines. A row gets more decimals only where its standard error would otherwise read as 0."""
    pairs = list(zip(row.coefficients, ratios, strict=True))
    sizes = [_size(own, ratio) for own, ratio in pairs if own]
    needed = [-math.floor(math.log10(size * 1.05)) for size in sizes if size]
    decimals = max([usual, *needed])
    cells = [_cells(design, own, ratio, decimals) if own else (Cell(""), Cell("")) for own, ratio in pairs]
    return [[Cell(row.label), *(own[0] for own in cells)], [Cell(""), *(own[1] for own in cells)]]


def _shown(value: float | None, ratio: str) -> float | None:
    if value is None or not ratio:
        return value
    return math.exp(value) if abs(value) < LARGEST_LOG else None


def _error(row: Coefficient, ratio: str) -> float | None:
    """That of a ratio is by the delta method."""
    estimate = _shown(row.estimate, ratio)
    return None if estimate is None or row.se is None else row.se * estimate if ratio else row.se


def _size(row: Coefficient, ratio: str) -> float:
    size = _error(row, ratio) or abs(_shown(row.estimate, ratio) or 0)
    return size if math.isfinite(size) else 0.0


def _cells(design: TableDesign, row: Coefficient, ratio: str, decimals: int) -> tuple[Cell, Cell]:
    def write(value: float | None) -> str:
        return fixed(value, decimals) if decimals <= MOST_DECIMALS else number(value, 3)

    why = row.why_undefined or "It is too far from 1 to write."
    if (estimate := _shown(row.estimate, ratio)) is None:
        return Cell(DASH, why), Cell("")
    passed = (stars for stars, level in STARS.items() if row.p is not None and row.p < level)
    top = Cell(write(estimate) + (next(passed, "") if design.stars else ""), tone=FIGURE)
    if row.se is None:
        return top, Cell(DASH, why)
    if design.beneath == "intervals":
        low, high = (write(_shown(end, ratio)) for end in (row.ci_low, row.ci_high))
        return top, Cell(f"[{low},\N{NO-BREAK SPACE}{high}]")
    text = p_value(row.p).replace(" ", "") if design.beneath == "p-values" else write(_error(row, ratio))
    return top, Cell(f"({text})", tone=FIGURE)


def at_the_point(text: str) -> tuple[str, str]:
    """A figure in two parts, of which the first ends with its units' digit."""
    rest = text.lstrip("(<−").lstrip("0123456789,")
    return text.removesuffix(rest), rest
