"""Finding and ordering cases, for a table that shows a page of them at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.dataset import Column, Dataset, Floats, Ints, date_days, per_column

# Letters that Unicode does not take apart.
UNACCENTED = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ", "’": "'"}


def matching_rows(dataset: Dataset, rows: Ints, text: str) -> Ints:
    """Those whose case number or numeric label is the text, or which have it in any column of words.

    Capitals and accents make no difference. A whole date finds the cases of that day.
    """
    found, sought = np.zeros(len(dataset), bool), plain_letters(text)
    for column in dataset.columns.values():
        if column.dictionary is not None:
            matches = pc.match_substring(_plain_levels(column), sought)
            found |= np.append(matches.to_numpy(zero_copy_only=False), False)[column.values]
        elif column.kind == "date" and (day := date_days(text)) is not None:
            found |= np.floor(column.values) == np.floor(day)
        elif column.name == dataset.label and text.isdecimal():
            found |= column.values == float(text)
    if (digits := text.casefold().removeprefix("case").strip()).isdecimal():
        found |= dataset.cases == float(digits)
    return rows[found[rows]]


def plain_letters(text: str) -> str:
    """As a search compares it: in small letters, without accents."""
    plain: str = _plain(pa.array([text.encode(errors="replace").decode()], pa.string()))[0].as_py()
    return plain


@per_column
def _plain_levels(column: Column) -> pa.Array:
    return _plain(column.dictionary)


def _plain(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_lower(texts)
    if pc.all(pc.string_is_ascii(texts)).as_py() is not False:
        return texts
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKD"), r"[\x{300}-\x{36f}]", "")
    for letter, spelling in UNACCENTED.items():
        texts = pc.replace_substring(texts, letter, spelling)
    return texts


def sort_key(column: Column) -> Floats:
    """Numbers that put a column in order: categories by level, text by the alphabet, NaN where missing."""
    if column.dictionary is None:
        return column.values
    ranks = np.arange(len(column.dictionary))
    if column.kind == "text":
        ranks = pc.rank(pc.utf8_lower(column.dictionary)).to_numpy()
    key: Floats = np.append(ranks, np.nan)[column.values]
    return key


def first_in_order(rows: Ints, key: Floats, count: int, descending: bool) -> Ints:
    """The first `count` rows by a key, with missing values last and ties in case order."""
    values = np.nan_to_num(-key[rows] if descending else key[rows], nan=np.inf, posinf=np.inf)
    places = np.arange(len(rows))
    if len(rows) > count:
        cut = np.partition(values, count - 1)[count - 1]
        places = np.concatenate([np.flatnonzero(values < cut), np.flatnonzero(values == cut)[:count]])
    return rows[places[np.argsort(values[places], kind="stable")][:count]]
