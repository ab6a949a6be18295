"""The forms that a variable can take in a model: a rung of the ladder, a category, a power."""

from dataclasses import dataclass

from analysis.grammar.expression import Call, Constant, Expression, call
from analysis.grammar.formula import CATEGORISING
from analysis.model.spec import ModelSpec

# Tukey's ladder of powers; 0 stands for the log.
LADDER = (2.0, 1.0, 0.5, 0.0, -0.5, -1.0)


def on_rung(base: Expression, power: float) -> Expression:
    """Negative powers are negated, so that every rung keeps positive values in their order."""
    root = call("sqrt", base)
    rungs = [
        call("^", base, 2.0),
        base,
        root,
        call("log", base),
        call("/", -1.0, root),
        call("/", -1.0, base),
    ]
    return rungs[LADDER.index(power)]


def base_of(variable: Expression) -> Expression:
    """What a variable is a re-expression or a grouping of; otherwise itself."""
    match variable:
        case Call(function, (inner, *_)) if function in CATEGORISING:
            return base_of(inner) if isinstance(inner, Call) and inner.function in CATEGORISING else inner
        case (
            Call("/", (Constant(-1), Call("sqrt", (inner,))))
            | Call("/", (Constant(-1), inner))
            | Call("^", (inner, Constant(2)))
            | Call("log" | "log10" | "log2" | "sqrt", (inner,))
        ):
            return inner
    return variable


def form_in(spec: ModelSpec, base: Expression) -> Expression | None:
    """How a variable stands among the predictors. Beside another form, a square is part of a curve."""
    forms = [variable for variable in spec.predictors if base in (variable, base_of(variable))]
    return min(forms, key=lambda form: (form != base, power_parts(form) is not None), default=None)


@dataclass(frozen=True)
class Power:
    base: Expression
    degree: int
    centre: float = 0.0

    @property
    def variable(self) -> Expression:
        shifted = call("-" if self.centre > 0 else "+", self.base, abs(self.centre))
        return call("^", shifted if self.centre else self.base, float(self.degree))


def power_parts(variable: Expression) -> Power | None:
    match variable:
        case Call("^", (base, Constant(float(degree)))) if degree > 1 and not degree % 1:
            match base:
                case Call("-" | "+" as sign, (inner, Constant(float(shift)))):
                    return Power(inner, int(degree), shift if sign == "-" else -shift)
            return Power(base, int(degree))
    return None


def powers_in(spec: ModelSpec, base: Expression) -> dict[Expression, Power]:
    parts = ((variable, power_parts(variable)) for variable in spec.predictors)
    return {variable: power for variable, power in parts if power and power.base == base}
