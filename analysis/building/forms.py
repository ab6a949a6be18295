"""The forms that a variable can take in a model: a rung of the ladder, a category, a shape, a power."""

from dataclasses import dataclass

from analysis.grammar.expression import Call, Constant, Expression, call, calls_in
from analysis.grammar.formula import CATEGORISING
from analysis.grammar.functions.dates import SEASONS
from analysis.grammar.variables import FUNCTIONS, inputs_in
from analysis.model.spec import ModelSpec

SHAPING = ("fill", "ns", "poly", "scale", "trend")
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
            return (
                base_of(inner)
                if isinstance(inner, Call) and inner.function in (*CATEGORISING, "fill")
                else inner
            )
        case Call(function, (inner, *_)) if function in SHAPING or uncentred(variable) != variable:
            return base_of(inner)
        case (
            Call("/", (Constant(-1), Call("sqrt", (inner,))))
            | Call("/", (Constant(-1), inner))
            | Call("^", (inner, Constant(2)))
            | Call("log" | "log1p" | "log10" | "log2" | "sqrt", (inner,))
        ):
            return base_of(inner) if isinstance(inner, Call) and inner.function == "fill" else inner
    return variable


def unshaped(variable: Expression) -> Expression:
    """The number that a spline, bins or a scale are made of, which may itself be a log; otherwise itself."""
    match uncentred(variable):
        case Call("ns" | "poly" | "scale" | "cut" | "factor", (inner, *_)):
            return inner
    return uncentred(variable)


def centred(variable: Expression, centre: float) -> Expression:
    return call("-" if centre > 0 else "+", variable, abs(centre)) if centre else variable


def centre_of(variable: Expression) -> float:
    match variable:
        case Call("-" | "+" as sign, (_, Constant(float(shift)))):
            return shift if sign == "-" else -shift
    return 0.0


def uncentred(variable: Expression) -> Expression:
    return variable.arguments[0] if isinstance(variable, Call) and centre_of(variable) else variable


def is_filled(variable: Expression) -> bool:
    return any(own.function == "fill" for own in calls_in(variable))


def with_filling(variable: Expression, base: Expression, filled: bool) -> Expression:
    """The same form of a base, with its missing values filled or not."""
    if variable in (base, call("fill", base)):
        return call("fill", base) if filled else base
    if not (isinstance(variable, Call) and variable.columns) or FUNCTIONS[variable.function].looks_back:
        return variable
    if variable.function in CATEGORISING and filled:  # Among groups, missing is a level.
        return call("fill", variable) if base_of(variable) == base else variable
    if variable.function == "fill" and base in (base_of(variable), *inputs_in(variable)):
        return variable if filled else variable.arguments[0]
    if variable.function == "is.na":
        return variable
    if len(variable.columns) > 1 and base in inputs_in(variable) and not power_parts(variable):
        # A ratio has one indicator, whichever side is missing.
        return call("fill", variable) if filled else variable
    if variable.function in SEASONS and filled:
        return call("fill", variable) if variable.arguments == (base,) else variable
    return Call(variable.function, tuple(with_filling(part, base, filled) for part in variable.arguments))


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
        return call("^", centred(self.base, self.centre), float(self.degree))


def power_parts(variable: Expression) -> Power | None:
    match variable:
        case Call("^", (base, Constant(float(degree)))) if degree > 1 and not degree % 1:
            return Power(uncentred(base), int(degree), centre_of(base))
    return None


def powers_in(spec: ModelSpec, base: Expression) -> dict[Expression, Power]:
    parts = ((variable, power_parts(variable)) for variable in spec.predictors)
    return {variable: power for variable, power in parts if power and power.base == uncentred(base)}
