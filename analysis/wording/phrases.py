"""Pieces of sentences: counts, lists and p-values."""

from collections.abc import Sequence

from analysis.wording.formats import p_value


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def cases_text(count: int) -> str:
    return counted(count, "case")


def listed(items: Sequence[str], most: int = 5, total: int | None = None) -> str:
    """As in "a, b and 3 more". `total` says how many there are, where `items` holds only the first few."""
    shown = list(items[:most])
    if (more := (total or len(items)) - len(shown)) > 0:
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def p_phrase(p: float | None) -> str:
    """No-break spaces keep it on one line."""
    text = p_value(p)
    return (f"p {text}" if text.startswith("<") else f"p = {text}").replace(" ", "\N{NO-BREAK SPACE}")
