"""The note that goes wherever p-values are shown for a model that came from a search."""

from dataclasses import replace

from analysis.search.run import FOLLOWS_SEARCH
from components.framework import View
from reports.table import Table
from workspace.history.models_tried import follows_search


def search_notes(view: View, *steps: int) -> list[str]:
    """For the current step, or for any of some others. Empty where no search lies behind them."""
    searched = any(follows_search(view.steps, step) for step in steps or [view.number])
    return [FOLLOWS_SEARCH] if searched else []


def cautioned(view: View, table: Table, *steps: int) -> Table:
    return replace(table, notes=[*search_notes(view, *steps), *table.notes])
