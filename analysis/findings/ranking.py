"""Worth a look: the diagnosis, after anything that the last edit did amiss."""

from dataclasses import replace

import numpy as np

from analysis.building.circularity import circular_terms
from analysis.findings.diagnosis import diagnosis_of
from analysis.findings.finding import Finding, Remedy
from analysis.model.edits import DropColumn, DropTerms
from analysis.pipeline.result import Result
from analysis.wording.phrases import cases_text, listed

FEW_LOST = 0.01  # A smaller share of the cases is not worth a predictor, and is mentioned last.


def worth_a_look(fit: Result, previous: Result | None = None) -> list[Finding]:
    """Lost cases come first: they are what the last edit did. Nothing else counts in a circular model."""
    if circular := circular_terms(fit.spec):
        headline = f"{circular[0].name} is made from the response."
        remedy = Remedy("Drop it", DropTerms(str(circular[0])))
        return [Finding("circular", headline, "So the fit flatters the model.", remedy)]
    lost = previous and _lost_cases(fit, previous)
    if not (previous and lost):
        return list(diagnosis_of(fit).findings)
    if np.count_nonzero(previous.sample.used & ~fit.sample.used) < FEW_LOST * previous.model.n:
        return [*diagnosis_of(fit).findings, replace(lost, remedy=None)]
    return [lost, *diagnosis_of(fit).findings]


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
        remedy,
        causes=tuple(loss.cause for loss in counts),
    )
