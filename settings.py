"""What an administrator can set, as FITTINGROOM_<NAME> in the environment, and the limits on a model's size.

Any other fixed limit is a MAX_ constant beside the code that enforces it.
"""

import os
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from platformdirs import user_data_dir

from problems import Problem

Value = TypeVar("Value")

MAX_MODEL_COLUMNS = 5_000
MAX_LEVELS = 2_000
MAX_ABSORBED_LEVELS = 100_000
MAX_FORMULA_CHARACTERS = 250_000
MAX_FORMULA_NESTING = 100
MAX_FLAGGED_CASES = 10_000


def setting(default: Value, help: str) -> Value:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class Settings:
    host: str = setting("127.0.0.1", "Address to listen on.")
    port: int = setting(8050, "Port to listen on; 0 picks a free one.")
    home: str = setting(user_data_dir("fittingroom", appauthor=False), "Folder that holds the workspaces.")
    database_url: str = setting("", "A PostgreSQL URL. Blank keeps an SQLite file in the home folder.")
    url_prefix: str = setting("", "Path under which a proxy serves the pages, such as /fitting.")
    public_url: str = setting("", "Scheme, name and port that links show, such as https://stats.example.edu.")
    hostnames: str = setting("", "Further names that the server answers to, separated by commas.")
    proxies: int = setting(0, "Number of proxies in front whose X-Forwarded-For and -Proto are believed.")
    processes: int = setting(0, "Most processes that serve a crowd; 0 is one for each core, up to 8.")
    threads: int = setting(16, "Requests that a process handles at once.")
    workers: int = setting(2, "Searches that it runs at once; also files read, exports made, and heavy fits.")
    cache_mb: int = setting(2_048, "Memory for open datasets, in megabytes.")
    fit_cache_mb: int = setting(400, "Memory for recent fits, in megabytes, beside the last two large ones.")
    heavy_fit_mb: int = setting(2_048, "Most memory for fitting one heavy model, in megabytes.")
    person_quota_mb: int = setting(
        10_240, "Disk for each person's data, in megabytes. The host has no quota."
    )
    total_quota_mb: int = setting(102_400, "Disk for everyone's data, in megabytes.")
    most_workspaces: int = setting(1_000, "Most workspaces for each person but the host.")
    most_steps: int = setting(50_000, "Most steps in one history.")
    most_students: int = setting(1_000, "Most students in one class.")
    reading_seconds: int = setting(600, "Time after which reading an uploaded file is given up.")
    most_file_mb: int = setting(4_096, "Largest data file, in megabytes.")
    most_unpacked_mb: int = setting(8_192, "Largest size of a compressed file once unpacked, in megabytes.")
    most_rows: int = setting(50_000_000, "Most rows in a dataset.")
    most_columns: int = setting(20_000, "Most columns in a dataset.")
    search_seconds: int = setting(60, "Time after which a search stops and reports the best found so far.")

    @property
    def root(self) -> str:
        """The path of the start page, with a slash at each end."""
        return f"/{self.url_prefix.strip('/')}/".replace("//", "/")


def load_settings(**overrides: Any) -> Settings:
    """Defaults, then the environment, then the overrides that are not None."""
    values: dict[str, Any] = {}
    for declared in fields(Settings):
        variable = f"FITTINGROOM_{declared.name.upper()}"
        if variable in os.environ:
            try:
                values[declared.name] = (int if declared.type is int else str)(os.environ[variable])
            except ValueError:
                raise Problem(f"{variable} is not a whole number.", declared.metadata["help"]) from None
    return Settings(**values | {name: value for name, value in overrides.items() if value is not None})
