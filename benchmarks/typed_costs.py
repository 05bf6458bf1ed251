"""Is a typed cost ever lost? Five classes, the charts on, the browser slowed down, and real keys.

python -m benchmarks.typed_costs [--tries 50]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from tests.browser.conftest import User, launched, running
from tests.browser.test_grids import open_five_classes

SLOWDOWN, KEY_MILLISECONDS = 4, 150


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=50)
    tries, random, lost = parser.parse_args().tries, np.random.default_rng(0), 0
    with TemporaryDirectory() as folder, running(Path(folder)) as server, sync_playwright() as playwright:
        page = launched(playwright).new_page(viewport={"width": 1366, "height": 768})
        user = open_five_classes(User(page, server), Path(folder)).go("Ranking").throttle(SLOWDOWN)
        for _ in range(tries):
            costs = random.integers(11, 100, 3).astype(str).tolist()
            user.type_down("cost_grid", 1, 0, *costs, delay=KEY_MILLISECONDS)
            # That waits until the server has confirmed every edit, and then the grid shows what the server holds.
            lost += [row[0] for row in user.grid()[1:4]] != costs
    row = {"tries of three costs": tries, "slowed": f"{SLOWDOWN}×", "ms a key": KEY_MILLISECONDS, "with a loss": lost}
    print(pd.DataFrame([row]).to_markdown(index=False))


if __name__ == "__main__":
    main()
