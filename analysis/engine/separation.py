"""Separation: cases that the model can predict perfectly, by sending some coefficients to infinity.

Such cases lie at an end of the response's range. There is a direction for the coefficients that moves each of
them towards its own end, and moves no other case at all. Nothing is called separated until that is verified.
"""

from collections.abc import Iterable

import numpy as np

from analysis.dataset import Floats, Mask
from analysis.engine.likelihood import Likelihood
from analysis.engine.r_factor import Solution, lengths

ROUNDING = 1e-7  # Of a sum, as a share of its parts.


def separated_cases(likelihood: Likelihood, suspects: Mask, guesses: Iterable[Floats]) -> Mask:
    """Those of the suspects that a direction near one of the guesses separates."""
    sides, active = likelihood.family.sides(likelihood.response), likelihood.weights > 0
    others = likelihood.factor((active & ~suspects).astype(float)).solve()
    for guess in guesses:
        found, rest = suspects.copy(), others
        while rest.aliases and found.any():
            direction = guess[list(rest.aliases)] @ _unseen_directions(rest, likelihood.width)
            advancing = np.empty(len(likelihood), bool)
            for some in likelihood.pieces:
                block = likelihood.block(some)
                margin, size = direction @ block[:-1], np.abs(direction) @ np.abs(block[:-1])
                advancing[some] = sides[some] * margin > ROUNDING * size
                found[some] &= rest.breaches(block).any(axis=0)
            if found.any() and advancing[found].all():
                return found
            # The others must stay where they are, which leaves fewer directions.
            found &= advancing
            if found.any():
                rest = likelihood.factor((active & ~found).astype(float)).solve()
    return np.zeros(len(likelihood), bool)


def _unseen_directions(solution: Solution, width: int) -> Floats:
    """For each aliased column, a change in the coefficients that moves none of the solution's cases."""
    directions = np.zeros((len(solution.aliases), width))
    directions[:, solution.kept] = -solution.relations[0]
    directions[np.arange(len(directions)), list(solution.aliases)] = 1.0
    return directions


def infinite_columns(structure: Solution, rest: Solution, intercept: bool) -> list[int]:
    """The columns that all the cases would determine (`structure`), but the unseparated ones do not."""
    r, centre = structure.r_factor.r[:, :-1], structure.r_factor.centre[:-1]
    new = [column not in structure.aliases for column in rest.aliases]
    directions = _unseen_directions(rest, len(centre))[np.array(new, bool)]
    sizes = np.abs(directions) * lengths(r.T)
    directions[sizes < ROUNDING * sizes.max(axis=1, keepdims=True, initial=0)] = 0.0
    involved = directions != 0
    if intercept:
        # The solver's intercept is at the centre, and the table's at zero.
        at_zero = directions[:, 0] - directions @ centre
        involved[:, 0] = np.abs(at_zero) > ROUNDING * (np.abs(directions) @ np.abs(centre))
    return list(np.flatnonzero(involved.any(axis=0)).tolist())
