"""The kinds of standard error. Each is a frozen value in the spec, with all that sets it apart."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from analysis.dataset import Dataset, Floats, Ints
from analysis.grammar.expression import Expression, display_name
from analysis.grammar.spelling import Spelling
from analysis.grammar.variables import evaluate
from analysis.wording.formats import fixed
from analysis.wording.phrases import counted
from problems import Problem

if TYPE_CHECKING:  # They hold a spec, which holds a covariance.
    from analysis.engine.clusters import Clusters
    from analysis.engine.fit import Fit
    from analysis.model.spec import Term
    from analysis.pipeline.result import Result

FEW_CLUSTERS = 40
MAX_LAGS = 10_000


@dataclass(frozen=True)
class Covariance:
    """A subclass's fields, if it has any, are its options, and are stored beside its key."""

    key: ClassVar[str]  # After --se, and in a stored model.
    name: ClassVar[str]
    # Lines that set `covariance`, and `df` if it is not the family's. A robust one has the family's `scores`.
    spelling: ClassVar[Spelling]
    robust: ClassVar[bool] = True  # It does not rest on the model's own account of the errors.
    correlated: ClassVar[bool] = False  # It allows one case's error to go with another's.
    ordered: ClassVar[bool] = False  # Every case needs a place in the model's order.

    def __str__(self) -> str:
        return self.phrase

    @classmethod
    def label(cls) -> str:
        """In the list of choices."""
        return f"Robust ({cls.name})" if cls.robust and not cls.correlated else cls.name

    @property
    def phrase(self) -> str:
        """In the history, and beside the formula."""
        return f"Robust errors ({self.name})" if self.robust else f"{self.name} errors"

    def description(self, fit: "Result") -> str:
        """Completes "Standard errors are …"."""
        return f"robust ({self.name})" if self.robust else "classical"

    def cautions(self, fit: "Result") -> list[str]:
        """Why it may not be trusted on these cases."""
        return []

    def check(self, dataset: Dataset, rows: Ints) -> None:
        """Raises Problem where it cannot be had from these rows."""
        return

    def options(self, fit: "Result") -> dict[str, Expression | float]:
        """For its spelling, which can also name the `time` and the `series`."""
        return {}

    def units(self, fit: "Fit") -> tuple[Ints, Floats | float]:
        """For a sandwich of independent units: each core row's unit, and what its score is multiplied by."""
        return np.arange(len(fit.core)), 1.0

    def matrix(self, fit: "Fit") -> Floats:
        """The covariance of the effects. In their coordinates a sandwich's bread is the identity."""
        meat, scale = np.zeros((fit.solution.rank,) * 2), np.zeros(len(fit.dataset))
        scale[fit.core] = self.units(fit)[1]
        for rows, scores in fit.scores():
            scores *= scale[rows]
            meat += scores @ scores.T
        return meat

    def degrees_of_freedom(self, fit: "Fit") -> float:
        return fit.dispersion_df

    def unjudged(self, fit: "Result") -> "list[Term | None]":
        """The terms whose own error it cannot see. None is the intercept."""
        return []


@dataclass(frozen=True)
class Classical(Covariance):
    key, name, robust = "classical", "Classical", False
    spelling = Spelling("covariance <- vcov(model)", "covariance = model.cov_params()")

    def matrix(self, fit: "Fit") -> Floats:
        return np.eye(fit.solution.rank) * fit.dispersion


@dataclass(frozen=True)
class HC1(Covariance):
    """White's sandwich, scaled by n / (n - p) (Hinkley 1977). It is what Stata calls robust."""

    key, name = "hc1", "HC1"
    spelling = Spelling(
        "covariance <- crossprod(scores) * nobs(model) / df.residual(model)",
        "covariance = scores.T @ scores * model.nobs / model.df_resid",
    )

    def units(self, fit: "Fit") -> tuple[Ints, Floats | float]:
        return np.arange(len(fit.core)), (fit.model.n / fit.model.df_residual) ** 0.5


@dataclass(frozen=True)
class HC3(Covariance):
    """MacKinnon and White (1985)."""

    key, name = "hc3", "HC3"
    spelling = Spelling(
        "scores <- scores / ifelse(leverage < 1 - 1e-10, 1 - leverage, 1)\ncovariance <- crossprod(scores)",
        "scores /= np.where(leverage < 1 - 1e-10, 1 - leverage, 1)[:, None]\ncovariance = scores.T @ scores",
    )

    def units(self, fit: "Fit") -> tuple[Ints, Floats | float]:
        leverage = fit.per_case.leverage[fit.core]
        return np.arange(len(fit.core)), 1 / np.where(leverage < 1, 1 - leverage, 1)


