"""The data file that the scripts read, under names that both Python and R take as they are."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from analysis.dataset import Column, Dataset
from analysis.grammar.expression import columns_in
from analysis.grammar.operands import category
from analysis.model.spec import ModelSpec
from reports.spreadsheets import inert

DATA_FILE = "data.csv"
# R's reserved words, and the name of the case numbers.
RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "case"}
RESERVED |= {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
# Unicode has a picture for each control character. Readers of CSV disagree about the characters themselves.
CONTROL_PICTURES = {code: 0x2400 + code for code in range(32)}


def new_name(text: str, taken: Iterable[str]) -> str:
    """Letters, digits and underscores, as near to the text as they come."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    stem = re.sub("[^A-Za-z0-9]+", "_", plain)[:40].strip("_")
    stem = stem if stem[:1].isalpha() else f"x{stem}"
    name, count, used = stem, 1, RESERVED | set(taken)
    while name in used:
        name = f"{stem}_{(count := count + 1)}"
    return name


def columns_used(spec: ModelSpec) -> list[str]:
    return list(dict.fromkeys(name for expression in spec.expressions for name in columns_in(expression)))


def file_names(dataset: Dataset, specs: Iterable[ModelSpec]) -> dict[str, str]:
    """The label and the models' columns, each with its name in the file."""
    wanted = [*filter(None, [dataset.label]), *(name for spec in specs for name in columns_used(spec))]
    names: dict[str, str] = {}
    # Names that need no change choose first, so that none loses its own to another.
    for column in sorted(dict.fromkeys(wanted), key=lambda column: new_name(column, ()) != column):
        names[column] = new_name(column, names.values())
    return {column: names[column] for column in wanted}


def level_in_file(level: str) -> str:
    return inert(level.translate(CONTROL_PICTURES))


def file_columns(dataset: Dataset, names: dict[str, str]) -> list[Column]:
    """Dates go as days since 1970, which is how models use them."""
    columns = [Column("case", "number", dataset.cases)]
    for original, name in names.items():
        column = dataset.columns[original]
        if column.dictionary is None:
            columns.append(replace(column, name=name, kind="number"))
        else:
            levels = [level.translate(CONTROL_PICTURES) for level in column.levels]
            columns.append(category(name, column.values, levels))
    return columns
