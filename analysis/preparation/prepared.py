"""The data as a step has prepared them, which is all that its model and its panels see."""

from dataclasses import replace
from weakref import WeakValueDictionary

from analysis.dataset import Dataset
from analysis.model.spec import ModelSpec

# Steps that prepare the data alike share one dataset, for as long as any of their fits is kept.
_in_use: WeakValueDictionary[object, Dataset] = WeakValueDictionary()


def prepared(dataset: Dataset, spec: ModelSpec) -> Dataset:
    """`dataset` may be as it was read, or as any step prepared it."""
    parts, source = spec.preparation, dataset.source or dataset
    if parts == dataset.preparation:
        return dataset
    if not parts:
        return source
    if (known := _in_use.get((source, parts))) is not None:
        return known
    dataset = source
    for part in parts:
        dataset = part.applied_to(dataset)
    return _in_use.setdefault((source, parts), replace(dataset, preparation=parts, source=source))
