"""The families of model. Each is a frozen value in the spec, with all that sets it apart."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from analysis.dataset import Dataset, Floats
from analysis.grammar.spelling import Spelling
from analysis.pipeline.features import Feature, Unsupported

if TYPE_CHECKING:  # They hold a spec, which holds a family.
    from analysis.model.spec import ModelSpec
    from analysis.pipeline.encoding import Encoding
    from analysis.pipeline.result import Result
    from analysis.pipeline.sample import Sample


@dataclass(frozen=True)
class Family(ABC):
    """A subclass's fields, if it has any, are its options, and are stored beside its key."""

    key: ClassVar[str]  # After --family, and in a stored model.
    name: ClassVar[str]  # In the list of choices, and in the history.
    method: ClassVar[str]  # Completes "Fitted by …".
    features: ClassVar[frozenset[Feature]]
    link: ClassVar[str] = "identity"
    absorbs: ClassVar[bool] = False  # It can fit a category without a column for each level.
    fixes_dispersion: ClassVar[bool] = False  # Then its tests are z and χ², not t and F.
    # The scripts' lines that set `model` and `df`; those that set `scores` (cases × coefficients) and
    # `leverage` for a sandwich; and the figures of a ModelSummary that they print and check.
    spelling: ClassVar[Spelling]
    scores: ClassVar[Spelling]
    figures: ClassVar[dict[str, Spelling]]

    def mean(self, linear: Floats) -> Floats:
        """The predictions that go with some values of the linear predictor."""
        return linear

    def given(self, sample: "Sample") -> "Family":
        """What it amounts to on these cases."""
        return self

    @abstractmethod
    def fit(
        self, dataset: Dataset, spec: "ModelSpec", sample: "Sample", encoding: "Encoding"
    ) -> "Result": ...

    def require(self, *features: Feature) -> None:
        for feature in features:
            if feature not in self.features:
                raise Unsupported(
                    f"A model fitted by {self.method} has no {feature.value}.",
                    "So this does not apply to it.",
                )

    def offers(self, draw: Callable[..., Any]) -> bool:
        """Whether it has what a table, a plot or a tab `needs`. One that it does not offer is left out."""
        return self.features.issuperset(getattr(draw, "needs", ()))


@dataclass(frozen=True)
class LeastSquares(Family):
    key, name, method = "gaussian", "Least squares", "least squares"
    features = frozenset(Feature) - {Feature.DEVIANCE, Feature.PROBABILITIES}
    absorbs = True
    spelling = Spelling(
        "# With no tol, lm keeps a predictor that lies far from zero.\n"
        "model <- lm({formula},\n  {options}, tol = 0)\ndf <- df.residual(model)",
        "model = sm.WLS(y, X, weights={weights}, hasconst={intercept}).fit()\ndf = model.df_resid",
    )
    scores = Spelling(
        "Q <- qr.Q(model$qr)\nleverage <- rowSums(Q^2)\n"
        "scores <- t(backsolve(qr.R(model$qr), t(Q))) * weighted.residuals(model)",
        "Q, R = np.linalg.qr(model.model.wexog)\nleverage = (Q**2).sum(axis=1)\n"
        "scores = np.linalg.solve(R, Q.T * np.asarray(model.wresid)).T",
    )
    figures: ClassVar = {
        "n": Spelling("nobs(model)", "model.nobs"),
        "df_model": Spelling('model$rank - attr(terms(model), "intercept")', "model.df_model"),
        "df_residual": Spelling("df.residual(model)", "model.df_resid"),
        "sigma": Spelling("sigma(model)", "np.sqrt(model.scale)"),
        "r_squared": Spelling("summary(model)$r.squared", "model.rsquared"),
        "adj_r_squared": Spelling("summary(model)$adj.r.squared", "model.rsquared_adj"),
        "f": Spelling("summary(model)$fstatistic[[1]]", "model.fvalue"),
    }

    def given(self, sample: "Sample") -> Family:
        return LinearProbability() if sample.yes_or_no else self

    def fit(self, dataset: Dataset, spec: "ModelSpec", sample: "Sample", encoding: "Encoding") -> "Result":
        from analysis.engine.least_squares import fit_least_squares

        return fit_least_squares(dataset, spec, sample, encoding)


@dataclass(frozen=True)
class LinearProbability(LeastSquares):
    """Least squares on 0 and 1, whose errors cannot be Normal. Only a result has it, never a spec."""

    name, method = "Linear probability model", "least squares (a linear probability model)"
    features = LeastSquares.features - {Feature.NORMAL_ERRORS, Feature.RESIDUAL_CHECKS}
