"""A clinician opens a table with copies and a leak, and one of visits that nothing ties together."""

import openpyxl
from playwright.sync_api import expect

from tests.data.test_decisions import DECISIONS, DEPENDENT, TABLE


def test_decisions_are_told_exported_and_undone(user, tmp_path):
    TABLE.to_csv(file := tmp_path / "joined.csv", index=False)
    user.open("data").upload(file).choose("Outcome", "class").look("copies-data")
    assert all(each in user.text for each in DECISIONS)
    assert "in 400 rows" in user.click("See the ranking").look("copies-ranking").text.replace(" of ", " in ")
    with user.go("Report").download("All tables").open("rb") as book:
        assert openpyxl.load_workbook(book).sheetnames[0] == "cautions"
    assert "Copies count once" not in user.go("Data").click("Count every copy").text

    DEPENDENT.to_csv(file := tmp_path / "visits.csv", index=False)
    user.upload(file).choose("Outcome", "class").click("See the ranking").look("no-verdict")
    assert "The bars carry no verdict" in user.text
    expect(user.charts.first).to_contain_text("No verdict")
    expect(user.charts.first).not_to_contain_text("R_max")
    user.bars().first.click()
    expect(user.wait().page.get_by_role("dialog")).to_be_visible()
    user.look("no-verdict-why").page.keyboard.press("Escape")
    assert "no verdict" in user.go("What if").look("no-verdict-what-if").text
    assert (
        "above noise" in user.go("Data").click("Count every row as a different patient").click("See the ranking").text
    )
