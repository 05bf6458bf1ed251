"""The grids keep every key and put every pasted cell where it belongs, in a slow browser too."""

import json

import numpy as np
import pandas as pd
from playwright.sync_api import expect

GRADES = ["1 no disease found", "2 mild hypothyroidism", "3 moderate disease", "4 severe disease", "5 life-threatening"]
BLANK_CODES = 2


def open_five_classes(user, folder):
    random = np.random.default_rng(0)
    grade = np.repeat(range(5), [120, 70, 50, 35, 25])
    labs = pd.DataFrame(random.normal(grade[:, None] * np.linspace(0, 1, 12), 1).round(1)).add_prefix("lab ")
    labs.iloc[:3, :3] = np.where(np.eye(3), [77, 88, 66], 0)
    labs.assign(grade=np.take(GRADES, grade)).to_csv(folder / "grades.csv", index=False)
    return user.open("data").upload(folder / "grades.csv").choose("Outcome", "grade")


def saved_settings(user):
    return json.loads(user.go("Report").download("Save the settings").read_text(encoding="utf-8"))["settings"]


def type_in_a_slow_browser(user):
    user.throttle(4).type_down("column_table", 0, BLANK_CODES, 77, 88, 66, delay=150).look("codes")
    for code, lab in ((77, 0), (88, 1), (66, 2)):
        assert f"{code} in “lab {lab}”" in user.text
    user.throttle(1).go("Ranking").throttle(4).type_down("cost_grid", 1, 0, 25, 26, 35, delay=150)
    user.type_down("cost_grid", 2, 1, 12, 13, 14, wait=False).type_down("cost_grid", 0, 4, 7, 8, 9, delay=40)
    typed = [[0, 1, 1, 1, 7], [25, 0, 1, 1, 8], [26, 12, 0, 1, 9], [35, 13, 1, 0, 1], [1, 14, 1, 1, 0]]
    assert user.throttle(1).grid() == [list(map(str, row)) for row in typed]
    for width in (390, 1024):
        user.page.set_viewport_size({"width": width, "height": 768})
        user.cell("cost_grid", 4, 0).scroll_into_view_if_needed()
        expect(user.wait().look(f"five-classes-{width}").cell("cost_grid", 4, 4)).to_be_in_viewport(ratio=0.99)

    user.cell("cost_grid", 4, 0).click()
    user.page.keyboard.type("40")  # and no Enter before the page is left
    typed[4][0] = 40
    assert saved_settings(user)["costs"]["cells"] == typed


def paste_with_labels(user):
    user.go("Data").choose("Or open an example", "Hepatitis").go("Ranking")
    assert user.grid() == [["0", "1"], ["5", "0"]]  # survived, died
    for cost, block in (
        (8, "\tdied\tsurvived\r\ndied\t0\t8\r\nsurvived\t1\t0\r\n"),
        (9, "survived\t0\t1\ndied\t9\t0"),
        (6, "We decide survived\tWe decide died\n0\t1\n6\t0"),
        (4, "0\t1\n4\t0"),
    ):
        assert user.paste_costs(1, 1, block).grid() == [["0", "1"], [str(cost), "0"]]
        assert f"as much as {cost} false alarms" in user.text
    assert "but not “ill” and “well”" in user.paste_costs(0, 0, "\till\twell\nill\t0\t2\nwell\t1\t0").text
    assert "labels on both its sides" in user.paste_costs(0, 0, "died\t0\t7\nsurvived\t1\t0").text
    assert user.grid() == [["0", "1"], ["4", "0"]]
    assert "as much as 1,000 false alarms" in user.type_cost(1, 0, "1,000").text
    assert "could be 1.234 or 1234" in user.type_cost(1, 0, "1,234").text


def test_nothing_typed_or_pasted_is_lost_or_misplaced(user, tmp_path):
    type_in_a_slow_browser(open_five_classes(user, tmp_path))
    paste_with_labels(user)
