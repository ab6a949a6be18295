"""Models under other names for their columns, so that a renaming never makes two models seem to differ."""

from collections.abc import Mapping
from dataclasses import replace

from analysis.case_list import CaseList
from analysis.grammar.expression import Expression, Name, with_names
from analysis.model.parts import with_named
from analysis.model.spec import ModelSpec


def renamed(spec: ModelSpec, names: Mapping[str, str]) -> ModelSpec:
    """Only in its expressions."""
    changes = {old: Name(new) for old, new in names.items() if old != new}

    def changed(named: Expression | CaseList) -> Expression | CaseList:
        return named if isinstance(named, CaseList) else with_names(named, changes)

    result: ModelSpec = with_named(spec, changed) if changes else spec
    return result


def named_like(spec: ModelSpec, other: ModelSpec) -> ModelSpec:
    """The same model, with the other's names for the file's columns. Unless one is a name of its own."""
    own, theirs = ({naming.original: naming.name for naming in each.namings} for each in (spec, other))
    if own == theirs or any(definition.name in theirs.values() for definition in spec.definitions):
        return spec
    names = {own.get(original, original): theirs.get(original, original) for original in own | theirs}
    return replace(renamed(spec, names), namings=other.namings)


def in_file_names(spec: ModelSpec) -> ModelSpec:
    return named_like(spec, ModelSpec())
