"""One thing that is worth a look."""

from dataclasses import dataclass

from analysis.findings.remedies import Remedy
from analysis.grammar.expression import Expression


@dataclass(frozen=True)
class Finding:
    kind: str
    headline: str
    evidence: str
    strength: float
    remedy: Remedy | None = None
    cases: tuple[int, ...] = ()  # The cases that it is about.
    variable: Expression | None = None  # The predictor that it is about.
    group: str = ""  # The column whose groups it is about.
    causes: tuple[str, ...] = ()  # Of the losses that it is about.
