"""A model's conditions in a report: each with its verdict, their plots, and the doubts that remain."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from analysis.diagnostics.binned import hosmer_lemeshow
from analysis.findings.ranking import worth_a_look
from analysis.pipeline.features import Feature
from analysis.pipeline.notes import model_notes
from analysis.pipeline.result import Result, per_fit
from analysis.wording.formats import number
from analysis.wording.phrases import p_phrase
from figures.diagnostics.binned import binned_figure, calibration_figure
from figures.diagnostics.residuals import normal_figure, observed_figure, order_figure, residuals_figure
from figures.figure import Figure
from figures.points import choose_drawn
from figures.studentized import studentized_figure
from problems import Problem
from reports.conditions import LEVEL, Check, equal_spread, independence, normality, straightness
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
    observed_figure: "The cases should keep close to the line, all along it.",
    residuals_figure: "The errors should form a level, even band.",
    normal_figure: "If the errors are Normal, they keep within the grey envelope.",
    order_figure: "If the errors are independent, they show no waves.",
    studentized_figure: "Most cases should lie within ±2.",
    binned_figure: "The bins should keep within the grey, with no bend.",
    calibration_figure: "The points should keep to the diagonal.",
}
UNSETTLED = ("Unclear", "Borderline")  # Verdicts on a test that failed, where no finding accounts for that.


def spoken(text: str) -> str:
    """Without the backticks that names need only in formulas."""
    return text.replace("`", "")


@per_fit
def _checks(fit: Result) -> dict[str, Check]:
    checks = {}
    if fit.supports(Feature.NORMAL_ERRORS) and not fit.model.why_untestable:
        for name, check in CONDITIONS.items():
            with suppress(Problem):
                checks[name] = check(fit)
    return checks


def is_dependent(fit: Result) -> bool:
    """Whether its errors go together, and its standard errors do not allow for that."""
    check = _checks(fit).get("Independent")
    return bool(check and check.verdict == "Doubtful" and not fit.spec.covariance.correlated)


def doubts_of(fit: Result) -> list[str]:
    """The findings, which include every doubtful condition; then any test that fails without a finding."""
    findings = worth_a_look(fit)
    # What still holds in spite of one finding need not hold beside another that is not yet remedied.
    settled = not any(own.remedy for own in findings)
    said = []
    if is_dependent(fit):
        evidence = _checks(fit)["Independent"].evidence
        said.append(f"The errors are not independent, so p-values and intervals may mislead. {evidence}")
        findings = [own for own in findings if not evidence.startswith(own.headline)]
    said += [f"{own.headline} {own.evidence} {own.trust if settled else ''}".strip() for own in findings]
    said += [
        f"The condition “{name}” is {check.verdict.lower()}. {check.evidence}"
        for name, check in _checks(fit).items()
        if check.verdict in UNSETTLED
    ]
    if fit.model.why_untestable:
        return [*said, "Its conditions cannot be checked."]
    if fit.supports(Feature.PROBABILITIES) and (test := hosmer_lemeshow(fit)) and test.p < LEVEL:
        said.append(
            "Its probabilities stray from the shares that are observed. "
            f"Hosmer-Lemeshow χ²({test.df}) = {number(test.statistic, 3)}, {p_phrase(test.p)}."
        )
    return said


def measured_in_turn(fit: Result) -> bool:
    """Whether a finding's figures may be those of a model in which another has been remedied."""
    findings = [own for own in worth_a_look(fit) if own.condition]
    return len(findings) > 1 and any(own.remedy for own in findings)


def other_notes(fit: Result) -> list[str]:
    """Those of the model that its doubts do not state."""
    return [note for note in model_notes(fit) if not any(own.headline in note for own in worth_a_look(fit))]


def conditions_table(fit: Result) -> Iterator[Table]:
    if checks := _checks(fit):
        headings = [Heading(name, numeric=False) for name in ("Condition", "Verdict", "Evidence")]
        rows = [
            [Cell(name), Cell(check.verdict, tone=TONES.get(check.verdict, "")), Cell(spoken(check.evidence))]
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
