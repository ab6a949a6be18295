"""The coefficients, with their standard errors and tests under the model's covariance."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from analysis.dataset import Floats
from analysis.engine.design import Values
from analysis.engine.fit import Fit, inside
from analysis.engine.level_errors import level_errors, robust_wald
from analysis.engine.r_factor import lengths
from analysis.model.spec import Term
from analysis.passes import BLOCK_ROWS
from analysis.pipeline.fixed_effects import fixed_effects
from analysis.pipeline.records import INFINITE, INFINITE_FLAG, Coefficient, FTest
from analysis.pipeline.result import Result, per_fit
from analysis.wording.phrases import listed

Head = tuple[str, Term | None, int | None, Hashable]  # A coefficient's name, term, case and identity.
MAX_JOINTLY_TESTED = 2_000  # Coefficients, where their clustered covariance must be inverted.
RESTS_ON_ONE_CASE = "It rests on a case that is fitted exactly, so it has no robust standard error."
WITHIN_CLUSTERS = "It rests on the effects of single clusters, so it has no clustered standard error."


@per_fit
def coefficient_directions(fit: Fit) -> Floats:
    """Row j times `solution.effects` is estimable coefficient j, so it carries that one's variance."""
    directions = np.array(fit.solution.inverse)
    if fit.spec.intercept and len(directions):
        directions[0] -= fit.matrix.centre[fit.solution.kept] @ directions
    return directions


def standard_errors(fit: Fit, directions: Floats) -> Floats:
    """Of the linear combinations that have these directions, one to a row; NaN where undefined."""
    if not fit.spec.covariance.robust or fit.model.why_untestable:
        return lengths(directions) * math.sqrt(fit.dispersion)  # A multiple of the identity needs no product.
    covariance, forced = _covariance(fit)
    errors = np.sqrt(np.einsum("ij,ij->i", directions @ covariance, directions).clip(0))
    size = lengths(directions)
    rounding = errors < 1e-6 * size * math.sqrt(covariance.diagonal().max(initial=0))
    return np.where(rounding | (lengths(directions @ forced) > 1e-7 * size), np.nan, errors)


def errors_of_means(fit: Fit, directions: Floats, values: Values, rows: slice = slice(None)) -> Floats:
    """The standard errors of the predictions at these values, which have these directions."""
    if fit.absorbed:
        return level_errors(fit, directions, values[fit.absorbed.variables[0]][rows])
    return standard_errors(fit, directions)


@per_fit
def _covariance(fit: Fit) -> tuple[Floats, Floats]:
    """Of the effects; and the directions that it cannot judge, since no residual speaks of them."""
    forced = fit.core[fit.per_case.leverage[fit.core] == 1] if fit.spec.covariance.robust else fit.core[:0]
    unjudged = fit.solution.directions(fit.matrix.block(forced))
    if columns := fit.encoding.columns_of(fit.spec.covariance.unjudged(fit)):
        unjudged = np.hstack([unjudged, _unit_columns(fit, columns)])
    return fit.spec.covariance.matrix(fit), unjudged


def _unit_columns(fit: Fit, columns: list[int]) -> Floats:
    """Columns of the design, not centred, in the coordinates of the effects."""
    solution = fit.solution
    every = np.empty((solution.rank, len(fit.encoding.columns)))
    every[:, solution.kept] = r = solution.r[:-1, :-1]
    every[:, list(solution.aliases)] = r @ solution.relations[0].T
    own = every[:, columns] + every[:, :1] * fit.matrix.centre[columns]
    sizes = lengths(own.T)
    real = sizes > solution.r_factor.noise[columns]
    units: Floats = own[:, real] / sizes[real]
    return units


def why_no_error(fit: Result) -> str:
    """For an estimate that has no standard error."""
    unjudged = fit.spec.covariance.unjudged(fit)
    return fit.model.why_untestable or (WITHIN_CLUSTERS if unjudged else RESTS_ON_ONE_CASE)


