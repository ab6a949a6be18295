"""A room in a cell. A plain page on another port stands in for Jupyter."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from statsmodels.datasets import stackloss

import fittingroom
from fittingroom._cell import REMOTE


@pytest.fixture
def notebook(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}/"
        server.shutdown()


def test_the_page_shows_in_the_cell_while_the_room_is_open(user, notebook, tmp_path, monkeypatch):
    for variable in REMOTE:
        monkeypatch.delenv(variable, raising=False)
    frame, page = stackloss.load_pandas().data, user.page
    with fittingroom.explore(frame, "STACKLOSS ~ AIRFLOW", home=tmp_path / "home", browser=False) as room:
        (tmp_path / "index.html").write_text(f'<div style="width: 950px">{room._repr_html_()}</div>')
        page.goto(notebook)
        cell = page.frame_locator("iframe")
        cell.get_by_role("checkbox", name="WATERTEMP", exact=True).click()
        expect(cell.get_by_label("Formula", exact=True)).to_have_value("STACKLOSS ~ AIRFLOW + WATERTEMP")
        # Oracle: R's lm(stack.loss ~ Air.Flow + Water.Temp, stackloss).
        assert room.fit().params.tolist() == pytest.approx([-50.3588, 0.6712, 1.2954], abs=1e-4)

        monkeypatch.setenv("JUPYTERHUB_USER", "ada")
        assert "<script" not in room._repr_html_() and "<a " in room._repr_html_()
    expect(page.get_by_text("This room has closed.")).to_be_visible(timeout=10_000)
    with page.expect_event("requestfailed", lambda request: "/notebook/frame" in request.url):
        page.reload()
    expect(page.get_by_role("link")).to_be_visible()
    expect(page.locator("iframe")).to_have_count(0)
