"""The curves that a predictor can be given, and the edit that makes a remedy's changes in one step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from analysis.building.edits import rounded_mean, substituted
from analysis.building.forms import (
    Power,
    base_of,
    centre_of,
    form_in,
    is_filled,
    on_rung,
    power_parts,
    powers_in,
    uncentred,
    with_filling,
)
from analysis.dataset import Dataset
from analysis.findings.study import Study
from analysis.grammar.expression import Call, Expression, Name, call, display_name
from analysis.grammar.formula import parse_terms, parse_variable
from analysis.model.edits import Edit
from analysis.model.spec import ModelSpec, Term

SPLINE_DFS = (3, 4, 6, 9, 14)
CASES_FOR_EACH_DF = 12
FAR_FROM_ZERO = 6  # In standard deviations. Powers of such a number are centred.


@dataclass(frozen=True)
class Curve:
    """A form of a number, with its powers up to a degree."""

    form: Expression
    degree: int = 1
    centre: float = 0.0

    @property
    def is_spline(self) -> bool:
        return isinstance(self.form, Call) and self.form.function == "ns"

    @property
    def is_line(self) -> bool:
        return self.degree == 1 and not self.is_spline

    @property
    def name(self) -> str:
        """Completes "Use …"."""
        shape = {1: "", 2: "a quadratic in ", 3: "a cubic in ", 4: "a quartic in "}[self.degree]
        return (
            f"a spline in {display_name(plain(self.form))}"
            if self.is_spline
            else shape + display_name(self.form)
        )


def plain(form: Expression) -> Expression:
    """The number that a spline, a polynomial or a power is made of; otherwise itself."""
    if isinstance(form, Call) and form.function in ("ns", "poly"):
        return form.arguments[0]
    return power.base if (power := power_parts(form)) else form


def numbers_in(study: Study, spec: ModelSpec) -> dict[Expression, Expression]:
    """Each number that has a main effect and more than two values: its base, and the form that it has."""
    if (key := ("numbers", spec.terms)) not in study.memo:
        mains = (term.variables[0] for term in spec.terms if len(term.variables) == 1)
        study.memo[key] = {
            base: variable
            for variable in mains
            if study.column(variable).dictionary is None and study.distinct(variable) > 2
            if form_in(spec, base := base_of(plain(variable))) == variable
        }
    found: dict[Expression, Expression] = study.memo[key]
    return found


def centre_for(study: Study, form: Expression) -> float:
    """For its powers."""
    values = study.column(form).values
    mean = rounded_mean(values)
    return centre_of(form) or (mean if abs(mean) > FAR_FROM_ZERO * values.std() else 0.0)


def curves_for(study: Study, base: Expression) -> Iterator[Curve]:
    """The simplest first. None of them loses a case."""
    present = form_in(study.fit.spec, base)
    assert present
    forms = [plain(present)]
    logged = None
    if isinstance(base, Name) and study.column(base).kind == "number":
        low, high = study.limits(base)
        others: list[Expression] = [base]
        if 0 < low < high / 2:
            others += [on_rung(base, power) for power in (0.0, 0.5, -1.0)]
        elif low == 0 and high > 3:  # Over a shorter range, log1p is all but straight.
            others += [call("log1p", base), on_rung(base, 0.5)]
        elif low == 0:
            others += [on_rung(base, 0.5)]
        others = [with_filling(form, base, is_filled(present)) for form in others]
        forms += [form for form in others if form != uncentred(forms[0])]
        logged = others[1] if len(others) > 1 and others[1] != forms[0] and high > 10 * low else None
    yield from map(Curve, forms)
    for form in filter(None, (forms[0], logged)):
        distinct, centre = study.distinct(form), centre_for(study, form)
        if study.column(form).kind != "date":
            yield from (Curve(form, degree, centre) for degree in (2, 3) if degree < distinct)
        for df in SPLINE_DFS[: 3 if form == logged else None]:
            if df < distinct and df * CASES_FOR_EACH_DF <= len(study.rows):
                yield Curve(call("ns", form, float(df)))


def with_curve(spec: ModelSpec, base: Expression, curve: Curve) -> ModelSpec:
    """In every term. A power never stands without those below it."""
    old = form_in(spec, base)
    if old is None:
        return spec
    wanted = {
        own: Power(uncentred(curve.form), own, curve.centre).variable for own in range(2, curve.degree + 1)
    }
    changes: dict[Expression, Expression | None] = {
        variable: wanted.get(power.degree) for variable, power in powers_in(spec, plain(old)).items()
    }
    spec = substituted(spec, changes | {old: curve.form})
    return replace(spec, terms=spec.terms + tuple(Term((power,)) for power in wanted.values()))


@dataclass(frozen=True)
class Remodel(Edit):
    """Changes that are only sound together. What is empty, or None for the weights, stays as it is."""

    response: str = ""
    variables: tuple[str, ...] = ()  # Each is given the form, degree and centre in the same place.
    forms: tuple[str, ...] = ()
    degrees: tuple[int, ...] = ()
    centres: tuple[float, ...] = ()
    terms: str = ""
    weights: str | None = None

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        if self.response:
            spec = replace(spec, response=parse_variable(self.response, dataset))
        for base, form, degree, centre in zip(
            self.variables, self.forms, self.degrees, self.centres, strict=False
        ):
            curve = Curve(parse_variable(form, dataset), min(degree, 6), centre)
            spec = with_curve(spec, parse_variable(base, dataset), curve)
        if self.terms:
            spec = replace(spec, terms=spec.terms + parse_terms(self.terms, dataset))
        if self.weights is not None:
            spec = replace(spec, weights=parse_variable(self.weights, dataset) if self.weights else None)
        return substituted(spec, {})
