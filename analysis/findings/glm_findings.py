"""What is plainly worth a look in a logistic or Poisson model."""

from analysis.building.family_edits import SetFamily
from analysis.diagnostics.dispersion import overdispersion_of
from analysis.diagnostics.separation import separation_of
from analysis.findings.finding import Finding, Remedy
from analysis.model.edits import DropTerms
from analysis.pipeline.result import Result

MAX_SELECTED = 1_000


def glm_findings(fit: Result) -> list[Finding]:
    found = []
    if separation := separation_of(fit):
        remedy = None
        if len(separation.terms) == 1:
            remedy = Remedy(f"Drop {separation.terms[0].name}", DropTerms(str(separation.terms[0])))
        some = len(fit.separated) <= MAX_SELECTED and not fit.model.all_separated
        cases = tuple(fit.dataset.cases[fit.separated].tolist()) if some else ()
        found.append(Finding("separation", separation.headline, separation.consequence, remedy, cases))
    if overdispersion := overdispersion_of(fit):
        remedy = Remedy(f"Use {overdispersion.remedy.method}", SetFamily(overdispersion.remedy.key))
        found.append(Finding("overdispersion", overdispersion.headline, overdispersion.evidence, remedy))
    return found
