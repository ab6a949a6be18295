"""What the residuals say that the mean lacks: a curve, an interaction or a season.

The search allows for how many things it tried, and ignores what is significant but too small to matter.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Literal

import numpy as np
from scipy import special

from analysis.building.forms import Power, form_in, power_parts, powers_in, uncentred
from analysis.dataset import Floats
from analysis.findings.curves import Curve, centre_for, curves_for, numbers_in, plain, with_curve
from analysis.findings.study import Study
from analysis.findings.trial import Trial
from analysis.grammar.expression import Expression, cases_in
from analysis.model.spec import ModelSpec, Term
from problems import Problem

LEVEL = 0.01  # Of each kind.
MIN_SHARE = 0.02  # Of the residual sum of squares.
MAX_LEVELS, MAX_NUMBERS, MAX_CROSSED, MAX_COLUMNS = 12, 24, 7, 100
WAVES = 10
MAX_BOWED, CASES_FOR_EACH_BOW = 4, 25

Kind = Literal["bend", "non-parallel", "season"]


@dataclass(frozen=True)
class Lack:
    """A bend with no subject is against the predicted values."""

    kind: Kind
    subjects: tuple[Expression, ...]  # For a number, its base.
    p: float = 1.0
    share: float = 0.0
    curve: Curve | None = None
    bowed: bool = False  # Each group has a parabola of its own, about `centre`.
    centre: float = 0.0

    @property
    def key(self) -> tuple[Kind, tuple[Expression, ...], bool]:
        return self.kind, self.subjects, self.bowed

    def term_in(self, spec: ModelSpec) -> Term:
        return Term(
            tuple(own if self.kind == "season" else form_in(spec, own) or own for own in self.subjects)
        )

    def terms_in(self, spec: ModelSpec) -> tuple[Term, ...]:
        """What an interaction or a season adds."""
        term = self.term_in(spec)
        if not self.bowed:
            return (term,)
        number, group = term.variables
        squares = (own for own, power in powers_in(spec, number).items() if power.degree == 2)
        square = next(squares, Power(uncentred(number), 2, self.centre).variable)
        return term, Term((square,)), Term((square, group))

    def met_in(self, spec: ModelSpec) -> ModelSpec:
        if self.kind != "bend":
            return replace(spec, terms=(*spec.terms, *self.terms_in(spec)))
        return with_curve(spec, self.subjects[0], self.curve) if self.curve else spec


Probe = tuple[Lack, Floats, list[slice]]  # Columns, and the sets of them that are tested.


def column_charge(count: int) -> float:
    """What a column must gain. With many cases it must also matter."""
    return max(4.0, 0.003 * count)


def groups_in(study: Study, spec: ModelSpec) -> list[Expression]:
    """The main effects that are small categories, or numbers with two values."""

    def is_group(variable: Expression) -> bool:
        column, distinct = study.column(variable), study.distinct(variable)
        if column.dictionary is None:
            return distinct == 2 and not column.parts and not cases_in(variable)
        return 1 < distinct <= MAX_LEVELS

    mains = (term.variables[0] for term in spec.terms if len(term.variables) == 1 and term != study.absorbed)
    return list(filter(is_group, mains))


def ranks_of(values: Floats) -> Floats:
    """From 0 to 1. Ties share a rank."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(ties) - ties / 2)[places] / len(values)
    return ranks


def _centred(values: Floats, intercept: bool) -> Floats:
    centred = values - values.mean() * intercept
    scaled: Floats = centred / (np.abs(centred).max() or 1.0)
    return scaled


def _bends(study: Study, number: Expression) -> tuple[Floats, list[slice]]:
    """The log, the square and the cube, then ever quicker waves along the ranks."""
    if (key := ("bends", number)) not in study.memo:
        values, count = study.column(number).values, len(study.rows)
        centred, wide = _centred(values, study.fit.spec.intercept), 0 < 10 * values.min() < values.max()
        waves = 0 if count < 50 else 3 if count < 150 else WAVES
        columns = np.empty((3 + waves, count))
        columns[:3] = np.log(values) if wide else centred, centred * centred, centred * centred * centred
        columns[3:] = np.polynomial.chebyshev.chebvander(np.cos(np.pi * ranks_of(values)), waves).T[1:]
        sets = [slice(1, end) for end in sorted({2, 3, 3 + min(waves, 3), 3 + waves})]
        study.memo[key] = columns, sets + ([slice(0, 1)] if wide else [])
    found: tuple[Floats, list[slice]] = study.memo[key]
    return found


