"""A panel is drawn again when anything that it read has changed, and only then."""

import pandas as pd
import pytest
from dash import html

from analysis.model.edits import Edit
from components import sheet
from components.framework import dense
from components.framework.actions import Action
from components.framework.panels import panel
from tests.builders import EDGE_CASES


@pytest.fixture
def window(open_page):
    return open_page(pd.DataFrame(EDGE_CASES), "y ~ x + z").opened()


def redrawn(window, name=None, **arguments):
    """The sheet's panels that a command, or a bare redraw, has the server draw in its first pass."""
    window.sent += 1
    commands = [{"number": window.sent, "name": name, "arguments": arguments, "then": {}}] if name else []
    window.redraw(*commands, second_pass=False)
    return {path.rpartition("/")[2] for path in window.drawn if path.startswith("sheet/")}


def test_each_kind_of_read_is_noticed(window, monkeypatch):
    def probe(view):
        size, fit = view.visit.option("size", 0), view.fit  # The fit is now remembered.

        def of_model():
            return view.fit.model.n

        def of_selection():
            return len(view.selected)

        def of_option():
            return view.visit.option("size", 0)

        def of_captured_option():
            return size

        def of_notes():
            return view.step.note

        def of_captured_fit():
            return fit.model.n

        def of_store():
            return view.store.id

        parts = [of_model, of_selection, of_option, of_captured_option, of_notes, of_captured_fit, of_store]
        return [panel(part) for part in parts]

    monkeypatch.setitem(sheet.VIEWS, "Overview", probe)
    window.redraw()
    always = {"probe", "of_captured_fit", "of_store"}
    assert redrawn(window) == always
    assert redrawn(window, "DropColumn", column="z") == always | {"of_model", "of_notes"}
    assert redrawn(window, "SelectCases", cases=[1]) == always | {"of_selection"}
    assert redrawn(window, "Annotate", step=2, note="Seen") == always | {"of_notes"}
    window.options["size"] = 3
    assert redrawn(window) == always | {"of_option", "of_captured_option"}
    assert {"of_model", "of_notes"} < redrawn(window, "HoldOutCases", percent=25)


@pytest.mark.parametrize("tab", sheet.VIEWS)
def test_no_plot_is_drawn_again_for_nothing(window, tab):
    window.options["tab"] = tab
    window.send("DropColumn", column="z").send("Undo")
    window.redraw(second_pass=False)
    contents = [window.panels[path]["children"] for path in window.drawn]
    assert not [one for one in contents if "fittingroom.Plot" in str(one) and "data-panel" not in str(one)]


def test_a_selection_redraws_only_the_histogram(window):
    window.redraw()
    assert len(redrawn(window, "SelectCases", cases=[1]) - {"overview"}) == 1


def test_what_dash_could_not_reach_is_refused_in_a_dense_element():
    with pytest.raises(TypeError):
        dense.Div(html.Button(id="lost")).to_plotly_json()


def test_no_two_commands_share_a_name():
    kinds = [Edit, Action]
    for kind in kinds:
        kinds += kind.__subclasses__()
    assert len({kind.__name__ for kind in kinds}) == len(set(kinds))
