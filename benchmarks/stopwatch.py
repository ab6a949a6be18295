"""A server and a browser to time, and a stopwatch that runs inside the page."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, sync_playwright

from tests.browser.driver import Server, launch

THINKING_MS = 400  # Between clicks, as a person would pause.
# Each is called just before the click, and returns a test of whether the page has been redrawn.
REDRAWN = """() => () => document.querySelector('main[aria-busy="false"]')
    && ![...document.querySelectorAll(".panel.stale > *")].some(part => part.checkVisibility())"""
# The test runs at the start of each frame; a message posted then arrives once that frame is painted.
TIMED_CLICK = """(element, limit) => new Promise((resolve, reject) => {
    const redrawn = (%s)();
    const painted = new MessageChannel();
    const start = performance.now();
    painted.port1.onmessage = () => resolve(performance.now() - start);
    const look = () => {
        if (redrawn()) painted.port2.postMessage(0);
        else if (performance.now() - start > limit) reject(new Error("The page was not redrawn."));
        else requestAnimationFrame(look);
    };
    element.click();
    requestAnimationFrame(look);
})"""
LONGEST_MS = 180_000


def timed_click(control: Locator, redrawn: str = REDRAWN) -> float:
    """Milliseconds from the click until every visible panel is painted. The pointer never hovers first."""
    control.page.wait_for_timeout(THINKING_MS)
    return control.evaluate(TIMED_CLICK % redrawn, LONGEST_MS)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def running_server(*arguments: object, environment: dict[str, str] | None = None) -> Iterator[Server]:
    with scratch_folder() as folder:
        server = Server(folder / "home", *arguments, environment=environment)
        try:
            yield server
        finally:
            server.kill()


@contextmanager
def running_browser():
    with sync_playwright() as playwright:
        yield launch(playwright)
