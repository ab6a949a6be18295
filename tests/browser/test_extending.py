"""What a Dash developer would add, written as Dash's own manual has it."""

import threading
from types import SimpleNamespace

import dash_bootstrap_components as dbc
import pytest
from dash import Input, Output, dcc, html
from playwright.sync_api import expect
from werkzeug.serving import make_server

from app import create_app
from components import sheet
from components.framework.view import current_view


def notes_tab(view):
    figure = {"data": [{"type": "bar", "y": [1, view.number]}]}
    parts = [dcc.Input(id="name", value="nobody"), html.P(id="greeting"), html.P(id="length")]
    return dbc.Card([*parts, dcc.Graph(figure=figure)], body=True)


@pytest.fixture
def extended(open_store, monkeypatch):
    monkeypatch.setitem(sheet.TABS, "Notes", {"Notes": notes_tab})
    monkeypatch.setitem(sheet.VIEWS, "Notes", notes_tab)
    app = create_app(open_store())

    @app.callback(Output("greeting", "children"), Input("name", "value"), Input("step", "data"))
    def greet(name, _step):
        return f"{name} fits {current_view().spec.formula}"

    app.clientside_callback("name => name.length", Output("length", "children"), Input("name", "value"))
    running = make_server("127.0.0.1", 0, app.server, threaded=True)
    threading.Thread(target=running.serve_forever).start()
    yield SimpleNamespace(address=f"http://127.0.0.1:{running.port}/")
    running.shutdown()


def test_a_card_dcc_components_and_more_callbacks_work(user, extended):
    page = user.example(extended, "stackloss").tick("ACIDCONC").tab("Notes").page
    assert user.text(".card #greeting") == "nobody fits STACKLOSS ~ AIRFLOW + WATERTEMP"
    page.locator("#name").fill("Student 1")
    expect(page.locator("#length")).to_have_text("9")
    assert user.tick("WATERTEMP").text("#greeting") == "Student 1 fits STACKLOSS ~ AIRFLOW"
    expect(page.locator(".card .js-plotly-plot .bars .point")).to_have_count(2)


def test_a_click_is_one_round_trip_until_it_is_drawn(user, server):
    page, calls = user.example(server, "stackloss").finished().page, []
    page.on("request", lambda request: calls.append(request.post_data_json))
    page.get_by_role("checkbox", name="ACIDCONC").evaluate("box => box.click()")
    user.settle().finished()
    assert [call["page"]["second_pass"] for call in calls] == [False, True]


def test_the_page_is_busy_until_the_table_and_the_plots_show_the_new_model(user, server):
    box = user.example(server, "stackloss").finished().page.get_by_role("checkbox", name="ACIDCONC")
    seen = box.evaluate(
        """box => new Promise(resolve => {
            const main = document.querySelector("main");
            const parts = () => [...main.querySelectorAll("table, .js-plotly-plot")];
            const texts = () => parts().map(one => one.textContent);
            const before = texts();
            const changed = () => resolve(texts().map((text, index) => text !== before[index]));
            const observer = new MutationObserver(() => main.ariaBusy === "false" && changed());
            observer.observe(main, {attributes: true});
            box.click();
        })"""
    )
    assert seen == [True] * 4
