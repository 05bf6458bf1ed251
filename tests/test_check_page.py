"""The Check page without a browser."""

from dataclasses import replace

import numpy as np
import pandas as pd

from costfs_core.settings import CheckPlan, Outcome, Settings
from pages.widgets.progress import time_left

SETTINGS = Settings(outcome=Outcome(column="y"))


def table(cases):
    ill = np.arange(60) < cases
    return pd.DataFrame({"*dose* [mg]": np.random.default_rng(0).normal(4 * ill), "y": np.where(ill, "ill", "well")})


def test_choices_outlast_a_page_change_and_results_follow_the_prevalence(open_app):
    app = open_app("check", table(20), SETTINGS)
    assert r"\*dose\* \[mg\]" in app.success[0].value
    app.selectbox(app.key("check-measure")).select("pearson").run().go("data").go("check")
    assert app.settings.check == CheckPlan(measure="pearson")

    app.text_input(app.key("prevalence-0")).set_value("10").run()
    shown = [frame.value for frame in app.dataframe]
    [confusion] = [frame for frame in shown if "Per 100" in frame]
    assert confusion.set_index("Per 100").loc["Really ill"].sum() == 10


def test_a_column_that_gives_the_outcome_away_is_questioned_beside_the_verdict(open_app):
    app = open_app("check", table(20).assign(autopsy=lambda rows: rows.y == "ill"), SETTINGS)
    assert "autopsy" in app.warning[0].value


def test_a_class_of_one_gets_a_message_and_stays_out_of_the_report(open_app):
    lone = table(20).assign(y=lambda rows: rows.y.mask(rows.index == 0, "odd"))
    app = open_app("check", lone, replace(SETTINGS, measures=("mdl",)))
    assert "only one patient" in app.error[0].value
    assert app.settings.check is None


def test_slow_work_says_how_long_it_has_to_go():
    assert time_left(spent=1, done=0.001) == ""
    assert "About 4 minutes to go" in time_left(spent=60, done=0.2)
    assert "to go" not in time_left(spent=60, done=0)