def wald_test(fit: Fit, terms: Sequence[Term]) -> FTest | None:
    if fit.infinite and not set(fit.infinite).isdisjoint(fit.encoding.columns_of(terms)):
        return None
    tested = [place for term in terms for place in range(fit.solution.rank)[fit.places[term]]]
    hidden, covariance = fit.hidden_df(*terms), fit.spec.covariance
    if not hidden or fit.model.why_untestable:
        return joint_test(fit, fit.solution.inverse[tested])
    df = len(tested) + hidden
    if not covariance.robust:
        test = joint_test(fit, fit.solution.inverse[tested])
        return test and wald_f(fit, df, test.f * test.df / df)
    if covariance.correlated:
        judged = fit.absorbed not in covariance.unjudged(fit) and df <= min(fit.df, MAX_JOINTLY_TESTED)
        return wald_test(inside(fit), terms) if judged else None
    statistic = robust_wald(fit, np.setdiff1d(np.arange(fit.solution.rank), tested))
    return None if statistic is None else wald_f(fit, df, statistic / df)


def joint_test(fit: Fit, directions: Floats, estimates: Floats | None = None) -> FTest | None:
    """Wald's test that some independent linear combinations, one to a row, are all 0.

    Their `estimates` are needed only where they are not the directions times the effects.
    """
    if fit.model.why_untestable or not len(directions):
        return None
    q, r = np.linalg.qr(directions.T)
    basis = q.T
    departures = basis @ fit.solution.effects if estimates is None else np.linalg.solve(r.T, estimates)
    covariance, forced = _covariance(fit)
    variances, axes = np.linalg.eigh(basis @ covariance @ basis.T)
    if np.abs(basis @ forced).max(initial=0) > 1e-7 or variances[0] < 1e-12 * covariance.diagonal().max():
        return None
    return wald_f(fit, len(basis), float(np.mean((departures @ axes) ** 2 / variances)))


def wald_f(fit: Result, df: int, f: float) -> FTest:
    return FTest.of(df, f, fit.df)


def t_quantile(fit: Fit) -> float:
    """The multiplier for a two-sided interval at the model's confidence level."""
    return float(special.stdtrit(fit.df, (1 + fit.spec.confidence) / 2))


def _estimates(fit: Fit) -> Floats:
    solution, sensitivity = fit.solution, lengths(coefficient_directions(fit))
    estimates = _uncentred(fit, solution.slopes.copy())
    if len(fit.core) <= BLOCK_ROWS and (solution.noise * sensitivity > 1e-10 * np.abs(estimates)).any():
        estimates = _uncentred(fit, _refined_slopes(fit))
    estimates[np.abs(estimates) < solution.negligible * sensitivity] = 0.0
    return estimates


def _uncentred(fit: Fit, slopes: NDArray[np.floating]) -> Floats:
    if fit.spec.intercept and len(slopes):
        slopes[0] += fit.matrix.centre[-1] - fit.matrix.centre[fit.solution.kept] @ slopes
    return slopes.astype(np.float64)


def _refined_slopes(fit: Fit) -> NDArray[np.longdouble]:
    """One step of iterative refinement in extended precision (Björck 1987, corrected seminormal equations).

    It wins back the digits lost to collinearity, or to an intercept far from the data.
    """
    solution, centre = fit.solution, fit.matrix.centre
    slopes = solution.slopes.astype(np.longdouble)
    raw = replace(fit.matrix, centre=np.zeros_like(centre)).block(fit.core, weighted=False)
    columns = np.subtract(raw[solution.kept], centre[solution.kept, None], dtype=np.longdouble)
    residual = _as_typed(raw[-1]) - centre[-1] - np.dot(slopes, columns)
    if (weights := fit.matrix.sample.weights) is not None:
        residual *= weights[fit.core]
    slopes += solution.inverse @ (np.dot(columns, residual).astype(np.float64) @ solution.inverse)
    return slopes


def _as_typed(values: Floats) -> NDArray[np.longdouble]:
    """In extended precision, the short decimals that these values are the nearest doubles to."""
    scale = np.longdouble(10) ** (14 - math.floor(math.log10(np.abs(values).max() or 1)))
    decimals = np.rint(values * scale) / scale
    return np.where(decimals.astype(np.float64) == values, decimals, values)


