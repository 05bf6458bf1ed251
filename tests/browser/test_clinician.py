"""A clinician who has read nothing gets from a spreadsheet to a report, and the table stays in the server's memory."""

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import expect

SECRET = "Quillfeather"
TYPE, ROLE, BLANK_CODES = 0, 1, 2


def write_clinic(path, rows=300):
    """Over 5 MB, with semicolons and decimal commas, record numbers, a 999 a copy of the outcome and a near copy."""
    random = np.random.default_rng(0)
    ill = np.arange(rows) % 3 == 0
    table = {
        "record": np.arange(rows) + 1,
        "age": np.r_[999, random.integers(30, 80, rows - 1)],
        "biopsy": np.where(ill, "positive", "negative"),
        "crp": random.gamma(2 + 3 * ill).round(1),
        "dose [mg]": random.normal(ill).round(2),
        "notes": [f"{SECRET} {row} " + "was seen in clinic " * 900 for row in range(rows)],
        "scan": np.where(ill ^ (np.arange(rows) % 40 == 1), "lesion", "clear"),
        "result": np.where(ill, "ill", "well"),
    }
    pd.DataFrame(table).to_csv(path, sep=";", decimal=",", index=False)
    assert path.stat().st_size > 5e6
    return path


def bytes_written(server):
    """To any file, named or not. macOS does not count them."""
    process = psutil.Process(server.pid)
    if not hasattr(process, "io_counters"):
        return 0
    counters = process.io_counters()
    return getattr(counters, "write_chars", counters.write_bytes)


def edit_cell(user, row, column, text):
    if column == BLANK_CODES:
        return user.type_down("column_table", row, column, text)
    user.cell("column_table", row, column).select_option(text)
    return user.wait()


def meet_a_finished_example(user):
    user.open().look("ranking")
    assert "“died” in 32 of 155 rows" in user.text
    assert "Missing one case costs as much as 5 false alarms" in user.text
    expect(user.bars()).to_have_count(19)
    expect(user.bars().last).to_be_in_viewport()
    expect(user.charts).to_contain_text(["R_max"])
    for _ in range(2):  # the same bar opens again
        user.bars().first.click()
        expect(user.wait().page.get_by_role("dialog")).to_contain_text("when “Albumin” is")
        user.look("ranking-why").page.keyboard.press("Escape")
        expect(user.page.get_by_role("dialog")).to_have_count(0)


def settle_the_columns(user):
    user.choose("Outcome", "result").look("data-questions")
    for said in ("stays on this computer", "decimal commas", "100 rows of “ill”"):
        assert said in user.text
    assert "record numbers: “record”" in user.text
    assert "999 in “age” (1 cell)" in user.text
    assert "“biopsy” is left out as a recoding of the outcome" in user.text
    assert "--include" not in user.text
    assert "“scan” nearly decides the outcome" in user.text

    assert "record numbers: “record”" not in edit_cell(user, 0, ROLE, "Ranked").text
    assert "holds no numbers" in edit_cell(user, 2, TYPE, "Numbers").text
    expect(user.cell("column_table", 2, TYPE)).to_have_value("Categories")
    assert "2.5 in “crp”" in edit_cell(user, 3, BLANK_CODES, "2,5").look("data-edited").text

    assert "“scan” nearly decides the outcome" in user.click("See the ranking").look("ranking-cautions").text
    expect(user.bars()).to_have_count(5)
    assert "scan" not in user.click("No, leave it out").page.locator(".st-key-finding").inner_text()
    expect(user.bars()).to_have_count(4)


def type_and_paste_costs(user):
    before = user.drawn()
    user.type_cost(0, 1, "41").type_cost(1, 0, "2").type_cost(0, 0, "1")
    assert "as much as 20 false alarms: you would act at a risk above 4.8%" in user.text
    typed = user.drawn()
    assert typed[0] != before[0]
    assert typed[1] != before[1]

    user.paste_costs(1, 0, "2,5").look("ranking-pasted")
    assert "Read “2,5” as 2.5." in user.text
    assert "as much as 16 false alarms" in user.text
    assert user.drawn() != typed

    user.type_cost(0, 1, "lots").look("ranking-bad-cost")
    assert "“lots” is not a number" in user.text
    expect(user.charts).to_have_count(0)
    assert "as much as 7 false alarms" in user.paste_costs(0, 0, "0\t7\n1\t0").text


def check_and_report(user):
    user.go("Panel").look("panel")
    expect(user.charts.first).to_contain_text("Number of columns")
    verdict = " ".join(user.page.locator(".st-key-conclusion [data-testid=stAlert] p").first.inner_text().split())
    assert verdict.startswith("It helps:")
    user.click("Evidence")
    expect(user.charts.nth(2)).to_contain_text("your costs")

    user.click("Compare measures").choose("Measures to compare", "S2N").look("measures-compared")
    expect(user.charts).to_have_count(2)
    expect(user.charts.first).to_contain_text("S2N")

    report = user.go("Report").look("report").download("Download the report").read_text(encoding="utf-8")
    assert verdict in report
    assert "as much as 7 false alarms" in report
    assert SECRET not in report
    assert SECRET not in user.download("Save the settings").read_text(encoding="utf-8")
    user.download("All tables")


def test_from_a_spreadsheet_to_a_report_in_private(new_user, server, tmp_path):
    user = new_user()
    meet_a_finished_example(user)
    written, untouched = bytes_written(server), server.temporary.stat().st_mtime_ns
    assert "clinic.csv: 300 rows" in user.click("Open your own file").upload(write_clinic(tmp_path / "clinic.csv")).text
    assert bytes_written(server) - written < 1e6  # a spooled file has no name to look for

    settle_the_columns(user)
    type_and_paste_costs(user)
    colleague = new_user().open()
    assert "“died” in 32 of 155 rows" in colleague.text
    assert "as much as 5 false alarms" in colleague.text
    check_and_report(user)
    assert "hepatitis.csv" in colleague.go("Report").text

    assert bytes_written(server) - written < 4e6  # a first run also saves its compiled kernels
    assert server.temporary.stat().st_mtime_ns == untouched  # no file has come and gone
    assert set(server.log.parent.iterdir()) == {server.log, server.temporary}
    assert [each for each in (SECRET, "clinic.csv", "biopsy") if each in server.logged()] == []
