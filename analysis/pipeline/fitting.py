"""The pipeline itself. Each stage is given only what the one before it made."""

from collections.abc import Callable

from analysis.dataset import Dataset, Mask
from analysis.model.spec import ModelSpec
from analysis.passes import BLOCK_ROWS
from analysis.pipeline.encoding import Encoding, encode
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result
from analysis.pipeline.sample import Sample, choose_sample, losses_text
from analysis.preparation.prepared import prepared
from problems import Problem
from settings import MAX_FLAGGED_CASES

HEAVY = 3e10  # Multiplications, which with the plots take a core over a second.


def fit_model(
    dataset: Dataset,
    spec: ModelSpec,
    within: Mask | None = None,
    if_heavy: Callable[[Encoding], None] | None = None,
) -> Result:
    """`within` marks the rows that may be used, where models must share their cases. `if_heavy` may refuse.

    The last stage, the covariance, runs when the result is first asked for a standard error or a test.
    """
    dataset = prepared(dataset, spec)
    sample = choose_sample(dataset, spec, within)
    _check_sample(spec, sample)
    spec.covariance.check(dataset, sample.rows)
    encoding = encode(spec, sample.variables, sample.rows)
    if if_heavy and is_heavy(spec, sample, encoding):
        if_heavy(encoding)
    return spec.family.fit(dataset, spec, sample, encoding)


def is_heavy(spec: ModelSpec, sample: Sample, encoding: Encoding) -> bool:
    passes = 4 if Feature.DEVIANCE in spec.family.features else 1
    return passes * encoding.width**2 * (len(sample.rows) + 10 * encoding.width) > HEAVY


def megabytes_needed(encoding: Encoding) -> float:
    """At the peak, beside the data: a few square matrices, and a few blocks of cases."""
    return 8 * encoding.width * (4 * encoding.width + 7 * BLOCK_ROWS) / 2**20


def _check_sample(spec: ModelSpec, sample: Sample) -> None:
    if len(sample.flagged) > MAX_FLAGGED_CASES:
        raise Problem(
            f"At most {MAX_FLAGGED_CASES:,} cases can be flagged.",
            "Omit them, or give them one shared indicator.",
        )
    if len(sample.rows) < 2:
        raise Problem(
            f"{'Only one case is' if len(sample.rows) else 'No cases are'} left to fit"
            + (f": {losses_text(sample.losses)}." if sample.losses else "."),
            "A model needs at least two. Loosen the filter, or leave out a variable with missing values.",
        )
    if len(sample.flagged) == len(sample.rows):
        raise Problem("Every case would be flagged.", "Flag only the few that stand apart from the rest.")
    if not spec.terms and not spec.intercept:
        raise Problem("The model has neither an intercept nor a predictor.", "Keep at least one of them.")
