"""Every setting and limit, declared once. FITTINGROOM_<NAME> in the environment overrides a default."""

import os
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from platformdirs import user_data_dir

from problems import Problem

Value = TypeVar("Value")

MOST_MODEL_COLUMNS = 5_000
MOST_LEVELS = 2_000
MOST_FORMULA_CHARACTERS = 200_000
MOST_FORMULA_NESTING = 100
MOST_FLAGGED_CASES = 10_000


def setting(default: Value, help: str) -> Value:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class Settings:
    host: str = setting("127.0.0.1", "Address to listen on.")
    port: int = setting(8050, "Port to listen on; 0 picks a free one.")
    home: str = setting(user_data_dir("fittingroom", appauthor=False), "Folder that holds the workspaces.")
    most_file_mb: int = setting(4_096, "Largest data file, in megabytes.")
    most_unpacked_mb: int = setting(8_192, "Largest size of a compressed file once unpacked, in megabytes.")
    most_rows: int = setting(50_000_000, "Most rows in a dataset.")
    most_columns: int = setting(20_000, "Most columns in a dataset.")
    search_seconds: int = setting(60, "Time after which a search stops and reports the best found so far.")


def load_settings(**overrides: Any) -> Settings:
    """Defaults, then the environment, then the overrides that are not None."""
    values: dict[str, Any] = {}
    for declared in fields(Settings):
        variable = f"FITTINGROOM_{declared.name.upper()}"
        if variable in os.environ:
            try:
                values[declared.name] = type(declared.default)(os.environ[variable])
            except ValueError:
                raise Problem(f"{variable} is not a whole number.", declared.metadata["help"]) from None
    return Settings(**values | {name: value for name, value in overrides.items() if value is not None})
