"""The findings about a model, in words and in order."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from analysis.building.circularity import circular_terms
from analysis.dataset import Floats, Ints, largest, two_valued
from analysis.diagnostics.collinearity import decisive_cases, entangled, unrelated_overlaps
from analysis.diagnostics.residuals import added_term_test, curvature_test, judged_rows
from analysis.engine.fit import Fit, analysis
from analysis.engine.summary import f_test
from analysis.findings.finding import Finding
from analysis.findings.glm_findings import glm_findings
from analysis.findings.patterns import LEVEL, Pattern, distinct_patterns
from analysis.findings.remedies import Remedy, evening, straightening
from analysis.findings.study import Study, study_of
from analysis.grammar.expression import display_name
from analysis.inference.terms import SERIOUS_VIF, variance_inflation
from analysis.influence.outliers import mean_leverage, outlier_p
from analysis.model.edits import AddTerms, DropColumn, DropTerms, FlagCases
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit
from analysis.wording.formats import fixed, number, percent
from analysis.wording.phrases import cases_text, listed, p_phrase

MAX_FINDINGS = 3
MIN_LEVERAGE, LEVERAGE_LEVEL, LEVERAGE_GAP = 0.2, 1e-4, 5.0
LEVERAGE_STRENGTH = 12.0  # It ranks below a clear pattern, and above a doubtful one.


def worth_a_look(fit: Result, previous: Result | None = None) -> list[Finding]:
    """Lost cases come first: they are what the last edit did. Nothing else counts in a circular model."""
    if circular := circular_terms(fit.spec):
        headline = f"{circular[0].name} is made from the response."
        remedy = Remedy("Drop it", DropTerms(str(circular[0])))
        return [Finding("circular", headline, "So the fit flatters the model.", math.inf, remedy)]
    lost = previous and _lost_cases(fit, previous)
    return [*([lost] if lost else []), *model_findings(fit)][:MAX_FINDINGS]


@analysis()
@per_fit
def model_findings(fit: Fit) -> list[Finding]:
    found = glm_findings(fit) if fit.supports(Feature.DEVIANCE) else []
    if not fit.model.why_untestable:
        if fit.supports(Feature.NORMAL_ERRORS):
            study = study_of(fit)
            patterns = (_under_own_errors(fit, pattern) for pattern in distinct_patterns(study))
            found = [_described(study, pattern) for pattern in patterns if pattern]
        leverage = _high_leverage(fit) if fit.supports(Feature.SUMS_OF_SQUARES) else None
        if leverage and not any(leverage.cases[0] in finding.cases for finding in found):
            found.append(leverage)
        if collinearity := _collinearity(fit):
            found.append(collinearity)
    # Patterns keep their order: each was judged after those before it.
    ceilings = np.minimum.accumulate([finding.strength for finding in found]).tolist()
    ranks = [
        f.strength if f.kind in ("leverage", "collinearity") else ceilings[i] for i, f in enumerate(found)
    ]
    return [found[i] for i in sorted(range(len(found)), key=lambda i: -ranks[i])]


def _under_own_errors(fit: Fit, pattern: Pattern) -> Pattern | None:
    """The searches use classical tests, so under robust errors a term that they find must pass Wald's too."""
    if not fit.spec.covariance.robust or pattern.kind not in ("bend", "non-parallel"):
        return pattern
    if pattern.kind == "non-parallel":
        test = added_term_test(fit, *pattern.variables)
    else:
        along = [fit.sample.variables[variable].values for variable in pattern.variables]
        test = curvature_test(fit, along[0] if along else fit.per_case.fitted)
    return replace(pattern, p=max(pattern.p, test.p)) if test and test.p < LEVEL else None


def _described(study: Study, pattern: Pattern) -> Finding:
    fit, kind, strength = study.fit, pattern.kind, pattern.strength
    if kind == "outlier":
        return _outliers(fit, pattern)
    names = [display_name(variable) for variable in pattern.variables]
    sampled = f", in a sample of {len(study.rows):,}" if study.sampled else ""
    test = f"({p_phrase(pattern.p)}{sampled})"
    if kind == "thickening":
        ratio, ends = (
            max(pattern.size, 1 / pattern.size),
            ("high", "low") if pattern.size > 1 else ("low", "high"),
        )
        headline = f"The plot {'thickens' if pattern.size > 1 else 'narrows'}."
        evidence = f"Residuals spread {fixed(ratio, 1)} times as widely at {ends[0]} predicted values "
        return Finding(
            kind, headline, f"{evidence}as at {ends[1]} {test}.", strength, evening(study, strength)
        )
    share = f"{percent(pattern.size, 0)} of the residual variation {test}."
    variable = pattern.variables[0] if pattern.variables else None
    if kind == "bend":
        headline = f"The residuals bend against {names[0] if names else 'the predicted values'}."
        remedy = straightening(study, variable, strength)
        return Finding(kind, headline, f"A curve accounts for {share}", strength, remedy, variable=variable)
    headline = f"The slope of {names[0]} differs by {names[1]}."
    remedy = Remedy("Add the interaction", AddTerms(str(Term(pattern.variables))))
    evidence = f"Separate slopes account for {share}"
    return Finding(kind, headline, evidence, strength, remedy, variable=variable, group=names[1])


