"""K-fold cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from analysis.comparing.alike import named_alike
from analysis.comparing.comparison import on_shared_cases
from analysis.comparing.holdout import Scores, scores_of, scoring_scale, trial_of
from analysis.dataset import Dataset, Ints
from analysis.grammar.expression import Expression, Name, call, columns_in, display_name
from analysis.grammar.variables import evaluate
from analysis.lags import is_ordered
from analysis.model.as_json import to_json
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import Classical, Clustered
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.search.run import Progress
from problems import Problem

USUAL_FOLDS, MAX_FOLDS = 10, 1_000


@dataclass(frozen=True)
class Folding:
    """How cases are dealt into folds: one at a time, a cluster at a time, or in stretches of time."""

    kind: Literal["random", "clusters", "time"] = "random"
    by: Expression | None = None

    def __str__(self) -> str:
        name = display_name(self.by) if self.by else "the file's order"
        words = {"random": "at random", "clusters": "in whole clusters of {}", "time": "in stretches of {}"}
        return words[self.kind].format(name)


@dataclass(frozen=True)
class CrossValidation:
    folds: int
    folding: Folding
    scores: Scores


def foldings_for(fits: Sequence[Result]) -> list[Folding]:
    """Those that the models' clusters and order allow. The first flatters them least, and scores all."""
    fits = named_alike(fits)
    specs = [fit.spec for fit in reversed(fits)]
    orders = [spec.order for spec in specs if spec.order]
    found = [Folding("clusters", own.by) for spec in specs if isinstance(own := spec.covariance, Clustered)]
    found += [Folding("time", order.time) for order in orders if order.time]
    found += [Folding("clusters", order.panel) for order in orders if order.panel]
    for fit in fits:  # Nobody has said that a date orders the cases, but it is likely.
        dates = (name for name in fit.spec.predictor_columns if fit.dataset.columns[name].kind == "date")
        found += [Folding("time", Name(name)) for name in dates]
    if not orders and any(map(is_ordered, specs)):
        found.append(Folding("time"))

    def hopeless(folding: Folding) -> bool:
        """A model with a level for each unit cannot predict a unit that is left out."""
        own = {folding.by, folding.by and call("factor", folding.by)}
        return any(own & fit.encoding.levels.keys() for fit in fits)

    return sorted(dict.fromkeys([*found, Folding()]), key=hopeless)


def fold_numbers(dataset: Dataset, rows: Ints, count: int, folding: Folding) -> Ints:
    """For each of the rows, its fold, from 0. Where there are fewer units than folds, each is a fold."""
    if folding.by is None:
        units, size = np.arange(len(rows)), len(rows)
    else:
        distinct, units = np.unique(evaluate(folding.by, dataset).values[rows], return_inverse=True)
        size = len(distinct)
    if size < 2:
        raise Problem(f"The cases cannot be split {folding}: there is only one.", "Split them another way.")
    places = np.arange(size) if folding.kind == "time" else np.random.default_rng(0).permutation(size)
    numbers: Ints = places[units] * min(count, size) // size
    return numbers


def work_of(fits: Sequence[Result], count: int) -> float:
    """Roughly how many seconds the folds take."""
    sizes = (
        (len(fit.dataset) * (4 if fit.supports(Feature.DEVIANCE) else 1), len(fit.encoding.columns) + 5)
        for fit in fits
    )
    return count * sum(0.005 + cases * width * (2e-8 + 1e-10 * width) for cases, width in sizes)


def cross_validate(
    own_fits: Sequence[Result],
    count: int = USUAL_FOLDS,
    folding: Folding | None = None,
    advance: Callable[[float], None] = lambda _: None,
) -> CrossValidation:
    """On the cases that the models share; flagged ones are not scored. The folds are always the same.

    Each fit sees only the other folds, so its knots, medians and levels owe nothing to the cases it predicts.
    """
    if not 2 <= count <= MAX_FOLDS:
        raise Problem(f"Cross-validation takes from 2 to {MAX_FOLDS:,} folds.", f"{USUAL_FOLDS} is usual.")
    fits = on_shared_cases(own_fits)
    folding = folding or foldings_for(fits)[0]
    scale, shared = scoring_scale(fits), fits[0].sample.used
    rows, flagged = np.flatnonzero(shared), np.concatenate([fit.sample.flagged for fit in fits])
    # It may be a variable that only one of the models has named.
    named = set(columns_in(folding.by) if folding.by else ())
    folds = fold_numbers(
        next(fit.dataset for fit in fits if named <= fit.dataset.columns.keys()), rows, count, folding
    )
    count, source, trials = int(folds.max()) + 1, _used_columns(fits), []
    specs = [replace(fit.spec, covariance=Classical()) for fit in fits]  # Their errors are never looked at.
    for fold in range(count):
        advance(fold / count)
        held = rows[folds == fold]
        if not len(scored := held[~np.isin(held, flagged)]):
            continue
        rest = np.delete(np.arange(len(source)), held)
        training = source.take(rest)
        try:
            trained = [fit_model(training, spec, shared[rest]) for spec in specs]
        except Problem as problem:
            raise Problem(f"Without fold {fold + 1}: {problem.problem}", "Use more folds.") from None
        trials.append(trial_of(trained, source, scored, scale))
    return CrossValidation(count, folding, scores_of(fits, scale, trials))


def _used_columns(fits: Sequence[Result]) -> Dataset:
    """The data as they were read, less the columns that no model needs, since every fold copies them."""
    source = fits[0].dataset.as_read
    used = {name for fit in fits for expression in fit.spec.expressions for name in columns_in(expression)}
    used |= {naming.original for fit in fits for naming in fit.spec.namings}
    return replace(source, columns={n: c for n, c in source.columns.items() if n in used}, label=None)


def folds_job(
    dataset: Dataset, progress: Progress, specs: list[ModelSpec], count: int, folding: Folding, asked: object
) -> Any:
    """`asked` comes back with the result, to tell which request it answers."""
    fits = [fit_model(dataset, spec) for spec in specs]
    found = cross_validate(fits, count, folding, lambda fraction: progress(fraction, ""))
    return {"asked": asked, "found": to_json(found)}
