"""The pipeline itself. Each stage is given only what the one before it made."""

from analysis.dataset import Dataset, Mask
from analysis.model.spec import ModelSpec
from analysis.pipeline.encoding import encode
from analysis.pipeline.result import Result
from analysis.pipeline.sample import Sample, choose_sample, losses_text
from analysis.preparation.prepared import prepared
from problems import Problem
from settings import MAX_FLAGGED_CASES


def fit_model(dataset: Dataset, spec: ModelSpec, within: Mask | None = None) -> Result:
    """`within` marks the rows that may be used, where models must share their cases.

    The last stage, the covariance, runs when the result is first asked for a standard error or a test.
    """
    dataset = prepared(dataset, spec)
    sample = choose_sample(dataset, spec, within)
    _check_sample(spec, sample)
    spec.covariance.check(dataset, sample.rows)
    return spec.family.fit(dataset, spec, sample, encode(spec, sample.variables, sample.rows))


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
