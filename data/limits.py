"""Refusals of files that are too large, or hold nothing."""

from problems import Problem
from settings import Settings

MEGABYTE = 1 << 20


def too_large(what: str, limit: str, setting: str) -> Problem:
    hint = f"Use a part of the data, or raise FITTINGROOM_{setting.upper()} where Fitting Room runs."
    return Problem(f"{what} the limit of {limit}.", hint)


def no_cases() -> Problem:
    return Problem("The file has no rows of data.", "Check that it holds a table, with a case on each row.")


def check_bytes(size: int, settings: Settings) -> None:
    if size > settings.most_file_mb * MEGABYTE:
        raise too_large("The file is larger than", f"{settings.most_file_mb:,} MB", "most_file_mb")


def check_unpacked(size: int, settings: Settings) -> None:
    if size > settings.most_unpacked_mb * MEGABYTE:
        limit = f"{settings.most_unpacked_mb:,} MB"
        raise too_large("Once unpacked, the data are larger than", limit, "most_unpacked_mb")


def check_shape(rows: int, columns: int, settings: Settings) -> None:
    if columns > settings.most_columns:
        raise too_large("The table has more columns than", f"{settings.most_columns:,}", "most_columns")
    if rows > settings.most_rows:
        raise too_large("The table has more rows than", f"{settings.most_rows:,}", "most_rows")
    check_unpacked(8 * rows * columns, settings)
