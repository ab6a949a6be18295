"""The sound model that lies nearest, found before any remedy is offered.

Each remedy is a step towards it, so that one cannot undo another, and following them comes to an end.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from analysis.building.forms import base_of, on_rung
from analysis.findings.shape import Lack, column_charge, lacks_in, score, with_best_curve
from analysis.findings.spread import evened, given_weights
from analysis.findings.tails import Tails, tails_of, without_outliers
from analysis.findings.trial import Trial, rung_of
from analysis.grammar.expression import Expression, Name, columns_in
from analysis.lags import has_lagged_response
from analysis.pipeline.features import Feature
from problems import Problem

DECISIVE = 0.5  # A gain for each case that makes prediction intervals a fifth narrower.
MAX_CHANGES, MANY_SLOPES = 6, 6
MIN_GAIN, PLAIN_GAIN = 3.0, 20.0  # In twice the log likelihood, after the charges.
DOUBT = 4.0  # A further charge for each outlier, where a wide end would explain it too.
MIN_SLACK = 0.15  # One less the leverage.
MIN_UNMET_SHARE = 0.03  # A slighter bend that no curve is worth adding for is not worth a word.
# For each scale of the response, what it is charged for being harder to read, in columns.
SCALES = {1.0: 0.0, 0.0: 0.0, 0.5: 1.5, -1.0: 2.5}
# Cases times the square of the columns. Past this there is time for fewer changes and scales.
LARGE = 600_000


@dataclass(frozen=True, eq=False)
class Plan:
    start: Trial
    end: Trial
    lacks: tuple[Lack, ...] = ()  # Those that it meets.
    unmet: Lack | None = None

    @property
    def reweighted(self) -> bool:
        return self.end.spec.weights != self.start.study.fit.spec.weights

    @cached_property
    def tails(self) -> Tails:
        return tails_of(self.end.standardized[self.end.judged])

    @property
    def weighted(self) -> bool:
        return self.end.spec.weights != given_weights(self.start.study.fit.spec)

    @cached_property
    def burden(self) -> int:
        """What it adds for a reader to take in. Putting a log in a predictor's place adds nothing."""
        added = sum(not (lack.curve and lack.curve.is_line) for lack in self.lacks)
        crossed = (lack.term_in(self.end.spec) for lack in self.lacks if lack.kind == "non-parallel")
        added += sum(len(self.end.study.columns_of(term)) > MANY_SLOPES for term in crossed)
        return added + self.weighted + (self.unmet is not None)


def _score(trial: Trial) -> float:
    """With a charge for each predictor that the weights follow."""
    weights = trial.spec.weights
    followed = len(columns_in(weights)) if weights and weights != given_weights(trial.spec) else 0
    return score(trial) + (min(followed, 3) + bool(followed)) * column_charge(len(trial.kept))


def _settled(trial: Trial) -> Trial:
    """With its spread and its outliers allowed for. A wide end can pass for outliers, so each goes first."""
    if not trial.study.fit.supports(Feature.NORMAL_ERRORS):
        return trial
    whole = trial.keeping(np.ones(len(trial.kept), bool))
    trimmed = without_outliers(whole)
    options = []
    for start in dict.fromkeys([trimmed, whole]):
        even = evened(start)
        options.append(trimmed if even.spec.weights == trimmed.spec.weights else without_outliers(even))
    return min(options, key=lambda own: _score(own) + DOUBT * (len(own.kept) - own.count))


def _gain(before: Trial, after: Trial) -> float:
    """With the likelihood discounted where errors go together."""
    inflation = after.study.inflation((after.fitted - before.fitted) * after.roots, after.residual)
    fall = before.misfit - after.misfit
    return _score(before) - _score(after) - max(fall, 0.0) * (1 - 1 / inflation)


def _met(trial: Trial, lack: Lack) -> tuple[Lack, Trial]:
    if lack.kind == "bend":
        return with_best_curve(trial, lack)
    return lack, trial.with_terms_of(lack.met_in(trial.spec))


def _absorbs_outlier(before: Trial, after: Trial) -> bool:
    """A curve can be bent through one far case, such as a typing error, but that is no evidence of a bend."""
    aside = ~before.kept & after.kept
    return bool(((after.slack[aside] < MIN_SLACK) | ~after.judged[aside]).any())


