"""Edits that build terms, or change the form of a variable wherever it stands."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.building.forms import (
    Power,
    centre_of,
    centred,
    form_in,
    is_filled,
    powers_in,
    uncentred,
    with_filling,
)
from analysis.dataset import Dataset, Floats
from analysis.grammar.expression import (
    Constant,
    Expression,
    call,
    calls_in,
    columns_in,
    display_name,
    formula_text,
)
from analysis.grammar.formula import CATEGORISING, parse_variable
from analysis.grammar.functions.shapes import without_indicator
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import evaluate
from analysis.model.edits import AddTerms, Edit, SetResponse
from analysis.model.spec import Baseline, ModelSpec, Term
from analysis.pipeline.sample import choose_sample
from analysis.wording.numerals import typed_number
from problems import Problem

HIGHEST_DEGREE = 6


def substituted(spec: ModelSpec, changes: Mapping[Expression, Expression | None]) -> ModelSpec:
    """Replaces predictors in every term. None drops a predictor's terms."""
    after = [new for variable in spec.predictors if (new := changes.get(variable, variable))]
    if twice := [new for new in changes.values() if new and after.count(new) > 1]:
        raise Problem(f"{twice[0]} is in the model already.", "Drop that term first.")
    if spec.response in after:
        raise Problem("The response cannot also be a predictor.", "Choose another form.")
    terms = [
        Term(tuple(changes.get(variable) or variable for variable in term.variables))
        for term in spec.terms
        if all(changes.get(variable, variable) for variable in term.variables)
    ]
    return replace(spec, terms=tuple(terms))


def _values_used(spec: ModelSpec, dataset: Dataset, variable: Expression) -> Floats:
    values = numbers_of(without_indicator(evaluate(variable, dataset)))[choose_sample(dataset, spec).rows]
    present: Floats = values[~np.isnan(values)]
    return present


def rounded_mean(values: Floats) -> float:
    """To the second digit of the spread: short to read, and near enough to centre on."""
    spread = float(values.std()) if len(values) else 0.0
    return round(float(values.mean()), 1 - math.floor(math.log10(spread))) if 0 < spread < math.inf else 0.0


def _distinct(values: Floats) -> int:
    """Counted no further than any polynomial needs."""
    few = len(np.unique(values[:1000]))
    return few if few > HIGHEST_DEGREE else len(np.unique(values))


@dataclass(frozen=True)
class ChangeForm(Edit):
    """Puts a new form of a predictor in place of the old in every term, powers included, or else adds it."""

    form: str
    variable: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        new, base = parse_variable(self.form, dataset), parse_variable(self.variable, dataset)
        if (old := form_in(spec, base)) is None:
            return AddTerms(formula_text(new)).apply(spec, dataset)
        if is_filled(old) and not is_filled(new):
            new = with_filling(new, base, True)
        if old == new:
            return spec
        changes: dict[Expression, Expression | None] = {old: new}
        for variable, power in powers_in(spec, old).items():
            if any(own.function in (*CATEGORISING, "ns", "poly") for own in calls_in(new)):
                changes[variable] = None  # That makes its own curve.
            else:
                centre = power.centre and rounded_mean(_values_used(spec, dataset, new))
                changes[variable] = Power(uncentred(new), power.degree, centre).variable
        return substituted(spec, changes)


def with_baseline(spec: ModelSpec, baseline: Baseline) -> ModelSpec:
    baselines = {own.category: own for own in (*spec.baselines, baseline)}
    return replace(spec, baselines=tuple(baselines.values()))


@dataclass(frozen=True)
class SetBaseline(Edit):
    variable: str
    level: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        baseline = Baseline(parse_variable(self.variable, dataset), self.level)
        baseline.applied_to(dataset)
        return with_baseline(spec, baseline)


@dataclass(frozen=True)
class AddInteraction(Edit):
    """With its main effects and every lower interaction."""

    variables: tuple[str, ...] = ()
    centred: bool = False

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        chosen = [parse_variable(text, dataset) for text in self.variables if text]
        if len(chosen) < 2 or len(set(chosen)) < len(chosen):
            raise Problem(
                "An interaction needs different variables.", "For a variable times itself, add a power."
            )
        ordered = [variable for variable in dict.fromkeys([*spec.predictors, *chosen]) if variable in chosen]
        spec = AddTerms(" * ".join(map(formula_text, ordered))).apply(spec, dataset)
        return centred_on_mean(spec, dataset, chosen) if self.centred else spec


