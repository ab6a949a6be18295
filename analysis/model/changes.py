"""What changed from one model to the next, in a few words for the history."""

from collections.abc import Collection

from analysis.dataset import Dataset
from analysis.grammar.expression import abbreviated, display_name
from analysis.model.spec import ModelSpec

SETTING_WORDS = {
    "treatment": "Treatment coding",
    "sum": "Sum coding",
    "two-sided": "Two-sided tests",
    "greater": "One-sided tests (> 0)",
    "less": "One-sided tests (< 0)",
}


def describe_change(before: ModelSpec, after: ModelSpec, dataset: Dataset) -> str:
    parts = []
    if before.response is None and 0 < len(after.terms) <= 4:
        return after.short_formula
    if after.response and after.response != before.response:
        parts.append(("Response " if before.response else "") + display_name(after.response))
    for sign, one, other in (("−", before, after), ("+", after, before)):
        kept = set(other.terms)
        if names := [term.name for term in one.terms if term not in kept]:
            parts.append(f"{sign} {', '.join(names) if len(names) <= 4 else f'{len(names)} terms'}")
    if after.intercept != before.intercept:
        parts.append("With intercept" if after.intercept else "No intercept")
    if after.filter != before.filter:
        parts.append(f"Keep {abbreviated(after.filter)}" if after.filter else "No filter")
    if after.weights != before.weights:
        parts.append(f"Weights {display_name(after.weights)}" if after.weights else "No weights")
    for verb, cases in (
        ("Flag", set(after.flagged) - set(before.flagged)),
        ("Omit", set(after.omitted) - set(before.omitted)),
        ("Restore", {*before.flagged, *before.omitted} - {*after.flagged, *after.omitted}),
    ):
        if cases:
            parts.append(f"{verb} {_named(cases, dataset)}")
    for variable, level in after.baselines:
        if (variable, level) not in before.baselines:
            parts.append(f"Baseline of {display_name(variable)}: {level}")
    for variable in dict(before.baselines):
        if variable not in dict(after.baselines):
            parts.append(f"Default baseline of {display_name(variable)}")
    if after.covariance != before.covariance:
        parts.append(after.covariance.phrase)
    for setting in ("coding", "alternative"):
        if getattr(after, setting) != getattr(before, setting):
            parts.append(SETTING_WORDS[getattr(after, setting)])
    if after.confidence != before.confidence:
        parts.append(f"{after.level} intervals")
    if not parts and after.reasons != before.reasons:
        return "New reason"
    return "; ".join(parts) or ("Terms reordered" if after.formula != before.formula else "No change")


def _named(cases: Collection[int], dataset: Dataset) -> str:
    if len(cases) > 3:
        return f"{len(cases):,} cases"
    return ", ".join(dataset.labels(dataset.rows_of(sorted(cases))))
