"""Operators and the usual functions of numbers."""

from collections.abc import Callable

import numpy as np

from analysis.dataset import Floats
from analysis.grammar.operands import PAIR, Function, numbers_of
from analysis.grammar.spelling import Spelling


def _arithmetic(compute: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda *operands: compute(*map(numbers_of, operands))


def _power(base: Floats, exponent: Floats) -> Floats:
    # IEEE arithmetic calls NaN^0 and 1^NaN one; a missing value must stay missing.
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, base**exponent)


def infix(sign: str, compute: Callable[..., Floats], condition: bool = False) -> Function:
    """One that R and Python write as formulas do."""
    pattern = f"{{0}} {sign} {{1}}"
    return Function(compute, Spelling(pattern, pattern), f"x {sign} z", PAIR, condition)


def _from_numpy(name: str) -> Function:
    return Function(
        _arithmetic(getattr(np, name)), Spelling(f"{name}({{0}})", f"np.{name}({{0}})"), f"{name}(x)"
    )


ARITHMETIC = {
    "+": infix("+", _arithmetic(np.add)),
    "-": infix("-", _arithmetic(np.subtract)),
    "*": infix("*", _arithmetic(np.multiply)),
    "/": infix("/", _arithmetic(np.divide)),
    "^": Function(_arithmetic(_power), Spelling("{0}^{1}", "{0} ** {1}"), "x^z", PAIR),
    "negative": Function(_arithmetic(np.negative), Spelling("-{0}", "-{0}"), "-x"),
    **{name: _from_numpy(name) for name in ("log", "log1p", "log10", "log2", "exp", "sqrt", "abs")},
}
