"""Functions that learn from the whole column: scales, polynomials, splines and filled values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.dataset import Column, Floats
from analysis.grammar.operands import (
    PAIR,
    Function,
    Learnt,
    Operand,
    category,
    coalesced,
    column_of,
    numbers_of,
    whole_number,
)
from analysis.grammar.spelling import Spelling
from problems import Problem

MISSING_LEVEL, MISSING_PART = "Missing", "missing"
MAX_SPLINE_DF, MAX_POLYNOMIAL_DEGREE = 50, 12

NATURAL_SPLINE = '''\
def natural_spline(values, knots, ends):
    """The basis that R's ns() gives, for values between the ends."""
    from scipy.interpolate import BSpline

    every = [ends[0]] * 4 + knots + [ends[1]] * 4
    basis = BSpline(every, np.eye(len(knots) + 4)[:, 1:], 3)
    straight_at_ends = np.linalg.qr(basis(ends, nu=2).T, "complete")[0][:, 2:]
    return pd.DataFrame(basis(values.astype(float)) @ straight_at_ends, values.index)'''
POLYNOMIALS = '''\
def polynomials(values, alpha, norm2):
    """The orthogonal polynomials that R's poly() gives."""
    x, powers = values.astype(float), [0, 1]
    for k, centre in enumerate(alpha):
        powers.append((x - centre) * powers[-1] - norm2[k + 1] / norm2[k] * powers[-2])
    return pd.concat(powers[2:], axis=1, ignore_index=True) / np.sqrt(norm2[2:])'''


def _known(operand: Operand, different: int, purpose: str) -> Floats:
    """Its values, of which there must be so many different ones."""
    column = column_of(operand)
    values: Floats = numbers_of(column) if column.missing is None else numbers_of(column)[~column.missing]
    if len(np.unique(values[:1000])) < different and (found := len(np.unique(values))) < different:
        raise Problem(
            f"{column.name} has {found} different values, and {purpose} needs at least {different}.",
            "Choose a simpler form, or another variable.",
        )
    return values


def _of_parts(operand: Operand, basis: Floats) -> Column:
    """It keeps the variable's own values, for plots."""
    return replace(column_of(operand), parts={str(place): part for place, part in enumerate(basis, 1)})


def _mean_and_sd(operand: Operand) -> Learnt:
    values = _known(operand, 2, "scaling")
    return values.mean(), values.std(ddof=1)


def _recurrence(operand: Operand, degree: Operand) -> Learnt:
    """Kennedy and Gentle (1980), Statistical Computing, 343–4, with the names that R gives them."""
    highest = whole_number(degree, "The degree", MAX_POLYNOMIAL_DEGREE)
    x = _known(operand, highest + 1, f"a polynomial of degree {highest}")
    alpha, norm2 = [], [1.0, float(len(x))]
    before, last = np.zeros(len(x)), np.ones(len(x))
    for _ in range(highest):
        alpha.append(float((x * last) @ last) / norm2[-1])
        before, last = last, (x - alpha[-1]) * last - norm2[-1] / norm2[-2] * before
        norm2.append(float(last @ last))
        if not 0 < norm2[-1] < np.inf:
            raise Problem("The values are too large or too small for such powers.", "Change their units.")
    return alpha, norm2


def _polynomials(operand: Operand, _: Operand, alpha: Sequence[float], norm2: Sequence[float]) -> Column:
    x = numbers_of(operand)
    powers = [np.zeros(len(x)), np.ones(len(x))]
    for k, centre in enumerate(alpha):
        powers.append((x - centre) * powers[-1] - norm2[k + 1] / norm2[k] * powers[-2])
    return _of_parts(operand, np.array(powers[2:]) / np.sqrt(norm2[2:])[:, None])


def _knots(operand: Operand, df: Operand) -> Learnt:
    """At equally spaced quantiles. One that falls on the least or greatest value would add nothing."""
    pieces = whole_number(df, "A spline's degrees of freedom", MAX_SPLINE_DF)
    x = _known(operand, pieces + 1, f"a spline with {pieces} degrees of freedom")
    low, *knots, high = np.quantile(x, np.linspace(0, 1, pieces + 1)).tolist()
    return [knot for knot in knots if low < knot < high], [low, high]


def _natural_spline(operand: Operand, _: Operand, knots: Sequence[float], ends: Sequence[float]) -> Column:
    """R's basis: the cubic B-splines less the first, combined so that each is straight beyond the ends."""
    from scipy.interpolate import BSpline  # Slow to import, and few models need it.

    every = [*[ends[0]] * 4, *knots, *[ends[1]] * 4]
    but_first = np.eye(len(knots) + 4)[:, 1:]
    bends = BSpline(every, but_first, 3)(ends, nu=2).T + 0.0  # The sign of a zero would turn the basis.
    spline = BSpline(every, but_first @ np.linalg.qr(bends, "complete")[0][:, 2:], 3)
    x = numbers_of(operand)
    inside = np.clip(x, ends[0], ends[1])
    basis, beyond = spline(inside), np.flatnonzero((x < ends[0]) | (x > ends[1]))
    basis[beyond] += spline(inside[beyond], nu=1) * (x - inside)[beyond, None]
    return _of_parts(operand, np.ascontiguousarray(basis.T))


def _median(operand: Operand) -> Learnt:
    return [] if column_of(operand).dictionary is not None else [np.median(_known(operand, 1, "filling"))]


def _fill(operand: Operand, median: float = np.nan) -> Column:
    column = column_of(operand)
    gaps = np.zeros(len(column.values), bool) if column.missing is None else column.missing
    if column.dictionary is None:
        values = np.where(gaps, median, column.values)
        return replace(column, values=values, parts={None: values, MISSING_PART: gaps.astype(np.float64)})
    filled = coalesced(column, category("", np.zeros(len(gaps), np.int32), [MISSING_LEVEL]))
    return replace(filled, kind=column.kind)


def without_indicator(operand: Operand) -> Operand:
    if isinstance(operand, Column) and operand.parts and None in operand.parts:
        return replace(operand, parts=None)
    return operand


def with_indicator(result: Column, filled: list[Column]) -> Column:
    first, *others = (own.parts[MISSING_PART] for own in filled if own.parts)
    if not all(np.array_equal(first, other) for other in others):
        raise Problem(f"{result.name} has two filled numbers in it.", "Fill the whole instead: fill(a + b).")
    parts = result.parts or {None: result.values}
    return replace(result, parts=parts | {MISSING_PART: first})


SHAPES = {
    "scale": Function(
        lambda operand, mean, sd: (numbers_of(operand) - mean) / sd,
        Spelling("({0} - {1}) / {2}", "({0} - {1}) / {2}"),
        "scale(x)",
        learn=_mean_and_sd,
    ),
    "poly": Function(
        _polynomials,
        Spelling(
            "poly({0}, degree = {1}, coefs = list(alpha = {2}, norm2 = {3}))", "polynomials({0}, {2}, {3})"
        ),
        "poly(x, 3)",
        PAIR,
        definition=Spelling("", POLYNOMIALS),
        learn=_recurrence,
        keyword="degree",
    ),
    "ns": Function(
        _natural_spline,
        Spelling("splines::ns({0}, knots = {2}, Boundary.knots = {3})", "natural_spline({0}, {2}, {3})"),
        "ns(x, 4)",
        PAIR,
        definition=Spelling("", NATURAL_SPLINE),
        learn=_knots,
        keyword="df",
    ),
    "fill": Function(
        _fill,
        Spelling("replace({0}, is.na({0}), {1})", "{0}.fillna({1})"),
        "fill(x)",
        learn=_median,
        regroups=True,
    ),
}
