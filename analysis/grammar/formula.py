"""What formulas, variables and conditions mean: R's algebra of terms, checked against a dataset."""

import math
from collections.abc import Iterable

from analysis.dataset import Column, Dataset, level_text
from analysis.grammar.expression import (
    CASE_NUMBERS,
    LIST,
    OFFSET,
    PRECEDENCE,
    Call,
    Constant,
    Expression,
    Name,
    columns_in,
    display_name,
    formula_text,
    negated,
)
from analysis.grammar.functions.dates import SEASONS
from analysis.grammar.syntax import parse_tree
from analysis.grammar.variables import FUNCTIONS, evaluate, is_condition
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.families import LeastSquares
from analysis.pipeline.glm_families import Binomial
from problems import Problem, did_you_mean
from settings import MAX_FORMULA_NESTING, MAX_MODEL_COLUMNS

Terms = dict[Term, None]  # An ordered set.
CATEGORISING = ("factor", "merge", "lump", "cut")
GIVING_LEVELS = (*CATEGORISING, *SEASONS, "fill", "lag", "ifelse")


def parse_variable(text: str, dataset: Dataset | None = None) -> Expression:
    """A column or an expression of columns. With a dataset, its names and levels are checked."""
    return _variable(parse_tree(text, "log(x) or Deaths / Population"), dataset)


def parse_condition(text: str, dataset: Dataset | None = None) -> Expression:
    example = 'Speed < 100 and Track == "Steel"'
    condition = _variable(parse_tree(text, example), dataset)
    if not is_condition(condition):
        raise Problem(f"“{condition}” is not a condition.", f"Write it like {example}.")
    return condition


def parse_terms(text: str, dataset: Dataset) -> tuple[Term, ...]:
    """The terms of a right-hand side such as `a * b`."""
    expansion = _Expansion(dataset, ())
    terms = tuple(expansion.terms(parse_tree(text, "a + b + a:b")))
    if expansion.offsets:
        raise Problem("An offset is not a predictor.", "Write it in the formula: y ~ a + offset(log(t)).")
    return terms


def parse_formula(text: str, dataset: Dataset, reserved: Iterable[str] = ()) -> ModelSpec:
    """A dot stands for every column but the response, the label, words and the reserved ones.

    A category as the response makes the model logistic.
    """
    tree = parse_tree(text, "y ~ a + b")
    if not (isinstance(tree, Call) and tree.function == "~"):
        raise Problem("The formula has no ~.", "Put the response, then ~, then the predictors: y ~ a + b.")
    response = _variable(tree.arguments[0], dataset)
    expansion = _Expansion(dataset, (*columns_in(response), *reserved))
    terms = expansion.terms(tree.arguments[1])
    if any(response in term.members for term in terms):
        raise Problem(
            f"{formula_text(response)} is both the response and a predictor.", "Take it off the right side."
        )
    place = {variable: position for position, variable in enumerate(expansion.seen)}
    ordered = (Term(tuple(sorted(term.members, key=place.__getitem__))) for term in terms)
    family = Binomial() if evaluate(response, dataset).kind == "category" else LeastSquares()
    return ModelSpec(response, tuple(ordered), expansion.intercept, tuple(expansion.offsets), family=family)


def in_dot(column: Column) -> bool:
    """Numbers that could not be read count, so that the fit says what is wrong instead of skipping them."""
    return column.kind != "text" or bool(column.why_text and column.dictionary)


