"""The wait from typing `costfs` to the chart of the first screen, with and without compiled kernels."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import pandas as pd
from playwright.sync_api import Browser, sync_playwright

from benchmarks.timing import duration
from tests.browser.conftest import launched, running

LATER_RUNS = 3
PATIENCE = 600_000  # ms


def wait(browser: Browser) -> float:
    """Seconds until the bars are drawn, in a browser that is open but has nothing cached."""
    with TemporaryDirectory() as folder, browser.new_context() as context:
        page, start = context.new_page(), monotonic()
        with running(Path(folder)) as server:
            page.goto(server.url)
            page.locator("[aria-roledescription=bar]").first.wait_for(timeout=PATIENCE)
            return monotonic() - start


def main() -> None:
    with TemporaryDirectory() as kernels, sync_playwright() as playwright:
        os.environ["NUMBA_CACHE_DIR"] = kernels
        browser = launched(playwright)
        runs = pd.DataFrame({"chart": [wait(browser) for _ in range(1 + LATER_RUNS)]})
    table = pd.DataFrame({"first run": runs.iloc[0], f"later runs, median of {LATER_RUNS}": runs.iloc[1:].median()})
    print(table.T.map(duration).to_markdown())


if __name__ == "__main__":
    main()
