"""The main job in a real browser."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from costfs_core.examples import EXAMPLES

MARKUP = "![x](y.png) a*b* :smile: :red[z] $x$ <b>`c`</b> www.example.org a -> b :material/home:"


def write_table(path, first="lab", case="ill"):
    random = np.random.default_rng(0)
    ill = np.arange(200) < 50
    table = {
        first: (random.normal(size=200) + 1.5 * ill).round(2),
        "dose [mg]": (random.normal(size=200) + ill).round(2),
        "Cl.thickness": random.normal(size=200).round(2),
        "state": np.where(ill, case, "well"),
    }
    pd.DataFrame(table).to_csv(path, index=False)
    return path


def rank_own_table(user, path):
    return user.open().click("Open your own file").upload(path).choose("Outcome", "state").go("Ranking")


def chart(user, number=0):
    return user.page.locator(".st-key-bars [data-testid=stVegaLiteChart]").nth(number)


def bars(user, number=0):
    return chart(user, number).locator("[aria-roledescription=bar]")


def drawn(user):
    """What the first chart tells a screen reader of its bars and of R_max."""
    marks = (bars(user), chart(user).locator(".mark-rule.role-mark line"))
    return [each.evaluate_all("marks => marks.map(mark => mark.ariaLabel)") for each in marks]


def test_the_first_screen_is_a_finished_example(user):
    user.open().screenshot("ranking")
    assert "“died” in 32 of 155 rows" in user.text
    assert "Missing one case costs as much as 5 false alarms" in user.text
    for number in range(2):
        expect(bars(user, number)).to_have_count(19)
        expect(bars(user, number).last).to_be_in_viewport()
        expect(chart(user, number)).to_contain_text("R_max")

    for _ in range(2):  # the same bar opens again
        bars(user).first.click()
        expect(user.wait().page.get_by_role("dialog")).to_contain_text("when “Albumin” is")
        user.screenshot("ranking-why").page.keyboard.press("Escape")
        expect(user.page.get_by_role("dialog")).to_have_count(0)


def test_typed_and_pasted_costs_move_the_bars_and_r_max(user, tmp_path):
    rank_own_table(user, write_table(tmp_path / "patients.csv"))
    expect(bars(user)).to_have_count(3)
    before = drawn(user)
    user.type_cost(0, 1, "41").type_cost(1, 0, "2").type_cost(0, 0, "1")
    assert "as much as 20 false alarms: you would act at a risk above 4.8%" in user.text
    typed = drawn(user)
    assert typed[0] != before[0]
    assert typed[1] != before[1]

    user.paste_costs(1, 0, "2,5").screenshot("ranking-pasted")
    assert "Read “2,5” as 2.5." in user.text
    assert "as much as 16 false alarms" in user.text
    pasted = drawn(user)
    assert pasted != typed
    user.go("Data").go("Ranking")
    assert drawn(user) == pasted

    user.type_cost(0, 1, "lots").screenshot("ranking-bad-cost")
    assert "“lots”, which is not a finite number" in user.text
    expect(user.page.get_by_test_id("stVegaLiteChart")).to_have_count(0)
    user.paste_costs(0, 0, "0\t7\n1\t0")
    assert "as much as 7 false alarms" in user.text


def test_the_slider_turns_the_order_over(user):
    def first_name():
        names = chart(user).locator(".role-axis-label text").filter(has_text="Rule-").all()
        return min(names, key=lambda name: name.bounding_box()["y"]).text_content()

    user.open("data").choose("Or open an example", EXAMPLES["screening"].title).go("Ranking")
    assert first_name() == "Rule-in test"
    for _ in range(8):
        user.page.get_by_role("slider").press("ArrowRight")
    assert "as much as 15 false alarms" in user.wait().screenshot("ranking-turned").text
    assert first_name() == "Rule-out test"


def test_a_menu_opened_late_shows_the_settings_and_changes_none(user):
    user.open().click("Why this bar?").click("Advanced")
    expect(user.page.get_by_role("spinbutton", name="Shuffles")).to_have_value("199")
    user.fill("Seed", 3)
    expect(user.page.get_by_role("spinbutton", name="ReliefF neighbours")).to_have_value("70")
    assert "in 199 shuffles" in user.text


def test_names_and_labels_stay_text(user, tmp_path):
    rank_own_table(user, write_table(tmp_path / "patients.csv", first=MARKUP, case="*ill*"))
    user.click("Why this bar?").screenshot("ranking-markup")
    assert f"Deciding “*ill*” when “{MARKUP}” is above" in user.text
    expect(user.page.locator("[data-testid=stMain] [data-testid=stMarkdownContainer] :is(a, img)")).to_have_count(0)


def test_closer_looks_fit_a_narrow_dark_screen(new_user):
    user = new_user(width=800, height=1900, dark=True).open("data")
    user.choose("Or open an example", EXAMPLES["screening"].title).go("Ranking")
    for detail, sign in {"How firm is the order?": "In top 4", "Do the measures agree?": "Both measures"}.items():
        user.click(detail).screenshot(f"ranking-{sign}")
        expect(user.page.get_by_test_id("stMain")).to_contain_text(sign)
    assert user.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
