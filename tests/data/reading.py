"""Reading what a test has just written."""

import pytest

from data.options import ReadOptions
from data.read import read_dataset
from settings import Settings


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """`read(content, name, **options)`, from a file with no extension, as uploads are stored."""
    path = tmp_path_factory.mktemp("reading") / "upload"

    def read(content, name="data.csv", limits=None, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(path, name, ReadOptions(**options), Settings(**limits or {}))

    return read


@pytest.fixture(scope="session")
def table():
    """A dataset as plain lists, with None where a value is missing."""

    def plain(column):
        if column.kind == "number":
            return [value if value == value else None for value in column.values.tolist()]
        return [text or None for text in column.texts(list(range(len(column.values))))]

    return lambda dataset: {name: plain(column) for name, column in dataset.columns.items()}
