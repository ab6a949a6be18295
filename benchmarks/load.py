"""A class at work on one server, over loopback: `python -m benchmarks.load`."""

import argparse
import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import requests

from benchmarks.measuring import Row, formula_of, print_rows, write_cases
from benchmarks.stopwatch import running_server, scratch_folder
from benchmarks.visitor import SERVER_SETTINGS, RemoteWindow, Visitor
from components.classes.roster import POLL_SECONDS
from settings import Settings
from tests.browser.driver import Server
from workspace.classroom.classes import taught_by
from workspace.classroom.people import host_person
from workspace.storage.store import Store

CASES, CANDIDATES = 1_000, 12
MIN_TERMS, MAX_TERMS = 2, 6
JOINING_SECONDS, EDIT_SECONDS = 10, 3
LARGER_CLASSES = (100, 150, 200, 300, 400, 600)
SEARCHED = 40  # Predictors, of which all subsets are searched.
UPLOADED = (500_000, 20)  # Cases and predictors that make 100 MB.
MEMORY_READINGS = 5
HEAVY_CLICKS, LEVELS = 16, 60  # Each crosses two categories of so many levels.


class Student(Visitor):
    def __init__(self, address: str, number: int) -> None:
        super().__init__(address)
        self.name, self.random = f"Student {number}", random.Random(number)
        self.terms, self.unflagged = {"x1", "x2", "x3"}, self.random.sample(range(1, CASES + 1), CASES)

    def join(self, key: str, due: float) -> float:
        """Seconds from opening the link, with an empty cache, to the drawn workbench."""
        wait_until(due)
        self.fetch(f"join?key={key}")
        self.open("join", {"key": key, "name": self.name})
        return time.monotonic() - due

    def work(self, start: float, end: float) -> list[float]:
        """Each edit's seconds count from when it was due, so that a slow server cannot thin the load."""
        times = []
        for due in np.arange(start + self.random.uniform(0, EDIT_SECONDS), end, EDIT_SECONDS):
            wait_until(due)
            if time.monotonic() < end:
                self.edit()
            times.append(time.monotonic() - due)
        return times

    def edit(self) -> None:
        """One edit in ten flags a case, after which a student's models are nobody else's."""
        if self.random.random() < 0.1:
            self.send("FlagCases", cases=[self.unflagged.pop()])
        elif len(self.terms) > self.random.randrange(MIN_TERMS, MAX_TERMS):
            self.terms.remove(name := self.random.choice(sorted(self.terms)))
            self.send("DropColumn", column=name)
        else:
            candidates = {f"x{number + 1}" for number in range(CANDIDATES)} - self.terms
            self.terms.add(name := self.random.choice(sorted(candidates)))
            self.send("AddTerms", terms=name)


class Classroom:
    def __init__(self, server: Server) -> None:
        self.address, self.process = server.address, psutil.Process(server.process.pid)
        self.instructor, self.students = Visitor(server.address), []
        workspace = self.instructor.fetch(server.host_link).url.rpartition("/")[2]
        self.instructor.open("classes", {"workspace": workspace, "name": "Regression"})
        with closing(Store(Settings(home=str(server.home)))) as store:
            self.key = taught_by(store, host_person(store))[0].key

    def admit(self, total: int) -> list[float]:
        """Six a second, which is sixty in ten seconds."""
        arriving = [Student(self.address, number + 1) for number in range(len(self.students), total)]
        self.students += arriving
        times = time.monotonic() + np.arange(len(arriving)) * JOINING_SECONDS / 60
        with ThreadPoolExecutor(len(arriving)) as pool:
            return list(pool.map(lambda student, due: student.join(self.key, due), arriving, times))

    def lesson(self, seconds: float, *others: Callable[[float], object]) -> list[float]:
        """Everyone edits while the instructor watches the gallery. Any error ends the benchmark."""
        start = time.monotonic()
        end, others = start + seconds, (partial(watch_class, self.instructor), *others)
        with ThreadPoolExecutor(len(self.students) + len(others)) as pool:
            besides = [pool.submit(other, end) for other in others]
            times = list(pool.map(lambda student: student.work(start, end), self.students))
        for other in besides:
            other.result()
        return [seconds for own in times for seconds in own]

    def megabytes(self) -> float:
        """Of the server and its workers."""
        total = 0
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6

    def processor_seconds(self) -> float:
        processes = [self.process, *self.process.children(recursive=True)]
        return sum(sum(process.cpu_times()[:2]) for process in processes)


def wait_until(due: float) -> None:
    time.sleep(max(0, due - time.monotonic()))


def watch_class(instructor: Visitor, end: float) -> None:
    while time.monotonic() < end:
        instructor.window.call("class.children")
        time.sleep(POLL_SECONDS)


