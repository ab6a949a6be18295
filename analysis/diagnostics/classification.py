"""How well predicted probabilities tell events from the rest: the ROC curve, and one threshold's table."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Floats
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.result import Result, per_fit
from analysis.wording.numerals import typed_number
from problems import Problem


@dataclass(frozen=True)
class Confusion:
    """Counts of cases or, with weights, of trials."""

    true_positive: float
    false_positive: float
    false_negative: float
    true_negative: float

    @property
    def sensitivity(self) -> float:
        return self.true_positive / (self.true_positive + self.false_negative)

    @property
    def specificity(self) -> float:
        return self.true_negative / (self.true_negative + self.false_positive)

    @property
    def precision(self) -> float | None:
        called = self.true_positive + self.false_positive
        return self.true_positive / called if called else None

    @property
    def total(self) -> float:
        return self.true_positive + self.false_positive + self.false_negative + self.true_negative

    @property
    def accuracy(self) -> float:
        return (self.true_positive + self.true_negative) / self.total

    @property
    def commoner(self) -> float:
        """The accuracy of always naming the commoner outcome."""
        share = (self.true_positive + self.false_negative) / self.total
        return max(share, 1 - share)


@dataclass(frozen=True, eq=False)
class Roc:
    """At each threshold, from the highest down, the events and others that reach it. It starts at none."""

    thresholds: Floats
    events: Floats
    others: Floats

    @property
    def area(self) -> float:
        """The chance that an event has a higher probability than a non-event, with ties counting half."""
        return float(np.trapezoid(self.events / self.events[-1], self.others / self.others[-1]))

    def at(self, threshold: float) -> Confusion:
        place = int(np.searchsorted(-self.thresholds, -threshold, side="right")) - 1
        hits, alarms = float(self.events[place]), float(self.others[place])
        return Confusion(hits, alarms, float(self.events[-1]) - hits, float(self.others[-1]) - alarms)


def typed_threshold(text: str) -> float:
    threshold = typed_number(text, "The threshold")
    if not 0 <= threshold <= 1:
        raise Problem("The threshold is a probability, from 0 to 1.", "The usual one is 0.5.")
    return threshold


def roc_curve(response: Floats, predicted: Floats, weights: Floats | None = None) -> Roc | None:
    """None unless there are both events and others."""
    predicted = predicted.round(12)  # Cases with the same predictors must tie.
    order = np.argsort(-predicted)
    ranked, own = predicted[order], 1.0 if weights is None else weights[order]
    ends = np.flatnonzero(np.diff(ranked, append=-np.inf))
    events, others = (np.cumsum(own * share)[ends] for share in (response[order], 1 - response[order]))
    if not (len(ends) and events[-1] and others[-1]):
        return None
    return Roc(np.append(np.inf, ranked[ends]), np.append(0.0, events), np.append(0.0, others))


@needs(Feature.PROBABILITIES)
@per_fit
def roc_of(fit: Result) -> Roc:
    """On the unflagged cases that it was fitted to, which flatters it."""
    rows = fit.core
    curve = roc_curve(fit.sample.response[rows], fit.per_case.fitted[rows], fit.sample.weights_of(rows))
    if curve is None:
        raise Problem("The unflagged cases all have the same response.", "So there is nothing to tell apart.")
    return curve
