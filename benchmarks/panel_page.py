"""The Panel page in Chromium: the wait after a cost or price edit, over that for its first answer."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.features import LAST_INPUT
from costfs_core.examples import EXAMPLES
from tests.browser.conftest import User, launched, running


def waited(user: User) -> float:
    return user.page.evaluate("window.calmSince - window.acted") / 1000


def edits(user: User) -> dict[str, float]:
    """The first price goes to the panel's leading column, where it changes most."""
    miss, names = float(user.grid()[1][0]), user.page.locator(".st-key-price_grid tbody th").all_inner_texts()
    leading = user.page.get_by_test_id("stTable").locator("tbody tr").first.inner_text()
    row = next((place for place, name in enumerate(names) if leading.strip().startswith(name)), 0)
    prices = miss / 500 * np.random.default_rng(0).lognormal(size=len(names))
    return {
        "A cost": waited(user.type_cost(1, 0, f"{1.5 * miss:g}")),
        "A first price": waited(user.type_down("price_grid", row, 0, f"{miss / 100:g}")),
        "The same, changed": waited(user.type_down("price_grid", row, 0, f"{miss / 300:.2g}")),
        "Another price": waited(user.type_down("price_grid", (row + 1) % len(names), 0, f"{miss / 200:g}")),
        "All prices, pasted": waited(user.paste("price_grid", 0, 0, "\n".join(f"{each:.2g}" for each in prices))),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=EXAMPLES, default=list(EXAMPLES))
    examples, rows = [EXAMPLES[name] for name in parser.parse_args().only], {}
    with TemporaryDirectory() as folder, running(Path(folder)) as server, sync_playwright() as playwright:
        size, allowed = {"width": 1366, "height": 768}, ["clipboard-read", "clipboard-write"]
        user = User(launched(playwright).new_page(viewport=size, permissions=allowed), server)
        other = EXAMPLES["hepatitis" if examples[0] is EXAMPLES["screening"] else "screening"]
        user.open("data").choose("Or open an example", other.title).go("Panel")  # loads the code
        user.page.evaluate(LAST_INPUT)
        for example in examples:
            first = waited(user.go("Data").choose("Or open an example", example.title).go("Panel"))
            rows[example.title] = {"First answer, s": first} | {
                kind: wait / first for kind, wait in edits(user).items()
            }
    print(pd.DataFrame(rows).T.to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main()
