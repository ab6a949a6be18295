"""The data file that the scripts read, under names that both Python and R take as they are."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from analysis.dataset import Column, Dataset, Kind
from analysis.grammar.operands import category
from analysis.model.spec import ModelSpec
from analysis.pipeline.result import Result
from analysis.preparation.kinds import of_kind
from reports.spreadsheets import inert

Source = tuple[str, Kind]  # A column of the uploaded file, and the kind that a step takes it as.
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


def source_of(dataset: Dataset, spec: ModelSpec, name: str) -> Source:
    """Of one of the file's columns, by the name that a step's prepared data give it."""
    original = dataset.columns[name].original or name
    return original, spec.recoding_of(name).kind or dataset.as_read.columns[original].kind


def file_names(fits: Iterable[Result]) -> dict[Source, str]:
    """The label and the models' columns, each with its name in the file."""
    wanted: list[Source] = []
    for fit in fits:
        used = [*filter(None, [fit.dataset.label]), *fit.spec.columns_used]
        wanted += [
            source_of(fit.dataset, fit.spec, name)
            for name in used
            if not fit.dataset.columns[name].definition
        ]
    names: dict[Source, str] = {}
    # Names that need no change choose first, so that none loses its own to another.
    for source in sorted(dict.fromkeys(wanted), key=lambda source: new_name(source[0], ()) != source[0]):
        names[source] = new_name(source[0], names.values())
    return {source: names[source] for source in wanted}


def level_in_file(level: str) -> str:
    return inert(level.translate(CONTROL_PICTURES))


def file_columns(dataset: Dataset, names: dict[Source, str]) -> list[Column]:
    """Uncorrected, since the scripts do that. Dates go as days since 1970, which is how models use them."""
    columns = [Column("case", "number", dataset.cases)]
    for (original, kind), name in names.items():
        column = of_kind(dataset.as_read.columns[original], kind, dataset.provenance.decimal)
        if column.dictionary is None:
            columns.append(replace(column, name=name, kind="number"))
        else:
            levels = [level.translate(CONTROL_PICTURES) for level in column.levels]
            columns.append(category(name, column.values, levels))
    return columns
