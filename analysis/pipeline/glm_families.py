"""The generalized linear families: logistic and Poisson regression, and their overdispersed forms."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy import special

from analysis.dataset import Dataset, Floats, Mask, number_text
from analysis.grammar.expression import display_name
from analysis.grammar.spelling import Spelling
from analysis.passes import each, pieces
from analysis.pipeline.families import Family, LeastSquares
from analysis.pipeline.features import Feature
from problems import Problem

if TYPE_CHECKING:  # They hold a spec, which holds a family.
    from analysis.model.spec import ModelSpec
    from analysis.pipeline.encoding import Encoding
    from analysis.pipeline.result import Result
    from analysis.pipeline.sample import Sample

LARGEST_LINEAR = 300.0  # The square of its exponential is still finite.
FEATURES = frozenset({Feature.DEVIANCE, Feature.RESIDUAL_CHECKS})
FIGURES = {
    "n": Spelling("nobs(model)", "model.nobs"),
    "df_residual": Spelling("df.residual(model)", "model.df_resid"),
    "deviance": Spelling("deviance(model)", "model.deviance"),
}
DISPERSION = {"dispersion": Spelling("summary(model)$dispersion", "model.scale")}


@cache
def _distribution(name: str) -> Any:
    """Imported at first use, since it adds about half a second to a command."""
    from statsmodels.genmod import families

    return getattr(families, name)()


def _spelling(key: str, distribution: str, fixes_dispersion: bool) -> Spelling:
    scale = "" if fixes_dispersion else ', scale="X2"'
    return Spelling(
        f"model <- glm({{formula}},\n  {key}, {{options}}, epsilon = 1e-12, maxit = 100)\n"
        "# glm takes its errors from the weights before its last step, so take one more.\n"
        "model <- update(model, start = coef(model))\n"
        f"df <- {'Inf' if fixes_dispersion else 'df.residual(model)'}",
        f"glm = sm.GLM(y, X, sm.families.{distribution}(), offset={{offset}}, var_weights={{weights}})\n"
        "# Its errors come from the weights before its last step, so take a few more.\n"
        f"model = glm.fit(glm.fit().params, maxiter=10, tol=1e-13{scale})\n"
        f"df = {'np.inf' if fixes_dispersion else 'model.df_resid'}",
    )


@dataclass(frozen=True)
class GeneralizedLinear(Family):
    """Its link is the canonical one, so the variance is also the slope of the mean."""

    distribution_name: ClassVar[str]  # In statsmodels.
    bounded: ClassVar[bool]  # Whether the response has an upper end, 1, beside its lower one, 0.
    explains: ClassVar[str]  # Completes "It is not …".
    ratio: ClassVar[str]  # What the exponential of a coefficient is called.

    scores = Spelling(
        "Q <- qr.Q(model$qr)\nleverage <- rowSums(Q^2)\n"
        'scores <- t(backsolve(qr.R(model$qr), t(Q))) * residuals(model, "pearson")',
        "weights = glm.var_weights * glm.family.weights(model.mu)\n"
        "Q, R = np.linalg.qr(glm.exog * np.sqrt(weights)[:, None])\nleverage = (Q**2).sum(axis=1)\n"
        "scores = np.linalg.solve(R, Q.T * np.asarray(model.resid_pearson)).T",
    )

    @property
    def distribution(self) -> Any:
        return _distribution(self.distribution_name)

    def mean(self, linear: Floats) -> Floats:
        with np.errstate(over="ignore"):
            mean: Floats = self.distribution.link.inverse(linear)
        return mean

    def moments(self, linear: Floats) -> tuple[Floats, Floats]:
        """The mean and its variance. As the link's slope, that stays exact where the mean rounds to 1."""
        near, link = linear.clip(-LARGEST_LINEAR, LARGEST_LINEAR), self.distribution.link
        return link.inverse(near), link.inverse_deriv(near)

    def sides(self, response: Floats) -> Floats:
        """-1 for a response at the lower end of its range, 1 at the upper end, and otherwise 0."""
        return np.where(response == 0, -1.0, (response == 1) & self.bounded)

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        """Of each case, before its weight."""
        mean = self.mean(linear.clip(-LARGEST_LINEAR, LARGEST_LINEAR))
        deviances: Floats = np.square(self.distribution.resid_dev(response, mean))
        return deviances

    def losses(self, response: Floats, predicted: Floats) -> Floats:
        """The deviance of each case, from its predicted mean."""
        return self.deviances(response, self.distribution.link(predicted))

    def deviance(self, response: Floats, linear: Floats, weights: Floats | None) -> float:
        def summed(some: slice) -> float:
            own = self.deviances(response[some], linear[some])
            return float(own.sum() if weights is None else own @ weights[some])

        return sum(each(summed, pieces(len(response), 10)), 0.0)

    def saturated_likelihood(self, sample: "Sample") -> float | None:
        """The log-likelihood of an exact fit. None where the model has no likelihood, and so no AIC."""
        if self.fixes_dispersion and self.bounded and sample.yes_or_no:
            return 0.0
        response, weights = sample.used_response, sample.weights_of(sample.rows)
        if not self.fixes_dispersion or self._uncounted(response, weights).any():
            return None
        inner = np.flatnonzero(self.sides(response) == 0)  # At an end, the response is then certain.
        own = np.ones(len(inner)) if weights is None else weights[inner]
        return self._inner_likelihood(response[inner], own) if len(inner) else 0.0

    def fit(self, dataset: Dataset, spec: "ModelSpec", sample: "Sample", encoding: "Encoding") -> "Result":
        from analysis.engine.glm import fit_glm

        self._check(dataset, spec, sample)
        return fit_glm(self, dataset, spec, sample, encoding)

    def _check(self, dataset: Dataset, spec: "ModelSpec", sample: "Sample") -> None:
        assert spec.response
        response, name = sample.used_response, display_name(spec.response)

        def first(wrong: Mask) -> str:
            place = int(wrong.argmax())
            return f"{name} is {number_text(response[place])} in case {dataset.cases[sample.rows[place]]}"

        low, high = response.min(), response.max()
        if low < 0 or (self.bounded and high > 1):
            raise Problem(
                f"{first((response < 0) | ((response > 1) & self.bounded))}, so it is not {self.explains}.",
                self._range_hint(str(spec.response), low, high),
            )
        if low == high and (sample.offset is None or self.sides(response[:1])[0]):
            raise Problem(
                f"{name} is the same in every case used, so there is nothing to explain.",
                "Choose another response, or keep more cases.",
            )
        # Weights make counts of shares and rates. Other errors rest on no count at all.
        counted = self.fixes_dispersion and not spec.covariance.robust and not spec.weights
        if counted and not sample.yes_or_no and (fractions := response != np.rint(response)).any():
            raise Problem(
                f"{first(fractions)}, which is not a count, so the standard errors would be wrong.",
                f"Weight each case by its {'number of trials' if self.bounded else 'exposure'}, "
                f"or use {self.overdispersed.method}.",
            )

    @property
    @abstractmethod
    def overdispersed(self) -> "GeneralizedLinear":
        """The same model with its dispersion estimated."""

    @abstractmethod
    def can_overdisperse(self, sample: "Sample") -> bool: ...

    @abstractmethod
    def _range_hint(self, response: str, low: float, high: float) -> str: ...

    @abstractmethod
    def _uncounted(self, response: Floats, weights: Floats | None) -> Mask: ...

    @abstractmethod
    def _inner_likelihood(self, response: Floats, weights: Floats) -> float: ...


