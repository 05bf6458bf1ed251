"""Out of order, halfway or without a mouse: no edit is lost, and no result outlives what it came from."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import costfs_core as cf
from costfs_core.examples.tables import EXAMPLES
from costfs_core.panel.wording import answer
from tests.clinic import clinic_table

ONLY_PROGRESS_IN_SIGHT = """() => {
    const inSight = parts => [...document.querySelectorAll(`.st-key-results :is(${parts})`)]
        .some(part => part.checkVisibility({opacityProperty: true}));
    return inSight('[role=progressbar]') && !inSight('svg.marks, li, [data-testid=stAlert]');
}"""


def names_drawn(user, chart=0):
    """A chart's columns, from the top."""
    labels = user.charts.nth(chart).locator(".role-axis-label").last.locator("text")
    placed = labels.evaluate_all("labels => labels.map(label => [label.getBoundingClientRect().y, label.textContent])")
    return [name for _, name in sorted(placed)]


def rules_drawn(user):
    return [name for name in names_drawn(user) if name.startswith("Rule")]


def tab_to(user, control):
    for _ in range(40):
        user.page.keyboard.press("Tab")
        if control.evaluate("control => control.contains(document.activeElement)"):
            return
    pytest.fail("the Tab key does not reach it")


def press(user, *keys):
    for key in keys:
        user.page.keyboard.press(key)
        user.page.wait_for_timeout(80)
    return user.wait()


def test_the_file_the_outcome_and_the_roles_change_halfway(new_user, tmp_path):
    table = clinic_table()
    table.to_csv(tmp_path / "clinic.csv", index=False)
    table.replace({"diagnosis": {"ill": "HYPERTHYROID"}}).drop(columns="coin").to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "unclear.txt").write_text("dose\tresult\n1,234\till\n2,500\twell\n3,750\till\n")
    user = new_user(width=800, height=1900, dark=True).open("data").upload(tmp_path / "clinic.csv")
    user.choose("Outcome", "diagnosis").go("Ranking").type_cost(0, 1, "40").click("How firm is the order?")
    assert names_drawn(user.look("firm-narrow")) == ["rule-out", "rule-in", "coin"]
    drawn = user.drawn()

    assert "cost the same" in user.choose("Outcome", "coin").text
    assert "diagnosis" in names_drawn(user)
    assert "as much as 40 false alarms" in user.choose("Outcome", "diagnosis").text
    assert user.drawn() == drawn

    assert "could be 1.234 or 1234" in user.go("Data").upload(tmp_path / "unclear.txt").look("data-refused").text
    assert "clinic.csv: 1,000 rows" in user.text
    user.click("Dismiss").fill("Find a column", "o").click("Change all 2 columns").click("Leave them out").go("Ranking")
    assert names_drawn(user) == ["rule-in"]
    assert "rule-out" not in user.page.locator(".st-key-detail-firm").inner_text()
    assert "as much as 40 false alarms" in user.text

    user.go("Data").choose("Or open an example", "Breast cancer").choose("Or open an example", "Hepatitis")
    assert "Back to" not in user.look("set-aside-narrow").click("Back to “clinic.csv”").text
    assert "as much as 40 false alarms" in user.go("Ranking").text
    assert names_drawn(user) == ["rule-in"]

    assert "Choose the outcome" in user.go("Data").upload(tmp_path / "new.csv").go("Ranking").text
    expect(user.charts).to_have_count(0)
    assert "cost the same" in user.choose("Outcome", "diagnosis").look("capitals-narrow").text
    assert names_drawn(user) == ["rule-in", "rule-out"]

    user.go("Data").upload(tmp_path / "unclear.txt")
    assert "unclear.txt: 3 rows" in user.choose("Decimal mark", "comma").text
    expect(user.column_row(0)).to_contain_text("1.234 to 3.75")


def test_costs_are_edited_during_a_long_run(user):
    example = EXAMPLES["breast_cancer"]
    user.open("data").choose("Or open an example", example.title).go("Ranking")
    user.click("Advanced").fill("FSSH neighbours", 2).page.keyboard.press("Escape")
    user.go("Panel").click("Compare measures")
    assert not user.page.evaluate(ONLY_PROGRESS_IN_SIGHT)
    user.choose("Measures to compare", "FSSH", wait=False)  # which takes long with two neighbours
    for row, column, cost in ((1, 0, "9"), (0, 1, "3")):
        user.page.wait_for_function(ONLY_PROGRESS_IN_SIGHT)
        user.type_cost(row, column, cost, wait=False)
    expect(user.page.get_by_text("as much as 3 false alarms")).to_be_visible()
    user.page.wait_for_function(ONLY_PROGRESS_IN_SIGHT)

    user.look("long-run").page.keyboard.press("Escape")
    user.click("The tests")
    costs = replace(example.settings.costs, cells=((0, 3), (9, 0)))
    study = cf.Study.from_settings(cf.read_table(example.path), example.settings)
    for sentence in answer(cf.build_panel(study, costs)):
        assert sentence in user.text


def test_the_keyboard_is_enough(user):
    page = user.open("data").page
    tab_to(user, page.get_by_role("combobox", name="Or open an example"))
    press(user, "ControlOrMeta+A").page.keyboard.type(EXAMPLES["screening"].title)
    press(user, "ArrowDown", "Enter")
    tab_to(user, page.get_by_role("button", name="See the ranking"))
    assert rules_drawn(press(user, "Enter")) == ["Rule-in test", "Rule-out test"]

    tab_to(user, page.locator(".st-key-cost_grid"))
    press(user, "ArrowRight", "ArrowDown", "ArrowLeft", "4", "Enter")
    assert "as much as 4 false alarms" in user.text
    tab_to(user, page.get_by_role("slider"))
    assert "as much as 15 false alarms" in press(user, *["ArrowRight"] * 4).look("ranking-turned").text
    assert rules_drawn(user) == ["Rule-out test", "Rule-in test"]

    tab_to(user, page.get_by_role("button", name="Advanced"))
    press(user, "Enter")
    expect(page.get_by_role("spinbutton", name="Shuffles")).to_have_value("199")  # opened late, it missed the first run
    tab_to(user, page.get_by_role("spinbutton", name="Seed"))
    press(user, "ArrowUp", "Enter")
    expect(page.get_by_role("spinbutton", name="ReliefF neighbours")).to_have_value("70")
    assert "in 199 shuffles" in press(user, "Escape").text
    assert "as much as 15 false alarms" in user.text
