"""A plan in words: a finding for each thing that it changes, with that change as the remedy."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from analysis.building.forms import form_in
from analysis.building.standard_errors import SetErrors
from analysis.findings.curves import Remodel, plain
from analysis.findings.finding import Finding, Remedy
from analysis.findings.plan import Plan
from analysis.findings.shape import Lack, score
from analysis.findings.spread import (
    LEVEL,
    Unevenness,
    given_weights,
    parts_of,
    spreads_in,
    unevenness_in,
    widths,
)
from analysis.findings.trial import Trial
from analysis.grammar.expression import Call, Name, columns_in, display_name
from analysis.grammar.variables import evaluate
from analysis.pipeline.covariance import HC3
from analysis.pipeline.features import Feature
from analysis.wording.formats import fixed, number, percent
from analysis.wording.phrases import listed, p_phrase
from problems import Problem

MIN_SPREAD_RATIO = 1.6  # From the narrowest part to the widest, where no weights were found.
MAX_LABEL = 34
MIN_FALL = 0.005  # In s or the deviance.
ONLY_AVERAGES = (
    "No remedy that was tried mends it. Read the slopes as averages, and distrust predictions at the ends."
)


def pattern_findings(plan: Plan, other: Plan | None) -> list[Finding]:
    """Shape, then spread, then tails. `other` is a better plan on another scale, which answers them all."""
    meetings = {lack: _meeting(plan, lack) for lack in plan.lacks}
    # A remedy that does little until others are applied comes after them.
    lacks = sorted(plan.lacks, key=lambda lack: (meetings[lack][1] < MIN_FALL, lack.kind != "season"))
    found = [_lack(plan, lack, meetings[lack][0]) for lack in lacks]
    if plan.unmet and plan.unmet.key not in [lack.key for lack in lacks]:
        found.append(replace(_lack(plan, plan.unmet, None), trust=ONLY_AVERAGES))
    if plan.start.study.fit.supports(Feature.NORMAL_ERRORS):
        found += filter(None, [_spread(plan), _tails(plan)])
    if other is None:
        return found
    remedy = _rescaling(plan, other)
    if not any(lack.share > 0.1 for lack in lacks):
        found.sort(key=lambda own: own.kind != "thickening")
    return [own if own.kind == "season" else replace(own, remedy=remedy, trust="") for own in found]


def _in_sample(plan: Plan, p: float) -> str:
    study = plan.start.study
    return f"({p_phrase(min(p, 1.0))}{f', in {len(study.rows):,} cases' if study.sampled else ''})"


def _lack(plan: Plan, lack: Lack, remedy: Remedy | None) -> Finding:
    variables = lack.term_in(plan.start.spec).variables
    names = [display_name(plain(variable)) for variable in variables]
    share = f"{percent(lack.share, 0)} of what is left {_in_sample(plan, lack.p)}."
    variable = variables[0] if variables else None
    if lack.kind == "season":
        return Finding("season", "The residuals follow a season.", f"{names[0]} accounts for {share}", remedy)
    if lack.kind == "bend":
        headline = f"The residuals bend against {names[0] if names else 'the predicted values'}."
        return Finding("bend", headline, f"A curve accounts for {share}", remedy, variable=variable)
    subject = "effect" if variable in plan.start.study.fit.encoding.levels else "slope"
    subject = "curve" if lack.bowed else subject
    group = variables[1].column if isinstance(variables[1], Name) else ""
    headline = f"The {subject} of {names[0]} differs by {names[1]}."
    evidence = f"The interaction accounts for {share}"
    return Finding("non-parallel", headline, evidence, remedy, variable=variable, group=group)


def _edit(start: Trial, lacks: list[Lack]) -> tuple[Remodel, Trial]:
    """The edit that meets some lacks, and the model that it gives."""
    spec, curves = start.spec, {lack.subjects[0]: lack.curve for lack in lacks if lack.curve}
    for lack in sorted(lacks, key=lambda own: own.curve is None):
        spec = lack.met_in(spec)
    edit = Remodel(
        variables=tuple(map(str, curves)),
        forms=tuple(str(curve.form) for curve in curves.values()),
        degrees=tuple(curve.degree for curve in curves.values()),
        centres=tuple(curve.centre for curve in curves.values()),
        terms=" + ".join(str(term) for lack in lacks if not lack.curve for term in lack.terms_in(spec)),
    )
    return edit, start.with_terms_of(spec)


def _meeting(plan: Plan, lack: Lack) -> tuple[Remedy | None, float]:
    """With the share by which it lessens the misfit."""
    start = plan.start.keeping(plan.end.kept)
    try:
        edit, after = _edit(start, [lack])
    except Problem:
        return None, 0.0
    if lack.bowed:
        label = "Give each its own curve"
    elif lack.curve is None:
        label = f"Add {lack.term_in(start.spec).name}" if lack.kind == "season" else "Add the interaction"
    elif lack.curve.degree > 1 and lack.curve.form == form_in(start.spec, lack.subjects[0]):
        added = {(2, 1): "its square", (3, 1): "its cube", (3, 2): "its square and cube"}
        label = f"Add {added.get((lack.curve.degree, after.rank - start.rank), 'its powers')}"
    else:
        label = f"Use {lack.curve.name}"
    if start.study.fit.supports(Feature.DEVIANCE):
        name, fall = "the deviance", 1 - after.misfit / start.misfit
    else:
        name, fall = "s", 1 - (after.rss / after.df / (start.rss / start.df)) ** 0.5
    effect = (
        f"{name} falls by {percent(fall, 0)}." if fall >= MIN_FALL else "it helps once the rest is mended."
    )
    return Remedy(label, edit, effect), fall


def _rescaling(plan: Plan, other: Plan) -> Remedy:
    """With the predictors' own re-expressions, and with every change if the model would else be worse."""
    start, lacks = (
        other.start.keeping(other.end.kept),
        [own for own in other.lacks if own.curve and own.curve.is_line],
    )
    edit, after = _edit(start, lacks)
    if score(after) > score(plan.start.keeping(other.end.kept)):
        edit, after = _edit(start, lacks := list(other.lacks))
    response, weights = start.spec.response, given_weights(start.spec)
    assert response
    edit = replace(edit, response=str(response))
    if weights != plan.start.spec.weights:
        edit = replace(edit, weights=str(weights or ""))
    names = [
        display_name(response),
        *(own.curve.name if own.curve else own.term_in(after.spec).name for own in lacks),
    ]
    label = f"Use {listed(names)}"
    if len(label) > MAX_LABEL and lacks:
        label = f"Use {names[0]}, with {len(lacks)} more {'change' if len(lacks) == 1 else 'changes'}"
    left = [own for own in other.lacks if own not in lacks]
    mended = {
        "straightens the fit": any(own.kind != "season" for own in plan.lacks)
        and all(own.kind == "season" for own in left),
        "evens the spread": plan.reweighted and not other.weighted,
        "makes the residuals more nearly Normal": plan.tails.skewed() and not other.tails.skewed(),
    }
    gains = listed([words for words, done in mended.items() if done]) or "leaves less to mend"
    effect = f"it {gains}. The model becomes {after.spec.short_formula}"
    return Remedy(label, edit, effect + (", without the weights." if edit.weights is not None else "."))


