"""What adding or dropping each of some groups of columns would leave, read from one R factor."""

from collections.abc import Sequence

import numpy as np

from analysis.engine.r_factor import Solution, lengths

# The residual sum of squares or the deviance after a move, and the rank.
Outcome = tuple[float, int]


def after_adding(solution: Solution, groups: Sequence[Sequence[int]]) -> list[Outcome]:
    r_factor, kept = solution.r_factor, solution.kept
    singles = [group[0] for group in groups if len(group) == 1]
    columns = r_factor.r[:, [*singles, -1]]
    basis = np.linalg.qr(r_factor.r[:, kept])[0]
    rest = columns - basis @ (basis.T @ columns)
    # The same test for an aliased column as in RFactor.solve.
    combinations = solution.inverse @ (r_factor.r[:, kept] @ solution.inverse).T @ columns[:, :-1]
    sizes = lengths(rest[:, :-1].T)
    new = sizes > r_factor.noise[singles] + r_factor.noise[kept] @ np.abs(combinations)
    directions = rest[:, :-1] / np.where(new, sizes, np.inf)
    left = lengths((rest[:, -1:] - directions * (rest[:, -1] @ directions)).T)
    rss = np.where(new, np.where(left > solution.noise, left**2, 0.0), solution.rss)
    quick = zip(rss.tolist(), (solution.rank + new).tolist(), strict=True)
    return [next(quick) if len(group) == 1 else _outcome(solution, [*kept, *group]) for group in groups]


def after_dropping(solution: Solution, groups: Sequence[Sequence[int]]) -> list[Outcome]:
    columns = sorted([*solution.kept.tolist(), *solution.aliases])
    costs = (solution.slopes / lengths(solution.inverse)) ** 2
    cost_of = dict(zip(solution.kept.tolist(), costs.tolist(), strict=True))
    return [
        (solution.rss + cost_of[group[0]], solution.rank - 1)
        if len(group) == 1 and solution.rss and not solution.aliases
        else _outcome(solution, [column for column in columns if column not in group])
        for group in groups
    ]


def _outcome(solution: Solution, columns: Sequence[int]) -> Outcome:
    other = solution.r_factor.solve(columns)
    return other.rss, other.rank
