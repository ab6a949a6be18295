"""Dates and times as Stata, SPSS and SAS store them: bare numbers, whose display format gives their unit."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from analysis.dataset import Floats

DAY_OF_1960, DAY_OF_SPSS = -3_653, -141_428  # Counted from 1970. SPSS starts on 14 October 1582.
SECONDS, MILLISECONDS, MICROSECONDS = 86_400, 86_400_000, 86_400_000_000  # In a day.


@dataclass(frozen=True)
class Clock:
    """What one stored unit is, and from when it counts."""

    per_day: float = 1
    origin: int | None = DAY_OF_1960  # None for a length of time.
    per_year: int = 0  # For months, quarters and so on, which differ in length.
    of_day: bool = False  # Lengths that are all under a day are times of day.

    def days(self, values: Floats) -> Floats:
        if not self.per_year:
            return values / self.per_day + (self.origin or 0)
        years, parts = np.divmod(np.nan_to_num(values).clip(-1e6, 1e6).astype(np.int64), self.per_year)
        months, days = (0, 7 * parts) if self.per_year == 52 else (parts * 12 // self.per_year, 0)
        starts = (12 * (years - 10) + months).astype("datetime64[M]").astype("datetime64[D]")
        return np.where(np.isnan(values), np.nan, starts.astype(float) + days)

    def typed(self, values: Floats) -> pa.Array:
        """To the millisecond."""
        ticks = (self.days(values).clip(-1e7, 1e7) * MILLISECONDS).round() * 1_000
        kind = pa.duration("us") if self.origin is None else pa.timestamp("us")
        if self.of_day and not ((ticks < 0) | (ticks >= MICROSECONDS)).any():
            kind = pa.time64("us")
        return pa.array(ticks, from_pandas=True).cast(pa.int64(), safe=False).cast(kind)


STATA = {
    r"%-?tc[^CYyNnDdJjWwqLl]*[Hh][^CYyNnDdJjWwqLl]*(?<!Mon)(?<!mon)$": Clock(MILLISECONDS, None),
    r"%-?t[cC]": Clock(MILLISECONDS),
    r"%-?t?d": Clock(),
    r"%-?tw": Clock(per_year=52),
    r"%-?tm": Clock(per_year=12),
    r"%-?tq": Clock(per_year=4),
    r"%-?th": Clock(per_year=2),
}
SPSS = {
    r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": Clock(SECONDS, DAY_OF_SPSS),
    r"TIME": Clock(SECONDS, None, of_day=True),
    r"[DM]TIME": Clock(SECONDS, None),
}
SAS = {
    r"DATETIME|DATEAMPM|DT|MDYAMPM|NLDATM|EURDFDT|([BE]|IS)8601(D[NTXZ]|LX)": Clock(SECONDS),
    r"TIME|TOD|([BE]|IS)8601(T[MXZ]|LZ)": Clock(SECONDS, None, of_day=True),
    r"HHMM|MMSS|HOUR|NLTIM": Clock(SECONDS, None),
    r"DATE|DAY|DDMMYY|MMDDYY|MMYY|YY|MON|YEAR|QTR|WEEK|DOWNAME|WORDDAT|JUL|NLDATE|EURDF|MINGUO|NENGO"
    r"|([BE]|IS)8601DA": Clock(),
}
CLOCKS = {"dta": STATA, "sav": SPSS, "por": SPSS, "sas7bdat": SAS, "xport": SAS}


def clock_of(format: str, display: str | None) -> Clock | None:
    return next((clock for start, clock in CLOCKS[format].items() if re.match(start, display or "")), None)
