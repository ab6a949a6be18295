"""The error that a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class Problem(ValueError):
    """What went wrong and what to do about it, both in the user's words."""

    def __init__(self, problem: str, hint: str) -> None:
        super().__init__(problem, hint)
        self.problem, self.hint = problem, hint

    def __str__(self) -> str:
        return f"{self.problem} {self.hint}"


def did_you_mean(typed: str, choices: Iterable[str], otherwise: str) -> str:
    """A hint that names the nearest choice, if any is near."""
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(typed.casefold(), folded, n=1)
    return f"Did you mean “{folded[nearest[0]]}”?" if nearest else otherwise
