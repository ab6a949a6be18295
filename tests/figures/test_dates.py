"""Round ticks on an axis of dates."""

import pytest

from analysis.dataset import date_days
from figures.dates import date_ticks


@pytest.mark.parametrize(
    ("low", "high", "texts"),
    [
        ("1949-01-01", "1960-12-01", ["1950", "1955", "1960"]),
        ("2011-01-01", "2012-12-31", ["2011-01", "2011-07", "2012-01", "2012-07"]),
        ("1969-12-30", "1970-01-02", ["1969-12-30", "1969-12-31", "1970-01-01", "1970-01-02"]),
        ("2020-03-01 05:00", "2020-03-01 13:00", [f"2020-03-01<br>{hour:02}:00" for hour in (3, 6, 9, 12)]),
        ("2020-03-01", "2020-03-01", ["2020-03-01"]),
    ],
)
def test_ticks_fall_on_round_dates(low, high, texts):
    ticks = date_ticks(date_days(low), date_days(high))
    assert ticks["ticktext"] == texts
    whole = [text.replace("<br>", " ") + "-01" * (2 - text.count("-")) for text in texts]
    assert ticks["tickvals"] == pytest.approx([*map(date_days, whole)])
