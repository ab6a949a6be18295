"""The parts of a model, and the expressions and cases that they name.

Each field of a spec holds one part or a tuple of them. A part is a plain value, an expression, a case
list, or a frozen dataclass of these. Storage, replay and export walk the parts, so a new field needs no code
there, provided that it names columns by expressions and cases by case lists. A part's str() names it to the
user.
"""

from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar

from analysis.case_list import CaseList
from analysis.dataset import Dataset
from analysis.grammar.expression import Expression

Value = TypeVar("Value")


class AppliesToData:
    """A part that asks more of the data than its expressions do, or that prepares them for later parts."""

    def applied_to(self, dataset: Dataset) -> Dataset:
        """The data as the parts after it see them. Raises Problem where it does not suit them."""
        raise NotImplementedError


def _defaults_of(kind: type) -> dict[str, Any]:
    """The fields that a dataclass is made from, in order; MISSING stands for no default."""
    return {
        own.name: own.default if own.default_factory is MISSING else own.default_factory()
        for own in fields(kind)
        if own.init
    }


defaults_of: Callable[[type], dict[str, Any]] = cache(_defaults_of)


def named_in(value: object) -> Iterator[Expression | CaseList]:
    if isinstance(value, Expression | CaseList):
        yield value
    elif isinstance(value, tuple):
        for member in value:
            yield from named_in(member)
    elif is_dataclass(value):
        for name in defaults_of(type(value)):
            yield from named_in(getattr(value, name))


def with_named(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with each expression and case list in it changed."""
    if isinstance(value, Expression | CaseList):
        return change(value)
    if isinstance(value, tuple):
        return tuple(with_named(member, change) for member in value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{name: with_named(getattr(value, name), change) for name in defaults_of(type(value))}
        )
    return value


def with_parts(spec: Value, change: Callable[[str, Any], Any]) -> Value:
    """Calls `change(field, part)` on each part in order. None drops it, which leaves a field its default."""
    changed = {}
    for name, default in defaults_of(type(spec)).items():
        if isinstance(value := getattr(spec, name), tuple):
            changed[name] = tuple(new for part in value if (new := change(name, part)) is not None)
        elif value != default and (new := change(name, value)) is not None:
            changed[name] = new
    return type(spec)(**changed)


def has_no_case(part: object) -> bool:
    """Whether it is about some cases, and none of them is left."""
    lists = [named for named in named_in(part) if isinstance(named, CaseList)]
    return bool(lists) and not any(lists)


def within(spec: Value, dataset: Dataset) -> Value:
    """The spec with no trace of what was done to cases that the dataset lacks, such as held-out ones."""

    def present(named: Expression | CaseList) -> Expression | CaseList:
        return dataset.present(named) if isinstance(named, CaseList) else named

    def visible(_field: str, part: Any) -> Any:
        kept = with_named(part, present)
        return None if has_no_case(kept) else kept

    return with_parts(spec, visible) if any(present(named) is not named for named in named_in(spec)) else spec
