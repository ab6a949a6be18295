"""Every feature timed through the page, on odd shapes, slowest first: `python -m benchmarks.features`."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from playwright.sync_api import Error

from benchmarks.measuring import CLI, Row, print_rows, time_and_peak
from benchmarks.shapes import SHAPES, Shape
from benchmarks.stopwatch import LONGEST_MS, running_browser, running_server, scratch_folder, timed_click
from reports.exports import EXPORTS
from tests.browser.driver import LEAST_SQUARES_VIEWS, Server, User
from workspace.history.archive import SUFFIX

# Here a page is done only after its second pass and its jobs.
DONE = """() => document.querySelector('main[aria-busy="false"]')
    && !fittingroom.panels.waiting() && !document.querySelector(".job")"""
SELECTED = """() => document.querySelector(".selection.active")"""
SEND = "commands => commands.forEach(command => fittingroom.link.send(...command))"
UNTIMED = ("ipynb", "tex", "md")  # A notebook takes small data, and the Table view is timed by itself.

Timing = tuple[str, Callable[[], float]]


class Sweep:
    """Each timing is a single try, as a user first meets it, in milliseconds."""

    def __init__(self, user: User, server: Server, shape: Shape, file: Path) -> None:
        self.user, self.page, self.server, self.shape, self.file = user, user.page, server, shape, file
        user.context.set_default_timeout(LONGEST_MS)

    def timings(self) -> Iterator[Timing]:
        user, page, wall, press = self.user, self.page, self.wall, self.press
        yield "Start-up", self.restart
        yield "First load of the start page", wall(user.open, self.server.address)
        yield "Upload", wall(self.upload)
        yield "Type a formula", wall(user.enter, "Formula", self.shape.formula)
        self.wall(page.evaluate, SEND, [list(command) for command in self.shape.commands])()
        yield "Reload the workbench", wall(page.reload)
        overview, *others = LEAST_SQUARES_VIEWS
        for number, tab in enumerate([*others, overview]):
            yield f"{tab}: open", self.show(tab)
            yield f"{tab}: tick a predictor", press("x5", "checkbox")
            # Another filter, so that the next tab meets models that have not been fitted.
            self.wall(user.enter, "Filter", f"x1 < {3 + number}")()
        self.show("Search")()
        yield "Search, to its result", press("Start the search")
        self.show(overview)()
        yield "Select by dragging", self.drag()
        yield "Clear the selection", press("Clear")
        yield "Open the case table", press("Case table")
        yield "Sort the case table", self.click("table.cases th button >> nth=-1")
        yield "Select in the case table", self.click("table.cases tbody input >> nth=0")
        yield "Flag", press("Flag")
        yield "Undo", press("Undo")
        yield "Go back to an earlier step", self.click(".steps .go >> nth=1")
        press("Export")()
        for kind in [*EXPORTS, SUFFIX.lstrip(".")]:
            if kind not in UNTIMED and (kind != "xlsx" or self.shape.in_excel):
                yield f"Export .{kind}", wall(self.download, kind)
        yield "Command line: describe", self.command("describe")
        yield "Command line: fit", self.command("fit", self.shape.formula)

    def wall(self, action: Callable[..., object], *arguments: object) -> Callable[[], float]:
        """Timed from outside the browser, which adds some tens of milliseconds."""

        def timed() -> float:
            start = time.perf_counter()
            action(*arguments)
            self.page.wait_for_function(DONE)
            return 1000 * (time.perf_counter() - start)

        return timed

    def show(self, view: str) -> Callable[[], float]:
        """Straight to the view, without drawing the one that its tab opens on."""
        return self.wall(self.page.evaluate, "tab => fittingroom.link.setOptions({tab})", view)

    def press(self, name: str, role: str = "button") -> Callable[[], float]:
        return self.click(f'role={role}[name="{name}"s]')

    def click(self, selector: str) -> Callable[[], float]:
        return partial(timed_click, self.page.locator(selector), f"() => {DONE}")

    def command(self, name: str, *arguments: str) -> Callable[[], float]:
        return lambda: 1000 * time_and_peak(sys.executable, CLI, name, self.file, *arguments)[0]

    def restart(self) -> float:
        self.server.kill()
        start = time.perf_counter()
        self.server.start()
        return 1000 * (time.perf_counter() - start)

    def upload(self) -> None:
        with self.page.expect_navigation(url="**/w/*"):
            self.page.locator("input[type=file]").first.set_input_files(self.file)

    def download(self, kind: str) -> None:
        with self.page.expect_download() as download:
            self.page.locator(f'[data-download*="/export.{kind}?"]').click()
        download.value.path()

    def drag(self) -> Callable[[], float]:
        """Across the middle of the residual plot, timed from letting go."""
        plot, mouse = self.user.plot("Studentized residuals"), self.page.mouse
        plot.scroll_into_view_if_needed()
        box = plot.bounding_box()
        mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.2 * box["height"])
        mouse.down()
        mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 0.6 * box["height"], steps=4)
        return self.wall(lambda: (mouse.up(), self.page.wait_for_function(SELECTED)))

    def complaints(self) -> str:
        """A quick refusal must not pass for a quick answer."""
        shown = self.page.locator("#problem, .message p:first-child").all_inner_texts()
        return " ".join(shown)


def _sweep(sweep: Sweep) -> Iterator[Row]:
    for work, timed in sweep.timings():
        try:
            row = Row(work, sweep.shape.size, "ms", timed(), remark=sweep.complaints()[:100])
        except Error as error:
            row = Row(work, sweep.shape.size, "ms", float("inf"), remark=error.message.splitlines()[0])
        print(row, file=sys.stderr, flush=True)
        yield row


def rows(names: Sequence[str] = tuple(SHAPES), slowest: int | None = 20) -> list[Row]:
    """Each timing goes to standard error as it is taken."""
    found: list[Row] = []
    with scratch_folder() as folder, running_browser() as browser:
        for shape in (SHAPES[name] for name in names):
            shape.write(file := folder / "cases.csv")
            with running_server() as server:
                found += _sweep(Sweep(user := User(browser), server, shape, file))
                user.context.close()
    return sorted(found, key=lambda row: -row.ours)[:slowest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    names = parser.parse_args().shapes or list(SHAPES)
    if unknown := set(names) - set(SHAPES):
        parser.error(f"no such shape: {', '.join(unknown)}")
    print_rows(rows(names, slowest=None))


if __name__ == "__main__":
    main()
