"""Round ticks for an axis of dates, whose values are days since 1970."""

import math
from typing import Any

import numpy as np

# A unit of NumPy's, its length in days, and the numbers of it that may lie between ticks.
STEPS = (
    ("m", 1 / 1440, (1, 5, 15, 30)),
    ("h", 1 / 24, (1, 3, 6, 12)),
    ("D", 1, (1, 2, 7, 14)),
    ("M", 30.4375, (1, 2, 3, 6)),
    ("Y", 365.25, (1, 2, 5, 10, 20, 50, 100, 500, 2000)),
)


def date_ticks(low: float, high: float, most: int = 5) -> dict[str, Any]:
    choices = [(unit, count, days * count) for unit, days, counts in STEPS for count in counts]
    unit, count, _ = next((own for own in choices if own[2] * most >= high - low), choices[-1])
    if high == low:
        unit = "D"
    origin = -1970 if unit == "Y" else 0
    first, last = (
        int(np.datetime64(math.floor(end * 86_400), "s").astype(f"M8[{unit}]").astype(int))
        for end in (low, high)
    )
    ticks = np.arange(first - (first - origin) % count, last + 1, count).astype(f"M8[{unit}]")
    ticks = ticks[ticks.astype("M8[s]").astype(int) >= math.floor(low) * 86_400]
    texts = np.datetime_as_string(ticks.astype("M8[m]") if unit == "h" else ticks).tolist()
    days = ticks.astype("M8[s]").astype(int) / 86_400
    return {"tickvals": days.tolist(), "ticktext": [text.replace("T", "<br>") for text in texts]}
