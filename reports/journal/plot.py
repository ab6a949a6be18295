"""The coefficients of a table of models, as a plot."""

from dataclasses import replace

from figures.comparing import intervals_figure
from figures.figure import Figure
from reports.journal.design import TableDesign
from reports.journal.lineup import Lineup
from reports.journal.rows import coefficient_rows

PLOT = "Coefficients across the models"


def coefficients_figure(design: TableDesign, lineup: Lineup) -> Figure:
    rows = {row.label: row.coefficients for row in coefficient_rows(design, lineup.fits)}
    figure = intervals_figure(lineup.fits, rows, [entry.heading for entry in lineup.entries])
    has_ratios = any(fit.family.link != "identity" for fit in lineup.fits)
    logs = " Ratios are drawn as their logs." if has_ratios else ""
    return replace(figure, name=PLOT, caption=figure.caption + logs)
