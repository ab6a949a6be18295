"""A full or failing disk or database: what it means to the user, and the room kept for getting out."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import exc

from problems import DISK_FULL, NO_MEMORY, Problem, shortage_behind
from workspace.refusals import Unavailable

# SQLite needs room even to delete a row. This file holds some until then.
RESERVE_FILE = "fittingroom.reserve"
RESERVE_BYTES = 8 << 20

CLASH = Problem("Something else changed this at the same moment.", "Try again.")
BUSY = Problem("The server is too busy to store this.", "Try again in a moment.")
UNREACHABLE = Problem("The server cannot reach its database.", "Try again in a moment.")
# By SQLite's name for the error, or PostgreSQL's SQLSTATE.
DATABASE_FAULTS = {
    "SQLITE_BUSY": BUSY,
    "SQLITE_CORRUPT": Problem("The database file is damaged.", "Restore a backup."),
    "SQLITE_FULL": DISK_FULL,
    "SQLITE_IOERR": Problem("The database’s disk is full or failing.", DISK_FULL.hint),
    "40P01": CLASH,
    "53100": DISK_FULL,
    "53200": NO_MEMORY,
}

log = logging.getLogger("fittingroom")


@contextmanager
def storage_faults() -> Iterator[None]:
    """Each becomes `Unavailable`, so that the page keeps its edits and sends them again."""
    try:
        yield
    except exc.IntegrityError as error:
        raise Unavailable(*CLASH.args) from error
    except exc.TimeoutError as error:
        raise Unavailable(*BUSY.args) from error
    except exc.DBAPIError as error:
        name = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
        known = DATABASE_FAULTS.get(name or getattr(error.orig, "sqlstate", ""))
        if not (known or isinstance(error, exc.OperationalError | exc.InterfaceError)):
            raise
        log.warning("The database failed: %s", error.orig)
        raise Unavailable(*(known or UNREACHABLE).args) from error
    except OSError as error:
        if shortage_behind(error) is not DISK_FULL:
            raise
        log.warning("The disk is full: %s", error)
        raise Unavailable(*DISK_FULL.args) from error


def keep_reserve(home: Path) -> None:
    """As much of it as there is room for. Its bytes are random, which no file system can compress."""
    with suppress(OSError), (home / RESERVE_FILE).open("ab") as reserve:
        reserve.write(os.urandom(max(RESERVE_BYTES - reserve.tell(), 0)))


def spend_reserve(home: Path) -> bool:
    """Only if the disk is nearly full."""
    with suppress(OSError):
        if shutil.disk_usage(home).free < RESERVE_BYTES:
            (home / RESERVE_FILE).unlink()
            return True
    return False


def sync_folder(folder: Path) -> None:
    """So that a power cut cannot undo a file's making or renaming."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
