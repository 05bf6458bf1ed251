"""The Data page in a real browser."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

TYPE, ROLE, BLANK_CODES = 1, 2, 6


def clinic(rows=120):
    random = np.random.default_rng(0)
    ill = np.arange(rows) % 3 == 0
    return pd.DataFrame(
        {
            "record": np.arange(rows) + 1,
            "age": np.r_[999, random.integers(30, 80, rows - 1)],
            "![x](y) *biopsy*": np.where(ill, "positive", "negative"),
            "crp": random.gamma(2 + ill).round(1),
            "result": np.where(ill, "ill", "well"),
        }
    )


def grid_row(user, row):
    return user.page.locator(".st-key-column_table canvas tbody tr").nth(row)


def edit_cell(user, row, column, text):
    """By keyboard, from the row's first cell."""
    expect(grid_row(user, row)).to_be_attached()
    user.page.locator(".st-key-column_table .dvn-scroller").click(position={"x": 20, "y": 35 * (row + 1.5)})
    for key in [*["ArrowRight"] * column, "Enter"]:
        user.page.wait_for_timeout(80)
        user.page.keyboard.press(key)
    user.page.locator("#portal input, #portal textarea").fill(text)
    user.page.keyboard.press("Enter")
    return user.wait()


def test_from_an_upload_through_the_questions_and_the_grid(new_user, tmp_path):
    clinic().to_csv(tmp_path / "clinic.csv", sep=";", decimal=",", index=False)
    user = new_user(height=1400).open("data").upload(tmp_path / "clinic.csv").choose("Outcome", "result")
    for said in ("stays on this computer", "decimal commas", "40 rows of “ill”", "record numbers: “record”"):
        assert said in user.text
    assert "“![x](y) *biopsy*” nearly decides the outcome" in user.screenshot("data-questions").text

    user.click("No, leave it out").click("Yes, treat it as blank")
    assert "999 in “age” (1 cell)" in user.text
    assert "for you" not in user.text
    expect(grid_row(user, 2)).to_contain_text("Left out")

    assert "record numbers: “record”" not in edit_cell(user, 0, ROLE, "Ranked").text
    assert "holds no numbers" in edit_cell(user, 2, TYPE, "Numbers").text
    expect(grid_row(user, 2)).to_contain_text("Categories")
    assert "2.5 in “crp”" in edit_cell(user, 3, BLANK_CODES, "2,5").screenshot("data-edited").text


def test_a_refused_file_leaves_the_table_and_can_be_read_another_way(new_user, tmp_path):
    (tmp_path / "empty.csv").write_bytes(b"")
    (tmp_path / "unclear.txt").write_text("dose\tresult\n1,234\till\n2,500\twell\n3,750\till\n")
    user = new_user(width=800, height=1100, dark=True).open("data").choose("Or open an example", "Hypothyroidism")
    assert "is empty" in user.upload(tmp_path / "empty.csv").text
    assert "could be 1.234 or 1234" in user.upload(tmp_path / "unclear.txt").screenshot("data-refused").text
    assert "Hypothyroidism: 3,163 rows" in user.text
    assert "unclear.txt: 3 rows" in user.choose("Decimal mark", "comma").text
    expect(grid_row(user, 0)).to_contain_text("1.234 to 3.75")
