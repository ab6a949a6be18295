"""Notes on several models, each said once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence


def said_once(models: Sequence[tuple[str, Iterable[str]]], whose: Callable[[list[str]], str]) -> list[str]:
    """From each model's name and notes. A note that only some have starts with `whose(their names)`."""
    about = defaultdict(list)
    for name, notes in models:
        for note in dict.fromkeys(notes):
            about[note].append(name)
    return [note if len(names) == len(models) else f"{whose(names)}: {note}" for note, names in about.items()]
