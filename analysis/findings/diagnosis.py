"""The one diagnosis of a model, which the findings, the four conditions and the report all read."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.findings.cases import (
    influence_finding,
    influential_row,
    leverage_finding,
    lone_case_finding,
    outlier_finding,
    outlier_rows,
    share_held,
)
from analysis.findings.dependence import dependence_finding, seasons_of, with_dependence
from analysis.findings.finding import Condition, Finding
from analysis.findings.glm_findings import glm_findings
from analysis.findings.patterns import pattern_findings
from analysis.findings.plan import Plan, plan_from, rescaled
from analysis.findings.setting_up import (
    baseline_finding,
    collinearity_finding,
    count_finding,
    counter_finding,
    two_values_finding,
)
from analysis.findings.study import study_of
from analysis.findings.tails import FEW_CASES
from analysis.findings.trial import trial_of
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit

# Outliers that hold this much of the residual variation blur all else, so they go first.
GROSS_SHARE, GROSS_AMONG_FEW = 0.4, 0.7


@dataclass(frozen=True)
class Diagnosis:
    findings: list[Finding]  # In the order in which to act on them. Those with no remedy come last.
    searched: bool  # For bends and uneven spread. A model can be too wide for that, or have too few cases.

    def doubts(self, condition: Condition) -> list[Finding]:
        return [finding for finding in self.findings if finding.condition == condition]


@per_fit
def diagnosis_of(fit: Result) -> Diagnosis:
    own = glm_findings(fit) if fit.supports(Feature.DEVIANCE) else []
    if fit.model.why_untestable:
        return Diagnosis(own, False)
    with np.errstate(all="ignore"):
        present, best = _plans(fit)
        patterns = pattern_findings(present, None if best is present else best) if present else []
        outliers = outlier_rows(fit, best)
        cases = [outlier_finding(fit, outliers)] if len(outliers) else []
        for other in (
            influence_finding(fit, best),
            fit.supports(Feature.SUMS_OF_SQUARES) and (lone_case_finding(fit) or leverage_finding(fit)),
        ):
            if other and not any(other.cases[0] in finding.cases for finding in cases):
                cases.insert(0 if other.kind == "influence" else len(cases), other)
        most = GROSS_AMONG_FEW if fit.model.n < FEW_CASES else GROSS_SHARE
        gross = len(outliers) > 0 and share_held(fit, outliers) > most
        dependence = dependence_finding(fit, best.end if best else None)
        found = [
            *(finding for finding in own if finding.kind == "separation"),
            counter_finding(fit),
            two_values_finding(fit),
            count_finding(present) if present else None,
            *(cases if gross else []),
            *patterns,
            # A curve that the mean lacks passes for overdispersion, which in turn makes cases stand out.
            *(finding for finding in own if finding.kind != "separation"),
            *([] if gross else cases),
            dependence,
            baseline_finding(fit),
            collinearity_finding(fit),
        ]
    return Diagnosis(sorted(filter(None, found), key=lambda finding: finding.remedy is None), bool(present))


def _plans(fit: Result) -> tuple[Plan | None, Plan | None]:
    """On the response's present scale, and on the best one."""
    study = study_of(fit) if fit.supports(Feature.RESIDUAL_CHECKS) and not len(fit.separated) else None
    if study is None or len(study.rows) < 5:
        return None, None
    if fit.supports(Feature.DEVIANCE):  # No outliers are set aside there, and one case can pass for a bend.
        study = replace(study, rows=study.rows[study.rows != influential_row(fit)])
    start = trial_of(study := with_dependence(study))
    if not start.testable:
        return None, None
    plan = plan_from(start, seasons := seasons_of(study))
    return plan, rescaled(plan, seasons) or plan