def coefficient_table(fit: Fit) -> list[Coefficient]:
    solution, columns, flagged = fit.solution, fit.encoding.columns, fit.sample.flagged
    estimate, se = np.full((2, len(columns) + len(flagged)), np.nan)
    estimate[solution.kept], se[solution.kept] = (
        _estimates(fit),
        standard_errors(fit, coefficient_directions(fit)),
    )
    if len(fit.indicated):
        places = np.flatnonzero(np.isin(flagged, fit.indicated))
        places = places[np.argsort(flagged[places])]
        estimate[len(columns) + places], errors = fit.flag_effects(flagged[places])
        if not fit.spec.covariance.robust:
            se[len(columns) + places] = errors
    estimate[fit.infinite] = se[fit.infinite] = np.nan

    heads: list[Head] = [(column.name, column.term, None, column.identity) for column in columns]
    if len(flagged):
        cases = fit.dataset.cases[flagged].tolist()
        heads += [(name, None, case, case) for name, case in zip(_flag_names(fit), cases, strict=True)]
    return coefficient_rows(fit, heads, estimate, se, lambda index, b: _why_undefined(fit, index, b))


def coefficient_rows(
    fit: Fit, heads: Sequence[Head], estimate: Floats, se: Floats, explain: Callable[[int, float | None], str]
) -> list[Coefficient]:
    t = estimate / np.where(se > 0, se, np.nan)
    tail = {"two-sided": -np.abs(t), "less": t, "greater": -t}[fit.spec.alternative]
    p = special.stdtr(fit.df, tail) * (2 if fit.spec.alternative == "two-sided" else 1)
    margin = t_quantile(fit) * se
    figures = np.array([estimate, se, t, p, estimate - margin, estimate + margin]).T.tolist()
    table = []
    for index, (head, row) in enumerate(zip(heads, figures, strict=True)):
        b, error, ratio, chance, low, high = (value if value == value else None for value in row)
        why = "" if ratio is not None else explain(index, b)
        table.append(Coefficient(*head, b, error, ratio, chance, low, high, why))
    return table


def _flag_names(fit: Fit) -> list[str]:
    """A flagged case's label, with its number where the label alone would name two rows."""
    flagged = fit.sample.flagged
    labels = fit.dataset.labels(flagged)
    uses = Counter([*labels, *(column.name for column in fit.encoding.columns)])
    return [
        f"{label} (case {case})" if uses[label] > 1 else label
        for label, case in zip(labels, fit.dataset.cases[flagged].tolist(), strict=True)
    ]


@per_fit
def _column_lengths(fit: Fit) -> Floats:
    return lengths(fit.structure.r.T)


def _why_undefined(fit: Fit, index: int, estimate: float | None) -> str:
    if estimate is not None:
        return (
            why_no_error(fit)
            if index < len(fit.encoding.columns)
            else fit.model.why_untestable or RESTS_ON_ONE_CASE
        )
    if (place := index - len(fit.encoding.columns)) >= 0:
        if fit.sample.flagged[place] in fit.indicated:
            return INFINITE_FLAG
        return "Not estimable: other terms already fit this case exactly."
    if index not in fit.structure.aliases:
        return INFINITE
    combination, noise = fit.structure.aliases[index], fit.structure.r_factor.noise
    if len(fit.core) <= len(combination) + fit.hidden_df(fit.absorbed):
        return "Not estimable: there are more coefficients than cases."
    parts = fit.structure.kept[: len(combination)]
    sizes = np.abs(combination) * _column_lengths(fit)[: len(combination)]
    columns = [
        fit.encoding.columns[part] for part in parts[sizes > 1e-7 * sizes.max(initial=0) + noise[index]]
    ]
    names = [column.name for column in columns if column.term]
    if not names:
        return "Not estimable: it does not vary among the cases used."
    effects = fixed_effects(fit.spec, fit.encoding)
    if effects and sum(column.term == effects for column in columns) > (0 if fit.absorbed else 1):
        others = dict.fromkeys(
            column.term.name for column in columns if column.term and column.term != effects
        )
        if not others:
            return f"Not estimable: it is constant within each {effects.name}, whose fixed effects absorb it."
        return f"Not estimable: within each {effects.name}, it duplicates {listed(list(others))}."
    return f"Not estimable: it duplicates {'a combination of ' if len(names) > 1 else ''}{listed(names, 6)}."
