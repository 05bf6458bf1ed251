"""Two columns that matter only together: the bar names the partner, and a click shows the grid of risks."""

from playwright.sync_api import expect

from costfs_core.examples.tables import EXAMPLES


def open_the_pair(user, width):
    user.page.set_viewport_size({"width": width, "height": 900})
    user.wait().charts.first.scroll_into_view_if_needed()
    for drawn in ("with “Gene", "more often", "Gained with its partner"):
        expect(user.charts.first).to_contain_text(drawn)
    user.look(f"partners-{width}").charts.first.get_by_text("with “Gene").first.click(force=True)

    dialog = user.wait().look(f"partners-why-{width}").page.get_by_role("dialog")
    expect(dialog).to_contain_text("tell more together than apart")
    expect(dialog.get_by_test_id("stVegaLiteChart").first).to_contain_text("82 of 120")
    user.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)


def test_a_pair_is_named_on_its_bar_and_shown_as_a_grid(user):
    user.open("data").choose("Or open an example", EXAMPLES["screening"].title)
    assert "stand out only together" in user.click("See the ranking").text
    expect(user.charts).to_have_count(1)
    for width in (1366, 390):
        open_the_pair(user, width)
    user.wait().page.locator(".st-key-measures").get_by_text("balanced ReliefF").click()
    expect(user.wait().charts).to_contain_text(["R_max", "R_max"])
    user.look("partners-beside-relieff")
