"""Which terms a term needs beside it. A set of terms is an integer with one bit for each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from analysis.building.forms import power_parts, uncentred
from analysis.grammar.expression import Expression
from analysis.model.spec import Term
from analysis.pipeline.encoding import encode
from analysis.pipeline.result import Result


def members(subset: int) -> Iterator[int]:
    while subset:
        lowest = subset & -subset
        yield lowest.bit_length() - 1
        subset ^= lowest


def _degrees(term: Term) -> Counter[Expression]:
    degrees: Counter[Expression] = Counter()
    for variable in term.variables:
        power = power_parts(variable)
        degrees[power.base if power else uncentred(variable)] += power.degree if power else 1
    return degrees


def needs_of(terms: Sequence[Term]) -> list[int]:
    """For each term, the others that it contains: a:b needs a and b, and x³ needs x² and x."""
    degrees = [_degrees(term) for term in terms]
    return [
        sum(1 << index for index, other in enumerate(degrees) if other.keys() <= own.keys() and other < own)
        if own.total() > 1
        else 0
        for own in degrees
    ]


def dependents_of(needs: Sequence[int]) -> list[int]:
    dependents = [0] * len(needs)
    for term, needed in enumerate(needs):
        for other in members(needed):
            dependents[other] |= 1 << term
    return dependents


def count_subsets(needs: Sequence[int], free: int) -> int:
    """How many subsets of the free terms keep hierarchy, given the rest."""
    dependents = dependents_of(needs)

    @cache
    def count(undecided: int) -> int:
        loose = sum(1 << t for t in members(undecided) if not (needs[t] | dependents[t]) & undecided)
        if not (tied := undecided & ~loose):
            return 1 << loose.bit_count()
        term = next(term for term in members(tied) if not needs[term] & tied)
        rest = tied & ~(1 << term)
        return (count(rest) + count(rest & ~dependents[term])) << loose.bit_count()

    return count(free)


def recoded_term(fit: Result) -> Term | None:
    """A term whose columns would change if a term that it does not contain were dropped.

    Without an intercept, for one, whichever category comes first has a column for every level.
    """
    spec, encoding = fit.spec, fit.encoding
    for term in spec.terms:
        if term.members.isdisjoint(encoding.levels) or (spec.intercept and len(term.variables) == 1):
            continue
        alone = replace(spec, terms=tuple(other for other in spec.terms if other.members <= term.members))
        variables = {variable: fit.sample.variables[variable] for variable in term.variables}
        if len(encode(alone, variables, fit.sample.rows).spans[term]) != len(encoding.spans[term]):
            return term
    return None
