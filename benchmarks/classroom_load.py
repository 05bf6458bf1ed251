"""A class at work on `costfs --classroom`, over loopback: waits, memory, and each screen checked against the engine."""

import argparse
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from websockets.sync.client import connect

from benchmarks.remote_tab import PATIENCE, Tab
from benchmarks.timing import duration, labs_table
from costfs_core._run.serving import CLASSROOM
from costfs_core.classroom.lesson import Choice, Lesson
from costfs_core.classroom.lessons import LESSONS
from pages.widgets.text import safe
from tests.browser.conftest import running

MOVES = 5
KEPT_SECONDS = 4  # for a closed tab, in place of the usual two minutes
_SEEDS = count(1)  # none comes twice, so no user is served another's cached answer


@dataclass(frozen=True)
class Screen:
    """What one user asked for, and what came."""

    lesson: Lesson
    seed: int
    choices: dict[str, Choice]
    opening: bool
    seconds: float
    alerts: list[str]
    charts: list[bytes]

    def is_right(self) -> bool:
        answer = self.lesson.answer(self.seed, self.choices)
        charts = [pa.ipc.open_stream(chart).read_all().to_pandas() for chart in self.charts]
        return (
            self.alerts == ["  \n".join(map(safe, answer.conclusion))]
            and len(charts) == len(answer.panels)
            and all(chart.equals(panel.data) for chart, panel in zip(charts, answer.panels, strict=True))
        )


@contextmanager
def classroom() -> Iterator[tuple[psutil.Process, int]]:
    os.environ["STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL"] = str(KEPT_SECONDS)
    with TemporaryDirectory() as folder, running(Path(folder), "--classroom", "127.0.0.1") as server:
        yield psutil.Process(server.pid), int(server.url.rpartition(":")[2])


@contextmanager
def new_tab(port: int) -> Iterator[Tab]:
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    with connect(address, proxy=None, max_size=None, open_timeout=PATIENCE, ping_interval=None) as connection:
        yield Tab(connection, port)


def student(port: int, lesson: Lesson, seed: int, pause: float, moves: int = MOVES) -> list[Screen]:
    """Open a link, then move controls, thinking for about `pause` seconds before each move."""
    random = np.random.default_rng(seed)
    choices = {control.name: control.default for control in lesson.controls}
    with new_tab(port) as tab:

        def seen(seconds: float, opening: bool = False) -> Screen:
            alerts = [alert.body for alert in tab.elements("alert")]
            charts = [chart.data.data for chart in tab.elements("vega_lite_chart")]
            return Screen(lesson, seed, dict(choices), opening, seconds, alerts, charts)

        screens = [seen(tab.open("classroom", lesson.query(seed, choices)), opening=True)]
        for _ in range(moves):
            sleep(pause * random.uniform(2 / 3, 4 / 3))
            control = lesson.controls[random.integers(len(lesson.controls))]
            others = [option for option in control.options if option != choices[control.name]]
            choices[control.name] = others[random.integers(len(others))]
            screens.append(seen(tab.choose(control.label, choices[control.name])))
    return screens


def largest_upload() -> bytes:
    limits = CLASSROOM.limits
    return labs_table(limits.rows, limits.cells // limits.rows - 1).round(3).to_csv(index=False).encode()


def uploader(port: int, data: bytes) -> float:
    """Seconds to upload a table and see it ranked."""
    with new_tab(port) as tab:
        seconds = tab.open("data") + tab.upload("large.csv", data) + tab.choose("Outcome", "class")
        seconds += tab.open("ranking")
        if not any(b"x0" in chart.SerializeToString() for chart in tab.elements("vega_lite_chart")):
            raise RuntimeError(f"The upload was not ranked: {[alert.body for alert in tab.elements('alert')]}")
        return seconds


def run_class(
    server: psutil.Process, port: int, lessons: list[Lesson], given: argparse.Namespace, upload: bool
) -> dict[str, str]:
    data = largest_upload() if upload else b""
    peak, busy = 0, sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(given.users + 1) as pool:
        large = [pool.submit(uploader, port, data)] if upload else []
        students = [
            pool.submit(student, port, lessons[user % len(lessons)], next(_SEEDS), given.pause)
            for user in range(given.users)
        ]
        while not (all(each.done() for each in students) and all(each.done() for each in large)):
            peak = max(peak, server.memory_info().rss)
            sleep(0.05)
    screens = [screen for each in students for screen in each.result()]
    busy = sum(server.cpu_times()[:2]) - busy
    sleep(2 * KEPT_SECONDS)
    return {
        "Screens right": f"{sum(screen.is_right() for screen in screens)} of {len(screens)}",
        "Opening: median, 95th": _waits([screen.seconds for screen in screens if screen.opening]),
        "Move: median, 95th": _waits([screen.seconds for screen in screens if not screen.opening]),
        "Server CPU a screen": "" if upload else duration(busy / len(screens)),
        "Upload to ranking": "".join(duration(each.result()) for each in large),
        "Peak memory": f"{peak / 2**20:.0f} MB",
        "After tabs close": f"{server.memory_info().rss / 2**20:.0f} MB",
    }


def _waits(seconds: list[float]) -> str:
    return ", ".join(map(duration, np.percentile(seconds, [50, 95])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=40, choices=range(1, 101), metavar="N", help="up to 100")
    parser.add_argument("--pause", type=float, default=3.0, help="mean seconds between a user's moves")
    given = parser.parse_args()
    lessons = list(LESSONS.values())
    classes = {
        "All lessons": (lessons, False),
        "All on the slowest, Leakage": ([LESSONS["Leakage"]], False),
        "All lessons, beside the largest upload": (lessons, True),
    }
    with classroom() as (server, port):
        for lesson in lessons:  # the lecturer has been through them, so the kernels are compiled
            student(port, lesson, seed=0, pause=0, moves=0)
        idle = server.memory_info().rss
        rows = {name: run_class(server, port, taught, given, upload) for name, (taught, upload) in classes.items()}
    print(
        f"{given.users} users open a lesson at the same moment, each with a seed of their own, and move its controls "
        f"{MOVES} times, about {given.pause:g} s apart. Before they came, the server held {idle / 2**20:.0f} MB.\n"
    )
    print(pd.DataFrame(rows).to_markdown())
    if any(len(set(row["Screens right"].split(" of "))) > 1 for row in rows.values()):
        sys.exit("Some screens differ from what the engine computes.")


if __name__ == "__main__":
    main()