def _interactions(trial: Trial, numbers: dict[Expression, Expression]) -> Iterator[Probe]:
    study, spec, present = trial.study, trial.spec, trial.study.fit.spec
    groups, fitted = groups_in(study, spec), _centred(trial.fitted, True)

    def weakness(base: Expression) -> float:
        values = _centred(study.column(numbers[base]).values, True)
        return -abs(float(values @ fitted)) / math.sqrt(values @ values)

    strongest = sorted(numbers, key=weakness)
    crossed = [base for base in numbers if base in strongest[:MAX_CROSSED]]
    powers = [
        (variable, group)
        for variable, group in product(present.predictors, groups)
        if (power := power_parts(variable)) and power.degree == 2 and variable in spec.predictors
        if Term((power.base, group)) in present.terms
    ]
    width = 0
    for pair in (*product(strongest, groups), *combinations(crossed, 2), *combinations(groups, 2), *powers):
        lack = Lack("non-parallel", pair)
        if (term := lack.term_in(spec)) not in spec.terms:
            columns = study.columns_of(term)
            if len(columns) <= min(3 * MAX_LEVELS, trial.df // 3):
                yield lack, columns, [slice(None)]
            if (width := width + len(columns)) > MAX_COLUMNS:
                return
    # Curves that bend opposite ways in two groups cancel, and would pass for uneven spread.
    for base, group in list(product(strongest, groups))[:MAX_BOWED]:
        form, count = numbers[base], study.distinct(group)
        column = study.column(form)
        if column.parts or column.kind == "date" or trial.df < CASES_FOR_EACH_BOW * count:
            continue
        lack = Lack("non-parallel", (base, group), bowed=True, centre=centre_for(study, form))
        if lack.terms_in(spec)[-1] not in spec.terms:
            members, values = study.columns_of(Term((group,))), _centred(column.values, True)
            yield lack, np.vstack([members * values, members * values**2, values[None] ** 2]), [slice(None)]


def _probes(trial: Trial, seasons: list[Expression]) -> Iterator[Probe]:
    study, spec = trial.study, trial.spec
    numbers = dict(list(numbers_in(study, spec).items())[:MAX_NUMBERS])
    for base, form in numbers.items():
        yield Lack("bend", (base,)), *_bends(study, plain(form))
    if len(spec.predictor_columns) > 1:
        yield Lack("bend", ()), _centred(trial.fitted, spec.intercept)[None] ** 2, [slice(None)]
    yield from _interactions(trial, numbers)
    for season in seasons:
        if season not in spec.predictors:
            yield Lack("season", (season,)), study.columns_of(Term((season,))), [slice(None)]


def lacks_in(trial: Trial, seasons: list[Expression]) -> list[Lack]:
    """The plainest first, by the F-test for adding some columns."""
    if not trial.testable:
        return []
    tested, tries = list[tuple[Lack, float]](), dict[Kind, float]()
    for lack, columns, sets in _probes(trial, seasons):
        if trial.spec.intercept:
            columns = columns - columns.mean(axis=1, keepdims=True)
        left = trial.unexplained(columns)
        left /= np.sqrt((columns * columns) @ trial.roots**2).clip(1e-300)[:, None]
        products, sums = left @ left.T, left @ trial.residual
        tests = [test for own in sets if (test := _tested(trial, left[own], products[own, own], sums[own]))]
        if tests:
            # The sets overlap, so each after the first counts as half a try.
            tries[lack.kind] = tries.get(lack.kind, 0) + (len(tests) + 1) / 2
            p, merit, share = min(tests)
            tested.append((replace(lack, p=p, share=share), merit))
    tested.sort(key=lambda pair: (max(pair[0].p, 1e-12), pair[1]))
    adjusted = (replace(lack, p=lack.p * tries[lack.kind]) for lack, _ in tested)
    found = [lack for lack in adjusted if lack.p < LEVEL]
    # A curve for each group holds both a bend and an interaction, so it waits until those are met.
    return [lack for lack in found if not lack.bowed] or found


def _tested(trial: Trial, left: Floats, products: Floats, sums: Floats) -> tuple[float, float, float] | None:
    """The p-value, a penalised misfit, and the share of the residual sum of squares."""
    sizes, turn = np.linalg.eigh(products)
    real = sizes > 1e-11
    if not 0 < (df := int(real.sum())) <= trial.df - 3:
        return None
    slopes = turn[:, real] @ (sums @ turn[:, real] / sizes[real])
    share = min(float(slopes @ sums) / trial.rss, 1 - 1e-15)
    if share < MIN_SHARE + df / trial.df:
        return 1.0, 0.0, share
    change = slopes @ left
    f = share / df / (1 - share) * (trial.df - df) / trial.study.inflation(change, trial.residual - change)
    left_df = trial.df - df
    if (clusters := trial.study.clusters) is not None:  # The columns may take up the clusters' own errors.
        left_df = min(left_df, max(int(clusters.max()) - df, 1))
        f *= min(left_df / max(int(clusters.max()), 1), 1.0)
    p = float(special.fdtrc(df, left_df, f))
    return p, trial.df * math.log(1 - share) + df * column_charge(trial.count), share


def score(trial: Trial) -> float:
    return trial.misfit + trial.rank * column_charge(len(trial.kept))


def with_best_curve(trial: Trial, lack: Lack) -> tuple[Lack, Trial]:
    """Refits each curve. The log is the easiest to read, so any other must be plainly better."""
    base, study = lack.subjects[0], trial.study
    present, tried = form_in(study.fit.spec, base), list[tuple[Curve, Trial]]()
    passed = list[Expression]()  # Numbers whose splines have stopped gaining from more knots.
    for curve in curves_for(study, base):
        if curve.is_spline and plain(curve.form) in passed:
            continue
        with suppress(Problem):
            tried.append((curve, trial.with_terms_of(with_curve(trial.spec, base, curve))))
            last = [own for _, own in tried[-3:]]
            if (
                len(last) == 3
                and all(own.is_spline for own, _ in tried[-3:])
                and score(last[2]) > score(last[1])
            ):
                passed.append(plain(curve.form))
    # One that fits no better would only undo an earlier remedy.
    if not (tried := [(curve, own) for curve, own in tried if own.misfit < trial.misfit - 1]):
        return lack, trial
    best = min((own for _, own in tried), key=score)
    inflation = study.inflation((best.fitted - trial.fitted) * best.roots, best.residual)
    charge = max(column_charge(len(trial.kept)), 4 * inflation)

    def judged(curve: Curve, own: Trial) -> float:
        number = plain(curve.form)
        oddness = 0.0 if number == present else 0.2 if str(number).startswith("log") else 0.8
        return own.misfit + charge * (own.rank + oddness + 0.5 * curve.is_spline)

    curve, own = min(tried, key=lambda found: judged(*found))
    return replace(lack, curve=curve), own
