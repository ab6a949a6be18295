"""Separation in words: which terms predict which cases perfectly."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Ints, sampled_rows
from analysis.engine.fit import Fit, analysis
from analysis.engine.glm import GlmFit
from analysis.engine.newton import ENOUGH_FOR_DEVIANCE, NoConvergence, maximise
from analysis.grammar.expression import Expression, display_name
from analysis.model.spec import Term
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result, per_fit
from analysis.wording.phrases import cases_text, listed

MAX_TERMS_TRIED, MAX_COLUMNS_TRIED, MAX_CASES_TRIED = 20, 100, 2_000
MAX_NAMED_CASES = 8


@dataclass(frozen=True)
class Separation:
    terms: list[Term]  # Enough of them to separate the cases, with none to spare.
    headline: str
    cases: str  # A sentence that names them.
    consequence: str

    @property
    def text(self) -> str:
        return f"{self.headline} {self.cases} {self.consequence}"


@analysis(compact=True)
@per_fit
def separation_of(fit: Fit) -> Separation | None:
    if not isinstance(fit, GlmFit) or not len(rows := fit.separated):
        return None
    found, whole = _responsible(fit), fit.model.all_separated
    terms = [term for term in found if not any(term.members < other.members for other in found)]
    names = listed([term.name for term in terms]) or "the intercept"
    verb = "together predict" if len(terms) > 1 else "predicts"
    headline = f"Separation: {names} {verb} {'every case' if whole else cases_text(len(rows))} perfectly."
    if whole:
        cases = f"That is all {len(rows):,}{' unflagged cases' if len(fit.indicated) else ' of them'}."
        return Separation(terms, headline, cases, "No coefficient has a finite estimate.")
    infinite = [fit.encoding.columns[column].name for column in fit.infinite]
    consequence = (
        f"So {listed(infinite, 4)} {'has' if len(infinite) == 1 else 'have'} no finite estimate, "
        f"and any others rest on the other {cases_text(len(fit.core) - len(rows))}."
    )
    for variable in (term.variables[0] for term in terms if len(term.variables) == 1):
        if _has_lost_its_baseline(fit, variable):
            consequence += (
                f" With another baseline, the unseparated levels of {display_name(variable)} can be compared."
            )
    return Separation(terms, headline, _cases_sentence(fit, rows, terms), consequence)


def _has_lost_its_baseline(fit: Result, variable: Expression) -> bool:
    """Whether the baseline of a category is separated, and two other levels, at least, are not."""
    encoding = fit.encoding
    if variable not in encoding.levels or fit.spec.coding == "sum":
        return False
    column = fit.sample.variables[variable]
    left = np.unique(column.values[np.setdiff1d(fit.core, fit.separated, assume_unique=True)])
    baseline = column.levels.index(encoding.baselines[variable])
    return encoding.contrasted(Term((variable,)), variable) and len(left) > 1 and baseline not in left


def _cases_sentence(fit: Result, rows: Ints, terms: list[Term]) -> str:
    some = rows[:MAX_NAMED_CASES]
    names = fit.dataset.labels(some) if fit.dataset.label else [*map(str, fit.dataset.cases[some].tolist())]
    sentence = listed(names, MAX_NAMED_CASES, len(rows))
    if not fit.dataset.label:
        sentence = f"{'Cases' if len(rows) > 1 else 'Case'} {sentence}"
    variables = [variable for term in terms for variable in term.variables]
    if len(variables) == 1 and variables[0] in fit.encoding.levels:
        column = fit.sample.variables[variables[0]]
        levels = [column.levels[code] for code in np.unique(column.values[rows]).tolist()]
        sentence += f", with {column.name} {listed(levels, 4)},"
    response, has = fit.sample.response[rows], "all have" if len(rows) > 1 else "has"
    if response.min() < response.max():
        return f"{sentence} are the ones."
    if not fit.sample.yes_or_no:
        return f"{sentence} {has} a response of {response[0]:g}."
    if response[0]:
        return f"{sentence} {has} {event_text(fit.sample.outcome)}."
    return (
        f"{sentence} {'never have' if len(rows) > 1 else 'does not have'} {event_text(fit.sample.outcome)}."
    )


def _responsible(fit: GlmFit) -> list[Term]:
    """One term if any will do, or else what is left after dropping each that can be spared."""
    encoding = fit.encoding
    terms = [*dict.fromkeys(term for column in fit.infinite if (term := encoding.columns[column].term))]
    if not 1 < len(terms) <= MAX_TERMS_TRIED or len(encoding.columns) > MAX_COLUMNS_TRIED:
        return terms
    separated = sampled_rows(fit.separated, MAX_CASES_TRIED)
    rows = np.union1d(separated, sampled_rows(fit.core, MAX_CASES_TRIED))
    likelihood, places = fit.likelihood(rows), np.searchsorted(rows, separated)

    def suffice(some: list[Term]) -> bool:
        columns = encoding.columns_of([None, *some] if fit.spec.intercept else some)
        try:
            last = maximise(likelihood.of_columns(columns), tolerance=ENOUGH_FOR_DEVIANCE)
        except NoConvergence:
            return False
        return bool(last.separated[places].all())

    if fit.spec.intercept and suffice([]):
        return []
    if alone := next((term for term in terms if suffice([term])), None):
        return [alone]
    for term in terms[::-1]:
        if len(terms) > 2 and suffice(others := [other for other in terms if other != term]):
            terms = others
    return terms
