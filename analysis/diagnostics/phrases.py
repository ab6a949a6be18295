"""Pieces of sentences about diagnostics."""

from collections.abc import Sequence

from analysis.formats import p_value

MOST_LISTED = 4


def p_phrase(p: float) -> str:
    text = p_value(p)
    # No-break spaces keep it on one line.
    return (f"p {text}" if text.startswith("<") else f"p = {text}").replace(" ", "\u00a0")


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c", with a count in the place of a long tail."""
    if len(names) > MOST_LISTED + 1:
        names = [*names[:MOST_LISTED], f"{len(names) - MOST_LISTED:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