@dataclass(frozen=True)
class Clustered(Covariance):
    by: Expression

    key, name, correlated = "clustered", "Clustered", True
    spelling = Spelling(
        "sums <- rowsum(scores, {by})\ndf <- nrow(sums) - 1\n"
        "# The factor is G / (G - 1), and for least squares also (n - 1) / (n - K).\n"
        "covariance <- crossprod(sums) * {scale}",
        "sums = pd.DataFrame(scores).groupby({by}.to_numpy()).sum().to_numpy()\ndf = len(sums) - 1\n"
        "# The factor is G / (G - 1), and for least squares also (n - 1) / (n - K).\n"
        "covariance = sums.T @ sums * {scale}",
    )

    @property
    def phrase(self) -> str:
        return f"Errors clustered by {display_name(self.by)}"

    def description(self, fit: "Result") -> str:
        return f"clustered by {display_name(self.by)} ({self._clusters(fit).count:,} clusters)"

    def cautions(self, fit: "Result") -> list[str]:
        count = self._clusters(fit).count
        if count >= FEW_CLUSTERS:
            return []
        return [
            f"With only {count} clusters the standard errors may be too small: {FEW_CLUSTERS} would be safer."
        ]

    def check(self, dataset: Dataset, rows: Ints) -> None:
        if not np.ptp(evaluate(self.by, dataset).values[rows]):
            raise Problem(
                f"Every case in the fit has the same {display_name(self.by)}, so there is only one cluster.",
                "Choose other standard errors, or keep more cases.",
            )

    def options(self, fit: "Result") -> dict[str, Expression | float]:
        return {"by": self.by, "scale": self._clusters(fit).scale}

    def units(self, fit: "Fit") -> tuple[Ints, Floats | float]:
        clusters = self._clusters(fit)
        return clusters.codes[fit.core], clusters.scale**0.5

    def matrix(self, fit: "Fit") -> Floats:
        from analysis.engine.clusters import clustered_covariance

        return clustered_covariance(fit, self._clusters(fit))

    def degrees_of_freedom(self, fit: "Fit") -> float:
        return self._clusters(fit).count - 1

    def unjudged(self, fit: "Result") -> "list[Term | None]":
        return self._clusters(fit).nested

    def _clusters(self, fit: "Result") -> "Clusters":
        from analysis.engine.clusters import clusters_of

        return clusters_of(fit, self.by)


@dataclass(frozen=True)
class NeweyWest(Covariance):
    """As sandwich::NeweyWest(prewhite = FALSE, adjust = TRUE), within each series."""

    lags: int | None = None  # None for the rule of thumb.

    key, name, correlated, ordered = "newey-west", "Newey-West", True, True
    spelling = Spelling(
        "series <- rep_len({series}, nrow(scores))\nplace <- order(series, {time})\n"
        "scores <- scores[place, , drop = FALSE]\nseries <- series[place]\ncovariance <- crossprod(scores)\n"
        "for (lag in seq_len(min({lags}, nrow(scores) - 1))) {{\n"
        "  now <- which(tail(series, -lag) == head(series, -lag)) + lag\n"
        "  products <- crossprod(scores[now, , drop = FALSE], scores[now - lag, , drop = FALSE])\n"
        "  covariance <- covariance + (1 - lag / ({lags} + 1)) * (products + t(products))\n}}\n"
        "covariance <- covariance * nobs(model) / df.residual(model)",
        'order = pd.DataFrame({{"series": {series}, "time": {time}}}).reset_index(drop=True)\n'
        'order = order.sort_values(["series", "time"])\n'
        'scores, series = np.asarray(scores)[order.index], order["series"].to_numpy()\n'
        "covariance = scores.T @ scores\nfor lag in range(1, {lags} + 1):\n"
        "    now = np.flatnonzero(series[lag:] == series[:-lag]) + lag\n"
        "    products = scores[now].T @ scores[now - lag]\n"
        "    covariance += (1 - lag / ({lags} + 1)) * (products + products.T)\n"
        "covariance *= model.nobs / model.df_resid",
    )

    def __post_init__(self) -> None:
        if self.lags is not None and not 0 <= self.lags <= MAX_LAGS:
            raise Problem(
                f"Newey-West errors take from 0 to {MAX_LAGS:,} lags.",
                "Leave the number out for the rule of thumb.",
            )

    @property
    def phrase(self) -> str:
        return "Newey-West errors" + ("" if self.lags is None else f", {counted(self.lags, 'lag')}")

    def lags_for(self, fit: "Result") -> int:
        from analysis.engine.newey_west import usual_lags

        return usual_lags(fit) if self.lags is None else self.lags

    def description(self, fit: "Result") -> str:
        rule = " by the rule 4(T/100)^(2/9)" if self.lags is None else ""
        order = f"by {fit.spec.order}" if fit.spec.order else "in the file's order"
        return f"Newey-West ({counted(self.lags_for(fit), 'lag')}{rule}; cases {order})"

    def cautions(self, fit: "Result") -> list[str]:
        from analysis.diagnostics.serial import lasting_correlation
        from analysis.engine.newey_west import series_length

        lags = self.lags_for(fit)
        # With many series, the products of each are averaged, however short it is.
        if 4 * lags > fit.model.n and series_length(fit) * FEW_CLUSTERS > fit.model.n:
            return ["With lags for over a quarter of the cases, the standard errors may be too small."]
        if (correlation := lasting_correlation(fit, lags + 1)) is None:
            return []
        remedy = "cluster them instead" if fit.dataset.panel else "give more lags, or model the waves"
        return [
            f"The residuals still go together at lag {lags + 1} (r {fixed(correlation)}), so the standard "
            f"errors may be too small: {remedy}."
        ]

    def options(self, fit: "Result") -> dict[str, Expression | float]:
        return {"lags": self.lags_for(fit)}

    def matrix(self, fit: "Fit") -> Floats:
        from analysis.engine.newey_west import newey_west_covariance

        return newey_west_covariance(fit, self.lags_for(fit))


# Those that a key alone can choose.
COVARIANCES: dict[str, type[Covariance]] = {kind.key: kind for kind in (Classical, HC1, HC3, NeweyWest)}