def _spread(plan: Plan) -> Finding | None:
    """Described with the shape mended, under the weights that the model has."""
    fit = plan.start.study.fit
    trial = plan.end.weighted(fit.spec.weights)
    suspects = unevenness_in(trial)
    if not suspects:
        return None
    # Weights by one predictor are the better witness that the spread follows it, and not the prediction.
    found = next((own for own in suspects if own.along and own.p < LEVEL), suspects[0])
    if found.p > max(suspects[0].p, 1e-300) ** 0.6:
        found = suspects[0]
    if plan.reweighted and plan.weighted and plan.end.spec.weights:  # It names what the remedy follows.
        followed = set(columns_in(plan.end.spec.weights))
        named = (own for own in suspects if own.along and followed >= set(columns_in(own.along)))
        if len(followed) == 1 or (found.along and not followed >= set(columns_in(found.along))):
            found = next((own for own in named if own.p < 0.05), found)
    spreads = spreads_in(trial, parts_of(trial, found))
    if np.count_nonzero(spreads > 0) < 2:
        return None
    ratio = float(np.nanmax(spreads) / np.nanmin(spreads[spreads > 0]))
    if not plan.reweighted and (found.p * found.tried >= LEVEL / 10 or ratio < MIN_SPREAD_RATIO):
        return None
    wide, narrow = int(np.nanargmax(spreads)), int(np.argmin(np.where(spreads > 0, spreads, np.inf)))
    places = _places(trial, found, len(spreads))
    along = found.along
    if isinstance(along, Call) and along.function == "ifelse" and along not in fit.spec.predictors:
        along = along.arguments[-1]  # A filled number, as weights write it.
    name = display_name(along) if along else "the predicted value"
    headline = f"The spread {'differs by' if found.grouped else 'changes with'} {name}."
    evidence = f"It is {fixed(ratio, 1)} times as wide {places[wide]} as {places[narrow]}"
    evidence += f" {_in_sample(plan, found.p)}."
    finding = Finding("thickening", headline, evidence, _weighting(plan, trial), variable=found.along)
    if finding.remedy:
        return finding
    if fit.spec.covariance.robust:
        return replace(
            finding, trust="No weights that were tried even it. The tests hold, but not prediction intervals."
        )
    effect = "no weights that were tried even it, so this mends the tests but not prediction intervals."
    return replace(finding, remedy=Remedy("Use robust errors", SetErrors(HC3.key), effect))


