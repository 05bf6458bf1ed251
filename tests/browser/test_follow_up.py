"""A cohort with follow-up time, from the file to a horizon of one's own."""

from playwright.sync_api import expect

from costfs_core.examples import EXAMPLES


def test_follow_up_is_used_and_its_horizon_and_role_can_be_changed(new_user):
    user = new_user(height=1100).open("data").upload(EXAMPLES["cirrhosis"].path)
    user.choose("Outcome", "Status")
    assert "“Days followed” is follow-up time" in user.text
    assert "Kaplan–Meier curve" in user.charts.first.text_content()
    assert "“died” within 1826 days: 30% by Kaplan–Meier" in user.fill("Horizon", 1826).look("follow-up").text
    assert "lies beyond the data" in user.fill("Horizon", 9000).text
    assert "Status is “died” within 365 days in 7.2% of 418 rows" in user.fill("Horizon", 365).go("Ranking").text

    role = user.go("Data").column_row(0).get_by_role("combobox").nth(1)
    role.select_option("Left out")
    expect(user.page.get_by_text("161 rows of “died”")).to_be_visible()
    assert not user.wait().charts.count()
    role.select_option("Follow-up time")
    expect(user.page.get_by_text("“Days followed” is follow-up time")).to_be_visible()
