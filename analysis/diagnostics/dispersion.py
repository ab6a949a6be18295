"""Overdispersion: counts that vary more than their family allows, so that its errors are too small."""

import math
from dataclasses import dataclass

from scipy import special

from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, number
from analysis.wording.phrases import p_phrase

# It must be both beyond chance and enough to matter: at 1.2 the errors are a tenth too small.
LEVEL, NOTABLE = 0.05, 1.2


@dataclass(frozen=True)
class Overdispersion:
    headline: str
    evidence: str
    remedy: GeneralizedLinear


def overdispersion_of(fit: Result) -> Overdispersion | None:
    """By Pearson's χ². None where the standard errors already allow for it."""
    family, dispersion, df = fit.family, fit.model.dispersion, fit.model.df_residual
    if not isinstance(family, GeneralizedLinear) or not family.fixes_dispersion or fit.spec.covariance.robust:
        return None
    if (
        dispersion is None
        or dispersion < NOTABLE
        or (p := float(special.chdtrc(df, dispersion * df))) > LEVEL
    ):
        return None
    return Overdispersion(
        "The counts are overdispersed.",
        f"They vary {number(dispersion, 3)} times as much as the model allows ({p_phrase(p)}), "
        f"so the standard errors should be {fixed(math.sqrt(dispersion))} times as large.",
        family.overdispersed,
    )
