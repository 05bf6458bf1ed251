"""The first start after installing, which compiles the kernels, beside a later one."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic
from unittest.mock import patch

import pandas as pd
from playwright.sync_api import Browser, sync_playwright

from benchmarks.features import LAST_INPUT
from benchmarks.timing import duration
from costfs_core.examples import EXAMPLES
from tests.browser.conftest import User, launched, running

Waits = dict[str, float]

LATER_RUNS = 2
REAL = {"cervical_cancer.csv": "Biopsy", "spambase.csv": "type"}


def ranking(path: Path, target: str) -> Waits:
    start = monotonic()
    line = [sys.executable, "-m", "costfs_core", "rank", str(path), "--target", target]
    subprocess.run(line, capture_output=True, check=True)
    return {f"`costfs rank` {path.name}": monotonic() - start}


def screens(browser: Browser) -> Waits:
    """From typing `costfs`, in a browser that is open but has nothing cached; then from the click on Panel."""
    with TemporaryDirectory() as folder, browser.new_context() as context:
        page, start = context.new_page(), monotonic()
        with running(Path(folder)) as server:
            user = User(page, server).open()
            user.bars().first.wait_for()
            first_screen = monotonic() - start - page.evaluate("performance.now() - window.calmSince") / 1000
            page.evaluate(LAST_INPUT)
            panel = user.go("Panel").page.evaluate("window.calmSince - window.acted") / 1000
            return {"The finished first screen": first_screen, "The Panel page, next": panel}


def first_and_later(run: Callable[[], Waits]) -> Iterator[dict[str, str]]:
    with TemporaryDirectory() as kernels, patch.dict(os.environ, NUMBA_CACHE_DIR=kernels):
        first, *later = (run() for _ in range(1 + LATER_RUNS))
    for what, wait in first.items():
        usual = median(each[what] for each in later)
        yield {"what": what, "first": duration(wait), "later": duration(usual), "ratio": f"{wait / usual:.1f}×"}


def starts(data: Path | None) -> Iterator[dict[str, str]]:
    """With an empty kernel cache, and later"""
    examples = (EXAMPLES[name] for name in ("heart", "hypothyroid"))
    tables = [(each.path, str(each.settings.outcome.column)) for each in examples]
    for table in tables + [(data / "tables" / name, target) for name, target in REAL.items() if data]:
        yield from first_and_later(partial(ranking, *table))
    with sync_playwright() as playwright:
        yield from first_and_later(partial(screens, launched(playwright)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds tables/, for the real tables")
    print(pd.DataFrame(starts(parser.parse_args().data)).to_markdown(index=False))


if __name__ == "__main__":
    main()