class _Expansion:
    def __init__(self, dataset: Dataset, reserved: Iterable[str]) -> None:
        self.dataset = dataset
        self.reserved = {*reserved, dataset.label}
        self.intercept = True
        self.seen: dict[Expression, None] = {}
        self.offsets: dict[Expression, None] = {}
        self.formed = 0

    def terms(self, tree: Expression, depth: int = 0) -> Terms:
        _check_depth(depth)
        steps: list[tuple[bool, Expression]] = []  # A loop, as a sum may have thousands of terms.
        while isinstance(tree, Call) and tree.function in ("+", "-"):
            steps.append((tree.function == "+", tree.arguments[1]))
            tree = tree.arguments[0]
        terms: Terms = {}
        for adding, part in [(True, tree), *reversed(steps)]:
            if isinstance(part, Call) and part.function == "negative":
                adding, part = not adding, part.arguments[0]
            if isinstance(part, Constant) and part.value in (0, 1, -1):
                self.intercept = adding == (part.value == 1)
            elif adding and not depth and (offset := _offset(part)):
                self.offsets[_variable(offset, self.dataset)] = None
            elif adding:
                terms |= self._part(part, depth + 1)
            else:
                for term in self._part(part, depth + 1):
                    terms.pop(term, None)
            _check_count(len(terms))
        return terms

    def _part(self, tree: Expression, depth: int) -> Terms:
        match tree:
            case Name(".") if "." not in self.dataset.columns:
                columns = self.dataset.columns.values()
                return self._main(Name(c.name) for c in columns if in_dot(c) and c.name not in self.reserved)
            case Call("+" | "-"):
                return self.terms(tree, depth)
            case Call(":" | "*", sides) if any(isinstance(side, Constant) for side in sides):
                raise Problem(
                    "A term cannot be crossed with a number.",
                    "For arithmetic, write I(2*x). A column named by a number goes in backticks: `1960`.",
                )
            case Call(":" | "*" as operator, (left, right)):
                first, second = self.terms(left, depth), self.terms(right, depth)
                if not (first and second):
                    raise Problem("One side of an interaction has no terms.", "Write it like a:b or a*b.")
                return (first | second if operator == "*" else {}) | self._crossed(first, second)
            case Call("^", (base, exponent)):
                return self._power(self.terms(base, depth), exponent)
            case Call("/"):
                raise Problem(
                    "In a formula, / does not divide.", "For a ratio write I(a/b); for nesting, a + a:b."
                )
        return self._main([_variable(tree, self.dataset)])

    def _main(self, variables: Iterable[Expression]) -> Terms:
        terms = dict.fromkeys(Term((variable,)) for variable in variables)
        self._spend(len(terms))
        self.seen |= dict.fromkeys(term.variables[0] for term in terms)
        return terms

    def _power(self, base: Terms, exponent: Expression) -> Terms:
        degree = exponent.value if isinstance(exponent, Constant) else ""
        # R reads x^2 as plain x, which is never what was meant.
        if len(base) < 2 or isinstance(degree, str) or degree < 1 or degree % 1:
            raise Problem("In a formula, ^ crosses terms, as in (a + b + c)^2.", "For a power, write I(x^2).")
        terms = base
        for _ in range(min(int(degree), len(base)) - 1):
            terms, before = self._crossed(base, terms), terms
            if len(terms) == len(before):
                break
        return terms

    def _crossed(self, first: Terms, second: Terms) -> Terms:
        self._spend(len(first) * len(second))
        terms: Terms = {}
        for one in first:
            terms |= dict.fromkeys(
                Term(tuple(dict.fromkeys(one.variables + other.variables))) for other in second
            )
            _check_count(len(terms))
        return terms

    def _spend(self, terms: int) -> None:
        """Repeats collapse, so the size of the result does not bound the work."""
        self.formed += terms
        if self.formed > 10 * MAX_MODEL_COLUMNS:
            _check_count(self.formed)


def _offset(tree: Expression) -> Expression | None:
    match tree:
        case Call(function, (inner,)) if function == OFFSET:
            return inner
    return None


def _check_count(terms: int) -> None:
    if terms > MAX_MODEL_COLUMNS:
        raise Problem(
            f"The formula expands to more than {MAX_MODEL_COLUMNS:,} terms.", "Cross fewer variables."
        )


def _check_depth(depth: int) -> None:
    if depth > MAX_FORMULA_NESTING:
        raise Problem(
            f"That is nested more than {MAX_FORMULA_NESTING} deep.", "Use fewer brackets and operators."
        )


def _variable(tree: Expression, dataset: Dataset | None) -> Expression:
    variable = _checked(tree, dataset, 0)
    if isinstance(variable, Constant):
        raise Problem(
            f"{variable} is a constant, not a variable.",
            f"If it names a column, put it in backticks: `{str(variable).strip(chr(34))}`.",
        )
    return variable


