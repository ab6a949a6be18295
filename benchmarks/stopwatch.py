"""A server and a browser to time, and a stopwatch that runs inside the page."""

import random
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Locator, sync_playwright

from benchmarks.measuring import Row
from tests.browser.driver import Server, User, launch

THINKING_MS = 400, 450  # Between clicks. A fixed pause would put each at the same point of a frame.
# Each is called just before the click, and returns a test of whether the page has been redrawn.
REDRAWN = """() => () => document.querySelector('main[aria-busy="false"]')
    && ![...document.querySelectorAll(".panel.stale > *")].some(part => part.checkVisibility())"""
SECOND_PASS_DRAWN = """() => () => document.querySelector('main[aria-busy="false"]')
    && !fittingroom.panels.waiting()"""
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
    control.page.wait_for_timeout(random.uniform(*THINKING_MS))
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


def click_rows(bare_fit: Row, names: Sequence[str], *arguments: object) -> Iterator[Row]:
    """Whole clicks beside a peer's bare fit. Each drops one of `names`, or adds it again as the last."""
    with running_browser() as browser, running_server(*arguments) as server:
        user = User(browser).open(server.host_link).finished()
        user.page.wait_for_timeout(3_000)  # The server starts a worker meanwhile.

        def median(redrawn: str, some: Sequence[str]) -> float:
            times = []
            for name in some:
                box = user.page.get_by_role("checkbox", name=name, exact=True)
                for _ in range(2):
                    times.append(timed_click(box, redrawn))
                    user.finished()
            return statistics.median(times)

        first, both = median(REDRAWN, names), median(SECOND_PASS_DRAWN, names[::-1])
    yield replace(bare_fit, work="  A whole click on it", ours=first)
    yield Row("  With its gains and findings", bare_fit.size, "ms", both)
