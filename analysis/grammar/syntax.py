"""Text to an expression tree. What a user types is parsed here and never run as code."""

import math
import re
from functools import cache, lru_cache

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from analysis.grammar.expression import Call, Constant, Expression, Name, negated
from problems import Problem
from settings import MAX_FORMULA_CHARACTERS

# One grammar serves formulas, conditions and derived variables; precedence is R's.
GRAMMAR = r"""
?start: either | either TILDE either -> binary
?either: both | either _OR both -> either
?both: negation | both _AND negation -> both
?negation: comparison | (_NOT | "!") negation -> negation
?comparison: sum
    | sum COMPARATOR sum -> binary
    | sum _IN "(" _list ")" -> among
    | sum _NOT _IN "(" _list ")" -> not_among
?sum: product | sum (PLUS | MINUS) product -> binary
?product: crossing | product (TIMES | OVER) crossing -> binary
?crossing: signed | crossing COLON signed -> binary
?signed: power | MINUS signed -> negative | "+" signed
?power: atom | atom POWER signed -> binary
?atom: NUMBER -> number | STRING -> string | NAME -> name | QUOTED_NAME -> quoted_name
    | NAME "(" _list ")" -> function | "(" either ")"
_list: either ("," either)*

_OR: /(or|OR)(?![\w.])|\|\|?/
_AND: /(and|AND)(?![\w.])|&&?/
_NOT.2: /not(?![\w.])/
_IN: /(in(?![\w.])|%in%)(\s*c)?/
TILDE: "~"
COMPARATOR: /[=!<>]=|[<>=]/
PLUS: "+"
MINUS: "-" | "−"
TIMES: "*"
OVER: "/"
COLON: ":"
POWER: "^" | "**"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /[^\W\d][\w.]*|\.(?!\d)/
QUOTED_NAME: /`([^`\\]|\\.)*`/s
STRING: /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'|“[^”]*”/s
%ignore /\s+/
"""
SPELLINGS = {"=": "==", "**": "^", "−": "-"}


def _unquoted(token: str) -> str:
    return re.sub(r"\\([\\`\"'])", r"\1", token[1:-1])


@v_args(inline=True)
class _Tree(Transformer[Token, Expression]):
    def binary(self, left: Expression, operator: Token, right: Expression) -> Call:
        return Call(SPELLINGS.get(operator, str(operator)), (left, right))

    def either(self, *sides: Expression) -> Call:
        return Call("or", sides)

    def both(self, *sides: Expression) -> Call:
        return Call("and", sides)

    def negation(self, condition: Expression) -> Call:
        return Call("not", (condition,))

    def among(self, *arguments: Expression) -> Call:
        return Call("in", arguments)

    def not_among(self, *arguments: Expression) -> Call:
        return Call("not", (Call("in", arguments),))

    def negative(self, _: Token, operand: Expression) -> Expression:
        return negated(operand)

    def number(self, token: Token) -> Constant:
        if not math.isfinite(float(token)):
            raise Problem(f"The number {token[:30]} is too large.", "Numbers go up to about 1e308.")
        return Constant(float(token))

    def string(self, token: Token) -> Constant:
        return Constant(_unquoted(token))

    def name(self, token: Token) -> Name:
        return Name(str(token))

    def quoted_name(self, token: Token) -> Name:
        return Name(_unquoted(token))

    def function(self, name: Token, *arguments: Expression) -> Call:
        if name == "negative":
            raise Problem("There is no function “negative”.", "Write a minus sign, as in I(-x).")
        return Call({"ln": "log", "as.factor": "factor"}.get(name, str(name)), arguments)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", transformer=_Tree())


@lru_cache(maxsize=256)
def parse_tree(text: str, example: str) -> Expression:
    """The tree as written, unchecked. The example shows the user what was expected."""
    if len(text) > MAX_FORMULA_CHARACTERS:
        raise Problem(
            f"That is longer than the limit of {MAX_FORMULA_CHARACTERS:,} characters.",
            "In a formula, a dot stands for all the other columns.",
        )
    if not text.strip():
        raise Problem("Nothing was typed.", f"Write it like {example}.")
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        at = error.pos_in_stream or 0
        raise Problem(
            f"“{text[-40:].strip()}” stops too soon."
            if ended
            else f"“{text[at : at + 20]}” is not understood at character {at + 1}.",
            f"Write it like {example}, with backticks around a name that has spaces or signs: `my column`.",
        ) from None
    assert isinstance(tree, Expression)
    return tree
