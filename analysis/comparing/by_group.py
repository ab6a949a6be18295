"""One model fitted apart to each level of a column, and the tests of whether the fits differ."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.comparing.comparison import NestedTest, nested_test
from analysis.dataset import Column, Dataset, Mask, sampled_rows
from analysis.grammar.expression import Name, call, columns_in
from analysis.grammar.variables import evaluate, looks_back
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.wording.phrases import counted
from problems import Problem

MAX_GROUPS = 12
SAMPLED = 2_000


@dataclass(frozen=True)
class Groups:
    fits: dict[str, Result]  # By level.
    members: dict[str, Mask]  # Each level's cases, whether or not they are in the fit.
    ungrouped: int  # Cases of the whole fit that have no level.
    # That all the coefficients are the same in every group, and that all but the intercept are.
    same_model: NestedTest | str
    same_slopes: NestedTest | str


def grouping_columns(dataset: Dataset, spec: ModelSpec) -> list[str]:
    """Those that seem, from a sample of the cases, to have few enough values."""
    rows = sampled_rows(np.arange(len(dataset)), SAMPLED)
    explained = columns_in(spec.expanded(spec.response)) + columns_in(spec.response) if spec.response else ()

    def few(column: Column) -> bool:
        values = column.values[rows]
        known = values[values >= 0] if column.dictionary is not None else values[~np.isnan(values)]
        return 1 < len(np.unique(known)) <= MAX_GROUPS

    columns = dataset.columns.values()
    return [own.name for own in columns if own.kind != "text" and own.name not in explained and few(own)]


def fit_by_group(fit: Result, name: str) -> Groups:
    """Knots, medians and lags are those of the whole fit, so a coefficient means the same in each group."""
    fit.dataset.column(name)
    group = call("factor", Name(name))
    column = evaluate(group, fit.dataset)
    codes = [code for code in np.unique(column.values[fit.sample.rows]).tolist() if code >= 0]
    if not 1 < len(codes) <= MAX_GROUPS:
        raise Problem(
            f"{name} has {counted(len(codes), 'value')} among the model's cases.",
            f"Fit by a column that has from 2 to {MAX_GROUPS}.",
        )
    spec, fits = _without(fit.spec, name), {}
    members = {column.levels[code]: column.values == code for code in codes}
    for level, cases in members.items():
        try:
            fits[level] = fit_model(fit.dataset, spec, fit.sample.used & cases)
        except Problem as problem:
            where = f"Where {name} is {level}: {problem.problem}"
            raise Problem(where, "Merge the small levels, or filter them out.") from None
    grouped = fit.sample.used & (column.values >= 0)
    levels = replace(spec, terms=(*spec.terms, Term((group,)))) if spec.intercept else spec
    crossed = replace(levels, terms=(*levels.terms, *(Term((*t.variables, group)) for t in spec.terms)))
    tests = _tests(fit.dataset, grouped, crossed, [spec, levels])
    return Groups(fits, members, fit.model.n - int(grouped.sum()), *tests)


def _without(spec: ModelSpec, name: str) -> ModelSpec:
    """Less the variables that are constant within a group."""
    constant = {own for own in spec.predictors if set(columns_in(own)) == {name} and not looks_back(own)}
    rests = [tuple(own for own in term.variables if own not in constant) for term in spec.terms]
    terms = tuple(Term(rest) for rest in rests if rest)
    return replace(spec, terms=terms, intercept=spec.intercept or not all(rests))


def _tests(
    dataset: Dataset, cases: Mask, crossed: ModelSpec, smaller: list[ModelSpec]
) -> list[NestedTest | str]:
    try:
        larger = fit_model(dataset, crossed, cases)
        tests = {own: nested_test(fit_model(dataset, own, cases), larger) for own in dict.fromkeys(smaller)}
    except Problem as problem:
        return [problem.problem] * len(smaller)
    return [tests[own] for own in smaller]
