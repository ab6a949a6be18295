"""The command line, run in this process."""

import json
from dataclasses import dataclass

import pandas as pd
import pytest

import cli
from tests.builders import EDGE_CASES


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys):
    def run(*words):
        try:
            status = cli.main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def command_json(command):
    """What a command prints with --json, refusing NaN and Infinity."""

    def run(*words):
        outcome = command(*words, "--json")
        assert (outcome.status, outcome.err) == (0, "")
        return json.loads(outcome.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))

    return run


@pytest.fixture
def edge_file(tmp_path):
    """Writes the eight-case table, with some columns added or replaced."""

    def write(names=None, **columns):
        path = tmp_path / "edge.csv"
        pd.DataFrame(EDGE_CASES | columns).rename(columns=names or {}).to_csv(path, index=False)
        return path

    return write
