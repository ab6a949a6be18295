"""What is plainly worth a look in a logistic or Poisson model."""

import math

import numpy as np

from analysis.building.family_edits import SetFamily
from analysis.dataset import largest
from analysis.diagnostics.dispersion import overdispersion_of
from analysis.diagnostics.separation import separation_of
from analysis.findings.finding import Finding
from analysis.findings.remedies import Remedy
from analysis.model.edits import DropTerms, FlagCases
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed

MAX_SELECTED = 1_000
# Cook's distance, with the dispersion allowed for; and how far it must stand above the third largest.
INFLUENTIAL, GAP = 0.5, 3.0


def glm_findings(fit: Result) -> list[Finding]:
    found = []
    if separation := separation_of(fit):
        remedy = None
        if len(separation.terms) == 1:
            remedy = Remedy(f"Drop {separation.terms[0].name}", DropTerms(str(separation.terms[0])))
        some = len(fit.separated) <= MAX_SELECTED and not fit.model.all_separated
        cases = tuple(fit.dataset.cases[fit.separated].tolist()) if some else ()
        found.append(
            Finding("separation", separation.headline, separation.consequence, math.inf, remedy, cases)
        )
    if overdispersion := overdispersion_of(fit):
        remedy = Remedy(f"Use {overdispersion.remedy.method}", SetFamily(overdispersion.remedy.key))
        found.append(Finding("overdispersion", overdispersion.headline, overdispersion.evidence, 100, remedy))
    if influential := _influential(fit):
        found.append(influential)
    return found


def _influential(fit: Result) -> Finding | None:
    table = fit.per_case
    allowed = max(fit.model.dispersion or 1.0, 1.0) if fit.family.fixes_dispersion else 1.0
    rows = largest(table.cook, 3, above=allowed * INFLUENTIAL / GAP)
    if not len(rows) or (own := table.cook[rows[0]]) < allowed * INFLUENTIAL:
        return None
    if fit.model.df_residual < 5 or (len(rows) > 2 and own < GAP * table.cook[rows[2]]):
        return None
    cases = (int(fit.dataset.cases[rows[0]]),)
    return Finding(
        "influence",
        f"{fit.dataset.labels(np.array(rows[:1]))[0]} is influential.",
        f"Its Cook's distance is {fixed(own)}, with Studentized residual "
        f"{fixed(table.studentized[rows[0]])} and leverage {fixed(table.leverage[rows[0]])}.",
        50,
        Remedy("Flag it", FlagCases(cases, "Influential")),
        cases,
    )
