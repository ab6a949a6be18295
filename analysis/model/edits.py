"""Edits: small commands that turn one model into the next.

Their fields are plain values, variables and terms as formula text, so that the page can send them.
A new subclass of Edit is all that a new edit needs.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from analysis.building.family_choice import with_response
from analysis.case_list import NO_CASES, CaseList
from analysis.dataset import Dataset
from analysis.grammar.expression import columns_in
from analysis.grammar.formula import parse_condition, parse_formula, parse_terms, parse_variable
from analysis.model.spec import ModelSpec, Reason
from problems import Problem

MAX_REASON_CHARACTERS = 500


class Edit(ABC):
    @abstractmethod
    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec: ...


@dataclass(frozen=True)
class SetResponse(Edit):
    variable: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        response = parse_variable(self.variable, dataset)
        own = set(columns_in(response))
        terms = tuple(
            term
            for term in spec.terms
            if response not in term.members and not (len(own) == 1 and own <= set(term.present_columns))
        )
        offsets = tuple(offset for offset in spec.offsets if own.isdisjoint(columns_in(offset)))
        return with_response(replace(spec, terms=terms, offsets=offsets), response, dataset)


@dataclass(frozen=True)
class SetFormula(Edit):
    formula: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        typed = with_formula(spec, self.formula, dataset)
        assert typed.response
        chosen = with_response(spec, typed.response, dataset)
        return replace(typed, response=chosen.response, family=chosen.family)


def with_formula(spec: ModelSpec, formula: str, dataset: Dataset) -> ModelSpec:
    """As on the command line, where a number is fitted by least squares even if it has only two values."""
    typed = parse_formula(formula, dataset, columns_in(spec.weights) if spec.weights else ())
    parts = ("response", "terms", "intercept", "offsets", "family")
    return replace(spec, **{part: getattr(typed, part) for part in parts})


@dataclass(frozen=True)
class SetFilter(Edit):
    condition: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        return replace(
            spec, filter=parse_condition(self.condition, dataset) if self.condition.strip() else None
        )


@dataclass(frozen=True)
class AddTerms(Edit):
    terms: str  # A right-hand side: `x`, or `a * b` for an interaction with its main effects.

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        added = parse_terms(self.terms, dataset)
        if any(spec.response in term.members for term in added):
            raise Problem("The response cannot also be a predictor.", "Choose another variable.")
        return replace(spec, terms=spec.terms + added)


@dataclass(frozen=True)
class DropTerms(Edit):
    """Drops terms, and the interactions that contain them."""

    terms: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        dropped = parse_terms(self.terms, dataset)
        kept = (term for term in spec.terms if not any(gone.members <= term.members for gone in dropped))
        return replace(spec, terms=tuple(kept))


@dataclass(frozen=True)
class DropColumn(Edit):
    """Drops every term that a column takes part in, but for its lags."""

    column: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        return replace(
            spec, terms=tuple(term for term in spec.terms if self.column not in term.present_columns)
        )


@dataclass(frozen=True)
class RestoreCases(Edit):
    """Makes flagged or omitted cases ordinary again."""

    cases: tuple[int, ...]

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        cases = dataset.present(self.cases)
        reasons = _with_reason(spec, cases, None)
        return replace(spec, flagged=spec.flagged - cases, omitted=spec.omitted - cases, reasons=reasons)


@dataclass(frozen=True)
class FlagCases(Edit):
    cases: tuple[int, ...]
    reason: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        cases = dataset.present(dict.fromkeys(self.cases))
        reasons = _with_reason(spec, cases, self.reason)
        return replace(spec, flagged=spec.flagged | cases, omitted=spec.omitted - cases, reasons=reasons)


@dataclass(frozen=True)
class OmitCases(Edit):
    cases: tuple[int, ...]
    reason: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        cases = dataset.present(dict.fromkeys(self.cases))
        omitted, reasons = (spec.omitted | cases).ascending(), _with_reason(spec, cases, self.reason)
        return replace(spec, flagged=spec.flagged - cases, omitted=omitted, reasons=reasons)


def _with_reason(spec: ModelSpec, cases: CaseList, given: str | None) -> tuple[Reason, ...]:
    """A blank reason leaves the cases the ones that they have; None takes those away."""
    text = (given or "").strip()[:MAX_REASON_CHARACTERS]
    if given is not None and not text:
        return spec.reasons
    lists = {reason.text: reason.cases - cases for reason in spec.reasons}
    if text:
        lists[text] = (lists.get(text, NO_CASES) | cases).ascending()
    return tuple(Reason(own, listed) for own, listed in lists.items() if listed)
