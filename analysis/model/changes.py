"""What changed from one model to the next: as data, and in a few words for the history."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.building.forms import base_of, with_filling
from analysis.case_list import CaseList
from analysis.dataset import Dataset
from analysis.grammar.expression import Call, abbreviated, call, columns_in, display_name
from analysis.model.parts import defaults_of
from analysis.model.spec import ModelSpec
from analysis.preparation.words import preparation_changes, with_later_names
from analysis.wording.phrases import counted

SETTING_WORDS = {
    "treatment": "Treatment coding",
    "sum": "Sum coding",
    "two-sided": "Two-sided tests",
    "greater": "One-sided tests (> 0)",
    "less": "One-sided tests (< 0)",
}


@dataclass(frozen=True)
class Difference:
    """Two models, each cut down to the parts that the other lacks, which is all that describes a step."""

    before: ModelSpec
    after: ModelSpec


def difference(before: ModelSpec, after: ModelSpec) -> Difference:
    gone: dict[str, Any] = {}
    come: dict[str, Any] = {}
    for name in defaults_of(type(after)):
        old, new = getattr(before, name), getattr(after, name)
        if old == new:
            continue
        if isinstance(old, CaseList):
            old, new = old - new, new - old
        elif isinstance(old, tuple) and (shared := set(old) & set(new)) != {*old, *new}:
            old, new = (tuple(part for part in parts if part not in shared) for parts in (old, new))
        gone[name], come[name] = old, new
    return Difference(type(after)(**gone), type(after)(**come))


def describe_change(before: ModelSpec, after: ModelSpec, dataset: Dataset) -> str:
    parts: list[str] = []
    if after.response and not before.response and 0 < len(after.terms) <= 4:
        return after.short_formula
    parts += preparation_changes(before, after, dataset)
    before = with_later_names(before, after)
    if words := _filling(before, after) or _reshaping(before, after):
        return "; ".join([*parts, words])
    if after.response and after.response != before.response:
        parts.append(f"Response {display_name(after.response)}")
    for sign, one, other in (("−", before, after), ("+", after, before)):
        kept = set(other.terms)
        if names := [term.name for term in one.terms if term not in kept]:
            parts.append(f"{sign} {', '.join(names) if len(names) <= 4 else f'{len(names)} terms'}")
    if added := [str(abbreviated(offset)) for offset in after.offsets if offset not in before.offsets]:
        parts.append(f"Offset {', '.join(added)}")
    elif gone := [str(abbreviated(offset)) for offset in before.offsets if offset not in after.offsets]:
        parts.append(f"No offset {', '.join(gone)}")
    if after.intercept != before.intercept:
        parts.append("With intercept" if after.intercept else "No intercept")
    if after.filter != before.filter:
        parts.append(f"Keep {abbreviated(after.filter)}" if after.filter else "No filter")
    if after.weights != before.weights:
        parts.append(f"Weights {display_name(after.weights)}" if after.weights else "No weights")
    for verb, cases in (
        ("Flag", after.flagged - before.flagged),
        ("Omit", after.omitted - before.omitted),
        ("Restore", (before.flagged | before.omitted) - after.flagged - after.omitted),
    ):
        if cases:
            parts.append(f"{verb} {_named(cases, dataset)}")
    parts += _baseline_changes(before, after)
    if after.family != before.family:
        parts.append(after.family.name)
    if after.covariance != before.covariance:
        parts.append(after.covariance.phrase)
    for setting in ("coding", "alternative"):
        if getattr(after, setting) != getattr(before, setting):
            parts.append(SETTING_WORDS[getattr(after, setting)])
    if after.confidence != before.confidence:
        parts.append(f"{after.level} intervals")
    if parts:
        return "; ".join(parts)
    if after.reasons != before.reasons:
        return "New reason"
    if after.terms != before.terms:
        return "Terms reordered"
    return "No change" if after == before else "Model changed"


def _baseline_changes(before: ModelSpec, after: ModelSpec) -> Iterator[str]:
    """That a baseline follows its level through a recoding is no news."""
    recoded = {own.column for own in {*before.recodings} ^ {*after.recodings}}
    following = {own for own in before.baseline_levels if base_of(own) in recoded}
    for baseline in after.baselines:
        if baseline not in before.baselines and baseline.category not in following:
            yield f"Baseline of {baseline}"
    for category in before.baseline_levels:
        if category not in after.baseline_levels and category not in following:
            yield f"Default baseline of {display_name(category)}"


def _reshaping(before: ModelSpec, after: ModelSpec) -> str:
    """If all that the step does to the model is to put one predictor in bins, or to make it a spline."""
    new, gone = {*after.predictors} - {*before.predictors}, {*before.predictors} - {*after.predictors}
    if len(new) != 1 or not gone or replace(before, terms=after.terms) != after:
        return ""
    (form,) = new
    others = [[own for own in spec.terms if own.members.isdisjoint(new | gone)] for spec in (before, after)]
    if others[0] != others[1] or any(columns_in(own) != columns_in(form) for own in gone):
        return ""
    match with_filling(form, base_of(form), False):
        case Call("cut", (number, Call(_, breaks))):
            return f"{display_name(number)} in {counted(len(breaks) - 1, 'bin')}"
        case Call("ns", (number, df)):
            return f"{display_name(number)} as a spline of {df} df"
    return ""


def _filling(before: ModelSpec, after: ModelSpec) -> str:
    """If all that the step does to the model is to fill one predictor, or to stop filling it."""
    for verb, plain, filled in (("Fill", before, after), ("Stop filling", after, before)):
        if len(gone := {*plain.predictors} - {*filled.predictors}) == 1:
            terms = [
                tuple(call("fill", own) if own in gone else own for own in term.variables)
                for term in plain.terms
            ]
            rest = {replace(spec, terms=(), baselines=()) for spec in (plain, filled)}
            if terms == [term.variables for term in filled.terms] and len(rest) == 1:
                return f"{verb} {display_name(*gone)}"
    return ""


def _named(cases: CaseList, dataset: Dataset) -> str:
    """Held-out cases are neither named nor counted."""
    rows = dataset.rows_of(cases)
    if len(rows) > 3:
        return f"{len(rows):,} cases"
    return ", ".join(dataset.labels(np.sort(rows))) or "cases now held out"
