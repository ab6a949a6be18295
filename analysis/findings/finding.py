"""One thing that is worth a look, and what to do about it."""

from dataclasses import dataclass
from typing import Literal

from analysis.grammar.expression import Expression
from analysis.model.edits import Edit

Condition = Literal["straight", "independent", "spread", "normal"]
# The condition that each kind of finding puts in doubt. The other kinds bear on none.
CONDITIONS: dict[str, Condition] = {
    "bend": "straight",
    "non-parallel": "straight",
    "season": "independent",
    "autocorrelation": "independent",
    "clusters": "independent",
    "thickening": "spread",
    "outlier": "normal",
    "skew": "normal",
    "heavy tails": "normal",
}


@dataclass(frozen=True)
class Remedy:
    label: str
    edit: Edit
    effect: str = ""  # What it changed when it was tried.


@dataclass(frozen=True)
class Finding:
    kind: str
    headline: str
    evidence: str
    remedy: Remedy | None = None
    cases: tuple[int, ...] = ()  # The cases that it is about.
    variable: Expression | None = None  # The predictor that it is about.
    group: str = ""  # The column whose groups it is about.
    causes: tuple[str, ...] = ()  # Of the losses that it is about.
    trust: str = ""  # Where there is no remedy: which results still hold.

    @property
    def condition(self) -> Condition | None:
        return CONDITIONS.get(self.kind)

    @property
    def advice(self) -> str:
        if self.remedy is None:
            return self.trust
        return f"{self.remedy.label}: {self.remedy.effect}" if self.remedy.effect else f"{self.remedy.label}."

    @property
    def text(self) -> str:
        return f"{self.headline} {self.evidence} {self.advice}".strip()
