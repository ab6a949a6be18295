"""What the reader skipped or converted, gathered so that a thousand columns do not make a thousand notes."""

from analysis.wording.phrases import listed

MAX_COLUMN_NOTES = 40


def quoted(text: str, most: int = 50) -> str:
    return f"“{text if len(text) <= most else text[: most - 1] + '…'}”"


class Notes:
    def __init__(self) -> None:
        self.general: list[str] = []
        self.losses: list[str] = []
        self.columns_with: dict[str, list[str]] = {}

    def add(self, note: str) -> None:
        self.general.append(note)

    def about(self, column: str, note: str) -> None:
        self.columns_with.setdefault(note, []).append(column)

    def lost(self, column: str, note: str) -> None:
        """For entries that the user wrote and the fit will not see: never grouped, never cut, and early."""
        self.losses.append(f"{quoted(column)}: {note}")

    def written(self) -> list[str]:
        notes = [f"{listed([*map(quoted, names)])}: {note}" for note, names in self.columns_with.items()]
        if rest := [name for names in [*self.columns_with.values()][MAX_COLUMN_NOTES:] for name in names]:
            names = listed([*map(quoted, dict.fromkeys(rest))], 20)
            notes[MAX_COLUMN_NOTES:] = [f"Entries were also converted or read as missing in {names}."]
        return self.general + self.losses + notes
