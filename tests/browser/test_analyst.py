"""An analyst sweeps a cost, compares scenarios, checks, takes the results away, and gets them back."""

import os
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
from playwright.sync_api import expect

from costfs_core._run.cli import main
from costfs_core.examples.tables import EXAMPLES

EXAMPLE = EXAMPLES["hypothyroid"]
LEADER = "“Free thyroxine index” leads"


def tune_costs(user):
    user.go("What if").look("sweep")
    assert f"{LEADER} throughout" in user.text
    user.type_cost(1, 0, "1200")
    expect(user.page.locator("svg text", has_text="Your costs, 12:1")).to_have_count(2)

    user.click("Compare scenarios").fill("Name the present costs", "Screening")
    user.type_cost(1, 0, "200").fill("Name the present costs", "Confirming").look("scenarios")
    for said in (
        "Screening · a missed case costs 1,200",
        "Confirming · a missed case costs 200",
        f"Screening: {LEADER}",
    ):
        assert said in user.text


def workbook(user):
    return pd.read_excel(user.download("All tables"), sheet_name=None, engine="openpyxl")


def read_offline(browser, report):
    with browser.new_context(offline=True) as offline:
        page, requests = offline.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        expect(page.locator("figure svg")).to_have_count(9)
        expect(page.get_by_text(f"Screening: {LEADER}").first).to_be_visible()
        assert requests == [report.as_uri()]
        printed = page.pdf(format="A4")
        assert printed.startswith(b"%PDF")
        if folder := os.environ.get("COSTFS_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / "printed-report.png", full_page=True)
            (Path(folder) / "printed-report.pdf").write_bytes(printed)


def test_from_an_example_to_files_that_give_the_same_tables_again(new_user, browser, tmp_path, capsys):
    user = new_user().open("data").choose("Or open an example", EXAMPLE.title)
    tune_costs(user)
    assert "cost more than they save" in user.go("Panel").text
    assert "It helps: order" in user.type_cost(1, 0, "2000").look("panel-hypothyroid").text
    user.go("Report")
    report = Path(shutil.copy(user.download("Download the report"), tmp_path / "report.html"))
    settings = Path(shutil.copy(user.download("Save the settings"), tmp_path / "settings.json"))
    tables, ranking = workbook(user), user.click("Tables").download("CSV").read_text(encoding="utf-8-sig")
    assert {"ranking", "costs", "sweep", "scenarios", "prices", "panel", "evidence", "card"} <= set(tables)
    read_offline(browser, report)

    afresh = new_user(width=800, height=1400, dark=True).open("report").upload(settings).look("misfit")
    assert "no column “Diagnosis”" in afresh.text
    assert "nothing was changed" in afresh.text
    afresh.go("Data").upload(EXAMPLE.path).go("Report").upload(settings).look("reopened")
    assert "The settings are restored." in afresh.text
    assert "may differ" not in afresh.text
    again = workbook(afresh)
    assert list(again) == list(tables)
    for name, table in tables.items():
        pd.testing.assert_frame_equal(again[name], table, check_exact=True)

    assert main(["rank", str(EXAMPLE.path), "--settings", str(settings)]) == 0
    assert capsys.readouterr().out == ranking


def test_a_large_workbook_is_made_with_progress(user, tmp_path):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 1_500)).round(3)).add_prefix("gene ")
    genes.assign(tumour=["no", "yes"] * 20).to_csv(tmp_path / "genes.csv", index=False)
    user.open("data").upload(tmp_path / "genes.csv").choose("Outcome", "tumour")
    user.go("Report").click("The sweep of one cost")

    user.page.get_by_text("All tables: prepare").click()
    expect(user.page.get_by_text("the workbook")).to_be_visible()
    file = user.wait().click("Methods paragraph").look("large-workbook").download("All tables: download")
    with file.open("rb") as book:
        assert openpyxl.load_workbook(book, read_only=True)["sweep"].max_row == 1 + 1_500 * 2 * 21
