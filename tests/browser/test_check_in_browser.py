"""The Check page in a browser."""

from playwright.sync_api import expect


def test_a_clinician_reads_the_check_changes_costs_and_compares_measures(user):
    user.open("check")
    charts = user.page.get_by_test_id("stVegaLiteChart").filter(visible=True)
    expect(charts.first).to_contain_text("Random columns")
    verdict = user.page.get_by_test_id("stAlert").first.inner_text()
    assert "for everyone" in verdict

    user.type_cost(0, 1, "3")
    assert user.page.get_by_test_id("stAlert").first.inner_text() != verdict

    user.click("Would it help at another threshold? (decision curve)")
    expect(charts.nth(1)).to_contain_text("your costs")

    user.click("Compare measures").choose("Measures to compare", "S2N")
    expect(charts).to_have_count(2)
    expect(charts.first).to_contain_text("S2N")
