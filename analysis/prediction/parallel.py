"""The test of whether the groups' lines along one predictor are parallel."""

from dataclasses import dataclass, replace

from analysis.engine.coefficients import why_no_error
from analysis.engine.fit import Fit, analysis
from analysis.grammar.expression import columns_in
from analysis.model.spec import ModelSpec, Term
from problems import Problem


@dataclass(frozen=True)
class ParallelTest:
    parallel: ModelSpec
    separate: ModelSpec  # The same, with a slope for each group.
    f: float
    df: int
    df_residual: float
    p: float


def crossing_terms(spec: ModelSpec, along: str, group: str) -> list[Term]:
    return [term for term in spec.terms if {along, group} <= set(term.columns)]


@analysis(compact=True)
def parallel_test(fit: Fit, along: str, group: str) -> ParallelTest:
    """The test of every term that holds both columns, on the scale of the coefficients."""
    spec = fit.spec
    crossing = crossing_terms(spec, along, group)
    common = [term for term in spec.terms if term not in crossing]
    # Parallel lines keep the slope that the groups share and each group's own height.
    for term in crossing:
        for dropped in (group, along):
            if rest := tuple(variable for variable in term.variables if dropped not in columns_in(variable)):
                common.append(Term(rest))
    slopes, heights = ([v for v in spec.predictors if columns_in(v) == (name,)] for name in (along, group))
    crossing = crossing or [Term((slope, height)) for slope in slopes for height in heights]
    parallel, separate = replace(spec, terms=tuple(common)), replace(spec, terms=(*common, *crossing))
    full, reduced = (fit if own == spec else fit.refit(own) for own in (separate, parallel))
    if full.model.why_untestable:
        raise Problem(f"With a slope for each group: {full.model.why_untestable}", "So there is no test.")
    df = full.model.rank - reduced.model.rank
    if df < 1:
        raise Problem(
            "The cases cannot tell the groups' slopes apart.", f"{along} must vary within two groups."
        )
    if spec.covariance.robust:
        test = full.test(crossing)
    else:
        test = full.fall_test(reduced.model.misfit - full.model.misfit, df)
    if test is None or test.df != df:
        raise Problem(why_no_error(full), "Test it with classical standard errors.")
    return ParallelTest(parallel, separate, test.f, df, full.df, test.p)
