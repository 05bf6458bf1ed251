"""A clinician asks what a marker adds, sees a site's doing for what it is, and ranks a number."""

import numpy as np
from playwright.sync_api import expect

from benchmarks.confounded import site_table


def close_dialog(user, name, *texts):
    for text in texts:
        expect(user.wait().page.get_by_role("dialog")).to_contain_text(text)
    expect(user.page.get_by_role("dialog").get_by_test_id("stVegaLiteChart")).to_be_visible()
    user.look(name).page.keyboard.press("Escape")
    expect(user.page.get_by_role("dialog")).to_have_count(0)


def test_from_a_site_through_known_columns_to_a_number(user, tmp_path):
    table = site_table(np.random.default_rng(1), by_date=False).iloc[:, [0, 1, 2, 3, 4, 5, -2, -1]]
    table.rename(columns={"outcome": "died"}).round(3).to_csv(file := tmp_path / "cohort.csv", index=False)
    user.open("data").upload(file).choose("Outcome", "died").click("See the ranking").look("known-site")
    assert "are explained by “site”" in user.text
    user.charts.first.get_by_text("explained by “site”").first.click()
    close_dialog(user, "known-site-why", "is explained by “site”", "Adjusted for “site”")

    user.choose("We already know", "site").page.keyboard.press("Escape")
    assert "“marker” adds to “site”." in user.wait().look("known-bars").text
    assert "but add nothing clear beyond “site”" in user.text
    expect(user.charts.first).to_contain_text("On its own")
    user.bars().first.click()
    close_dialog(user, "known-why", "Adjusted for “site”, the odds ratio for “True” is", "95% interval")
    assert "“Cost saved per 100” is not adjusted for “site”" in user.go("What if").text
    expect(user.charts.first).to_contain_text("marker")
    expect(user.charts.first).not_to_contain_text("site")

    assert "lab 1 runs from" in user.go("Ranking").choose("Outcome", "lab 1").text
    user.page.get_by_role("button", name="Clear all").click()
    user.page.keyboard.press("Escape")
    assert "only “site” stands above noise" in user.wait().look("known-number").text
    user.bars().first.click()
    close_dialog(user, "known-number-why", "The difference in “lab 1”")
    assert "lab 1 is “above 1”" in user.fill("Split at", 1).text
