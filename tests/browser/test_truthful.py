"""What a picture or a sentence says is true of the present choices, and can be read on a small screen."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_misbehaving import names_drawn, press, tab_to

LETTER = """Dear Dr Smith,

Thank you for seeing this patient, who came to us last week with a cough.
She has been tired for a month, and has lost some weight.
I would be grateful for your opinion on what to do next.

Yours sincerely,
Dr Jones
"""
LONG_NAME = "Screening in general practice"
# Texts of a chart that leave the screen, or that lie on one another.
ILLEGIBLE = """chart => {
    const texts = [...chart.querySelectorAll('text')]
        .filter(text => text.textContent && text.checkVisibility({opacityProperty: true}))
        .map(text => ({text: text.textContent, box: text.getBoundingClientRect()}));
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    return texts.filter(one => one.box.left < 0 || one.box.right > innerWidth
        || texts.some(other => other !== one && overlap(one.box, other.box))).map(one => one.text);
}"""


def resized(user, width):
    user.page.set_viewport_size({"width": width, "height": 768})
    return user.wait()


def assert_legible(user, name):
    user.charts.last.scroll_into_view_if_needed()
    user.look(name)
    assert [chart.evaluate(ILLEGIBLE) for chart in user.charts.all()] == [[]] * user.charts.count()


def sweep_beside_the_slider(user):
    for part in (user.page.get_by_role("slider").locator("xpath=../.."), user.charts.first):
        expect(part).to_be_in_viewport(ratio=0.99)
    user.look("sweep-1024").click("rank")
    tab_to(user, user.page.get_by_role("button", name="Download").first)
    press(user, "Enter", "Tab")
    expect(user.page.get_by_test_id("stPopoverBody").get_by_role("button").first).to_be_focused()
    assert ">Rank<" in user.download("SVG").read_text(encoding="utf-8")
    press(user, "Escape")

    ratio, leader = re.findall(r"From about ([\d.]+):1, “([^”]+)” overtakes “[^”]+” and takes the lead", user.text)[0]
    user.type_cost(1, 0, ratio).click("Compare scenarios")
    assert re.findall("Present costs: “([^”]+)” leads", user.text)[-1] == leader
    user.type_cost(1, 0, 5)


def compare_at_a_later_prevalence(user):
    user.choose("Measures", "Gini").page.keyboard.press("Escape")
    user.fill("Name the present costs", LONG_NAME).type_cost(1, 0, 50)
    user.click("How common is it in your practice?").fill("Of 100 people, how many are “died”?", 2)
    assert "costs 5, a false alarm 1; 2% are “died” (your present prevalence)" in user.text
    [leader] = re.findall(rf"{LONG_NAME}: “([^”]+)” leads", user.text)[:1]
    assert "2% are taken to be “died”" in user.click("Use these costs").text
    assert names_drawn(user.go("Ranking"))[0] == leader

    user.go("What if").fill("Name the present costs", "Ward").fill("Of 100 people, how many are “died”?", 30)
    assert "2% are “died” (its own prevalence)" in user.text
    assert "Ward, at a prevalence of 2%:" in user.look("scenarios-1024").text
    lines = user.charts.first.locator("tspan, text:not(:has(tspan))").all_text_contents()
    assert LONG_NAME in " ".join(lines)


def report_what_it_rests_on(user):
    user.go("Report").click("The sweep of one cost")
    tables = pd.read_excel(user.download("All tables"), sheet_name=None, engine="openpyxl")
    assert "sweep" not in tables
    assert tables["scenarios"].measure.nunique() == 3
    assert tables["prevalence"].set_index("class").used.to_dict() == {"survived": 0.7, "died": 0.3}
    misses = tables["scenario costs"].query("really == 'died' and decided == 'survived'")
    assert misses[["cost", "prevalence"]].to_numpy().tolist() == [[1, 0.3], [5, 0.3], [5, 0.02]]
    methods = user.click("Methods paragraph").text
    assert "5 for deciding “survived” when it is really “died”, at a prevalence of 70% “survived”" in methods
    assert re.search("“Ward” [^;]+ 2% “died”", methods)


def read_on_a_phone(user):
    assert_legible(resized(user.go("What if"), 390), "scenarios-390")
    assert_legible(user.click("Sweep one cost"), "sweep-390")
    assert_legible(user.open(), "ranking-390")
    user.click("More").look("more-390").page.get_by_text("Cost saved per 100").click()
    press(user, "Escape")
    assert "Adjusted p" not in user.click("All the numbers").page.content()
    assert_legible(user.click("Do the measures agree?"), "agree-390")
    assert_legible(user.click("How firm is the order?"), "firm-390")


def test_what_if_says_what_was_tested_and_the_report_what_it_rests_on(new_user):
    user = new_user(width=1024).open("what_if")
    expect(user.charts.first).to_contain_text("Your costs, 5:1")
    sweep_beside_the_slider(user)
    compare_at_a_later_prevalence(user)
    report_what_it_rests_on(user)
    read_on_a_phone(user)


def test_repeat_visits_are_counted_alike_and_single_columns_do_not_speak_for_a_panel(user, tmp_path):
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(120), 3)
    labs = pd.DataFrame((random.normal(size=(120, 3))[patient] + random.normal(0, 0.2, (360, 3))).round(2))
    visits = labs.add_prefix("lab ").assign(patient_id=patient + 1000, state=np.where(patient % 4, "well", "ill"))
    visits.to_csv(tmp_path / "visits.csv", index=False)
    (tmp_path / "letter.txt").write_text(LETTER)
    assert "not a table" in user.open("data").upload(tmp_path / "letter.txt").text
    user.upload(tmp_path / "visits.csv").choose("Outcome", "state").go("Ranking").type_cost(0, 1, 3)
    assert "“ill” in 90 of 360 rows (25%), and in 30 of the 120 ranked" in user.text
    user.bars().first.click(force=True)
    expect(user.wait().page.get_by_role("dialog")).to_contain_text(re.compile("of 30 cases .* among 90 others"))
    press(user, "Escape").go("What if")
    assert "no single column clearly beats deciding “ill” for everyone. A panel of several columns" in user.text
    assert "wins" not in user.text


def test_a_lesson_does_not_praise_a_measure_that_misses(user):
    user.open("classroom?lesson=Breakdowns&suspect=GRatioC&problem=C5i&seed=8")
    assert "GRatioC misses strong attributes" in user.text
    assert "GRatioC puts 1 of the 5 strong attributes" in user.text