def plan_from(start: Trial, seasons: list[Expression], most: int = MAX_CHANGES) -> Plan:
    """On the response's present scale: the change that gains most, until none is needed."""
    end, met = _settled(start), dict[object, Lack]()
    left: list[Lack] = []
    for _ in range(most if _is_small(start) else min(most, 2)):
        left = lacks_in(end, seasons)
        suspects = [(end, lack) for lack in left if lack.subjects][:2]
        if not suspects and (end.count < len(end.kept) or end.spec.weights != start.spec.weights):
            # What was set aside, or given little weight, may be the end of a bend.
            bare = end.weighted(start.spec.weights).keeping(start.kept)
            suspects = [(bare, lack) for lack in lacks_in(bare, seasons) if lack.subjects][:1]
        options = []
        for trial, suspect in suspects:
            with suppress(Problem):
                lack, tried = _met(trial, suspect)
                if tried.spec.terms != end.spec.terms and not _absorbs_outlier(end, tried):
                    options.append((_gain(trial, tried), lack, tried))
        if not options:
            break
        gain, lack, tried = max(options, key=lambda option: option[0])
        # Weights that had followed the misfit may go with it, so a plain gain under them is enough.
        plain = gain > PLAIN_GAIN and suspects[0][0] is end
        if _gain(end, tried := _settled(tried)) < MIN_GAIN and not plain:
            break
        first = met.get(lack.key, lack)
        end, met[lack.key], left = tried, replace(first, curve=lack.curve), []
    unmet = (
        lack for lack in left if lack.kind == "bend" and lack.share >= MIN_UNMET_SHARE and lack.p < 0.001
    )
    # Where errors run in waves, a bend that no curve is worth adding for is one of those waves.
    steady = start.study.sequence is None and not has_lagged_response(start.spec)
    plan = Plan(start, end, tuple(met.values()), next(unmet, None) if steady else None)
    return _pruned(plan) if len(met) > 1 or (met and plan.reweighted) else plan


def _pruned(plan: Plan) -> Plan:
    """A change that was chosen early may have stood in for a later one."""
    end, lacks = plan.end, list(plan.lacks)
    for lack in plan.lacks:
        others, spec = [own for own in lacks if own.key != lack.key], plan.start.spec
        with suppress(Problem):
            for other in others:
                spec = other.met_in(spec)
            without = end.with_terms_of(spec)
            again, tried = _met(without, lack)
            if _gain(without, tried) < MIN_GAIN:
                end, lacks = without, others
            else:
                end, lacks = tried, [again if own.key == lack.key else own for own in lacks]
    changed = set(end.spec.terms) != set(plan.end.spec.terms)
    return replace(plan, end=_settled(end) if changed else plan.end, lacks=tuple(lacks))


def _is_small(trial: Trial) -> bool:
    return trial.design.size * len(trial.design) <= LARGE


def _is_sounder(other: Plan, plan: Plan) -> bool:
    """A scale that makes nothing simpler must gain much, and by mending the spread or the tails."""
    count = len(plan.end.kept)
    gain = (_score(plan.end) - _score(other.end)) / other.end.tail_weight
    if other.burden < plan.burden or gain > DECISIVE * count:
        return True
    chosen = not isinstance(plan.end.spec.response, Name)  # The user, or an earlier remedy, chose its scale.
    if other.burden > plan.burden or chosen or gain < max(10.0, 0.04 * count):
        return False
    mended = plan.tails.skewed() and not (other.tails.skewed(2.0, 0.3) or other.tails.heavy())
    return plan.weighted or mended


def rescaled(plan: Plan, seasons: list[Expression]) -> Plan | None:
    """The plan on another scale of the response, if that ends in a likelier model, and one as simple."""
    start, study = plan.start, plan.start.study
    spec, count = start.spec, len(start.kept)
    assert spec.response
    present, base = rung_of(spec.response), base_of(spec.response)
    troubled = plan.lacks or plan.unmet or plan.reweighted or plan.tails.skewed()
    if (
        not (troubled and spec.intercept and study.fit.supports(Feature.NORMAL_ERRORS))
        or present is None
        or spec.offsets
        or has_lagged_response(spec)
        or study.column(base).kind != "number"
    ):
        return None
    low, charge = study.limits(base)[0], column_charge(count)
    best, least = None, _score(plan.end) + charge * (plan.burden + SCALES.get(present, 0.0))
    beyond = False
    for power, oddness in list(SCALES.items())[: None if _is_small(start) else 2]:
        if power == present or not (low > 0 or power == 1 or (low == 0 and power == 0.5)):
            continue
        if power == -1 and present != 0 and not beyond:
            continue  # It lies beyond the log, which was far worse.
        with suppress(Problem):
            trial = start.with_response(on_rung(base, power)).weighted(given_weights(spec))
            other = plan_from(trial, seasons, min(len(plan.lacks) + 2, MAX_CHANGES))
            beyond = beyond or (power == 0 and _score(other.end) < _score(plan.end) + 2 * charge)
            own = _score(other.end) + charge * (other.burden + oddness)
            if own < least - 2 and other.end.testable and _is_sounder(other, plan):
                best, least = other, own
    return best
