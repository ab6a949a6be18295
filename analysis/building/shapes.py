"""Edits that give a predictor a shape, fill its gaps, or build terms from time."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.building.edits import ChangeForm, SetPolynomial, centred_on_mean, substituted, with_baseline
from analysis.building.forms import form_in, unshaped, with_filling
from analysis.dataset import Column, Dataset, Floats, sampled_rows
from analysis.grammar.expression import LIST, Expression, Name, call, formula_text
from analysis.grammar.formula import parse_variable
from analysis.grammar.functions.dates import DAYS_IN
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import evaluate
from analysis.model.edits import AddTerms, Edit
from analysis.model.spec import Baseline, ModelSpec
from analysis.pipeline.sample import choose_sample
from analysis.preparation.edits import SetOrder
from analysis.preparation.prepared import prepared
from analysis.wording.numerals import typed_number
from problems import Problem

RARE_SHARE = 0.1  # Of the commonest level's cases.
Shape = Literal["line", "powers", "spline", "bins", "levels"]


@dataclass(frozen=True)
class TickColumn(Edit):
    """Adds a column. Against a first level that is rare, every other would look different or none would."""

    column: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        name, column = Name(self.column), dataset.column(self.column)
        spec = AddTerms(str(name)).apply(spec, dataset)
        if (
            column.kind != "category"
            or name in spec.baseline_levels
            or not spec.response
            or spec.coding == "sum"
        ):
            return spec
        counts = np.bincount(column.values[choose_sample(dataset, spec).rows])
        if counts.any() and counts[counts > 0][0] < RARE_SHARE * counts.max():
            return with_baseline(spec, Baseline(name, column.levels[counts.argmax()]))
        return spec


def plain_form(spec: ModelSpec, base: Expression) -> Expression:
    """The number under a variable's present shape, scale and filling: itself, or its log, say."""
    return unshaped(with_filling(form_in(spec, base) or base, base, False))


@dataclass(frozen=True)
class Reshape(Edit):
    """Puts a number in the model in a shape, in place of any other. It keeps its rung and its filling."""

    variable: str
    shape: Shape = "line"
    scaling: Literal["none", "centred", "standardized"] = "none"  # Of a line.
    degree: int = 2
    centred: bool = False  # The powers.
    df: int = 4
    breaks: str = ""  # Between the bins.

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        base = parse_variable(self.variable, dataset)
        plain = form = plain_form(spec, base)
        if self.shape == "spline":
            form = call("ns", plain, float(self.df))
        elif self.shape == "bins":
            form = call("cut", base, call(LIST, -math.inf, *self._breaks(dataset), math.inf))
        elif self.shape == "levels":
            form = call("factor", base)
        spec = ChangeForm(str(form), str(base)).apply(spec, dataset)
        if self.shape not in ("line", "powers"):
            return spec
        degree = self.degree if self.shape == "powers" else 1
        present = form_in(spec, base) or plain
        spec = SetPolynomial(str(present), degree, self.centred).apply(spec, dataset)
        if self.shape == "powers" or self.scaling == "none":
            return spec
        if self.scaling == "centred":
            return centred_on_mean(spec, dataset, [present])
        return substituted(spec, {present: call("scale", present)})

    def _breaks(self, dataset: Dataset) -> list[float]:
        """A comma parts them only where no space does, so that 1,5 2,5 are two numbers."""
        text = self.breaks.strip()
        parts = re.split(r"[,;]?\s+|;" if re.search(r"[\s;]", text) else ",", text)
        if not (
            breaks := {typed_number(part, "A break", dataset.provenance.decimal) for part in parts if part}
        ):
            raise Problem("There is no break.", "Give the values between the bins, such as 10, 20, 50.")
        return sorted(breaks)


def usual_breaks(variable: Expression, dataset: Dataset) -> list[float]:
    """The quartiles, rounded."""
    values: Floats = numbers_of(evaluate(variable, dataset))
    values = values[sampled_rows(np.flatnonzero(~np.isnan(values)), 100_000)]
    if not len(values) or values.min() == values.max():
        return []
    quartiles = np.quantile(values, [0.25, 0.5, 0.75], method="lower")
    digits = 1 - math.floor(math.log10(np.ptp(quartiles) or np.ptp(values)))
    return sorted({own for own in np.round(quartiles, digits).tolist() if own < values.max()})


@dataclass(frozen=True)
class SetFilling(Edit):
    """Keeps the cases in which a predictor is missing, or lets them go again. It adds one that is not in."""

    column: str
    filled: bool = True

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        base = Name(dataset.column(self.column).name)
        if self.filled and not any(self.column in term.columns for term in spec.terms):
            spec = TickColumn(self.column).apply(spec, dataset)
        forms = {variable: with_filling(variable, base, self.filled) for variable in spec.predictors}
        changes = {old: new for old, new in forms.items() if new != old}
        for old, level in spec.baseline_levels.items():
            if old in changes:
                spec = with_baseline(spec, Baseline(changes[old], level))
        return substituted(spec, changes)


def trend_in(column: Column) -> Expression:
    """In the longest unit of which the dates span at least two."""
    span = np.fmax.reduce(column.values) - np.fmin.reduce(column.values)
    unit = next((unit for unit in ("year", "month", "day") if span >= 1.99 * DAYS_IN[unit]), "hour")
    return call("trend", Name(column.name), unit)


def has_season(column: Column, function: str) -> bool:
    """Whether the dates are fine enough for it, and come round to it again."""
    days = np.unique(column.values[sampled_rows(np.flatnonzero(~np.isnan(column.values)), 5000)])
    if len(days) < 2:
        return False
    step, cycle = {"weekday": (6, 7), "month": (62, 365), "quarter": (184, 365)}[function]
    return bool(np.diff(days).min() <= step and np.ptp(days) >= cycle)


@dataclass(frozen=True)
class AddLag(Edit):
    """With the order that it follows. The change in the response becomes the response."""

    variable: str
    periods: int = 1
    function: Literal["lag", "diff"] = "lag"
    time: str = ""
    panel: str = ""

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        spec = SetOrder(self.time, self.panel).apply(spec, dataset)
        dataset = prepared(dataset, spec)
        variable = parse_variable(self.variable, dataset)
        made = call(self.function, variable, float(self.periods))
        if self.function == "diff" and variable == spec.response:
            return replace(spec, response=made)
        return AddTerms(formula_text(made)).apply(spec, dataset)