def _checked(tree: Expression, dataset: Dataset | None, depth: int) -> Expression:
    """The tree without I(), once its functions, columns and levels are known to exist."""
    _check_depth(depth)
    if not isinstance(tree, Call):
        if isinstance(tree, Name) and dataset:
            dataset.column(tree.column)
        return tree
    if tree.function == "I" and len(tree.arguments) == 1:
        return _checked(tree.arguments[0], dataset, depth + 1)
    if tree.function == OFFSET:
        raise Problem("An offset is added to the terms, by itself.", "Write it like y ~ a + offset(log(t)).")
    if tree.function == "cbind":
        raise Problem(
            "Successes and failures are written as a share.",
            "Write I(yes / (yes + no)) as a logistic model's response, and weight by yes + no.",
        )
    if tree.function not in FUNCTIONS:
        named = ", ".join(name for name in FUNCTIONS if name not in PRECEDENCE)
        raise Problem(
            f"“{tree.function}” is not a function that can be used here.",
            f"The functions are {named} and I, "
            "as in I(x^2). A column's name with brackets needs backticks: `dose (mg)`.",
        )
    if len(tree.arguments) not in FUNCTIONS[tree.function].arguments:
        raise Problem(
            f"{tree.function}() cannot take {len(tree.arguments)} arguments.",
            f"Write it like {FUNCTIONS[tree.function].example}.",
        )
    if tree.function == CASE_NUMBERS and not all(map(_is_case_number, tree.arguments)):
        raise Problem("cases() takes only case numbers.", "Write it like cases(3, 5, 9).")
    if dataset and tree.function in ("==", "!=", "in", "merge"):
        _check_levels(tree, dataset, depth)
    arguments = tuple(
        _argument(tree.function, *placed, dataset, depth) for placed in enumerate(tree.arguments)
    )
    return negated(*arguments) if tree.function == "negative" else Call(tree.function, arguments)


def _argument(function: str, place: int, tree: Expression, dataset: Dataset | None, depth: int) -> Expression:
    match tree:
        case Call("==", (Name(keyword), value)) if (
            place == 1 and keyword == FUNCTIONS[function].keyword != ""
        ):
            return _argument(function, place, value, dataset, depth + 1)
        case Call("c", breaks) if (function, place) == ("cut", 1):
            return Call(LIST, tuple(map(_break, breaks)))
    return _checked(tree, dataset, depth + 1)


def _break(tree: Expression) -> Expression:
    match tree:
        case Constant(float()):
            return tree
        case Name("Inf"):
            return Constant(math.inf)
        case Call("negative", (Name("Inf"),)):
            return Constant(-math.inf)
    raise Problem(f"The break {tree} is not a number.", "Write it like cut(x, c(-Inf, 10, 20, Inf)).")


def _is_case_number(part: Expression) -> bool:
    return isinstance(part, Constant) and isinstance(part.value, float) and part.value.is_integer()


def _check_levels(comparison: Call, dataset: Dataset, depth: int) -> None:
    """A misspelt level would quietly match no case, or every case."""
    subject, *others = comparison.arguments
    if Name("NA") in others and "NA" not in dataset.columns:
        raise Problem(
            "A missing value cannot be compared.", 'Write not is.na(x), or "NA" for a level so spelt.'
        )
    if isinstance(subject, Constant):
        subject, others = others[0], [subject]
    if isinstance(subject, Constant) or (isinstance(subject, Call) and subject.function not in GIVING_LEVELS):
        return
    subject = _checked(subject, None, depth + 1)
    column = evaluate(Call("factor", (subject,)) if comparison.function == "merge" else subject, dataset)
    if column.dictionary is None:
        return
    levels = column.levels
    known = set(levels)
    for other in others:
        if isinstance(other, Name) and other.column not in dataset.columns:
            raise Problem(
                f"There is no column “{other.column}”.", f'Put a level in quotes: "{other.column}".'
            )
        if isinstance(other, Constant):
            level = level_text(other.value)
            if level not in known:
                hint = did_you_mean(level, levels[:1000], f"Its values include {', '.join(levels[:8])}.")
                raise Problem(f"{display_name(subject)} is never “{level}”.", column.why_text or hint)
