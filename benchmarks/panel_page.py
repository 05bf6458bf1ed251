"""The Panel page in Chromium: the wait after a cost or price edit, over that for its first answer."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.features import LAST_INPUT
from costfs_core.examples import EXAMPLES
from tests.browser.conftest import User, launched, running

CHANGES = (1.5, 0.7)  # times the present value


def waited(user: User) -> float:
    return user.page.evaluate("window.calmSince - window.acted") / 1000


def edits(user: User, grid: str, row: int) -> float:
    """The median wait after changing a row's first number."""
    value = float(user.grid(grid)[row][0])
    return median(waited(user.type_down(grid, row, 0, f"{value * change:.2f}")) for change in CHANGES)


def main() -> None:
    rows = []
    with TemporaryDirectory() as folder, running(Path(folder)) as server, sync_playwright() as playwright:
        user = User(launched(playwright).new_page(viewport={"width": 1366, "height": 768}), server)
        user.open("data").choose("Or open an example", EXAMPLES["screening"].title).go("Panel")  # loads the code
        user.page.evaluate(LAST_INPUT)
        for example in (EXAMPLES[name] for name in ("hepatitis", "breast_cancer", "hypothyroid", "heart")):
            first = waited(user.go("Data").choose("Or open an example", example.title).go("Panel"))
            cost = edits(user, "cost_grid", 1)
            price = edits(user, "price_grid", 1) if example.settings.prices else float("nan")
            rows.append((example.title, first, cost / first, price / first))
    table = pd.DataFrame(rows, columns=["Example", "First answer, s", "A cost edit, over it", "A price edit, over it"])
    print(table.to_markdown(index=False, floatfmt=".2f").replace("nan", "   "))


if __name__ == "__main__":
    main()
