"""The parts of a model that prepare its data."""

from dataclasses import dataclass, replace

from analysis.dataset import Dataset
from analysis.grammar.expression import Name
from analysis.model.parts import AppliesToData
from analysis.timeline import timeline_of


@dataclass(frozen=True)
class Order(AppliesToData):
    """What orders the cases, and what separates one series from another."""

    time: Name | None = None
    panel: Name | None = None

    def __str__(self) -> str:
        by = self.time.column if self.time else "case"
        return f"{by} within {self.panel.column}" if self.panel else by

    def applied_to(self, dataset: Dataset) -> Dataset:
        time, panel = (name.column if name else None for name in (self.time, self.panel))
        dataset = replace(dataset, time=time, panel=panel)
        timeline_of(dataset)
        return dataset
