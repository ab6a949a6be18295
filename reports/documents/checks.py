"""A model's conditions in a report: each with its verdict, their plots, and the doubts that remain."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from analysis.findings.ranking import worth_a_look
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit
from figures.diagnostics.binned import binned_figure, calibration_figure
from figures.diagnostics.residuals import normal_figure, observed_figure, order_figure, residuals_figure
from figures.figure import Figure
from figures.points import choose_drawn
from figures.studentized import studentized_figure
from problems import Problem
from reports.conditions import Check, equal_spread, independence, normality, straightness
from reports.documents.document import Block, Paragraph
from reports.documents.pictures import picture_rows
from reports.table import Cell, Heading, Table

CONDITIONS: dict[str, Callable[[Result], Check]] = {
    "Straight enough": straightness,
    "Independent": independence,
    "Equal spread": equal_spread,
    "Nearly Normal": normality,
}
TONES = {"Doubtful": "alert", "Not tested": "muted"}
READINGS: dict[Callable[..., Figure], str] = {
    observed_figure: "A good fit keeps close to the line, all along it.",
    residuals_figure: "The errors should form a level, even band.",
    normal_figure: "Normal errors keep within the grey envelope.",
    order_figure: "Independent errors show no waves.",
    studentized_figure: "Most cases should lie within ±2.",
    binned_figure: "The bins should keep within the grey, with no bend.",
    calibration_figure: "Well-judged probabilities keep to the diagonal.",
}
# Findings that the model's notes already state.
SAID_ELSEWHERE = ("circular", "separation", "overdispersion")


@per_fit
def _checks(fit: Result) -> dict[str, Check]:
    checks = {}
    if fit.supports(Feature.NORMAL_ERRORS) and not fit.model.why_untestable:
        for name, check in CONDITIONS.items():
            with suppress(Problem):
                checks[name] = check(fit)
    return checks


def doubts_of(fit: Result) -> list[str]:
    """A condition is doubtful just where there is a finding, so the findings are all the doubts."""
    found = (own for own in worth_a_look(fit) if own.kind not in SAID_ELSEWHERE)
    return [f"{own.headline} {own.evidence} {own.trust}".strip() for own in found]


def conditions_table(fit: Result) -> Iterator[Table]:
    if checks := _checks(fit):
        headings = [Heading(name, numeric=False) for name in ("Condition", "Verdict", "Evidence")]
        rows = [
            [Cell(name), Cell(check.verdict, tone=TONES.get(check.verdict, "")), Cell(check.evidence)]
            for name, check in checks.items()
        ]
        yield Table("Conditions", headings, rows)


def checks_blocks(fit: Result) -> Iterator[Block]:
    if fit.model.why_untestable:
        yield Paragraph(fit.model.why_untestable)
        return
    yield from conditions_table(fit)
    drawn = choose_drawn(fit)
    plots: list[Callable[..., Figure]] = [studentized_figure]
    if fit.supports(Feature.DEVIANCE):
        plots = [
            binned_figure,
            calibration_figure if fit.family.offers(calibration_figure) else studentized_figure,
        ]
    elif fit.supports(Feature.NORMAL_ERRORS):
        plots = [observed_figure, residuals_figure, normal_figure, order_figure]

    def explained(draw: Callable[..., Figure]) -> Figure:
        figure = draw(fit if draw in (binned_figure, calibration_figure) else drawn)
        return replace(figure, caption=f"{READINGS[draw]} {figure.caption}".strip())

    yield from picture_rows(min(len(plots), 2), 2.0, [partial(explained, draw) for draw in plots])
