"""The tables that set models side by side. `names` gives each model its heading, such as "Step 3"."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from analysis.comparing.comparison import Comparison, Figure, NestedTest
from analysis.model.changes import describe_change
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.fixed_effects import many_effects
from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.notes import errors_notes
from analysis.pipeline.records import Coefficient
from analysis.wording.formats import DASH, fixed, number, p_value, percent, signed
from analysis.wording.phrases import listed
from reports.model_tables import FIT_HEADINGS
from reports.shared_notes import said_once
from reports.table import Cell, Heading, Table, figure_cell

HEADINGS = FIT_HEADINGS | {
    "left_out_error": Heading("LOO error", "The typical miss in predicting each case from all the others.")
}
Write = Callable[[float], str]
Best = Callable[[list[float]], float]
# How each figure is written, and which is best. R² and deviance have no best, since they only reward size.
STYLES: dict[str, tuple[Write, Best | None]] = {
    "r_squared": (percent, None),
    "adj_r_squared": (percent, max),
    "sigma": (number, min),
    "aic": (fixed, min),
    "bic": (fixed, min),
    "left_out_error": (number, min),
    "deviance": (fixed, None),
    "adj_d_squared": (percent, max),
}


def change_text(fraction: float) -> str:
    """A change too small to show has no sign, which rounding could get wrong."""
    return signed(percent(fraction)) if round(fraction, 3) else percent(0.0)


def _cell(figure: Figure, write: Write) -> Cell:
    return Cell(DASH, figure) if isinstance(figure, str) else Cell(write(figure))


def ranked_cells(figures: Sequence[Figure], write: Write, best: Best | None) -> list[Cell]:
    """The best is in bold, unless all tie. Ties are judged as shown, so that rounding noise breaks none."""
    cells = [_cell(own, write) for own in figures]
    known = [own for own in figures if not isinstance(own, str)]
    if best is None or len(set(map(write, known))) < 2:
        return cells
    winner = write(best(known))
    return [replace(cell, tone="strong") if cell.text == winner else cell for cell in cells]


def fit_table(comparison: Comparison, names: Sequence[str]) -> Table:
    """The best figure of each kind is in bold."""
    rows = [
        [Cell(name), Cell(model.fit.spec.short_formula), Cell(f"{model.fit.model.rank:,}")]
        for name, model in zip(names, comparison.models, strict=True)
    ]
    for key in comparison.figures:
        cells = ranked_cells([getattr(model, key) for model in comparison.models], *STYLES[key])
        for row, cell in zip(rows, cells, strict=True):
            row.append(cell)
    size = Heading("Coefs", "Estimable coefficients, with one for each flagged case.")
    headings = [Heading("Model", numeric=False), Heading("Formula", numeric=False), size]
    headings += [HEADINGS[key] for key in comparison.figures]
    return Table("Fit on the shared cases", headings, rows, comparison.notes)


def tests_table(comparison: Comparison, names: Sequence[str]) -> Table:
    """Each model against the one before it: for a chain, a hierarchical regression."""
    rows, notes = [], []
    nested = [test for test in comparison.tests if isinstance(test, NestedTest)]
    ratios = all(model.fit.supports(Feature.DEVIANCE) for model in comparison.models)
    chi = [math.isinf(test.df2) for test in nested] or [ratios]
    statistic = "χ²" if all(chi) else "F or χ²" if any(chi) else "F"
    share = "D²" if ratios else "R² or D²" if "deviance" in comparison.figures else "R²"
    pairs = zip(pairwise(names), pairwise(comparison.models), comparison.tests, strict=True)
    for (one, other), (before, after), test in pairs:
        change = describe_change(before.fit.spec, after.fit.spec, after.fit.dataset)
        if isinstance(test, NestedTest):
            why = "" if test.f is not None else (after if test.grows else before).fit.model.why_untestable
            value, df = test.f, f"{test.df1:,}, {test.df2:,}"
            if math.isinf(test.df2):
                value, df = test.f and test.f * test.df1, f"{test.df1:,}"
            figures = [
                _cell(test.r_squared_change, change_text),
                Cell(number(value), why),
                Cell(df),
                Cell(p_value(test.p), why),
            ]
        else:
            why, figures = test, [Cell(DASH, test)] * 4
        rows.append([Cell(f"{one} → {other}"), Cell(change), *figures])
        notes += [f"{one} → {other}: {why}"] if why else []
    kinds = dict.fromkeys(test.errors for test in nested)
    notes += [f"{statistic} is Wald's where a model's errors are {errors}." for errors in kinds if errors]
    headings = [
        Heading("Models", numeric=False),
        Heading("Change", numeric=False),
        Heading(f"Δ{share}", f"The change in {share} from the first model to the second."),
        Heading(statistic, "Tests whether the larger model's extra coefficients are all 0."),
        Heading("df", "The extra coefficients and, for F, the df of the larger model's errors."),
        Heading("p", "The chance of a figure this large if the smaller model were true."),
    ]
    title = "Likelihood-ratio tests" if statistic == "χ²" and not any(kinds) else "Nested tests"
    return Table("Nested F-tests" if statistic == "F" else title, headings, rows, notes)


def aligned_coefficients(comparison: Comparison) -> dict[str, list[Coefficient | None]]:
    """Each coefficient's row in each model, with the intercept first and the flagged cases last.

    The levels of many fixed effects are left out.
    """
    folded = _folded(comparison)
    tables = [
        {row.identity: row for row in model.fit.per_coefficient if row.term not in folded}
        for model in comparison.models
    ]
    firsts: dict[object, Coefficient] = {}
    for table in tables:
        firsts |= {identity: row for identity, row in table.items() if identity not in firsts}
    ordered = sorted(firsts.values(), key=lambda row: (row.case is not None, row.term is not None))
    return {
        row.name if row.case is None else f"{row.name} (flagged)": [
            table.get(row.identity) for table in tables
        ]
        for row in ordered
    }


def _folded(comparison: Comparison) -> list[Term]:
    return list(dict.fromkeys(term for model in comparison.models if (term := many_effects(model.fit))))


def side_by_side_table(comparison: Comparison, names: Sequence[str]) -> Table:
    headings = [Heading("Term", numeric=False)]
    for name, model in zip(names, comparison.models, strict=True):
        headings += [Heading(name, model.fit.spec.short_formula), Heading("SE", f"Standard error in {name}.")]
    rows = []
    for name, coefficients in aligned_coefficients(comparison).items():
        cells = [Cell(name)]
        for row in coefficients:
            if row is None:
                cells += [Cell(""), Cell("")]
            else:
                why = row.why_undefined
                estimate = figure_cell(number(row.estimate), why, "strong")
                cells += [estimate, Cell(number(row.se, 3), why, "muted")]
        rows.append(cells)
    for term in _folded(comparison):
        cells = [Cell(term.name)]
        for fit in (model.fit for model in comparison.models):
            levels = fit.encoding.levels[term.variables[0]] if term in fit.encoding.spans else []
            cells += [Cell(f"{len(levels):,} levels" if levels else "", tone="muted"), Cell("")]
        rows.append(cells)
    errors = [(name, errors_notes(model.fit)) for name, model in zip(names, comparison.models, strict=True)]
    notes = [*_meaning_notes(comparison), *said_once(errors, listed)]
    return Table("Coefficients side by side", headings, rows, notes)


def _meaning_notes(comparison: Comparison) -> list[str]:
    fits, notes = [model.fit for model in comparison.models], []
    if len({(fit.spec.response, fit.family.link) for fit in fits}) > 1:
        notes.append("Each model's coefficients are in the units of its own response and family.")
    elif isinstance(family := fits[0].family, GeneralizedLinear):
        notes.append(f"The coefficients are logs of {family.ratio}s.")
    codings = {(v, fit.spec.coding, level) for fit in fits for v, level in fit.encoding.baselines.items()}
    if len(codings) > len({variable for variable, *_ in codings}):
        notes.append("The models code a category differently, so its coefficients mean different things.")
    return notes
