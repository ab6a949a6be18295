"""Which of many models have enough cases in common to be compared on them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from analysis.pipeline.result import Result


def overlapping(fits: Sequence[Result], least_share: float) -> list[bool]:
    """Those with the most usual cases, then others in order of their overlap with these.

    One is passed over if it would leave less than `least_share` of the usual cases, or too few to fit.
    """
    used, ranks = [fit.sample.used for fit in fits], [fit.model.rank for fit in fits]
    alike: dict[bytes, list[int]] = defaultdict(list)
    for place, cases in enumerate(used):
        alike[np.packbits(cases).tobytes()].append(place)
    chosen = max(alike.values(), key=lambda places: (len(places), np.count_nonzero(used[places[0]])))
    usual = shared = used[chosen[0]]
    others = [place for place in range(len(used)) if place not in chosen]
    for place in sorted(others, key=lambda place: -np.count_nonzero(usual & used[place])):
        left = np.count_nonzero(shared & used[place])
        if left >= least_share * np.count_nonzero(usual) and left > max(ranks[k] for k in [*chosen, place]):
            chosen, shared = [*chosen, place], shared & used[place]
    return [place in chosen for place in range(len(used))]
