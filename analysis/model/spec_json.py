"""The stored form of a model. Every later release must go on reading what this writes."""

from functools import lru_cache
from typing import Any

from analysis.case_list import CaseList
from analysis.grammar.formula import parse_condition, parse_variable
from analysis.model.spec import Baseline, ModelSpec, Reason, Term
from analysis.pipeline.covariance import COVARIANCES
from analysis.pipeline.families import FAMILIES

_variable = lru_cache(maxsize=8192)(parse_variable)


def spec_to_json(spec: ModelSpec) -> dict[str, Any]:
    return {
        "response": spec.response and str(spec.response),
        "terms": [[str(variable) for variable in term.variables] for term in spec.terms],
        "intercept": spec.intercept,
        "filter": spec.filter and str(spec.filter),
        "weights": spec.weights and str(spec.weights),
        "flagged": list(spec.flagged),
        "omitted": list(spec.omitted),
        "reasons": [[case, reason.text] for reason in spec.reasons for case in reason.cases],
        "baselines": [[str(variable), level] for variable, level in spec.baseline_levels.items()],
        "coding": spec.coding,
        "family": spec.family.key,
        "standard_errors": spec.covariance.key,
        "confidence": spec.confidence,
        "alternative": spec.alternative,
    }


def spec_from_json(stored: dict[str, Any]) -> ModelSpec:
    reasons: dict[str, list[int]] = {}
    for case, text in stored["reasons"]:
        reasons.setdefault(str(text), []).append(case)
    return ModelSpec(
        response=stored["response"] and _variable(stored["response"]),
        terms=tuple(Term(tuple(map(_variable, term))) for term in stored["terms"]),
        intercept=bool(stored["intercept"]),
        filter=stored["filter"] and parse_condition(stored["filter"]),
        weights=stored["weights"] and _variable(stored["weights"]),
        flagged=CaseList(stored["flagged"]),
        omitted=CaseList(stored["omitted"]),
        reasons=tuple(Reason(text, CaseList(cases)) for text, cases in reasons.items()),
        baselines=tuple(Baseline(_variable(variable), str(level)) for variable, level in stored["baselines"]),
        coding=stored["coding"],
        family=FAMILIES[stored.get("family", "gaussian")](),
        covariance=COVARIANCES[stored["standard_errors"]](),
        confidence=float(stored["confidence"]),
        alternative=stored["alternative"],
    )
