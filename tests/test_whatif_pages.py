"""The What if and Report pages, where no browser is needed."""

import re
from dataclasses import replace

import pytest
from clinic import clinic_table, miss_costs

import costfs_core as cf
from costfs_core.settings import CheckPlan, Columns, Outcome, Reading, Scenario, Settings, SweepPlan

START = Settings(outcome=Outcome(column="diagnosis"), costs=miss_costs(20), measures=("mdl_sampled",))


@pytest.fixture
def clinic(open_app):
    return lambda page, **changes: open_app(page, clinic_table(), replace(START, **changes))


def said(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def button(app, label):
    return next(button for button in app.button if button.label == label)


def upload(app, content):
    return app.file_uploader(app.key("settings-file")).set_value(("settings.json", content, "application/json")).run()


def test_editing_the_swept_cost_moves_the_mark_and_computes_nothing(clinic, monkeypatch):
    app = clinic("what_if")
    assert app.settings.sweep == SweepPlan(measures=("mdl_sampled", "cost_saved"))
    monkeypatch.delattr(cf.Study, "rank")
    app.select_slider(app.key("miss_ratio")).set_value("5").run()
    assert "present costs are at 5:1" in said(app.markdown)


def test_choosing_the_range_and_a_measure_that_ignores_costs(clinic):
    app = clinic("what_if")
    app.selectbox(app.key("high")).set_value("1,000:1").run()
    assert re.search("From about 2[78]0:1, no single column clearly beats deciding “ill”", said(app.markdown))
    app.multiselect(app.key("whatif-measures")).set_value(["relieff_balanced"]).run()
    assert "does not respond to costs with two classes" in said(app.info)
    assert not app.get("vega_lite_chart")


def test_an_impossible_prevalence_is_refused_and_the_last_one_stays(clinic):
    app = clinic("what_if")
    app.text_input(app.key("prevalence-0")).set_value("2,5 %").run()
    assert app.settings.costs == miss_costs(20, prevalence=(("ill", 0.025),))
    app.text_input(app.key("prevalence-0")).set_value("250").run()
    assert "below 100" in said(app.error) and app.settings.costs.prevalence == (("ill", 0.025),)
    app.text_input(app.key("prevalence-0")).set_value("").run()
    assert app.settings.costs == START.costs


def test_a_scenario_is_never_overwritten_and_can_be_used_or_removed(clinic):
    saved = (Scenario("Ward", miss_costs(3)),)
    app = clinic("what_if", scenarios=saved)

    app.session_state["analysis"].view["whatif-tab"] = "Compare scenarios"
    app.run().text_input(app.key("scenario-name")).set_value("ward")
    button(app, "Save scenario").click().run()
    assert "already a scenario" in said(app.error) and app.settings.scenarios == saved
    button(app, "Use these costs").click().run()
    assert app.settings.costs == miss_costs(3)
    button(app, "Remove").click().run()
    assert app.settings.scenarios == ()


def test_a_damaged_file_changes_nothing_and_a_misfit_waits_for_consent(clinic):
    app = upload(clinic("report"), cf.settings_json(START)[:-40])
    assert "damaged" in said(app.error) and app.settings == START
    other = replace(START, costs=miss_costs(4), columns=Columns(exclude=("coin", "lactate")))
    upload(app, cf.settings_json(other))
    assert "no column “lactate”" in said(app.warning) and app.settings == START
    button(app, "Use the parts that fit").click().run()
    assert app.settings == replace(other, columns=Columns(exclude=("coin",)))


def test_a_settings_file_reads_the_data_again_in_its_own_way(clinic):
    headless = Settings(reading=Reading(header_row=0))
    app = upload(clinic("report", reading=headless.reading, outcome=Outcome()), cf.settings_json(START))
    assert app.settings == START and "diagnosis" in app.session_state["analysis"].source.table


def test_unusable_costs_give_no_files(clinic):
    app = clinic("report", costs=miss_costs(-1))
    assert "nothing to report yet" in said(app.error) and not app.get("download_button")


def test_the_sweep_crosses_where_the_counts_say_and_follows_the_prevalence(clinic):
    app = clinic("what_if")
    assert re.search(r"From about 7\.[234]:1, “rule-out” overtakes “rule-in”", said(app.markdown))  # 351 / 48
    app.text_input(app.key("prevalence-0")).set_value("5").run()
    assert re.search(r"From about 15\.[456]:1, “rule-out” overtakes “rule-in”", said(app.markdown))  # times 19 / 9


def test_classes_that_differ_only_in_case_have_their_own_prevalence(open_app):
    table = clinic_table().assign(diagnosis=["AA"] * 100 + ["aa"] * 200 + ["Aa"] * 700)
    app = open_app("what_if", table, Settings(outcome=START.outcome))
    for position, share in enumerate(("5", "10")):
        app.text_input[position].set_value(share).run()
    assert {label for label, _ in app.settings.costs.prevalence} == {"AA", "aa"}
    assert [box.value for box in app.text_input] == ["5", "10"]


def test_a_part_that_cannot_be_done_can_be_unticked_and_comes_back_as_it_was(open_app):
    table = clinic_table().assign(diagnosis=lambda rows: rows.diagnosis.mask(rows.index == 0, "odd"))
    plan = CheckPlan(measure="gini")
    app = open_app("report", table, Settings(outcome=START.outcome, measures=START.measures, check=plan))
    assert "only one patient" in said(app.error)
    assert app.checkbox(app.key("include-check")).uncheck().run().get("download_button")
    assert app.checkbox(app.key("include-check")).check().run().settings.check == plan
