"""Edits of a model's family, its event and its exposure."""

from dataclasses import dataclass, replace

from analysis.building.family_choice import event_of, with_family
from analysis.dataset import Dataset
from analysis.grammar.expression import Call, Expression, call
from analysis.grammar.formula import parse_variable
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import evaluate
from analysis.model.edits import Edit
from analysis.model.spec import ModelSpec
from analysis.pipeline.glm_families import FAMILIES
from problems import Problem


@dataclass(frozen=True)
class SetFamily(Edit):
    family: str  # Its key.

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        if self.family not in FAMILIES:
            raise Problem(f"There is no family “{self.family}”.", f"Choose from {', '.join(FAMILIES)}.")
        if spec.response is None:
            raise Problem("The model has no response.", "Choose the variable to explain.")
        return with_family(spec, FAMILIES[self.family], dataset)


@dataclass(frozen=True)
class SetEvent(Edit):
    """Says which of the response's two values counts as 1."""

    value: str  # As `Event.texts` writes it.

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        event = event_of(spec, dataset) if spec.response else None
        if event is None or self.value not in event.texts:
            raise Problem(f"“{self.value}” is not one of two values of the response.", "Choose one that is.")
        if self.value == event.texts[0]:
            return spec
        plain = replace(spec, response=event.subject)
        usual = event_of(plain, dataset)
        if usual and usual.value == event.other and event.plain:
            return plain
        return replace(spec, response=call("==", event.subject, event.other))


@dataclass(frozen=True)
class SetExposure(Edit):
    """The time or size that each count was taken over, whose log becomes the offset. Empty is none."""

    variable: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        if not self.variable:
            return replace(spec, offsets=())
        exposure = parse_variable(self.variable, dataset)
        numbers_of(evaluate(exposure, dataset))
        return replace(spec, offsets=(call("log", exposure),))


def exposure_of(spec: ModelSpec) -> Expression | None:
    match spec.offsets:
        case (Call("log", (exposure,)),):
            return exposure
    return None
