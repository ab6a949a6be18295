"""A typed table. A *row* is a position in its arrays; a *case* is the number that a row was read with."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from propcache import cached_property

from analysis.case_list import CaseList
from analysis.provenance import Provenance
from problems import Problem, did_you_mean

if TYPE_CHECKING:
    from analysis.grammar.expression import Expression

Value = TypeVar("Value")
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Kind = Literal["number", "category", "date", "text"]


_in_use: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


def shared(key: Hashable, make: Callable[[], Value]) -> Value:
    """A column or a dataset, made only if none is still in use that was made under this key."""
    value: Value | None = _in_use.get(key)
    if value is None:
        value = _in_use[key] = make()
    return value


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0").replace("inf", "Inf")


def level_text(value: float | str) -> str:
    """The level that a constant stands for."""
    return value if isinstance(value, str) else number_text(value)


def two_valued(values: Floats) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())


def ends_of(values: Floats) -> tuple[float, float]:
    """The least and the greatest, of at least one. NaN is ignored."""
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))


def sampled_rows(rows: Ints, most: int) -> Ints:
    """All of them, or a random sample in the same order, which is the same every time."""
    if len(rows) <= most:
        return rows
    return rows[sampled_places(len(rows), most)]


@lru_cache(maxsize=16)
def sampled_places(count: int, most: int) -> Ints:
    places = np.sort(np.random.default_rng(0).choice(count, most, replace=False))
    places.flags.writeable = False
    return places


def largest(values: Floats, count: int, above: float = -np.inf) -> Ints:
    """The positions of the largest values over a threshold, largest first. NaN never counts."""
    candidates = np.flatnonzero(values > above)
    if len(candidates) > count:
        candidates = np.sort(candidates[np.argpartition(-values[candidates], count)[:count]])
    return candidates[np.argsort(-values[candidates], kind="stable")]


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers are finite float64 and dates are float64 days since 1970, with NaN where missing.

    Categories and text are int32 positions in `dictionary`, with -1 where missing. A category's
    dictionary is in level order. Text is words that identify cases rather than group them.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    dictionary: pa.Array | None = None
    description: str = ""
    why_text: str = ""  # Set where a column looks numeric but could not be read so: the cause and the fix.
    unit: str = ""
    original: str = ""  # Its name in the file, where a step has named it.
    made_from: "Column | None" = None  # Kept, so that the next step can find this one by it; see `shared`.
    definition: "Expression | None" = None  # Of a variable that the user has named.
    # Where it stands for several columns of the design, as a spline does. None is for its own value.
    parts: dict[str | None, Floats] | None = None

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """What has been worked out from it, and goes when it does."""
        return {}

    @cached_property
    def levels(self) -> list[str]:
        return [] if self.dictionary is None else list(self.dictionary.to_pylist())

    @cached_property
    def missing(self) -> Mask | None:
        """None where nothing is missing, so that complete columns cost nothing."""
        mask: Mask = np.isnan(self.values) if self.dictionary is None else self.values < 0
        return mask if mask.any() else None

    @cached_property
    def ends(self) -> tuple[float, float]:
        return ends_of(self.values)

    def texts(self, rows: Ints) -> list[str]:
        """The values at some rows as a person would write them; blank where missing."""
        values = self.values[rows].tolist()
        if self.dictionary is not None:
            return [self.dictionary[code].as_py() if code >= 0 else "" for code in values]
        write = date_text if self.kind == "date" else number_text
        return [write(value) if value == value else "" for value in values]

    @cached_property
    def write_date(self) -> Callable[[float], str]:
        """For display: a column of months is written 2020-04, and one of quarters 2020 Q2."""
        for some in (self.values[:1000], self.values):
            days = some[~np.isnan(some)]
            months = days.astype(np.int64).view("M8[D]").astype("M8[M]")
            if (months.astype("M8[D]").view(np.int64) != days).any():
                return date_text
        in_year = months.view(np.int64) % 12
        return _month_text if (in_year % 3).any() else _quarter_text if in_year.any() else date_text

    def shown(self, rows: Ints, like: "Column | None" = None) -> list[str]:
        """As `texts`, but months and quarters are not days. New dates are written `like` the data's."""
        if self.kind != "date":
            return self.texts(rows)
        write = (like or self).write_date
        return [write(value) if value == value else "" for value in self.values[rows].tolist()]

    @property
    def is_one_number(self) -> bool:
        """Or a date, filled or not; but no spline."""
        return self.dictionary is None and (not self.parts or None in self.parts)

    @property
    def title(self) -> str:
        """For an axis or a heading."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def at(self, rows: Ints) -> "Column":
        """The values at some rows, and a missing one for the row -1."""
        values = np.append(self.values, np.nan if self.dictionary is None else -1)[rows]
        return replace(self, values=values.astype(self.values.dtype, copy=False))

    def take(self, rows: Ints) -> "Column":
        """Some rows, with no trace of the levels that only other rows had."""
        return replace(self, values=self.values[rows], made_from=None).without_unused_levels()

    def without_unused_levels(self) -> "Column":
        if self.dictionary is None:
            return self
        used = np.bincount(self.values + 1, minlength=len(self.dictionary) + 1)[1:] > 0
        if used.all():
            return self
        codes = np.append(np.cumsum(used) - 1, -1).astype(np.int32)
        return replace(self, values=codes[self.values], dictionary=self.dictionary.filter(used))


def date_text(days: float) -> str:
    moment = str(np.datetime64(round(days * 86_400), "s"))
    return moment.replace("T", " ").removesuffix(" 00:00:00")


def _month_text(days: float) -> str:
    return date_text(days).removesuffix("-01")


def _quarter_text(days: float) -> str:
    text = _month_text(days)
    return re.sub(r"^(\d{4})-(01|04|07|10)$", lambda own: f"{own[1]} Q{int(own[2]) // 3 + 1}", text)


def date_days(text: str) -> float | None:
    """None unless it is written as `date_text` would, or in another ISO form with no time zone.

    A month or a quarter, as in 2020-04 or 2020 Q2, is its first day.
    """
    text = re.sub(
        r"^(\d{4})[ -]?[Qq]([1-4])$", lambda own: f"{own[1]}-{3 * int(own[2]) - 2:02}", text.strip()
    )
    text = re.sub(r"^\d{4}-\d\d$", r"\g<0>-01", text)
    try:
        return (datetime.fromisoformat(text) - datetime(1970, 1, 1)) / timedelta(days=1)
    except (ValueError, TypeError):
        return None


def per_column(compute: Callable[[Column], Value]) -> Callable[[Column], Value]:
    """Computes something once for each column, and lets it go with the column."""

    @wraps(compute)
    def remembered(column: Column) -> Value:
        if compute not in column.memo:
            column.memo[compute] = compute(column)
        value: Value = column.memo[compute]
        return value

    return remembered


@dataclass(frozen=True, eq=False)
class Dataset:
    columns: dict[str, Column]
    cases: Ints  # The case number of each row, ascending. It has gaps only after `take`.
    label: str | None = None  # The column that names the cases.
    notes: tuple[str, ...] = ()  # What the reader skipped or converted.
    provenance: Provenance = field(default_factory=Provenance)
    # The rest is set by a step's preparation; see analysis/preparation/prepared.py.
    time: str | None = None  # The column that orders the cases.
    panel: str | None = None  # The column that separates one series from another.
    preparation: tuple[object, ...] = ()
    source: "Dataset | None" = None  # The same cases as they were read.

    @classmethod
    def of(cls, columns: Iterable[Column], label: str | None = None, notes: Iterable[str] = ()) -> "Dataset":
        named = {column.name: column for column in columns}
        size = len(next(iter(named.values())).values)
        return cls(named, np.arange(1, size + 1, dtype=np.int32), label, tuple(notes))

    def __len__(self) -> int:
        return len(self.cases)

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """What has been worked out from it, and goes when it does."""
        return {}

    @property
    def as_read(self) -> "Dataset":
        return self if self.source is None else self.source

    def column(self, name: str) -> Column:
        if name not in self.columns:
            for column in self.columns.values():
                if column.original == name != "":
                    raise Problem(f"“{name}” has been renamed.", f"It is now “{column.name}”.")
            listed = f"The columns are {', '.join(list(self.columns)[:12])}"
            otherwise = listed + (", …" if len(self.columns) > 12 else ".")
            raise Problem(f"There is no column “{name}”.", did_you_mean(name, self.columns, otherwise))
        return self.columns[name]

    def rows_of(self, cases: Iterable[int]) -> Ints:
        """The rows of those of the cases that are here, in the order given."""
        if not isinstance(cases, CaseList):
            cases = CaseList([case for case in cases if 0 < case < 2**31])
        rows: Ints = self._row_of_case.take(cases.numbers, mode="clip").astype(np.intp)
        return rows[rows >= 0] if (rows < 0).any() else rows

    @cached_property
    def _row_of_case(self) -> Ints:
        """-1 for a number that no case here has, and at the end for all the higher ones."""
        rows = np.full(self.cases.max(initial=0) + 2, -1, np.int32)
        rows[self.cases] = np.arange(len(self))
        return rows

    def present(self, cases: Iterable[int]) -> CaseList:
        """Those of the cases that are here."""
        rows = self.rows_of(cases)
        return (
            cases if isinstance(cases, CaseList) and len(rows) == len(cases) else CaseList(self.cases[rows])
        )

    def labels(self, rows: Ints) -> list[str]:
        """What to call the cases at some rows."""
        names = self.columns[self.label].texts(rows) if self.label else [""] * len(rows)
        return [name or f"Case {case}" for name, case in zip(names, self.cases[rows].tolist(), strict=True)]

    def take(self, rows: Ints) -> "Dataset":
        """The same table with only some rows (ascending), which keep their case numbers."""
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        provenance = replace(self.provenance, rows=(), questions=())  # They may quote the other rows.
        source = self.source and self.source.take(rows)
        return replace(self, columns=columns, cases=self.cases[rows], provenance=provenance, source=source)