@dataclass(frozen=True)
class Binomial(GeneralizedLinear):
    """The response is 0 or 1, or else a share of the trials that the weights count."""

    key, method, name = "binomial", "logistic regression", "Logistic regression"
    explains = "a yes or no, nor a share of trials"
    features, fixes_dispersion = FEATURES | {Feature.PROBABILITIES}, True
    distribution_name, bounded, link, ratio = "Binomial", True, "logit", "odds ratio"
    spelling = _spelling(key, distribution_name, fixes_dispersion)
    figures: ClassVar = FIGURES

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        """Far out, 1 less the mean has no digits left, so those cases are taken from the log-odds."""
        deviances = super().deviances(response, linear)
        if len(far := np.flatnonzero(np.abs(linear) > 12)):
            share, odds = response[far], linear[far]
            losses = share * np.logaddexp(0, -odds) + (1 - share) * np.logaddexp(0, odds)
            deviances[far] = 2 * (losses - special.entr(share) - special.entr(1 - share))
        return deviances

    @property
    def overdispersed(self) -> GeneralizedLinear:
        return QuasiBinomial()

    def can_overdisperse(self, sample: "Sample") -> bool:
        return not sample.yes_or_no

    def _range_hint(self, response: str, low: float, high: float) -> str:
        return (
            f"Name the event, as in I({response} == {number_text(high)}). For a number of successes, "
            f"write I({response} / trials) and weight by the trials."
        )

    def _uncounted(self, response: Floats, weights: Floats | None) -> Mask:
        uncounted: Mask = (response != np.rint(response)) & (weights is None)
        return uncounted

    def _inner_likelihood(self, response: Floats, weights: Floats) -> float:
        distribution = type(self.distribution)()  # It keeps the numbers of trials.
        distribution.initialize(np.column_stack([response * weights, (1 - response) * weights]), 1.0)
        return float(distribution.loglike(response, response))


