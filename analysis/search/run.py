"""One search, from what is asked to the models that it finds."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from analysis.pipeline.records import ModelSummary
from analysis.search.candidates import CandidatePool, DeviancePool, pool_warnings
from analysis.search.glm_subsets import DevianceSubsets
from analysis.search.hierarchy import count_subsets, members
from analysis.search.stepwise import Criterion, Move, Position, penalty, walk
from analysis.search.subsets import BestSubsets
from analysis.wording.phrases import cases_text
from problems import Problem

Method = Literal["subsets", "forward", "backward", "stepwise"]
Progress = Callable[[float, str], None]
MAX_MOVES_KEPT, MAX_FOR_SUBSETS = 15, 100
FOLLOWS_SEARCH = (
    "These p-values follow a search, so they are too small, and the intervals too narrow: the same cases "
    "chose the terms."
)


@dataclass(frozen=True)
class Rule:
    method: Method
    criterion: Criterion = "aic"
    alpha: float = 0.05  # To enter and to stay, where the criterion is p.
    keep: int = 1  # Best subsets of each size.

    def __post_init__(self) -> None:
        if not 0 < self.alpha < 1:
            raise Problem("Alpha must lie between 0 and 1.", "0.05 and 0.10 are usual.")
        if not 0 < self.keep <= 10:
            raise Problem("Between 1 and 10 subsets of each size can be kept.", "Three is usual.")

    @property
    def measure(self) -> Literal["aic", "bic"]:
        return "bic" if self.criterion == "bic" else "aic"


@dataclass(frozen=True)
class Found:
    terms: list[int]  # Positions among the pool's terms.
    model: ModelSummary
    cp: float | None
    moves: list[Move]  # On a path, the best of those weighed from here. The one taken is first.

    @property
    def subset(self) -> int:
        return sum(1 << term for term in self.terms)


@dataclass(frozen=True)
class Findings:
    models: list[Found]  # The best of each size, or the path.
    chosen: int  # The end of the path, or the listed subset with the least AIC or BIC.
    tried: int  # Every model that was weighed, or ruled out by a bound.
    finished: bool
    warnings: list[str]
    notes: list[str]


def search(
    pool: CandidatePool, rule: Rule, seconds: float = math.inf, progress: Progress | None = None
) -> Findings:
    """At the time limit it stops, with the best so far."""
    if rule.method in ("subsets", "backward") and not (
        pool.full.model.df_residual or pool.full.family.fixes_dispersion
    ):
        raise Problem(
            f"The candidates have {len(pool.full.encoding.columns):,} coefficients, too many for "
            f"{cases_text(pool.full.model.n)}: the model with all of them fits exactly.",
            " ".join(["Offer fewer, or search forward or stepwise.", *pool_warnings(pool)[:-1]]),
        )
    if rule.method == "subsets" and len(pool.free) > MAX_FOR_SUBSETS:
        raise Problem(
            f"Best subsets takes at most {MAX_FOR_SUBSETS} candidates, and seldom finishes beyond 50.",
            "Offer fewer, or search stepwise.",
        )
    started = time.monotonic()

    def may_go_on(models: int) -> bool:
        spent = time.monotonic() - started
        if progress:
            progress(min(spent / seconds, 1), f"{models:,} models fitted")
        return spent < seconds

    positions, tried, finished = explore(pool, rule, may_go_on)
    models = []
    for position in positions:
        model = pool.summary(position.subset)
        moves = sorted(position.moves, key=lambda move: move is not position.taken)[:MAX_MOVES_KEPT]
        models.append(Found(list(members(position.subset)), model, pool.cp(model), moves))
    chosen = positions.index(choose(pool, rule, positions))
    notes = _notes(pool, rule, finished, seconds)
    return Findings(models, chosen, tried(), finished, pool_warnings(pool), notes)


def explore(
    pool: CandidatePool, rule: Rule, may_go_on: Callable[[int], bool]
) -> tuple[list[Position], Callable[[], int], bool]:
    """The models to list, a way to count those tried, and whether it finished."""
    if rule.method == "subsets":
        tree = (DevianceSubsets if isinstance(pool, DeviancePool) else BestSubsets)(pool, rule.keep)
        finished = tree.run(lambda: may_go_on(tree.examined))
        return (
            [Position(subset, [], None) for subset in tree.subsets],
            lambda: count_subsets(pool.needs, pool.everything & ~pool.forced) if finished else tree.examined,
            finished,
        )
    path, seen = [], set()
    for position in walk(pool, rule.method, rule.criterion, rule.alpha):
        path.append(position)
        seen |= {position.subset, *(position.subset ^ 1 << move.term for move in position.moves)}
        if not may_go_on(len(seen)):
            break
    return path, seen.__len__, path[-1].taken is None


def choose(pool: CandidatePool, rule: Rule, positions: list[Position]) -> Position:
    if rule.method != "subsets":
        return positions[-1]

    def score(position: Position) -> float:
        misfit, rank = pool.outcome(position.subset)
        return round(pool.badness(misfit) + penalty(pool, rule.criterion) * rank, 8)

    return min(positions, key=score)


def _notes(pool: CandidatePool, rule: Rule, finished: bool, seconds: float) -> list[str]:
    notes = [f"Every model is fitted to the same {cases_text(pool.full.model.n)}."]
    if not finished:
        notes.append(
            f"Not exact: it stopped at the limit of {seconds:g} seconds, with the best found so far."
        )
    elif rule.method == "subsets":
        best = "lowest deviance" if isinstance(pool, DeviancePool) else "highest R²"
        notes.append(f"Exact: of each size, these are the subsets with the {best}.")
    else:
        notes.append("It moves one term at a time, so it can miss the best subset.")
    if rule.method == "subsets" and len({len(pool.spans[term]) for term in pool.free}) > 1:
        notes.append("A category counts as one term, so an unlisted subset may have a lower AIC or BIC.")
    if isinstance(pool, DeviancePool) and pool.full.model.aic is None:
        notes.append(
            "With no likelihood, AIC and BIC are their quasi forms: the deviance over the dispersion of the "
            "model with every candidate, plus the penalty."
        )
    covariance = pool.full.spec.covariance
    if covariance.robust and rule.criterion == "p" and rule.method != "subsets":
        errors = covariance.description(pool.full)
        notes.append(f"Terms move by Wald's test, or not at all where they have none. Errors are {errors}.")
    elif covariance.robust:
        notes.append(
            "This search and its figures take no account of the standard errors. One by p-value does."
        )
    return notes