def centred_on_mean(spec: ModelSpec, dataset: Dataset, variables: Iterable[Expression]) -> ModelSpec:
    """In every term, powers too, so that each lower term is read at the means of the others.

    A category, a spline and a number with two values stay as they are.
    """
    sample, changes = choose_sample(dataset, spec), dict[Expression, Expression]()
    for variable in variables:
        column = sample.variables[variable]
        if column.is_one_number and _distinct(values := column.values[sample.rows]) > 2:
            centre = centre_of(variable) or rounded_mean(values)
            changes[variable] = centred(uncentred(variable), centre)
            changes |= {
                old: replace(own, centre=centre).variable for old, own in powers_in(spec, variable).items()
            }
    return substituted(spec, changes)


@dataclass(frozen=True)
class SetPolynomial(Edit):
    """Gives a variable every power up to a degree, and none above it."""

    variable: str
    degree: int = 2
    centred: bool = False

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        base = parse_variable(self.variable, dataset)
        if not 1 <= self.degree <= HIGHEST_DEGREE:
            raise Problem(f"The degree runs from 1 to {HIGHEST_DEGREE}.", "Try the ladder of powers instead.")
        spec = AddTerms(formula_text(base)).apply(spec, dataset)
        values = _values_used(spec, dataset, base)
        if self.degree > 1 and (count := _distinct(values)) <= self.degree:
            raise Problem(
                f"{display_name(base)} has only {count} different values among these cases.",
                f"A power of {self.degree} needs at least {self.degree + 1}.",
            )
        return _with_powers(spec, base, self.degree, rounded_mean(values) if self.centred else 0.0)


def _with_powers(spec: ModelSpec, base: Expression, degree: int, centre: float) -> ModelSpec:
    """One centre serves all the powers; mixed centres would fit the same curve less legibly."""
    centre = centre_of(base) or centre
    wanted = {own: Power(uncentred(base), own, centre).variable for own in range(2, degree + 1)}
    spec = substituted(spec, {old: wanted.get(power.degree) for old, power in powers_in(spec, base).items()})
    return replace(spec, terms=spec.terms + tuple(Term((variable,)) for variable in wanted.values()))


@dataclass(frozen=True)
class CompleteSecondOrder(Edit):
    """The interaction of every pair, and the square of each number that has more than two values."""

    variables: tuple[str, ...] = ()
    centred: bool = False

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        chosen = list(dict.fromkeys(parse_variable(text, dataset) for text in self.variables))
        if not chosen:
            raise Problem("No variable is ticked.", "Tick those that should curve and interact.")
        main = " + ".join(map(formula_text, chosen))
        spec = AddTerms(f"({main})^2" if len(chosen) > 1 else main).apply(spec, dataset)
        sample = choose_sample(dataset, spec)
        for variable in chosen:
            column = sample.variables[variable]
            if column.is_one_number and _distinct(column.values[sample.rows]) > 2:
                degree = max([2, *(power.degree for power in powers_in(spec, variable).values())])
                spec = _with_powers(spec, variable, degree, 0.0)
        return centred_on_mean(spec, dataset, chosen) if self.centred else spec


@dataclass(frozen=True)
class Derive(Edit):
    """Arithmetic on two operands. An empty one stands for the number beside it."""

    left: str = ""
    operator: Literal["/", "*", "+", "-", "^"] = "/"
    right: str = ""
    left_number: str = "1"
    right_number: str = "1"
    role: Literal["predictor", "response", "weights"] = "predictor"

    def variable(self, dataset: Dataset) -> Expression:
        sides = [(self.left, self.left_number), (self.right, self.right_number)]
        operands = (
            parse_variable(text, dataset)
            if text
            else Constant(typed_number(number, "The operation", dataset.provenance.decimal))
            for text, number in sides
        )
        derived = call(self.operator, *operands)
        if not columns_in(derived):
            raise Problem("Both sides are numbers.", "Choose a variable for at least one of them.")
        return derived

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        derived = self.variable(dataset)
        if self.role == "weights":
            return replace(spec, weights=derived)
        return (SetResponse if self.role == "response" else AddTerms)(formula_text(derived)).apply(
            spec, dataset
        )


@dataclass(frozen=True)
class ReexpressResponse(Edit):
    """Unlike choosing another response, it leaves the terms alone."""

    form: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        return substituted(replace(spec, response=parse_variable(self.form, dataset)), {})


@dataclass(frozen=True)
class SetOptions(Edit):
    """None leaves an option as it is. Empty weights are no weights."""

    weights: str | None = None
    intercept: bool | None = None
    coding: Literal["treatment", "sum"] | None = None
    confidence: float | None = None
    alternative: Literal["two-sided", "greater", "less"] | None = None

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        if self.confidence is not None and not 0.5 <= self.confidence <= 0.9999:
            raise Problem("The confidence level runs from 50% to 99.99%.", "The usual choice is 95%.")
        given = {name: value for name, value in vars(self).items() if value is not None}
        if "weights" in given:
            given["weights"] = parse_variable(self.weights, dataset) if self.weights else None
        return replace(spec, **given)
