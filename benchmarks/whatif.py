"""How quickly the app follows a cost edit, and how long sweeps and reports take."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import sync_playwright

import costfs_core as cf
from benchmarks.timing import duration, labs_table, medians
from costfs_core.examples.tables import EXAMPLES
from costfs_core.settings import Outcome, Settings, SweepPlan
from tests.browser.conftest import User, launched, running

EDITS = ("13", "7", "12", "4", "9", "15", "6")  # the first is in no example, or nothing would be redrawn
# From the Enter key to the first frame after the last change to any chart.
WATCH = """() => {
    addEventListener("keydown", event => { window.pressed = event.timeStamp; window.drawn = null; }, true);
    new MutationObserver(changes => {
        if (changes.some(change => change.target.closest?.("svg.marks")))
            requestAnimationFrame(() => { window.drawn = performance.now(); });
    }).observe(document.body, {subtree: true, childList: true, attributes: true});
}"""


def engine() -> Iterator[dict[str, str]]:
    tables = {
        "300 × 20": labs_table(300, 20),
        "5,000 × 60": labs_table(5000, 60),
        "5,000 × 60, three classes": labs_table(5000, 60, (0.7, 0.2, 0.1)),
        "200 × 10,000": labs_table(200, 10_000),
    }
    settings = Settings(outcome=Outcome(column="class"), sweep=SweepPlan())
    for name, table in tables.items():
        results = cf.analyse(cf.read_source(table.to_csv(index=False).encode()), settings)
        sweep, report = medians(partial(cf.sweep, results.study), partial(cf.report_html, results))
        yield {"table": name, "default sweep": duration(sweep), "report": duration(report)}


def browser() -> Iterator[dict[str, str]]:
    with TemporaryDirectory() as folder, running(Path(folder)) as server, sync_playwright() as playwright:
        chromium = launched(playwright)
        user = User(chromium.new_page(viewport={"width": 1366, "height": 768}), server).open()
        user.page.evaluate(WATCH)
        for example in EXAMPLES.values():
            user.go("Data").choose("Or open an example", example.title)
            pages = {page: duration(_edit_to_chart(user.go(page))) for page in ("Ranking", "What if")}
            yield {"edit to redrawn charts": example.title} | pages


def _edit_to_chart(user: User) -> float:
    """The median, in seconds, over edits of the first mistake in the grid's second row."""
    waits = []
    for cost in EDITS:
        user.type_cost(1, 0, cost).page.wait_for_function("window.drawn")
        waits.append(user.page.evaluate("window.drawn - window.pressed") / 1000)
    return median(waits)


def main() -> None:
    parts = {part.__name__: part for part in (engine, browser)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name in [only] if only else parts:
        print(pd.DataFrame(parts[name]()).to_markdown(index=False), end="\n\n")


if __name__ == "__main__":
    main()
