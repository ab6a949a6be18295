"""The candidates of a search, on the one set of cases that all of them have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from analysis.building.circularity import circular_notes
from analysis.dataset import Dataset, Ints
from analysis.diagnostics.separation import separation_of
from analysis.engine.fit import Fit, inside
from analysis.engine.glm import GlmFit
from analysis.engine.glm_summary import with_deviance
from analysis.engine.likelihood import Likelihood
from analysis.engine.newton import least_deviance
from analysis.engine.r_factor import RFactor, Solution
from analysis.engine.summary import f_test, summarise
from analysis.grammar.expression import display_name
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.records import FTest, ModelSummary
from analysis.pipeline.sample import choose_sample
from analysis.search.hierarchy import dependents_of, members, needs_of, recoded_term
from analysis.search.moves import Outcome, after_adding, after_dropping
from analysis.wording.phrases import cases_text, listed
from problems import Problem

MUCH_SMALLER = 0.1  # The share of cases lost to missing values that earns a warning.


@dataclass(frozen=True, eq=False)
class CandidatePool:
    """A subset is an integer whose bits stand for `terms`. Flagged cases stay flagged in every model."""

    full: Fit
    rows: Ints  # The unflagged ones.
    r_factor: RFactor  # Of those rows.
    spans: list[range]  # Each term's columns.
    needs: list[int]
    dependents: list[int]
    forced: int
    shuffled: bool = False  # `r_factor` has another response than `full`, whose errors are all alike.

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.full.spec.terms

    @property
    def everything(self) -> int:
        return (1 << len(self.terms)) - 1

    @cached_property
    def free(self) -> list[int]:
        return list(members(self.everything & ~self.forced))

    def columns(self, subset: int) -> list[int]:
        intercept = [0] if self.full.spec.intercept else []
        return intercept + [j for term in members(subset) for j in self.spans[term]]

    def solve(self, subset: int) -> Solution:
        return self.r_factor.solve(self.columns(subset))

    def outcome(self, subset: int) -> Outcome:
        solution = self.solve(subset)
        return solution.rss, solution.rank

    def outcomes(self, subset: int, terms: Sequence[int], adds: bool) -> list[Outcome]:
        """Of adding or dropping each of some terms."""
        move = after_adding if adds else after_dropping
        return move(self.solve(subset), [self.spans[term] for term in terms])

    def badness(self, misfit: float) -> float:
        """AIC less its penalty and a constant. An exact fit by least squares has none."""
        return self.full.model.n * math.log(misfit) if misfit else -math.inf

    def test(self, smaller: Outcome, larger: Outcome) -> FTest | None:
        df = larger[1] - smaller[1]
        f, p = f_test(abs(smaller[0] - larger[0]), df, min(larger[0], smaller[0]), len(self.rows) - larger[1])
        return None if f is None or p is None else FTest(df, f, p)

    @property
    def most_columns(self) -> int:
        """That a model may have and still be tested."""
        return len(self.rows) if self.full.family.fixes_dispersion else len(self.rows) - 1

    def spec(self, subset: int) -> ModelSpec:
        return replace(self.full.spec, terms=tuple(self.terms[term] for term in members(subset)))

    def summary(self, subset: int) -> ModelSummary:
        sample, core = self.full.sample, self.solve(subset)
        whole = self.full.whole.r_factor.solve(self.columns(subset)) if len(sample.flagged) else core
        return summarise(self.spec(subset), sample, core, whole, len(sample.flagged))

    def cp(self, model: ModelSummary) -> float | None:
        """Mallows (1973), with the error variance of the model that has every candidate."""
        sigma = self.full.model.sigma
        return model.rss / sigma**2 - model.n + 2 * model.rank if sigma else None


class DeviancePool(CandidatePool):
    """Each model needs a fit of its own. Any dispersion is that of the model with every candidate."""

    @cached_property
    def likelihood(self) -> Likelihood:
        assert isinstance(self.full, GlmFit)
        return self.full.likelihood(self.rows)

    @cached_property
    def _known(self) -> dict[int, Outcome]:
        return {}

    def outcome(self, subset: int) -> Outcome:
        if subset not in self._known:
            self._known[subset] = least_deviance(self.likelihood.of_columns(self.columns(subset)))
        return self._known[subset]

    def outcomes(self, subset: int, terms: Sequence[int], adds: bool) -> list[Outcome]:
        return [self.outcome(subset ^ 1 << term) for term in terms]

    def badness(self, misfit: float) -> float:
        return misfit / self.full.dispersion

    def test(self, smaller: Outcome, larger: Outcome) -> FTest | None:
        return self.full.fall_test(smaller[0] - larger[0], larger[1] - smaller[1])

    def summary(self, subset: int) -> ModelSummary:
        """Without a likelihood, AIC and BIC are the deviance over the dispersion, with their penalties."""
        full, (deviance, rank) = self.full, self.outcome(subset)
        rank += len(full.sample.flagged)
        own = replace(full.model, formula=self.spec(subset).formula, all_separated=False)
        if own.aic is None:
            saturated = (deviance - self.badness(deviance)) / 2
        else:
            saturated = (own.misfit + 2 * own.rank - own.aic) / 2
        return with_deviance(own, full.spec.intercept, rank, deviance, saturated)


def make_pool(dataset: Dataset, spec: ModelSpec, forced: Sequence[Term] = ()) -> CandidatePool:
    """The spec's terms are the candidates. The terms that a forced term contains are forced too."""
    full = inside(fit_model(dataset, replace(spec, terms=(*spec.terms, *forced))))
    if term := recoded_term(full):
        raise Problem(
            f"The columns of {term.name} depend on which other terms are in, so it cannot move as a whole.",
            "Offer the terms that it contains as well." if spec.intercept else "Search with an intercept.",
        )
    terms, sample = full.spec.terms, full.sample
    needs, staying = needs_of(terms), 0
    for index in map(terms.index, forced):
        staying |= 1 << index | needs[index]
    if staying.bit_count() == len(terms):
        raise Problem("There is nothing to search among.", "Offer at least one term that need not stay.")
    rows, r_factor = full.core, full.solution.r_factor
    if len(full.indicated) < len(sample.flagged):
        rows = np.setdiff1d(sample.rows, sample.flagged, assume_unique=True)
        r_factor = full.matrix.factor(rows)
    spans = [full.encoding.spans[term] for term in terms]
    if isinstance(full, GlmFit) and not full.dispersion > 0:
        raise Problem(
            "The model with every candidate fits exactly, so there is no dispersion to judge the others by.",
            "Offer fewer candidates.",
        )
    kind = DeviancePool if isinstance(full, GlmFit) else CandidatePool
    return kind(full, rows, r_factor, spans, needs, dependents_of(needs), staying)


