"""Every feature, through Python, the command line and the page, on small and large tables of several kinds."""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import costfs_core as cf
from benchmarks.timing import duration, labs_table
from costfs_core.costs.presets import rarer_is_costlier, with_matrix
from costfs_core.data.column_check import questions
from costfs_core.settings import IN_COMBINATION, WITH_PARTNER, Outcome, Settings
from tests.browser.conftest import User, launched, running

Times = Iterator[tuple[str, float]]

REAL = ("heart_failure.csv", "cardiotocography.csv", "prostate_singh.csv.gz", "diabetes_130_hospitals.csv.gz")
LAST_INPUT = """() => ["click", "change", "keydown"].forEach(
    kind => addEventListener(kind, event => { window.acted = event.timeStamp; }, true))"""


def registry_table() -> pd.DataFrame:
    """The hard case for every shortcut: five classes, and blanks of its own in every column."""
    table = labs_table(5_000, 60, (0.5, 0.3, 0.12, 0.05, 0.03)).round(2)
    blank = np.random.default_rng(1).random(table.shape) < np.append(np.full(60, 0.1), 0)
    return table.mask(blank)


def seconds(job: Callable[[], object]) -> float:
    """The median of three runs, or one run if that takes over a second."""
    times: list[float] = []
    while len(times) < 3 and max(times, default=0) < 1:
        start = perf_counter()
        job()
        times.append(perf_counter() - start)
    return median(times)


class Case:
    """A file whose last column is the outcome, at costs that favour the rarer classes."""

    def __init__(self, path: Path) -> None:
        self.path, self.source = path, cf.read_source(path)
        self.outcome = str(self.source.table.columns[-1])
        self._dataset = self.study().dataset
        self._edits = count()
        self.costs = self.new_costs()
        self.settings = Settings(outcome=Outcome(column=self.outcome), costs=self.costs)

    def new_costs(self) -> "cf.Costs":
        """Never the same twice, since a study remembers its last answer."""
        classes = self._dataset.classes
        matrix = rarer_is_costlier(self._dataset.class_counts) * (1 + next(self._edits) / 10 * np.tri(len(classes)))
        return with_matrix(cf.Costs(), classes, matrix)

    def study(self) -> "cf.Study":
        return cf.Study(self.source.table, self.outcome)


def python(case: Case) -> Times:
    """In Python. `rank` and validation start afresh; the other steps have a study that has ranked"""
    study, costs, (alone, combined) = case.study(), case.costs, (WITH_PARTNER, IN_COMBINATION)
    best = study.rank(costs=costs).feature.unique()[:20].tolist()
    results = cf.analyse(case.source, case.settings, study=study)
    steps: dict[str, Callable[[], object]] = {
        "read the file": partial(cf.read_table, case.path),
        "type the columns": case.study,
        "check the columns": lambda: questions(study.dataset),
        "`rank`": lambda: case.study().rank(costs=costs),
        "`rank`, paper's baseline": lambda: case.study().rank(costs=costs, baseline="paper"),
        "a cost edit": lambda: study.rank(costs=case.new_costs()),
        "`explain`, on its own": partial(cf.explain, study, best[0], alone, costs),
        "`explain`, in combination": partial(cf.explain, study, best[0], combined, costs),
        "`near_duplicates`": partial(cf.near_duplicates, study, best),
        "`stability`, on its own": partial(cf.stability, study, alone, costs),
        "`stability`, in combination": partial(cf.stability, study, combined, costs),
        "`sweep`": partial(cf.sweep, study, costs=costs),
        "`compare_scenarios`": lambda: cf.compare_scenarios(study, {"new": case.new_costs()}, costs=costs),
        "`validate`": lambda: cf.validate(case.study(), alone, costs),
        "`check_panel`, on its own": lambda: cf.check_panel(case.study(), alone, costs),
        "`check_panel`, in combination": lambda: cf.check_panel(case.study(), combined, costs),
        "`report_html`": partial(cf.report_html, results),
    }
    return ((name, seconds(job)) for name, job in steps.items())


def measures(case: Case) -> Times:
    """`rank` by each measure alone, with its 199 shuffles"""

    def rank(name: str) -> object:
        return case.study().rank([name], case.costs)

    return ((f"`{name}`", seconds(partial(rank, name))) for name in cf.MEASURES)


def command(case: Case) -> Times:
    """On the command line, from starting the process to its exit"""
    with TemporaryDirectory() as folder:
        rank = ["rank", str(case.path), "--target", case.outcome]
        lines = {
            "`costfs --help`": ["--help"],
            "`costfs rank`": rank,
            "with `--measure mdl_sampled`": [*rank, "--measure", "mdl_sampled"],
            "with `--report`": [*rank, "--report", f"{folder}/report.html"],
        }
        for name, line in lines.items():
            run = partial(subprocess.run, [sys.executable, "-m", "costfs_core", *line], capture_output=True, check=True)
            yield name, seconds(run)


def page(case: Case) -> Times:
    """In Chromium on the same cores, from the click or key to the finished page, once each"""
    with TemporaryDirectory() as folder, running(Path(folder)) as server, sync_playwright() as playwright:
        user = User(launched(playwright).new_page(viewport={"width": 1366, "height": 768}), server).open().go("Data")
        user.page.evaluate(LAST_INPUT)
        steps: list[tuple[str, Callable[[], object]]] = [
            ("open the file", partial(user.upload, case.path)),
            ("choose the outcome", partial(user.choose, re.compile("^Outcome"), case.outcome)),
            ("go to Ranking", partial(user.go, "Ranking")),
            ("edit a cost", partial(user.type_cost, 1, 0, "7")),
            ("Why this bar?", partial(user.click, "Why this bar?")),
            ("How firm is the order?", partial(user.click, "How firm is the order?")),
            ("go to What if", partial(user.go, "What if")),
            ("go to Panel", partial(user.go, "Panel")),
            ("edit a cost there", partial(user.type_cost, 1, 0, "9")),
            ("go to Report", partial(user.go, "Report")),
            ("go to Classroom", partial(user.go, "Classroom")),
            ("back to Data", partial(user.go, "Data")),
            ("back to Ranking", partial(user.go, "Ranking")),
        ]
        for name, act in steps:
            act()
            yield name, user.page.evaluate("window.calmSince - window.acted") / 1000


def main() -> None:
    parts = {part.__name__: part for part in (python, measures, command, page)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds tables/, for the real tables")
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--table", action="append", help="the start of a table's name")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        registry_table().to_csv(registry := Path(folder) / "registry.csv", index=False)
        registry_table().iloc[:1_000, -7:].to_csv(small := Path(folder) / "small.csv", index=False)
        paths = [*(options.data / "tables" / name for name in REAL if options.data), registry]
        cases = [Case(path) for path in paths if path.name.startswith(tuple(options.table or [""]))]
        (warming := Case(small).study()).rank(list(cf.MEASURES))  # compiles the kernels, or loads them
        cf.validate(warming, "mdl", model="trees")
        for name in options.only or parts:
            columns = {
                "{}, {:,} × {:,}".format(case.path.name.split(".")[0], *case.source.table.shape): dict(
                    parts[name](case)
                )
                for case in cases
            }
            print(f"{parts[name].__doc__}:\n\n{pd.DataFrame(columns).map(duration).to_markdown()}\n", flush=True)


if __name__ == "__main__":
    main()
