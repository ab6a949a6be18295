"""What a family of models has, and how a table, a plot or a tab says which of it it needs."""

from collections.abc import Callable
from enum import Enum
from functools import wraps
from typing import Any, TypeVar, cast

from problems import Problem

Drawing = TypeVar("Drawing", bound=Callable[..., Any])


class Feature(Enum):
    """Each value completes "This model has no …"."""

    SUMS_OF_SQUARES = "sums of squares"  # R², s and F, and all that is made of them.
    NORMAL_ERRORS = "Normal errors"  # The conditions for regression, and prediction intervals.
    RESIDUAL_CHECKS = "conditions to check in its residuals"
    LINEAR_MEAN = "slopes in the response's own units"
    DEVIANCE = "deviance, ratios or marginal effects"  # And likelihood-ratio tests.
    PROBABILITIES = "predicted probabilities"  # Calibration, and the ROC curve.


class Unsupported(Problem):
    """Asked for what has no meaning in the model's family."""


def needs(*features: Feature) -> Callable[[Drawing], Drawing]:
    """For a function whose first argument has a `family`, such as a Result. See `Family.offers`."""

    def declare(draw: Drawing) -> Drawing:
        @wraps(draw)
        def checked(subject: Any, *arguments: Any, **options: Any) -> Any:
            subject.family.require(*features)
            return draw(subject, *arguments, **options)

        vars(checked)["needs"] = features
        return cast(Drawing, checked)

    return declare
