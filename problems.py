"""The error that a user can fix, and what a user is told of any other."""

import errno
import logging
from collections.abc import Iterable
from difflib import get_close_matches


class Problem(ValueError):
    """What went wrong and what to do about it, both in the user's words."""

    def __init__(self, problem: str, hint: str) -> None:
        super().__init__(problem, hint)
        self.problem, self.hint = problem, hint

    def __str__(self) -> str:
        return f"{self.problem} {self.hint}"


class Fault(Problem):
    """Ours to fix, and not the user's."""


FAULT = Fault("Fitting Room met a fault of its own.", "Your work is kept. The server’s log has details.")
DISK_FULL = Problem("Fitting Room has run out of disk space.", "Make room, or ask whoever runs it to.")
NO_MEMORY = Problem("Fitting Room has run out of memory.", "Try with fewer cases or columns.")
SHORTAGES: dict[int | None, Problem] = {
    errno.ENOSPC: DISK_FULL,
    errno.EDQUOT: DISK_FULL,
    errno.EFBIG: DISK_FULL,
    errno.ENOMEM: NO_MEMORY,
}


def shortage_behind(error: BaseException | None) -> Problem | None:
    """The lack of disk or memory that led to an error, whatever it was taken for on the way."""
    while error is not None:
        if isinstance(error, MemoryError):
            return NO_MEMORY
        if isinstance(error, OSError) and error.errno in SHORTAGES:
            return SHORTAGES[error.errno]
        error = error.__context__
    return None


def explained(error: Exception, doing: str) -> Problem:
    """What to tell the user. A Problem that was raised `from` its cause has the last word."""
    if not isinstance(error, Problem):
        logging.getLogger("fittingroom").error("%s failed", doing, exc_info=error)
        return shortage_behind(error) or FAULT
    return error if error.__cause__ else shortage_behind(error) or error


def did_you_mean(typed: str, choices: Iterable[str], otherwise: str) -> str:
    """A hint that names the nearest choice, if any is near."""
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(typed.casefold(), folded, n=1)
    return f"Did you mean “{folded[nearest[0]]}”?" if nearest else otherwise
