"""What the reader skipped or converted, gathered so that a thousand columns do not make a thousand notes."""

from collections.abc import Sequence

MOST_COLUMN_NOTES = 40


def quoted(text: str, most: int = 50) -> str:
    return f"“{text if len(text) <= most else text[: most - 1] + '…'}”"


def listed(items: Sequence[str], most: int = 5, total: int | None = None) -> str:
    """`total` says how many there are, where `items` holds only the first few."""
    shown = list(items[:most])
    if (more := (total or len(items)) - len(shown)) > 0:
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


class Notes:
    def __init__(self) -> None:
        self.general: list[str] = []
        self.columns_with: dict[str, list[str]] = {}

    def add(self, note: str) -> None:
        self.general.append(note)

    def about(self, column: str, note: str) -> None:
        self.columns_with.setdefault(note, []).append(column)

    def written(self) -> list[str]:
        notes = [f"{listed([*map(quoted, names)])}: {note}" for note, names in self.columns_with.items()]
        if rest := [name for names in [*self.columns_with.values()][MOST_COLUMN_NOTES:] for name in names]:
            names = listed([*map(quoted, dict.fromkeys(rest))], 20)
            notes[MOST_COLUMN_NOTES:] = [f"Entries were also converted or read as missing in {names}."]
        return self.general + notes
