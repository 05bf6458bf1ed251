"""The wait from typing `costfs` to the charts of the first screen, with and without compiled kernels."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import pandas as pd
from playwright.sync_api import Browser, sync_playwright

from benchmarks.timing import duration
from costfs_core.settings import DEFAULT_MEASURES
from tests.browser.conftest import launched, running

LATER_RUNS = 3
PATIENCE = 600_000  # ms


def waits(browser: Browser) -> Iterator[float]:
    """Seconds until each default measure has its bars, in a browser that is open but has nothing cached."""
    with TemporaryDirectory() as folder, browser.new_context() as context:
        page, start = context.new_page(), monotonic()
        with running(Path(folder)) as server:
            page.goto(server.url)
            for number in range(len(DEFAULT_MEASURES)):
                chart = page.get_by_test_id("stVegaLiteChart").nth(number)
                chart.locator("[aria-roledescription=bar]").first.wait_for(timeout=PATIENCE)
                yield monotonic() - start


def main() -> None:
    with TemporaryDirectory() as kernels, sync_playwright() as playwright:
        os.environ["NUMBA_CACHE_DIR"] = kernels
        browser = launched(playwright)
        runs = pd.DataFrame([list(waits(browser)) for _ in range(1 + LATER_RUNS)], columns=["first chart", "both"])
    table = pd.DataFrame({"first run": runs.iloc[0], f"later runs, median of {LATER_RUNS}": runs.iloc[1:].median()})
    print(table.T.map(duration).to_markdown())


if __name__ == "__main__":
    main()
