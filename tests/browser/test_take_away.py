"""An analyst tunes costs, takes the results away, and gets them back."""

import os
import re
import shutil
from pathlib import Path

import pandas as pd
from clinic import clinic_table
from playwright.sync_api import expect

from costfs_core.cli import main


def save_scenario(user, miss, name):
    user.type_cost(0, 1, miss)
    user.fill("Name the present costs", name)


def workbook(user):
    return pd.read_excel(user.download("All tables"), sheet_name=None, engine="openpyxl")


def test_reopening_data_and_settings_gives_identical_tables(new_user, browser, tmp_path, capsys):
    data = tmp_path / "clinic.csv"
    clinic_table().to_csv(data, index=False)
    user = new_user().open("data").upload(data).choose("Outcome", "diagnosis").go("What if")
    user.click("Compare scenarios")
    save_scenario(user, "2", "Confirming")
    save_scenario(user, "40", "Screening")
    assert "Confirming: “rule-in” leads" in user.text and "Screening: “rule-out” leads" in user.text
    user.screenshot("scenarios").click("Sweep one cost")
    assert re.search(r"From about 7\.[234]:1, “rule-out” overtakes “rule-in”", user.text)  # 351 / 48
    user.type_cost(0, 1, "12")
    expect(user.page.locator("svg text", has_text="Your costs, 12:1")).to_have_count(2)
    user.screenshot("sweep").click("How common is it in your practice?")
    user.fill("Of 100 people, how many are “ill”?", "5")
    assert re.search(r"From about 1[56]:1, “rule-out” overtakes “rule-in”", user.text)  # times 19 / 9

    user.go("Report").screenshot("report-page")
    report = Path(shutil.copy(user.download("Download the report"), tmp_path / "report.html"))
    settings = Path(shutil.copy(user.download("Save the settings"), tmp_path / "settings.json"))
    tables, ranking = workbook(user), user.click("Tables").download("CSV").read_text(encoding="utf-8-sig")
    assert list(tables) == ["ranking", "costs", "sweep", "scenarios"]

    afresh = new_user(width=800, height=1400, dark=True).open("report").upload(settings)
    assert "no column “diagnosis”" in afresh.text and "nothing was changed" in afresh.text
    afresh.screenshot("misfit").go("Data").upload(data).go("Report").upload(settings)
    assert "The settings are restored." in afresh.text and "may differ" not in afresh.text
    again = workbook(afresh)
    assert list(again) == list(tables)
    for name, table in tables.items():
        pd.testing.assert_frame_equal(again[name], table, check_exact=True)
    afresh.go("What if").screenshot("sweep-narrow-dark").click("Compare scenarios").screenshot("scenarios-narrow-dark")

    assert main(["rank", str(data), "--settings", str(settings)]) == 0
    assert capsys.readouterr().out == ranking

    with browser.new_context(offline=True) as offline:
        page, requests = offline.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        expect(page.locator("figure svg")).to_have_count(6)
        expect(page.get_by_text("Screening: “rule-out” leads").first).to_be_visible()
        assert requests == [report.as_uri()]
        printed = page.pdf(format="A4")
        assert printed.startswith(b"%PDF")
        if folder := os.environ.get("COSTFS_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / "report.png", full_page=True)
            (Path(folder) / "report.pdf").write_bytes(printed)
