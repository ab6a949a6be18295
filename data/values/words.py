"""Columns of words: categories, which group cases, and text, which names them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.dataset import Column, Floats, Ints, Kind, Mask, number_text
from analysis.wording.phrases import listed
from data.notes import Notes, quoted
from problems import Problem
from settings import MAX_LEVELS

PADDING = " \t\r\n\0\x1a\xa0\u2009\u202f\u3000\u200b\ufeff"
FULL_WIDTH = {code + 0xFEE0: code for code in range(33, 127)}
FULL_WIDTH_NUMBER = re.compile("[-.,0-9＋-９]+")
# Punctuation sorts before digits and letters, in the order of the Unicode Collation Algorithm.
PUNCTUATION = " _-–—,;:!?.'’\"()[]{}@*/\\&#%`^°+<=>|~$£€"
COLLATION = str.maketrans(
    {sign: chr(rank + 1) for rank, sign in enumerate(PUNCTUATION)} | {"ø": "o", "æ": "ae", "ł": "l"}
)


@dataclass(frozen=True)
class Cells:
    """A column as its distinct texts, and for each case the position of its own; -1 where missing."""

    texts: pa.Array
    codes: Ints

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Cells":
        encoded = column.dictionary_encode().chunks or [strings([]).dictionary_encode()]
        codes = np.concatenate([chunk.indices.fill_null(-1).to_numpy() for chunk in encoded])
        cells = cls(encoded[-1].dictionary, codes)
        tidy = pc.utf8_trim(cells.texts, PADDING)
        if not mask(pc.string_is_ascii(tidy)).all():
            tidy = strings(map(normalized, tidy.to_pylist()))
        return cells if tidy.equals(cells.texts) else cells.respelled(tidy)

    @classmethod
    def of_numbers(cls, values: Floats, distinct: Floats | list[float]) -> "Cells":
        """`distinct` has each of the values once, in ascending order."""
        codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values)).astype(np.int32)
        return cls(strings(map(number_text, distinct)), codes)

    def respelled(self, texts: pa.Array) -> "Cells":
        merged = texts.dictionary_encode()
        return self.recoded(merged.dictionary, merged.indices.to_numpy())

    def recoded(self, texts: pa.Array, positions: Ints) -> "Cells":
        return Cells(texts, np.append(positions, -1).astype(np.int32)[self.codes])

    def without(self, dropped: Mask) -> "Cells":
        if not dropped.any():
            return self
        return self.recoded(self.texts.filter(~dropped), np.where(dropped, -1, np.cumsum(~dropped) - 1))

    def in_order(self, order: Ints) -> "Cells":
        return self.recoded(self.texts.take(order), np.argsort(order))

    def take(self, rows: Ints) -> "Cells":
        """With no trace of the texts that only other rows had."""
        some = Cells(self.texts, self.codes[rows])
        return some.without(some.counts() == 0)

    def among(self, texts: Iterable[str], any_case: bool = False) -> Mask:
        return mask(pc.is_in(pc.ascii_lower(self.texts) if any_case else self.texts, strings(texts)))

    def matching(self, pattern: str) -> Mask:
        return mask(pc.match_substring_regex(self.texts, pattern, ignore_case=True))

    def listed(self, which: Mask) -> list[str]:
        return list(self.texts.filter(which).to_pylist())

    def for_rows(self, values: NDArray[Any], missing: Any) -> NDArray[Any]:
        """From a value for each distinct text, one for each row."""
        spread: NDArray[Any] = np.append(values, missing)[self.codes]
        return spread

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]


def strings(texts: Iterable[str]) -> pa.Array:
    return pa.array(texts, pa.string())


def mask(truths: pa.Array) -> Mask:
    return np.asarray(truths, bool)


def normalized(text: str) -> str:
    """Accents join their letters, and no-break spaces and full-width numbers become ordinary ones."""
    form: Literal["NFKC", "NFC"] = "NFKC" if FULL_WIDTH_NUMBER.fullmatch(text) else "NFC"
    return unicodedata.normalize(form, text).replace("\xa0", " ")


def collation_key(text: str) -> tuple[str, str, str]:
    """The order of R's `sort` in an English locale: by letter, then accent, then lower case first."""
    accented = unicodedata.normalize("NFD", text.casefold())
    letters = "".join(letter for letter in accented if not unicodedata.combining(letter))
    return letters.translate(COLLATION), accented, text.swapcase()


def groups_cases(levels: int, cases: int) -> bool:
    return levels <= MAX_LEVELS and (2 * levels <= cases or levels < min(cases, 6))


def word_column(name: str, cells: Cells, kind: Kind | None, notes: Notes, ordered: bool = False) -> Column:
    """`ordered` keeps the levels as the file stores them."""
    counts = cells.counts()
    if kind != "text" and not ordered and len(cells.texts) <= 2 * MAX_LEVELS:
        merged, remarks = merge_spellings(cells, counts)
        if kind or groups_cases(len(merged.texts), int(counts.sum())):
            cells, kind = in_sorted_order(merged), "category"
            for remark in remarks:
                notes.about(name, remark)
    if kind == "category" and len(cells.texts) > MAX_LEVELS:
        problem = f"{quoted(name)} has {len(cells.texts):,} different values, too many for a category."
        raise Problem(problem, f"A category has at most {MAX_LEVELS:,} levels.")
    return Column(name, kind or "text", cells.codes, cells.texts)


def in_sorted_order(cells: Cells) -> Cells:
    levels = cells.texts.to_pylist()
    order = sorted(range(len(levels)), key=lambda at: collation_key(levels[at]))
    return cells.in_order(np.array(order, np.int32))


def merge_spellings(cells: Cells, counts: Ints) -> tuple[Cells, list[str]]:
    """Levels that differ only in how they were typed take the commonest spelling. The remarks say which."""
    texts: list[str] = cells.texts.to_pylist()
    alike: dict[str, list[int]] = {}
    for at in np.argsort(-counts, kind="stable").tolist():
        plain = texts[at].translate(FULL_WIDTH).casefold().removesuffix(".")
        alike.setdefault(" ".join(plain.split()), []).append(at)
    merged, apart, remarks = [], [], []
    for usual, *others in alike.values():
        for other in others:
            if capitals_matter(texts[usual], texts[other]):
                apart.append(f"{quoted(texts[other])} from {quoted(texts[usual])}")
            else:
                merged.append(f"{quoted(texts[other])} as {quoted(texts[usual])}")
                texts[other] = texts[usual]
    if merged:
        remarks.append(f"read {listed(merged)}, since only capitals, spaces or a full stop differ.")
    if apart:
        remarks.append(f"kept {listed(apart)} apart, though they differ only by capitals.")
    return (cells.respelled(strings(texts)) if merged else cells), remarks


def capitals_matter(one: str, other: str) -> bool:
    """In short codes, such as the genotypes AA, Aa and aa, capitals can be the whole difference."""
    if one.split() == other.split() or one.casefold() in ("y", "n", "m", "f", "no"):
        return False
    return len(one) <= 2 or bool(re.fullmatch(r"(?:([a-z])\1)+", one.casefold()))