def _outliers(fit: Fit, pattern: Pattern) -> Finding:
    table, rows = fit.per_case, np.array(pattern.rows)
    names, cases = fit.dataset.labels(rows), tuple(fit.dataset.cases[rows].tolist())
    if len(rows) > 1:
        squares = "Together they hold {} of the residual variation (Bonferroni {})."
        # Refitted, since the search may have seen only a sample of the rest.
        rest = fit.core[~np.isin(fit.core, rows)]
        left = fit.matrix.centred(rest).factor(rest).solve().rss
        _, p = f_test(fit.model.rss - left, len(rows), left, fit.model.df_residual - len(rows))
        share, p = (
            1 - left / fit.model.rss,
            min((p or 0.0) * math.comb(len(judged_rows(fit)), len(rows)), 1.0),
        )
        numbers = f"Cases {listed([str(case) for case in sorted(cases)])}"
        headline = f"{listed(names) if fit.dataset.label else numbers} are outliers."
        evidence = squares.format(percent(share, 0 if share > 0.1 else 2), p_phrase(p))
    else:
        studentized, leverage = table.studentized[rows[0]], table.leverage[rows[0]]
        high = leverage >= max(MIN_LEVERAGE, 2 * mean_leverage(fit))
        headline = f"{names[0]} is {'an influential' if high else 'an'} outlier."
        evidence = (
            f"Studentized residual {fixed(studentized)} (Bonferroni {p_phrase(outlier_p(fit, studentized))})"
        )
        if np.isnan(studentized):
            evidence = "The other cases fit exactly"
        evidence += f", leverage {fixed(leverage)}." if high else "."
    remedy = Remedy("Flag them" if len(rows) > 1 else "Flag it", FlagCases(cases, "Outlier"))
    return Finding("outlier", headline, evidence, pattern.strength, remedy, cases)


def _high_leverage(fit: Fit) -> Finding | None:
    """A case that is far out by any standard, and stands well apart from the other unusual ones."""
    leverage, count = fit.per_case.leverage, len(judged_rows(fit))
    rows = np.flatnonzero((leverage > MIN_LEVERAGE / (2 * LEVERAGE_GAP)) & (leverage < 1))
    if leverage[rows].max(initial=0) >= MIN_LEVERAGE:
        rows = rows[leverage[rows] > 2 / _smallest_groups(fit, rows)]
    rows = rows[largest(leverage[rows], 3)]
    df, slopes = fit.model.df_residual, count - fit.model.df_residual - 1
    if not len(rows) or slopes < 1 or (own := leverage[rows[0]]) < MIN_LEVERAGE:
        return None
    # With Normal predictors, leverage has a beta distribution (Belsley, Kuh and Welsch 1980).
    chance = count * special.betainc(df / 2, slopes / 2, min((1 - own) / (1 - 1 / count), 1.0))
    third = leverage[rows[2]] if len(rows) > 2 else 0.0
    if chance >= LEVERAGE_LEVEL or own / (1 - own) < LEVERAGE_GAP * third / (1 - third):
        return None
    cases = (int(fit.dataset.cases[rows[0]]),)
    return Finding(
        "leverage",
        f"{fit.dataset.labels(rows[:1])[0]} has high leverage.",
        f"It is {number(own, 2) if own < 0.99 else 'over 0.99'}, where the mean is "
        f"{number(mean_leverage(fit), 2)}, so this one case can steer the fit.",
        LEVERAGE_STRENGTH,
        Remedy("Flag it", FlagCases(cases, "High leverage")),
        cases,
    )


def _smallest_groups(fit: Fit, rows: Ints) -> Floats:
    """The size of each row's smallest group. A group of m gives every member a leverage of 1/m or more."""
    sizes = np.full(len(rows), np.inf)
    for variable, values in fit.matrix.values.items():
        own = values[fit.core]
        if variable in fit.encoding.levels:
            sizes = np.minimum(sizes, np.bincount(own)[values[rows]])
        elif two_valued(own):
            high = np.count_nonzero(own == own.max())
            sizes = np.minimum(sizes, np.where(values[rows] == own.max(), high, len(own) - high))
    return sizes


def _collinearity(fit: Fit) -> Finding | None:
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
    strength = 4 * math.log(worst.inflation)
    if creators := [case for case in decisive_cases(fit) if case.vif_with > case.vif_without]:
        evidence += f", largely through {fit.dataset.labels(np.array([creators[0].row]))[0]}"
        strength = min(strength, LEVERAGE_STRENGTH - 1)
    headline = f"{listed([term.name for term in entangled(found)[0]])} are collinear."
    return Finding("collinearity", headline, f"{evidence}, so its coefficient is unstable.", strength)


def _lost_cases(fit: Result, previous: Result) -> Finding | None:
    """Cases of the previous step that a missing value, or one such as log(0), has just removed."""
    counts = {
        loss: count
        for loss in fit.sample.losses
        if (loss.column or loss.cause.startswith("where "))
        and (count := int(previous.sample.used[loss.rows].sum()))
    }
    if not counts:
        return None
    total, worst = sum(counts.values()), max(counts, key=lambda loss: counts[loss])
    remedy = None
    if worst.column and any(worst.column in term.columns for term in fit.spec.terms):
        remedy = Remedy(f"Drop {worst.column}", DropColumn(worst.column))
    causes = listed([f"{count:,} {loss.cause}" for loss, count in counts.items()])
    headline = f"This step lost {cases_text(total)}."
    if gained := int(np.count_nonzero(fit.sample.used & ~previous.sample.used)):
        headline = f"This step gained {cases_text(gained)} but lost {total:,}; n is now {fit.model.n:,}."
    return Finding(
        "lost cases",
        headline,
        f"{causes}, so the figures of fit are not comparable with the last step’s.",
        math.inf,
        remedy,
        causes=tuple(loss.cause for loss in counts),
    )
