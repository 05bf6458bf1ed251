"""Follows the worked study in Chromium, and retakes its pictures: `python -m docs.screenshots`."""

import re
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.conftest import User, launched, running

DOCS = Path(__file__).parent
WIDTH, HEIGHT = 1200, 1000


def picture(user: User, name: str, left: int = 0, top: int = 0, bottom: int = HEIGHT) -> None:
    user.page.evaluate("document.activeElement.blur(), document.querySelector('[data-testid=stMain]').scrollTo(0, 0)")
    user.page.mouse.move(0, 0)
    image = Image.open(BytesIO(user.wait().page.screenshot())).crop((left, top, WIDTH, bottom))
    image.quantize(128, Image.Quantize.MAXCOVERAGE).save(DOCS / "images" / f"{name}.png", optimize=True)


def follow_study(user: User, folder: Path) -> None:
    [prices] = re.findall(r"```csv prices.csv\n(.*?)```", (DOCS / "study.md").read_text(encoding="utf-8"), re.DOTALL)
    (folder / "prices.csv").write_text(prices, encoding="utf-8")

    user.open("data").upload(DOCS.parent / "sample_data" / "cirrhosis.csv")
    picture(user.choose("Outcome", "Status").fill("Horizon", 1826), "data", top=215, bottom=805)
    picture(user.click("See the ranking").type_cost(0, 1, 1000).type_cost(1, 0, 3000), "ranking", bottom=730)
    user.choose("We already know", "Age").choose("We already know", "Oedema").page.keyboard.press("Escape")
    picture(user.wait(), "known", left=470, top=142, bottom=690)
    user.go("Panel").click("File").upload(folder / "prices.csv").page.keyboard.press("Escape")
    picture(user.wait(), "panel", bottom=775)
    picture(user.click("Points card"), "card", left=470, top=260, bottom=770)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, running(Path(folder)) as server, sync_playwright() as playwright:
        page = launched(playwright).new_page(viewport={"width": WIDTH, "height": HEIGHT})
        follow_study(User(page, server), Path(folder))