def watch(visitor: Visitor, end: float) -> None:
    """Asks again for as long as the page would."""
    while time.monotonic() < end and (pause := visitor.window.redraw().receipt.get("poll")):
        time.sleep(pause)


def upload(visitor: Visitor, content: bytes) -> str:
    received = visitor.fetch("upload?name=cases.csv", content).json()["upload"]
    return RemoteWindow(visitor, "/").call("url.href", uploaded=received)["url.href"]


def keep_uploading(visitor: Visitor, file: Path, end: float) -> None:
    content = file.read_bytes()
    last_case = content[content.rindex(b"\n", 0, -1) + 1 :]
    for repeat in range(100):
        if time.monotonic() < end:
            address = upload(visitor, content + last_case * repeat)  # No file is one that was read before.
            visitor.fetch(f"{address}/delete", {"": ""})


def keep_searching(visitor: Visitor, end: float) -> None:
    for case in range(1, 101):
        if time.monotonic() < end:
            visitor.send("OmitCases", cases=[case])  # No search is one that was made before.
            visitor.send("StartSearch", method="subsets", more=formula_of(SEARCHED).removeprefix("y ~ "))
            watch(visitor, end)


def click_heavily(visitor: Visitor, end: float) -> None:
    """Sends it again for as long as the page would."""
    while time.monotonic() < end:
        try:
            return visitor.send("SetFormula", formula="y ~ one * other")
        except requests.HTTPError as refusal:
            if refusal.response.status_code != requests.codes.unavailable:
                raise
            time.sleep(2)


def percentile(work: str, room: Classroom, seconds: Sequence[float], level: int = 95) -> Row:
    size = f"{len(room.students)} students"
    return Row(f"{work}, {level}th percentile", size, "ms", 1000 * float(np.percentile(seconds, level)))


def rows(students: int = 60, minutes: float = 10, seconds: float = 45) -> Iterator[Row]:
    with scratch_folder() as folder:
        file = write_cases(folder / "class.csv", CASES, CANDIDATES)
        with running_server(file, "--model", formula_of(3), environment=SERVER_SETTINGS) as server:
            room = Classroom(server)
            yield percentile("Joining and first page", room, room.admit(students))
            yield from _ordinary_lesson(room, minutes)
            yield _lesson_beside_heavy_work(room, folder, seconds)
            yield _lesson_beside_heavy_clicks(room, seconds)
            yield from _larger_classes(room, seconds)


def _ordinary_lesson(room: Classroom, minutes: float) -> Iterator[Row]:
    times, before, size = [], room.processor_seconds(), f"{len(room.students)} students"
    for reading in range(1, MEMORY_READINGS + 1):
        times += room.lesson(60 * minutes / MEMORY_READINGS)
        yield Row(f"Memory after {minutes * reading / MEMORY_READINGS:g} min", size, "MB", room.megabytes())
    yield percentile("Whole edit", room, times, 50)
    yield percentile("Whole edit", room, times)
    yield Row("Processor time an edit", size, "ms", 1000 * (room.processor_seconds() - before) / len(times))


def _lesson_beside_heavy_work(room: Classroom, folder: Path, seconds: float) -> Row:
    searcher, uploader = Visitor(room.address), Visitor(room.address)
    searcher.open(upload(searcher, write_cases(folder / "wide.csv", CASES, SEARCHED).read_bytes()))
    searcher.send("SetFormula", formula=formula_of(3))
    searcher.window.options["tab"] = "Search"
    uploading = partial(keep_uploading, uploader, write_cases(folder / "large.csv", *UPLOADED))
    times = room.lesson(seconds, partial(keep_searching, searcher), uploading)
    return percentile("Beside search and upload", room, times)


def _lesson_beside_heavy_clicks(room: Classroom, seconds: float) -> Row:
    clicks, random = [], np.random.default_rng(0)
    for _ in range(HEAVY_CLICKS):
        one, other = np.char.add("level ", random.integers(LEVELS, size=(2, 20_000)).astype(str))
        cases = pd.DataFrame({"y": random.normal(size=len(one)), "one": one, "other": other})
        visitor = Visitor(room.address)
        visitor.open(upload(visitor, cases.to_csv(index=False).encode()))
        clicks.append(partial(click_heavily, visitor))
    return percentile(f"Beside {HEAVY_CLICKS} heavy clicks", room, room.lesson(seconds, *clicks))


def _larger_classes(room: Classroom, seconds: float) -> Iterator[Row]:
    """Until the 95th percentile passes a second."""
    for total in LARGER_CLASSES:
        if total > len(room.students):
            room.admit(total)
            yield (row := percentile("Whole edit", room, room.lesson(seconds)))
            if row.ours > 1000:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=60)
    parser.add_argument("--minutes", type=float, default=10, help="length of the ordinary lesson")
    parser.add_argument("--seconds", type=float, default=45, help="length of each later trial")
    print_rows(rows(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
