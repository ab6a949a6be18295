"""What the reader skipped or converted, gathered so that a thousand columns do not make a thousand notes."""

from collections.abc import Iterable
from dataclasses import replace

from analysis.provenance import Answer, Question
from analysis.wording.phrases import listed

MAX_COLUMN_NOTES = 40


def quoted(text: str, most: int = 50) -> str:
    return f"“{text if len(text) <= most else text[: most - 1] + '…'}”"


def one_line(cells: Iterable[str]) -> str:
    return ", ".join(filter(None, cells))


def flag_for(answer: Answer) -> str:
    return f"--{answer.option.replace('_', '-')}={answer.value}"


def in_words(question: Question) -> str:
    """With the way to answer it."""
    flags = " or ".join(map(flag_for, question.answers))
    return f"{question.text} Answer on the Data tab, or with {flags} on the command line."


class Notes:
    def __init__(self) -> None:
        self.general: list[str] = []
        self.losses: list[str] = []
        self.columns_with: dict[str, list[str]] = {}
        self.asked: dict[tuple[Answer, ...], Question] = {}

    def add(self, note: str) -> None:
        self.general.append(note)

    def about(self, column: str, note: str) -> None:
        self.columns_with.setdefault(note, []).append(column)

    def lost(self, column: str, note: str) -> None:
        """For entries that the user wrote and the fit will not see: never grouped, never cut, and early."""
        self.losses.append(f"{quoted(column)}: {note}")

    def ask(self, question: Question, *columns: str) -> None:
        """Questions that have the same answers are asked once, for all their columns."""
        first = self.asked.get(question.answers, question)
        self.asked[question.answers] = replace(first, columns=(*first.columns, *columns))

    def forget_columns(self) -> None:
        """Before they are typed again."""
        self.losses, self.columns_with = [], {}
        self.asked = {answers: own for answers, own in self.asked.items() if not own.columns}

    def questions(self) -> list[Question]:
        def note(question: Question) -> str:
            names = listed([*map(quoted, question.columns)])
            return f"{names}: {in_words(question)}" if names else in_words(question)

        return [replace(question, note=note(question)) for question in self.asked.values()]

    def written(self) -> list[str]:
        notes = [f"{listed([*map(quoted, names)])}: {note}" for note, names in self.columns_with.items()]
        if rest := [name for names in [*self.columns_with.values()][MAX_COLUMN_NOTES:] for name in names]:
            names = listed([*map(quoted, dict.fromkeys(rest))], 20)
            notes[MAX_COLUMN_NOTES:] = [f"Entries were also converted or read as missing in {names}."]
        return [question.note for question in self.questions()] + self.general + self.losses + notes
