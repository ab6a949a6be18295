"""Printing results, as text or as strict JSON."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import orjson

from reports.table import Table, plain_text, printable

if TYPE_CHECKING:
    from analysis.engine.fit import Fit

MODEL_KEYS = [
    "formula",
    "n",
    "df_residual",
    "r_squared",
    "adj_r_squared",
    "sigma",
    "rss",
    "f",
    "f_p",
    "aic",
    "bic",
]


def print_json(result: dict[str, Any]) -> None:
    """NaN and infinity are written as null."""
    sys.stdout.buffer.write(
        orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
    )
    sys.stdout.flush()


def print_text(*parts: Table | Iterable[str]) -> None:
    """Tables and groups of lines, with a blank line between them."""
    texts = [
        plain_text(part) if isinstance(part, Table) else "\n".join(map(printable, part)) for part in parts
    ]
    text = "\n\n".join(filter(None, texts)).replace("−", "-") + "\n"
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
    sys.stdout.flush()


def model_json(fit: "Fit") -> dict[str, Any]:
    from analysis.engine.cases import press  # It needs scipy, which `describe` can do without.

    return {key: getattr(fit.model, key) for key in MODEL_KEYS} | {"press": press(fit)}
