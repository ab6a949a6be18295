"""A correction beside an ordinary click, on a million cases: `python -m benchmarks.correcting`."""

import statistics
from collections.abc import Iterator

from benchmarks.measuring import Row, formula_of, print_rows, write_cases
from benchmarks.stopwatch import running_browser, running_server, scratch_folder, timed_click
from tests.browser.driver import User

CASES, PREDICTORS, ROUNDS = 1_000_000, 20, 12


def rows() -> Iterator[Row]:
    """Medians. Each round corrects one more cell, and then drops a predictor and brings it back."""
    with scratch_folder() as folder, running_browser() as browser:
        file, corrections, drops = write_cases(folder / "cases.csv", CASES, PREDICTORS), [], []
        with running_server(file, "--model", formula_of(PREDICTORS)) as server:
            user = User(browser).open(server.host_link).finished()
            for case in range(1, ROUNDS + 1):
                user.page.evaluate("case_ => fittingroom.link.send('SelectCases', {cases: [case_]})", case)
                user.settle().click("Correct").page.get_by_label("Right value").fill("0.5")
                button = user.finished().page.get_by_role("button", name="Correct the value")
                corrections.append(timed_click(button))
                box = user.finished().page.get_by_role("checkbox", name=f"x{case}", exact=True)
                drops.append(timed_click(box))
                user.tick(f"x{case}").finished()
        size = f"{CASES:,} × {PREDICTORS}"
        yield Row("Correct a cell", size, "ms", statistics.median(corrections))
        yield Row("Drop a predictor", size, "ms", statistics.median(drops))


if __name__ == "__main__":
    print_rows(rows())
