"""Findings about how a model was set up: its family, its baselines and its predictors."""

import re

import numpy as np

from analysis.building.edits import SetBaseline
from analysis.building.family_choice import response_kind
from analysis.building.family_edits import SetFamily
from analysis.building.shapes import RARE_SHARE
from analysis.diagnostics.collinearity import decisive_cases, entangled, unrelated_overlaps
from analysis.findings.finding import Finding, Remedy
from analysis.findings.plan import Plan
from analysis.grammar.expression import Name, display_name
from analysis.grammar.variables import evaluate
from analysis.inference.terms import SERIOUS_VIF, variance_inflation
from analysis.model.edits import DropColumn
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.fixed_effects import fixed_effects
from analysis.pipeline.glm_families import Binomial, Poisson, QuasiPoisson
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, percent
from analysis.wording.phrases import cases_text, listed

FEW_IN_BASELINE = 30
OVERDISPERSED, MAX_TYPICAL_COUNT = 1.4, 50
COUNTER_NAME = re.compile(
    r"(?i)(.*[\W_])?(id|index|idx|row|rownames|order|obs|case|no|nr|num|number|record|serial)\.?"
    r"|unnamed.*|column ?1|\W*\d?|(?-i:X|.*Id|.*ID)"
)


def counter_finding(fit: Result) -> Finding | None:
    """By its name too, since a dose or a week may also run 1, 2, 3."""
    for name in fit.spec.predictor_columns:
        column = fit.dataset.columns[name]
        if column.kind != "number" or name == fit.dataset.time or not COUNTER_NAME.fullmatch(name):
            continue
        used = any(name in term.present_columns for term in fit.spec.terms)
        if used and len(fit.dataset) >= 30 and np.ptp(column.values - fit.dataset.cases) == 0:
            evidence = "Its coefficient says how the file is sorted, and a new case has no such number."
            remedy = Remedy(f"Drop {name}", DropColumn(name))
            return Finding(
                "row counter", f"{name} only counts the rows.", evidence, remedy, variable=Name(name)
            )
    return None


def baseline_finding(fit: Result) -> Finding | None:
    """Unless the user chose it."""
    if fit.spec.coding == "sum":
        return None
    effects = fixed_effects(fit.spec, fit.encoding)
    for variable, level in fit.encoding.baselines.items():
        term, column = Term((variable,)), fit.sample.variables[variable]
        if variable in fit.spec.baseline_levels or term == effects or term not in fit.encoding.spans:
            continue
        if len(fit.encoding.levels[variable]) < 3 or not fit.encoding.contrasted(term, variable):
            continue
        counts = np.bincount(column.values[fit.sample.rows])
        own, most, commonest = (
            int(counts[column.levels.index(level)]),
            int(counts.max()),
            column.levels[counts.argmax()],
        )
        if own < min(FEW_IN_BASELINE, RARE_SHARE * most):
            effect = f"the fit stays, and each level is compared with {cases_text(most)}."
            return Finding(
                "baseline",
                f"The baseline of {display_name(variable)} has only {cases_text(own)}.",
                f"Every other level is compared with {level}, so all those comparisons are vague.",
                Remedy(f"Compare with {commonest}", SetBaseline(str(variable), commonest), effect),
                variable=variable,
            )
    return None


def two_values_finding(fit: Result) -> Finding | None:
    """Least squares with robust errors is left alone while its predictions are possible."""
    assert fit.spec.response
    if not fit.supports(Feature.SUMS_OF_SQUARES) or fit.model.n < 20:
        return None
    if response_kind(evaluate(fit.spec.response, fit.dataset)) != "two values":
        return None
    response, fitted = fit.sample.used_response, fit.per_case.fitted[fit.core]
    outside = int(np.count_nonzero((fitted < response.min() - 1e-9) | (fitted > response.max() + 1e-9)))
    if fit.spec.covariance.robust and outside < 0.05 * len(fitted):
        return None
    evidence = "So its errors are neither Normal nor equally spread"
    evidence += f", and it is predicted outside them for {cases_text(outside)}." if outside else "."
    remedy = Remedy(
        "Use logistic regression", SetFamily(Binomial.key), "every prediction becomes a probability."
    )
    return Finding("two values", f"{display_name(fit.spec.response)} has only two values.", evidence, remedy)


def count_finding(plan: Plan) -> Finding | None:
    """Where a Poisson mean and spread are likelier. Large counts that vary widely do as well with a log."""
    start, fit = plan.start, plan.start.study.fit
    response, counts = fit.spec.response, start.response
    if not fit.supports(Feature.NORMAL_ERRORS):
        return None
    if not isinstance(response, Name) or fit.spec.offsets or fit.spec.weights or not fit.spec.intercept:
        return None
    if (
        not (plan.reweighted or plan.tails.skewed())
        or response_kind(evaluate(response, fit.dataset)) != "count"
    ):
        return None
    poisson = start.with_terms_of(plan.end.spec).in_family(Poisson())
    plain = start.with_terms_of(plan.end.spec)
    dispersion, zeros = poisson.rss / poisson.df, float(np.mean(counts == 0))
    small = np.median(counts) <= MAX_TYPICAL_COUNT
    gain = len(counts) * np.log(plain.rss / plain.df / dispersion) - poisson.fitted.sum()
    if not gain > 6 or not (zeros >= 0.02 or (small and 1 / OVERDISPERSED < dispersion < OVERDISPERSED)):
        return None
    family = QuasiPoisson() if dispersion >= OVERDISPERSED else Poisson()
    evidence = "Its spread grows with its mean" + (
        f", and {percent(zeros, 0)} are zero." if zeros >= 0.02 else "."
    )
    effect = (
        f"the spread follows the mean (dispersion {fixed(dispersion, 1)}), and no prediction is negative."
    )
    remedy = Remedy(f"Use {family.method}", SetFamily(family.key), effect)
    return Finding("count", f"{response.column} is a count.", evidence, remedy)


def collinearity_finding(fit: Result) -> Finding | None:
    if not fit.spec.intercept or all(
        (vif or SERIOUS_VIF) < SERIOUS_VIF for vif in variance_inflation(fit).values()
    ):
        return None
    found = unrelated_overlaps(fit, fit.spec.terms)
    # A category's columns are judged together, as Fox and Monette (1992) advise.
    found = [overlap for overlap in found if overlap.gvif ** (1 / overlap.df) >= SERIOUS_VIF]
    if not found:
        return None
    worst = max(found, key=lambda overlap: overlap.inflation)
    evidence = f"{percent(worst.r_squared)} of {worst.term.name} can be predicted from the other predictors"
    if creators := [case for case in decisive_cases(fit) if case.vif_with > case.vif_without]:
        evidence += f", largely through {fit.dataset.labels(np.array([creators[0].row]))[0]}"
    headline = f"{listed([term.name for term in entangled(found)[0]])} are collinear."
    return Finding(
        "collinearity", headline, f"{evidence}, so its coefficient is unstable.", trust="Predictions hold."
    )
