"""The Python scripts as one Jupyter notebook, which holds its data."""

import base64
import gzip
import json
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

from analysis.dataset import Dataset
from analysis.pipeline.result import Result
from problems import Problem
from reports.scripts.data_file import file_columns, file_names
from reports.scripts.in_python import PythonScript
from reports.spreadsheets import Advance, write_csv

MAX_DATA_MB = 20  # Compressed. Jupyter is slow to open a larger notebook.
LINE_CHARACTERS = 4_000
INTRODUCTION = """\
# Models from Fitting Room

Each step below refits its model with statsmodels, and checks the figures against those that Fitting Room \
found. It leaves the fit in `model`, its coefficients in `table` and its cases in `data`.

The notebook needs pandas and statsmodels. The first cell holds the data, as a compressed CSV file."""
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


class NotebookScript(PythonScript):
    SOURCE = "the data above"
    FILE = "BytesIO(CSV)"
    FILE_IMPORT = "from io import BytesIO"
    FAILURE = "AssertionError"
    SHOWING = 'with pd.option_context("display.float_format", "{:.6g}".format):\n    display(table)'


class Bounded(BytesIO):
    def write(self, block: Any) -> int:
        if self.tell() > MAX_DATA_MB << 20:
            raise Problem(
                f"A notebook holds its data, and these take more than {MAX_DATA_MB} MB.",
                "Export the scripts, and in a notebook type %run and the name of one.",
            )
        return super().write(block)


def as_notebook(dataset: Dataset, fits: Mapping[int, Result], advance: Advance) -> str:
    """`fits` is by step. Users' text stands only in the code's string literals, never in Markdown."""
    cells = [cell | {"id": f"cell-{place}"} for place, cell in enumerate(_cells(dataset, fits, advance), 1)]
    return json.dumps({"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def _cells(dataset: Dataset, fits: Mapping[int, Result], advance: Advance) -> Iterator[dict[str, Any]]:
    names, packed = file_names(fits.values()), Bounded()
    with gzip.open(packed, "wb", compresslevel=6) as file:
        write_csv(file_columns(dataset, names), file, advance, for_excel=False)  # type: ignore[arg-type]
    text = base64.b64encode(packed.getvalue()).decode()
    lines = (text[start : start + LINE_CHARACTERS] for start in range(0, len(text), LINE_CHARACTERS))
    yield _markdown(INTRODUCTION)
    opening = [
        "# The data.",
        "import base64",
        "import gzip",
        "",
        'CSV = gzip.decompress(base64.b64decode("""',
    ]
    yield _code([*opening, *lines, '"""))'], jupyter={"source_hidden": True})
    earlier: list[str] = []
    for step, fit in fits.items():
        preamble, imports, reading, preparation, ours, fitting, check = NotebookScript(fit, names).sections()
        if imports != earlier:
            yield _code(earlier := imports)
        yield _markdown(f"## Step {step}")
        yield from map(_code, [[*preamble, "", *reading, *preparation], ours, fitting, check])


def _markdown(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": text.splitlines(keepends=True)}


def _code(lines: list[str], **metadata: Any) -> dict[str, Any]:
    source = "\n".join(lines).strip().splitlines(keepends=True)
    return {
        "cell_type": "code",
        "metadata": metadata,
        "source": source,
        "execution_count": None,
        "outputs": [],
    }
