"""The stored form of a model, or of any frozen dataclass. Every later release must go on reading it.

The form follows from the annotations. A field that has its default is left out, an expression is its
formula text, and a class that has a `key` is stored with it, so that it can stand for its base class.
"""

import math
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cache, lru_cache
from types import UnionType
from typing import Any, Literal, Protocol, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from analysis.case_list import CaseList
from analysis.grammar.expression import Call, Expression, Name
from analysis.grammar.formula import parse_variable
from problems import Problem

Value = TypeVar("Value")
MAX_INLINE_CASES = 50

_expression = lru_cache(maxsize=8192)(parse_variable)


class ListStore(Protocol):
    """Where long case lists are kept, each piece once, so that the JSON holds only the pieces' names."""

    def put(self, cases: CaseList) -> None: ...

    def get(self, pieces: tuple[str, ...]) -> CaseList: ...


def to_json(value: Any, lists: ListStore | None = None) -> Any:
    if isinstance(value, Expression):
        return str(value)
    if isinstance(value, CaseList):
        if lists is None or len(value) <= MAX_INLINE_CASES:
            return list(value)
        lists.put(value)
        return {"pieces": list(value.pieces)}
    if isinstance(value, tuple | list):
        return [to_json(member, lists) for member in value]
    if is_dataclass(value):
        given = (own.name for own in fields(value) if own.init and getattr(value, own.name) != own.default)
        stored = {name: to_json(getattr(value, name), lists) for name in given}
        return {"key": key} | stored if (key := getattr(type(value), "key", None)) else stored
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no such number.
    return value.item() if isinstance(value, np.generic) else value


def from_json(kind: type[Value], stored: Any, lists: ListStore | None = None) -> Value:
    """What does not suit the annotations raises ValueError or TypeError."""
    value: Value = _read(kind, stored, lists)
    return value


def _read(annotation: Any, stored: Any, lists: ListStore | None) -> Any:
    for kind, arguments in _alternatives(annotation):
        if kind in (Name, Call):
            if isinstance(stored, str) and isinstance(expression := _expression(stored), kind):
                return expression
        elif kind is CaseList and isinstance(stored, list):
            return CaseList(stored)
        elif kind is CaseList and isinstance(stored, dict) and lists:
            return lists.get(tuple(stored["pieces"]))
        elif kind in (tuple, list) and isinstance(stored, list):
            return kind(_read(arguments[0], member, lists) for member in stored)
        elif isinstance(stored, dict) and is_dataclass(kind):
            if stored.get("key") == getattr(kind, "key", None):
                return _read_fields(kind, stored, lists)
        elif kind is float and (type(stored) is int or stored in ("nan", "inf", "-inf")):
            return float(stored)
        elif type(stored) is kind or (kind is Literal and stored in arguments):
            return stored
    if isinstance(stored, dict) and "key" in stored:
        raise stored_by_later_release()
    raise ValueError(f"{annotation} cannot be read from a {type(stored).__name__}")


def _read_fields(kind: Any, stored: dict[str, Any], lists: ListStore | None) -> Any:
    hints = _hints(kind)
    if not stored.keys() <= hints.keys():
        raise stored_by_later_release()
    return kind(**{name: _read(hints[name], part, lists) for name, part in stored.items() if name != "key"})


_hints = cache(get_type_hints)


@cache
def _alternatives(annotation: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """The members of a union, with the subclasses that have a key."""

    def with_variants(kind: Any) -> Iterator[Any]:
        yield kind
        if hasattr(kind, "__dataclass_fields__") and "key" in _hints(kind):
            for variant in kind.__subclasses__():
                yield from with_variants(variant)

    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    return [
        (get_origin(kind) or kind, get_args(kind)) for member in members for kind in with_variants(member)
    ]


def stored_by_later_release() -> Problem:
    return Problem("This workspace was saved by a later Fitting Room.", "Upgrade this one to open it.")
