"""One model's part of a report: its tables, its plots, and the cases that it treats apart or loses."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from analysis.dataset import Ints
from analysis.grammar.expression import abbreviated
from analysis.inference.means import adjusted_means
from analysis.lags import is_ordered
from analysis.pipeline.fixed_effects import many_effects
from analysis.pipeline.notes import model_notes
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result
from analysis.pipeline.sample import OMITTED
from analysis.prediction.forecast import forecast
from analysis.prediction.future import future_of, usual_horizon
from analysis.preparation.words import preparation_list
from analysis.wording.formats import number
from analysis.wording.phrases import cases_text, listed
from figures.added_variable import added_variable_figure
from figures.diagnostics.binned import calibration_figure, roc_figure
from figures.diagnostics.residuals import normal_figure
from figures.figure import Figure
from figures.fitted_curve import fitted_curve_figure
from figures.leverage import leverage_figure
from figures.matrix import matrix_figure
from figures.means import means_figure
from figures.points import choose_drawn
from figures.series import autocorrelation_figure, forecast_figure, series_figure
from figures.studentized import studentized_figure
from problems import Problem
from reports.contrasts import means_table, pairs_table
from reports.documents.brief_tables import brief_coefficients, brief_tests
from reports.documents.document import Block, Paragraph, Pictures
from reports.documents.pictures import picture_rows
from reports.equations import equations_table
from reports.forecasts import forecast_table
from reports.glm_tables import confusion_table, deviance_table, margins_table
from reports.inference_tables import anova_table
from reports.influence_tables import influential_table
from reports.model_tables import coefficients_table
from reports.sentences import sentences_table
from reports.table import Heading, Table

MAX_MARKED_CASES = 200
MAX_NAMED_LOSSES = 12
MAX_IN_WORDS = 12
MAX_PARTIAL_PLOTS = 8
MAX_CATEGORIES, MAX_MEANS = 3, 6  # With adjusted means, and the levels of each.


def model_section(fit: Result) -> Iterator[Block]:
    yield from estimates_blocks(fit)
    tables: list[Callable[[Result], Table]] = [anova_table, deviance_table]
    tables += [brief_tests, margins_table] if fit.spec.terms else []
    tables += [sentences_table] if len(fit.per_coefficient) <= MAX_IN_WORDS else []
    yield from (make(fit) for make in tables if fit.family.offers(make))
    if fit.spec.terms and fit.family.offers(confusion_table):
        with suppress(Problem):
            yield confusion_table(fit)
    if done := preparation_list(fit.spec, fit.dataset):
        headings = [Heading("Column", numeric=False), Heading("What was done", numeric=False)]
        yield Table("How the data were prepared", headings, done, ["The uploaded file itself is unchanged."])
    if len(fit.sample.flagged) or len(fit.sample.omitted):
        yield _marked_cases(fit)
    if fit.sample.losses:
        yield _lost_cases(fit)
    if not fit.model.why_untestable:
        yield influential_table(fit)
    yield from _plots(fit)
    yield from adjusted_means_blocks(fit)
    if is_ordered(fit.spec):
        yield from _over_time(fit)


def estimates_blocks(fit: Result) -> Iterator[Block]:
    # Lines may break between the figures, never within one.
    figures = "; ".join(f"{s.name} = {s.value}".replace(" ", "\N{NO-BREAK SPACE}") for s in fit.headline)
    yield Paragraph(f"{_fitted_to(fit)}\n{figures}.")
    effects = many_effects(fit)
    # A longer equation only repeats the table, less legibly.
    if sum(column.term != effects or not effects for column in fit.encoding.columns) <= MAX_IN_WORDS:
        equations = equations_table(fit)
        yield (
            equations if len(equations.rows) <= 1 + MAX_MEANS else replace(equations, rows=equations.rows[:1])
        )
    table = brief_coefficients(fit) if effects else coefficients_table(fit)
    yield replace(table, notes=[*model_notes(fit), *table.notes])


def _fitted_to(fit: Result) -> str:
    spec, total = fit.spec, len(fit.dataset)
    count = f"{fit.model.n:,} of {total:,} cases" if fit.sample.losses else f"all {total:,} cases"
    event = fit.sample.yes_or_no and fit.family.link == "logit"
    method = fit.family.method + (f" of {event_text(fit.sample.outcome)}" if event else "")
    method += f", weighted by {abbreviated(spec.weights)}," if spec.weights else ""
    return f"Fitted by {method} to {count}" + (
        f", keeping those where {abbreviated(spec.filter)}." if spec.filter else "."
    )


def _marked_cases(fit: Result) -> Table:
    sample, dataset = fit.sample, fit.dataset
    marked = np.union1d(sample.flagged, sample.omitted)
    rows = marked[:MAX_MARKED_CASES]
    errors = fit.prediction_errors(rows)
    cases, reasons = dataset.cases[rows].tolist(), fit.spec.reasons_for(dataset.cases[rows])
    columns = {
        Heading("Case"): list(map(str, cases)),
        **({Heading(dataset.label, numeric=False): dataset.labels(rows)} if dataset.label else {}),
        Heading("Status", numeric=False): ["flagged" if used else OMITTED for used in sample.used[rows]],
        Heading("Observed"): list(map(number, sample.response[rows].tolist())),
        Heading("Predicted"): list(map(number, errors.predicted.tolist())),
        Heading("Reason", numeric=False): [reasons.get(case, "None given") for case in cases],
    }
    notes = [
        "A flagged case stays in the fit with an indicator of its own; an omitted case is left out. "
        "Both are predicted from the other cases."
    ]
    if len(marked) > len(rows):
        notes.append(f"The first {len(rows):,} of {len(marked):,}. The exported data list them all.")
    return Table("Flagged and omitted cases", list(columns), list(zip(*columns.values(), strict=True)), notes)


def _lost_cases(fit: Result) -> Table:
    def named(rows: Ints) -> str:
        some = rows[:MAX_NAMED_LOSSES]
        names = fit.dataset.labels(some) if fit.dataset.label else map(str, fit.dataset.cases[some])
        return listed(list(names), MAX_NAMED_LOSSES, len(rows))

    once = "A case is counted once, under the first cause that applies."
    return Table(
        "Cases not in the fit",
        [Heading("Why", numeric=False), Heading("Which", numeric=False)],
        [[f"{cases_text(len(loss.rows))} {loss.cause}", named(loss.rows)] for loss in fit.sample.losses],
        [once] if len(fit.sample.losses) > 1 else [],
    )


def _plots(fit: Result) -> Iterator[Pictures]:
    drawn, predictors = choose_drawn(fit), len(fit.spec.predictors)
    yield from picture_rows(1, 2.2, [lambda: studentized_figure(drawn)])
    makers: list[Callable[[], Figure]] = [partial(leverage_figure, drawn)]
    if fit.family.offers(normal_figure):
        makers.insert(0, partial(normal_figure, drawn))
    if predictors and fit.family.offers(fitted_curve_figure):
        makers += [partial(fitted_curve_figure, drawn)]
        makers += [partial(own, fit) for own in (calibration_figure, roc_figure) if fit.family.offers(own)]
    yield from picture_rows(2, 2.2, makers)
    if predictors:
        yield from picture_rows(1, min(2.2 + 0.35 * predictors, 6), [lambda: matrix_figure(fit)])
    slopes = [column for column in fit.estimated if fit.encoding.columns[column].term]
    if 1 < len(slopes) <= MAX_PARTIAL_PLOTS:
        yield from picture_rows(2, 2.1, [partial(added_variable_figure, drawn, column) for column in slopes])


def adjusted_means_blocks(fit: Result) -> Iterator[Block]:
    few = [own for own, levels in fit.encoding.levels.items() if 2 < len(levels) <= MAX_MEANS]
    for means in (adjusted_means(fit, category) for category in few[:MAX_CATEGORIES]):
        if not np.isnan(means.p).all():
            yield from (means_table(fit, means), pairs_table(fit, means))
            yield from picture_rows(1, 0.9 + 0.17 * len(means.levels), [partial(means_figure, fit, means)])


def _over_time(fit: Result) -> Iterator[Block]:
    yield from picture_rows(1, 2.4, [lambda: series_figure(choose_drawn(fit))])
    yield from picture_rows(1, 1.9, [lambda: autocorrelation_figure(fit)])
    if not fit.dataset.panel:
        with suppress(Problem):  # It needs values that only the user can give.
            predictions = forecast(fit, future := future_of(fit, usual_horizon(fit), {}))
            yield forecast_table(fit, future, predictions)
            yield from picture_rows(1, 2.4, [lambda: forecast_figure(fit, future, predictions)])
