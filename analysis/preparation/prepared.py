"""The data as a step has prepared them, which is all that its model and its panels see."""

from dataclasses import replace

from analysis.dataset import Dataset, shared
from analysis.model.spec import ModelSpec


def prepared(dataset: Dataset, spec: ModelSpec) -> Dataset:
    """`dataset` may be as it was read, or as any step prepared it."""
    parts, source = spec.preparation, dataset.source or dataset
    if parts == dataset.preparation:
        return dataset
    # Steps that prepare the data alike share one dataset, for as long as any of their fits is kept.
    return shared((source, parts), lambda: _prepared(source, spec)) if parts else source


def _prepared(source: Dataset, spec: ModelSpec) -> Dataset:
    dataset = source
    for part in spec.preparation:
        dataset = part.applied_to(dataset)
    return replace(dataset, preparation=spec.preparation, source=source)
