"""The edit that chooses the standard errors."""

from dataclasses import dataclass, replace

from analysis.dataset import Dataset
from analysis.grammar.expression import Name
from analysis.grammar.formula import parse_variable
from analysis.model.edits import Edit
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import COVARIANCES, HC1, Classical, Clustered, Covariance, NeweyWest
from problems import Problem


@dataclass(frozen=True)
class SetErrors(Edit):
    """Clusters or lags alone say which kind is meant."""

    kind: str = ""  # A key of COVARIANCES.
    cluster: str = ""  # A column, or a variable as in a formula.
    lags: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        return replace(spec, covariance=self._covariance(dataset))

    def _covariance(self, dataset: Dataset) -> Covariance:
        kind, lags = self.kind, self.lags.strip()
        if kind and kind not in COVARIANCES:
            raise Problem(f"There are no “{kind}” standard errors.", f"Choose from {', '.join(COVARIANCES)}.")
        if lags and (self.cluster or kind not in ("", NeweyWest.key)):
            raise Problem("Only Newey-West errors have lags.", "Leave out the lags, or choose those errors.")
        if self.cluster:
            if kind not in ("", HC1.key):  # Clustered errors are HC1's, summed within each cluster.
                raise Problem(
                    f"{COVARIANCES[kind].name} errors cannot be clustered.", "Choose one of the two."
                )
            plain = self.cluster in dataset.columns
            return Clustered(Name(self.cluster) if plain else parse_variable(self.cluster, dataset))
        if lags:
            if not (lags.isdecimal() and len(lags) < 10):
                raise Problem(f"“{lags[:20]}” is not a number of lags.", "Give a whole number, such as 4.")
            return NeweyWest(int(lags))
        return COVARIANCES[kind or Classical.key]()
