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
    user.fill("Horizon", 1826).bars().first.click()
    expect(user.wait().page.get_by_role("dialog")).to_contain_text("These counts are estimates")
    user.look("follow-up-why").page.keyboard.press("Escape")

    user.go("What if").click("How common is it in your practice?").fill("Of 100 people, how many are “died”?", 40)
    assert "Your prevalence was for another horizon" in user.go("Ranking").fill("Horizon", 365).text
    assert "taken to be" not in user.text
    assert "40% are taken to be “died”" in user.fill("Horizon", 1826).text

    role = user.go("Data").cell("column_table", 0, 1)
    role.focus()
    role.select_option("Left out")
    assert "161 rows of “died”" in user.wait().text
    assert not user.charts.count()
    expect(role).to_be_focused()  # the table kept its place when the curve above it went
    role.select_option("Follow-up time")
    assert "“Days followed” is follow-up time" in user.wait().text