def _places(trial: Trial, found: Unevenness, count: int) -> list[str]:
    if found.grouped:
        assert found.along
        column = trial.study.column(found.along)
        return [f"for {text}" for text in column.texts(np.unique(column.values, return_index=True)[1])]
    if count <= 3:
        return ["at the low end", "in the middle", "at the high end"]
    return ["at the low end", "below the middle", "in the middle", "above the middle", "at the high end"]


def _weighting(plan: Plan, before: Trial) -> Remedy | None:
    fit, weights = plan.start.study.fit, plan.end.spec.weights
    if not plan.reweighted:
        return None
    with suppress(Problem):
        # The sample may not have shown where a written prediction comes to nothing.
        unsure = weights and plan.end.study.sampled and len(columns_in(weights)) > 1
        if weights and unsure and not (evaluate(weights, fit.dataset).values[fit.sample.rows] > 0).all():
            return None
        low, high = widths(before, plan.end)
        effect = f"prediction intervals become {number(low, 2)} to {number(high, 2)} times as wide."
        label = f"Weight by {weights}" if weights else "Drop the weights"
        if len(label) > MAX_LABEL:
            label = "Weight by the spread"
            effect += f" The weights follow {listed(columns_in(weights))}." if weights else ""
        return Remedy(label, Remodel(weights=str(weights or "")), effect)
    return None


def _tails(plan: Plan) -> Finding | None:
    tails = plan.tails
    tests = "Coefficients and tests hold" if tails.count >= 100 else "Tests are only rough"
    if tails.skewed() and tails.kurtosis < 4 * tails.skewness**2 + 1:
        headline = f"The residuals are skewed to the {'right' if tails.skewness > 0 else 'left'}."
        trust = f"No re-expression mends it. {tests}; prediction intervals miss mostly on one side."
        return Finding("skew", headline, f"Skewness is {fixed(tails.skewness, 1)}.", trust=trust)
    if tails.heavy():
        trust = f"Flagging would only bring more. {tests}; prediction intervals beyond 95% are too narrow."
        evidence = f"Excess kurtosis is {fixed(tails.kurtosis, 1)}."
        return Finding("heavy tails", "The residuals have heavy tails.", evidence, trust=trust)
    return None
