"""Names that look like formulas, markup or addresses show as that text on every page."""

import html
import re
from dataclasses import replace

from playwright.sync_api import expect

import costfs_core as cf
from costfs_core.settings import Costs, Outcome, Scenario, Settings
from tests.names import CASE, HEALTHY, NAMES, OUTCOME, SCENARIO, names_table

COSTS = Costs(labels=(HEALTHY, CASE), cells=((0, 1), (8, 0)), prevalence=((CASE, 0.2),))
SETTINGS = Settings(outcome=Outcome(column=OUTCOME), costs=COSTS, scenarios=(Scenario(SCENARIO, COSTS),))
MARKUP = "![x](y) :smile: :red[z] $x$ <b>`c`</b> www.example.org a -> b :material/home:"
# What the names would become if they were read as Markdown or HTML.
RENDERED = """[src=y], [href=y], .katex, [data-testid=stMain] [data-testid=stMarkdownContainer] :is(a, img),
    :is(em, strong, b):text-matches('^(b|dx|ward|_ward_)$')"""


def shows(user, name, said=(), drawn=(), in_grids=()):
    page = user.look(f"names-{name}").page
    assert page.locator(RENDERED).evaluate_all("found => found.map(each => each.outerHTML)") == []
    assert [text for text in said if text not in user.text] == []
    assert not re.search(r"\\[*\[=<!@']", user.text), "an escape is showing"
    for selector, texts in (
        ("[data-testid=stVegaLiteChart] text", drawn),
        (":is(canvas, .input-grid) :is(td, th)", in_grids),
    ):
        for text in texts:
            expect(page.locator(selector).filter(has_text=text).first).to_be_attached()


def test_names_stay_text_on_every_page(new_user, tmp_path):
    data, settings = tmp_path / "a_b_c [1].csv", tmp_path / "settings.json"
    names_table().to_csv(data, index=False)
    settings.write_bytes(cf.settings_json(SETTINGS))
    user, requests = new_user(height=1500), []
    user.page.on("request", lambda request: requests.append(request.url))
    user.open("data").upload(data).click("Saved settings").upload(settings, uploader=1)
    assert "The settings are restored." in user.page.locator("body").inner_text()
    user.page.keyboard.press("Escape")
    shows(user.wait(), "data", said=[data.name, CASE, HEALTHY], in_grids=[*NAMES, OUTCOME])

    shows(user.go("Ranking"), "ranking", said=[OUTCOME, CASE, "=1+1"], drawn=NAMES, in_grids=[CASE, HEALTHY])
    user.click("Why this bar?").choose("Column", "Crohn's")
    shows(user, "why", said=["Crohn's"], drawn=["@SUM(2)", CASE, HEALTHY])
    user.page.locator(".st-key-measures").get_by_text("balanced ReliefF").click()
    user.wait()
    for detail in ("How firm is the order?", "Do the measures agree?"):
        shows(user.click(detail), detail.split()[0], said=["=1+1"], drawn=NAMES)
    shows(user.click("All the numbers"), "numbers", in_grids=NAMES)

    shows(user.go("What if"), "sweep", said=[*NAMES[:4], CASE], drawn=NAMES[:6])
    shows(user.click("Compare scenarios"), "scenarios", said=[SCENARIO, CASE], drawn=[*NAMES, SCENARIO])

    shows(user.go("Panel"), "panel", said=[CASE, "=1+1"], drawn=["for everyone"])
    shows(user.click("Points card"), "card", said=[CASE, "=1+1"])
    shows(user.click("Evidence"), "evidence", said=[f"Really {CASE}"], drawn=[CASE])

    shows(user.go("Report"), "report", said=[data.name], drawn=NAMES)
    figure = html.unescape(user.download("SVG").read_text(encoding="utf-8"))
    assert [name for name in NAMES if f">{name}</text>" not in figure] == []
    shows(user.click("Tables"), "tables", in_grids=NAMES)
    shows(user.click("Methods paragraph"), "methods", said=[OUTCOME])

    names_table().rename(columns={NAMES[0]: MARKUP}).to_csv(data, index=False)
    user.go("Data").upload(data).choose("Outcome", "dx").go("Ranking")
    shows(user, "markup", said=[f"led by “{MARKUP}”"])
    assert [url for url in requests if url.endswith("/y")] == []


def test_a_backslash_is_drawn_and_a_character_from_a_pdf_ends_nothing(user, tmp_path):
    data, settings = tmp_path / "doses.csv", tmp_path / "settings.json"
    names_table().rename(columns={NAMES[0]: "dose\\units"}).to_csv(data, index=False)
    settings.write_bytes(cf.settings_json(replace(SETTINGS, scenarios=(Scenario("screen\x02ing", COSTS),))))
    user.open("data").upload(data).click("Saved settings").upload(settings, uploader=1)
    user.page.keyboard.press("Escape")
    user.wait().go("Ranking").click("Why this bar?").look("backslash")
    expect(user.page.locator(".role-axis-title text").filter(has_text="dose\\units").first).to_be_attached()
    assert ">screen\ufffding</text>" in user.go("Report").download("Download the report").read_text("utf-8")
