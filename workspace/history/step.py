"""What a step records beside its model and its edit. It is all data; reports/history.py puts it in words."""

from dataclasses import dataclass

from propcache import cached_property

from analysis.pipeline.records import ModelSummary
from analysis.search.run import Rule


@dataclass(frozen=True)
class Figures:
    """The few that the history shows. Those that a model's family lacks are None."""

    n: int | None = None  # None where there is no fit.
    adj_r_squared: float | None = None
    sigma: float | None = None
    adj_d_squared: float | None = None
    deviance: float | None = None
    null_deviance: float | None = None
    aic: float | None = None  # Only beside a deviance.

    @classmethod
    def of(cls, model: ModelSummary) -> "Figures":
        if model.deviance is None:
            return cls(model.n, model.adj_r_squared, model.sigma)
        return cls(model.n, None, None, model.adj_d_squared, model.deviance, model.null_deviance, model.aic)

    @property
    def adjusted(self) -> float | None:
        """Adjusted R², or adjusted D²."""
        return self.adj_r_squared if self.deviance is None else self.adj_d_squared

    @cached_property
    def rounded(self) -> tuple[object, ...]:
        """The same for steps that are one fit, however it was reached or coded."""
        return self.n, round(self.adjusted or 0, 10), f"{self.sigma or 0:.9e}", f"{self.deviance or 0:.9e}"


@dataclass(frozen=True)
class Origin:
    """How a step came about, where its edit does not tell."""

    search: Rule | None = None  # The search that found its model.
    grouped: int = 0  # How many selected cases it gave one indicator.
    words: str = ""  # How release 0.1, which stored no edit, described it.


@dataclass(frozen=True)
class Lapse:
    """Something that a step lost when the history was replayed on other data."""

    field: str = ""  # Of the spec. Empty where the cause says it all.
    part: str = ""  # The part that was dropped, if one was.
    cause: str = ""
    cases: int = 0  # How many cases were not found, and the labels of the first.
    labels: tuple[str, ...] = ()
    earlier: bool = False  # In a replay before the last.


NO_FIGURES, BY_HAND = Figures(), Origin()


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    parent: int | None = None
    figures: Figures = NO_FIGURES
    origin: Origin = BY_HAND
    lapses: tuple[Lapse, ...] = ()
    note: str = ""
    starred: bool = False
    time: float = 0.0  # Seconds since 1970.

    @property
    def n(self) -> int | None:
        return self.figures.n


def path_to(steps: list[Step], number: int | None) -> set[int]:
    """The numbers of a step and of all that led to it."""
    path = set()
    while number:
        path.add(number)
        number = steps[number - 1].parent
    return path
