"""Values that a package's file labels: the levels of a category, or codes for an answer not given."""

import re
from typing import Any

import numpy as np

from analysis.dataset import Column, Floats, number_text
from analysis.provenance import Answer, Question
from analysis.wording.phrases import listed
from data.notes import quoted
from data.values.kinds import ColumnTyper
from data.values.words import Cells, strings, word_column
from settings import MAX_LEVELS

NO_ANSWER = re.compile(
    r"refus|declin|prefer not|do(es)? ?n.?t know|unknown|not (known|applic|ascert|asked|stated|answered|sure)"
    r"|no (answer|response|reply|data|opinion)|inapplic|missing|skipped|can.?t (say|choose)"
    r"|^(n/?a|dk|nap|iap)$"
    r"|verweig|wei(ß|ss) nicht|keine angabe|trifft nicht|ne sai[st] pas|sans (réponse|objet)|non[- ]réponse"
    r"|n[oã]o? (sabe|contesta|responde|aplica)|ns ?/ ?n[cr]|non (sa|risponde)|weet niet|geen antwoord",
    re.IGNORECASE,
)
LIKE_A_CODE = re.compile(r"-\d+(\.\d+)?|9+\d(\.9\d*)?|9|[78]{2,}")
ANSWERS = (
    Answer("It stands for no answer", "special_codes", "missing"),
    Answer("It is a number like the others", "special_codes", "numbers"),
)


def stored_levels(name: str, cells: Cells, order: list[str], typer: ColumnTyper) -> Column:
    if typer.options.kinds.get(name, "category") != "category" or len(cells.texts) > MAX_LEVELS:
        return typer.from_cells(name, cells)
    cells = cells.without(cells.among(["", *typer.options.missing]))
    found = dict.fromkeys(cells.texts.to_pylist())
    if not found:
        return typer.empty(name, len(cells.codes))
    levels = {
        level: at for at, level in enumerate({level: None for level in order if level in found} | found)
    }
    cells = cells.recoded(strings(levels), np.array([levels[level] for level in found]))
    return word_column(name, cells, "category", typer.notes, ordered=True)


def labelled_numbers(name: str, values: Floats, labels: dict[Any, str], typer: ColumnTyper) -> Column:
    """A category if its values are labelled; a quantity if only the odd one is, as 0 for “none”."""
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
        typer.note_missing(name, "Inf")
    if not labels:
        return typer.from_numbers(name, values)
    values = typer.without_missing_codes(name, values)
    codes = np.unique(values[~np.isnan(values)]).tolist()
    worded = {
        code: labels[code] for code in codes if labels.get(code, "").strip() not in ("", number_text(code))
    }
    grouping = 0 < len(codes) <= MAX_LEVELS and len(worded) >= 0.75 * len(codes)
    kind = typer.options.kinds.get(name, "category" if grouping else "number")
    if kind == "number":
        return quantity(name, values, codes, worded, typer)
    if kind != "category":
        return typer.from_numbers(name, values)
    levels: dict[str, None] = {}
    for code in codes:
        level = labels.get(code, "").strip() or number_text(code)
        levels[f"{level} ({number_text(code)})" if level in levels else level] = None
    cells = Cells(strings(levels), Cells.of_numbers(values, codes).codes)
    return stored_levels(name, cells, [*levels], typer)


def quantity(
    name: str, values: Floats, codes: list[float], labels: dict[float, str], typer: ColumnTyper
) -> Column:
    """A label such as “Refused” makes its value missing. A labelled 999 far from the rest is asked about."""

    def meanings(some: list[float]) -> str:
        return listed([f"{number_text(code)} ({quoted(labels[code])})" for code in some])

    choice = typer.options.special_codes
    missing = [code for code, label in labels.items() if NO_ANSWER.search(label.strip())]
    ordinary = [code for code in codes if code not in labels]
    special = [code for code in labels if code not in missing and is_special(code, labels[code], ordinary)]
    if special and not choice and name not in typer.options.kinds:
        doubt = Question(f"The labelled {meanings(special)} could be a code, not a quantity.", ANSWERS)
        return typer.in_doubt(name, Cells.of_numbers(values, codes), doubt)
    if choice:
        missing = missing + special if choice == "missing" else []
    if missing:
        typer.notes.lost(name, f"read the labelled {meanings(missing)} as missing.")
    if (kept := [code for code in labels if code not in missing]) and name not in typer.options.kinds:
        typer.notes.about(name, f"read as numbers, including the labelled {meanings(kept)}.")
    return typer.from_numbers(name, np.where(np.isin(values, missing), np.nan, values))


def is_special(code: float, label: str, ordinary: list[float]) -> bool:
    """Beyond the other values. Not the end of a scale, nor a top code such as 99 for “99 or older”."""
    if not ordinary or re.search(r"\d", label) or not LIKE_A_CODE.fullmatch(number_text(code)):
        return False
    return code > ordinary[-1] + 1 or code < ordinary[0] - 1 or code < 0 <= ordinary[0]
