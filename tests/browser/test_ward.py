"""From prices to a rule for the ward: the chart, a panel of one's own, two stages, the card and a second cohort."""

import re

import pandas as pd
from playwright.sync_api import expect

import costfs_core as cf
from costfs_core.examples.tables import EXAMPLES
from costfs_core.panel import wording

EXAMPLE = EXAMPLES["hypothyroid"]


def advice(user):
    return user.page.locator(".st-key-conclusion strong").inner_text()


def choose_panels(user):
    suggested = advice(user)
    user.charts.first.locator("[aria-roledescription=circle][aria-label*='Columns: T3;']").click()
    assert "order “T3”, at 11.41 a patient" in advice(user.wait())
    user.choose("Or name your own panel", "Total T4").page.keyboard.press("Escape")
    assert "at 25.92 a patient" in advice(user.wait().look("own-panel"))
    assert advice(user.click("Back to the suggested panel")) == suggested


def edit_prices(user, folder):
    (prices := folder / "prices.csv").write_text("TSH,1\nTotl T4,2", encoding="utf-8")
    assert "“Totl T4”, but the table has no such column" in user.click("File").upload(prices).text
    prices.write_text("Test;Price\nTSH;22,78\nT3;11,41\nTotal T4;14,51\nFree thyroxine index;26", encoding="utf-8")
    user.upload(prices).page.keyboard.press("Escape")
    user.wait().click("Shared fee").choose("Columns that share", "TSH").choose("Columns that share", "Total T4")
    user.page.keyboard.press("Tab")
    user.click("Add a row for its price").type_down("price_grid", 0, 0, "2,10")
    assert "at 16.61 a patient" in advice(user.look("prices"))


def test_from_prices_to_a_printed_card_and_a_second_cohort(new_user, browser, tmp_path):
    user = new_user().open("data").choose("Or open an example", EXAMPLE.title).go("Panel").look("panel-priced")
    assert "a missed case costs 2,000, and a false alarm 100" in user.text
    choose_panels(user)
    edit_prices(user, tmp_path)
    saved = cf.read_panel(user.download("Save the rule"))

    user.page.set_viewport_size({"width": 390, "height": 844})
    assert len(re.findall(r"% of patients", user.click("Two stages").look("two-stages").text)) in (2, 3)
    assert "or more." in user.click("Points card").look("card").text
    sheet = browser.new_page()
    sheet.set_content(user.download("The card, to print").read_text(encoding="utf-8"))
    assert len(re.findall(rb"/Type /Page\b", sheet.pdf(format="A4"))) == 1
    sheet.close()

    user.page.set_viewport_size({"width": 1366, "height": 768})
    cohort, file = pd.read_csv(EXAMPLE.path).iloc[::3], tmp_path / "north.csv"
    cohort.drop(columns="Total T4").to_csv(file, index=False)
    assert "no column “Total T4”" in user.click("Second cohort").upload(file, uploader=-1).text
    cohort.to_csv(file, index=False)
    user.click("Close “north.csv”").upload(file, uploader=-1).look("second-cohort")
    sentence = wording.cohort_findings(saved, saved.evaluate(cohort))[0]
    assert sentence in user.text
    expect(user.charts).to_have_count(3)
    assert "on a second cohort of" in user.go("Report").click("Methods paragraph").text
