"""Click to redrawn page, beside the same four panels in R's Shiny: `python -m benchmarks.clicks`."""

import argparse
import re
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measuring import Row, formula_of, print_rows, require_r, write_cases
from benchmarks.stopwatch import (
    LONGEST_MS,
    REDRAWN,
    SECOND_PASS_DRAWN,
    running_browser,
    running_server,
    scratch_folder,
    timed_click,
)
from tests.browser.deployment.ports import free_port, wait_for_port
from tests.browser.driver import User

SHAPES = ((200, 4), (10_000, 4), (1_000_000, 4), (1_000_000, 20))  # Cases and predictors.
# At 200 cases and 4 predictors: the candidates in the picker, and the steps already in the history.
CROWDED = (("600 columns", 600, 0), ("1,000 steps", 18, 1_000))
MAX_PREDICTORS_FOR_SHINY = 4  # Its matrix would draw every pair of twenty, and ours does not.
CLICKS, WARMING = 35, 5
SET_FILTERS = "all => all.forEach(condition => fittingroom.link.send('SetFilter', {condition}))"
SHINY_REDRAWN = """() => {
    const parts = () => [...document.querySelectorAll(".shiny-plot-output img, #coefficients table")];
    const content = part => part.src ?? part.textContent;
    const before = parts().map(content);
    return () => parts().length === 4
        && parts().every((part, index) => part.complete !== false && content(part) !== before[index]);
}"""


def rows(
    shapes: Sequence[tuple[int, int]] = SHAPES,
    crowded: Sequence[tuple[str, int, int]] = CROWDED,
    peer: bool = True,
) -> Iterator[Row]:
    """Each figure is the median of thirty clicks."""
    if peer:
        require_r("shiny", "car", "data.table")
    with scratch_folder() as folder, running_browser() as browser:
        for cases, predictors in shapes:
            file = write_cases(folder / "cases.csv", cases, _candidates(predictors))
            size, compared = f"{cases:,} × {predictors}", peer and predictors <= MAX_PREDICTORS_FOR_SHINY
            ours, peak = _ours(User(browser), file, predictors)
            shiny = _shiny(User(browser), file, predictors) if compared else None
            yield Row("Click to redrawn page", size, "ms", ours, shiny, "Shiny" if compared else "")
            both, _ = _ours(User(browser), file, predictors, redrawn=SECOND_PASS_DRAWN)
            yield Row("  With its gains and findings", size, "ms", both)
            if predictors > MAX_PREDICTORS_FOR_SHINY and peak:
                yield Row("The server’s peak memory", size, "MB", peak)
        for size, columns, steps in crowded:
            file = write_cases(folder / "cases.csv", 200, columns)
            ours, _ = _ours(User(browser), file, 4, steps)
            yield Row("Click to redrawn page", size, "ms", ours)


def _candidates(predictors: int) -> int:
    """Enough that no model comes round twice."""
    return max(predictors + 1, CLICKS // 2 + 1)


def _median_click(user: User, predictors: int, redrawn: str) -> float:
    """Drops the oldest predictor and adds the next, by turns."""
    times = []
    for click in range(CLICKS):
        name = f"x{(click // 2 + click % 2 * predictors) % _candidates(predictors) + 1}"
        times.append(timed_click(user.page.get_by_role("checkbox", name=name, exact=True), redrawn))
    if user.faults or user.page.locator(".notices .alert, .overview .message, .shiny-output-error").count():
        raise AssertionError(f"The page shows a problem. {user.faults}")
    user.context.close()
    return statistics.median(times[WARMING:])


def _ours(
    user: User, file: Path, predictors: int, steps: int = 0, redrawn: str = REDRAWN
) -> tuple[float, float | None]:
    """Milliseconds, and peak megabytes where Linux tells them."""
    with running_server(file, "--model", formula_of(predictors)) as server:
        user.open(server.host_link).page.wait_for_timeout(3_000)  # The server starts a worker meanwhile.
        if steps:
            filters = [f"x1 < {100 + step}" for step in range(steps - 1)]
            user.page.evaluate(SET_FILTERS, [*filters, ""])
            user.page.wait_for_selector('main[aria-busy="false"]', timeout=LONGEST_MS)
        milliseconds = _median_click(user, predictors, redrawn)
        status = Path(f"/proc/{server.process.pid}/status")
        peak = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return milliseconds, int(peak[1]) * 1024 / 1e6 if peak else None


def _shiny(user: User, file: Path, predictors: int) -> float:
    port = free_port()
    command = ["Rscript", Path(__file__).with_name("shiny_peer.R"), file, str(port), str(predictors)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for_port(port)
            user.page.goto(f"http://127.0.0.1:{port}/")
            user.page.locator(".shiny-plot-output img").nth(2).wait_for(timeout=LONGEST_MS)
            return _median_click(user, predictors, SHINY_REDRAWN)
        finally:
            process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="CASESxPREDICTORS", help="such as 200x4")
    parser.add_argument("--alone", action="store_true", help="leave Shiny out")
    arguments = parser.parse_args()
    shapes = [tuple(map(int, shape.split("x"))) for shape in arguments.shapes]
    print_rows(rows(shapes or SHAPES, () if shapes else CROWDED, peer=not arguments.alone))


if __name__ == "__main__":
    main()
