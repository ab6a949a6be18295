"""Edits that prepare the data."""

from dataclasses import dataclass, replace

from analysis.dataset import Dataset
from analysis.grammar.expression import Name
from analysis.model.edits import Edit
from analysis.model.spec import ModelSpec
from analysis.preparation.parts import Order
from analysis.preparation.prepared import prepared
from problems import Problem


@dataclass(frozen=True)
class SetOrder(Edit):
    """Columns by name. Empty is none."""

    time: str = ""
    panel: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        time, panel = (Name(dataset.column(name).name) if name else None for name in (self.time, self.panel))
        if time and time == panel:
            raise Problem(f"{self.time} cannot both order the cases and separate the series.", "Choose one.")
        spec = replace(spec, order=Order(time, panel) if time or panel else None)
        prepared(dataset, spec)
        return spec