@dataclass(frozen=True)
class Poisson(GeneralizedLinear):
    key, method, name = "poisson", "Poisson regression", "Poisson regression"
    explains = "a count"
    features, fixes_dispersion = FEATURES, True
    distribution_name, bounded, link, ratio = "Poisson", False, "log", "rate ratio"
    spelling = _spelling(key, distribution_name, fixes_dispersion)
    figures: ClassVar = FIGURES

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        """A count goes on paying for a mean that is too small to be held."""
        deviances = super().deviances(response, linear)
        if len(far := np.flatnonzero((linear < -LARGEST_LINEAR) & (response > 0))):
            deviances[far] -= 2 * response[far] * (linear[far] + LARGEST_LINEAR)
        return deviances

    @property
    def overdispersed(self) -> GeneralizedLinear:
        return QuasiPoisson()

    def can_overdisperse(self, sample: "Sample") -> bool:
        return True

    def _range_hint(self, response: str, low: float, high: float) -> str:
        return "Correct or omit the case, or use least squares."

    def _uncounted(self, response: Floats, weights: Floats | None) -> Mask:
        uncounted: Mask = response != np.rint(response)
        return uncounted

    def _inner_likelihood(self, response: Floats, weights: Floats) -> float:
        return float(self.distribution.loglike(response, response, var_weights=weights))


@dataclass(frozen=True)
class QuasiBinomial(Binomial):
    key, method, name = "quasibinomial", "quasi-binomial regression", "Quasi-binomial regression"
    fixes_dispersion = False
    spelling = _spelling(key, Binomial.distribution_name, fixes_dispersion)
    figures: ClassVar = FIGURES | DISPERSION


@dataclass(frozen=True)
class QuasiPoisson(Poisson):
    key, method, name = "quasipoisson", "quasi-Poisson regression", "Quasi-Poisson regression"
    fixes_dispersion = False
    spelling = _spelling(key, Poisson.distribution_name, fixes_dispersion)
    figures: ClassVar = FIGURES | DISPERSION


FAMILIES: dict[str, Family] = {
    family.key: family for family in (LeastSquares(), Binomial(), QuasiBinomial(), Poisson(), QuasiPoisson())
}
