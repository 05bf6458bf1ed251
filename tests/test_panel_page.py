"""The Panel page without a browser."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd

from costfs_core.settings import Columns, Outcome, PanelPlan, Settings
from pages.runtime.state import SECOND_COHORT
from pages.widgets.progress import time_left

SETTINGS = Settings(outcome=Outcome(column="y"))


def table(cases):
    ill = np.arange(60) < cases
    return pd.DataFrame({"*dose* [mg]": np.random.default_rng(0).normal(4 * ill), "y": np.where(ill, "ill", "well")})


def test_choices_outlast_a_page_change_and_results_follow_the_prevalence(open_app):
    app = open_app("panel", table(20), SETTINGS)
    assert r"\*dose\* \[mg\]" in app.success[0].value
    app.edit_grid({0: {0: "0,05"}}, "prices").go("data").go("panel")
    assert (app.settings.prices, app.settings.panel) == (((("*dose* [mg]",), 0.05),), PanelPlan())
    assert "at 0.05 a patient" in app.success[0].value
    app.text_input(app.key("prevalence-0")).set_value("30").run()
    assert "Of 100 patients, 30 are cases" in app.success[0].value


def test_tests_dearer_than_the_mistakes_give_no_rule_and_say_why(open_app):
    app = open_app("panel", table(20), replace(SETTINGS, prices=((("*dose* [mg]",), 25.0),)))
    assert "there is no rule" in app.info[0].value and "in money too" in app.info[0].value
    assert "Save the rule" not in [button.label for button in app.get("download_button")]
    app.session_state["analysis"].view["panel-tab"] = "Points card"
    assert any("No points card is offered" in each.value for each in app.run().markdown)
    assert "0 or more" in app.edit_grid({0: {0: "-3"}}, "prices").error[0].value
    assert app.edit_grid({0: {0: ""}}, "prices").success and not app.settings.prices


def test_a_panel_that_no_longer_fits_can_be_left(open_app):
    settings = replace(SETTINGS, columns=Columns(exclude=("age",)), panel=PanelPlan(columns=("age",)))
    app = open_app("panel", table(20).assign(age=np.arange(60) % 7), settings)
    assert "age" in app.error[0].value
    [back] = [button for button in app.button if button.label == "Back to the suggested panel"]
    assert back.click().run().success


def test_a_column_that_may_give_the_outcome_away_is_questioned_beside_the_verdict(open_app):
    app = open_app("panel", table(20), SETTINGS)
    assert "nearly decides the outcome" in app.warning[0].value


def test_a_class_of_one_gets_a_message_and_stays_out_of_the_report(open_app):
    lone = table(20).assign(y=lambda rows: rows.y.mask(rows.index == 0, "odd"))
    app = open_app("panel", lone, replace(SETTINGS, measures=("mdl",)))
    assert "only one patient" in app.error[0].value
    assert app.settings.panel is None


def test_slow_work_says_how_long_it_has_to_go():
    assert time_left(spent=1, done=0.001) == ""
    assert "About 4 minutes to go" in time_left(spent=60, done=0.2)
    assert "to go" not in time_left(spent=60, done=0)


def test_a_prepared_workbook_is_made_again_for_a_second_cohort(open_app, monkeypatch):
    monkeypatch.setattr("pages.widgets.downloads.QUICK_CELLS", 0)
    app = open_app("report", table(20), replace(SETTINGS, panel=PanelPlan()))
    view = app.session_state["analysis"].view

    def patients_in_workbook():
        app.run().button("prepare-tables").click().run()
        return set(pd.read_excel(BytesIO(view["workbook"][1]), "evidence", engine="openpyxl")["patients"])

    assert patients_in_workbook() == {"held out"}
    view[SECOND_COHORT] = app.session_state["analysis"].source
    assert patients_in_workbook() == {"held out", "second cohort"}
    del view[SECOND_COHORT]
    assert patients_in_workbook() == {"held out"}
