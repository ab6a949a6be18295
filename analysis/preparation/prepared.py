"""The data as a step has prepared them, which is all that its model and its panels see."""

from dataclasses import replace

from analysis.dataset import Column, Dataset, shared
from analysis.grammar.variables import looks_back
from analysis.model.parts import AppliesToData
from analysis.model.spec import ModelSpec
from analysis.preparation.parts import Corrections, Recoding, by_column
from problems import Problem


def prepared(dataset: Dataset, spec: ModelSpec) -> Dataset:
    """`dataset` may be as it was read, or as any step prepared it."""
    parts, source = _in_order(spec), dataset.as_read
    if parts == dataset.preparation:
        return dataset

    def made() -> Dataset:
        dataset = source
        for part in parts:
            dataset = part.applied_to(dataset)
        return replace(dataset, preparation=parts, source=source)

    if not parts:
        return source
    # Steps that prepare the data alike share one dataset, for as long as any of their fits is kept.
    # The latest is kept in any case: an edit checks its result, and then the fit asks for it again.
    source.memo[prepared] = dataset = shared((source, parts), made)
    return dataset


def _in_order(spec: ModelSpec) -> tuple[AppliesToData, ...]:
    """A named variable may be the time, or else a lag by it."""
    lagging = [own for own in spec.definitions if looks_back(spec.expanded(own.expression))]
    parts = (
        *spec.namings,
        *by_column(spec.corrections),
        *spec.recodings,
        *(own for own in spec.definitions if own not in lagging),
        spec.order,
        *lagging,
        spec.label,
    )
    return tuple(part for part in parts if part)


def column_as_read(dataset: Dataset, name: str) -> Column:
    """Of a column of the file, under the name that it has now."""
    column = dataset.column(name)
    if column.definition:
        raise Problem(f"{name} is made from other columns.", "Change those, or its definition.")
    return replace(dataset.as_read.columns[column.original or name], name=name)


def column_before_levels(dataset: Dataset, spec: ModelSpec, name: str, missing: bool = True) -> Column:
    """Corrected, of its chosen kind and, unless `missing` is false, without its missing codes."""
    column, recoding = column_as_read(dataset, name), spec.recoding_of(name)
    if cells := tuple(own for own in spec.corrections if own.column == recoding.column):
        column = Corrections(cells).corrected(column, dataset)
    wanted = Recoding(recoding.column, recoding.kind, recoding.missing if missing else ())
    return wanted.recoded(column, dataset.provenance.decimal)
