"""Table: chosen steps as a journal prints them, with a plot of their coefficients."""

from dash import html

from components.downloads import download_button
from components.framework import Children, Node, View, dense, panel
from components.framework.cards import card, sized, waiting
from components.framework.journal import html_journal_table
from components.framework.panels import message
from components.framework.wiring import labelled, sends
from components.report.edits import AddTableToReport
from components.tabs.compare.caution import search_notes
from components.tabs.compare.compare import QUICK_CASES
from components.tabs.compare.table_edits import design_of, fitted_lineup
from components.tabs.compare.table_form import columns_form, options_form
from figures.comparing import MAX_INTERVALS
from problems import Problem
from reports.journal.design import TableDesign
from reports.journal.plot import PLOT, coefficients_figure
from reports.journal.table import journal_table

FORMATS = {"Word": "docx", "LaTeX": "tex", "Markdown": "md", "HTML": "html"}
COLUMNS = "Each step is a column, on its own cases. Fitted by group, it is a column for each level."


def table_tab(view: View) -> Node:
    if not any(step.n for step in view.steps):
        raise Problem("There is no model to put in a table yet.", "Choose a response, then tick predictors.")
    design = design_of(view)
    forms = [
        card("Columns", panel(columns_form, view, design), COLUMNS, to_report={}),
        card("Options", panel(options_form, view, design), to_report={}),
    ]
    shown = html.Div(panel(table_cards, view, design), className="stack")
    return html.Div([html.Div(forms, className="stack"), shown], className="tabulating")


def table_cards(view: View, design: TableDesign) -> Children:
    if len(view.dataset) * len(design.columns) > QUICK_CASES and not view.visit.second_pass():
        return waiting("Fitting the columns")
    lineup = fitted_lineup(view, design)
    table = journal_table(design, lineup, bool(search_notes(view, *design.steps)))
    address = f"{view.address}/export.{{}}?of=table&step={view.number}"
    downloads = [
        download_button(name, address.format(kind), size="sm", **labelled(f"{name}: table of models"))
        for name, kind in FORMATS.items()
    ]
    try:
        figure = coefficients_figure(design, lineup)
        rows = min(len(figure.layout["yaxis"]["tickvals"]), MAX_INTERVALS)
        plot = sized(dense.Plot(figure), rows * max(24, 9 * len(lineup.entries)) + 70)
    except Problem as problem:
        plot = message(problem)
    body = [html.Div(downloads, className="row-of formats"), html_journal_table(table)]
    moves = "How each coefficient moves from column to column."
    return [
        card(table.title, body, to_report=sends(AddTableToReport("table"))),
        card(PLOT, plot, moves, to_report=sends(AddTableToReport("table plot"))),
    ]