def pool_warnings(pool: CandidatePool) -> list[str]:
    full, warnings = pool.full, circular_notes(pool.full.spec)
    possible = choose_sample(full.dataset, pool.spec(pool.forced)).rows
    if full.model.n < (1 - MUCH_SMALLER) * len(possible):
        gaps = {
            display_name(variable): int(column.missing[possible].sum())
            for variable, column in full.sample.variables.items()
            if column.missing is not None
        }
        worst = sorted(filter(gaps.__getitem__, gaps), key=lambda name: -gaps[name])[:3]
        blamed = ", ".join(f"{name} is missing in {gaps[name]:,}" for name in worst)
        warnings.append(
            f"Missing values leave only {full.model.n:,} of {cases_text(len(possible))}: {blamed}. "
            f"Consider searching without {worst[0]}."
        )
    if separation := separation_of(full):
        warnings.append(f"With every candidate in: {separation.headline}")
    if not full.model.df_residual and not full.family.fixes_dispersion:
        warnings.append(
            "There are as many candidate coefficients as cases, or more, so Cp is undefined and a close "
            "fit means little."
        )
    elif aliases := full.structure.aliases:
        names = [full.encoding.columns[index].name for index in aliases]
        warnings.append(
            f"Some columns are constant or duplicate other candidates ({listed(names)}), so models may tie."
        )
    return warnings
