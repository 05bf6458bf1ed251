"""The Ranking page without a browser: what each control does to the settings, and what bad input is told."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from costfs_core.examples.tables import EXAMPLES
from costfs_core.settings import Costs, Outcome, Parameters, Settings

START = Settings(
    outcome=Outcome(column="state"),
    costs=Costs(labels=("ill", "well"), cells=((0.0, 5.0), (1.0, 0.0))),
    measures=("mdl_sampled",),
    parameters=Parameters(shuffles=19),
)


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    ill = np.arange(100) < 25
    return pd.DataFrame(
        {
            "lab": (random.normal(size=100) + 1.5 * ill).round(2),
            "smoker": random.choice(["no", "yes"], 100),
            "site": "north",
            "state": np.where(ill, "ill", "well"),
        }
    )


@pytest.fixture
def app(open_app, table):
    return open_app("ranking", table, START)


def said(elements):
    return re.sub(r"\\(.)", r"\1", " ".join(each.value for each in elements))


def charts(app):
    return len(app.get("vega_lite_chart"))


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({0: {"1": ""}}, "deciding “well” when it is really “ill” is blank"),
        ({0: {"1": "lots"}}, "“lots” is not a number"),
        ({0: {"1": "inf"}}, "“inf” is not a number"),
        ({0: {"0": "9"}}, "is cheaper than the right decision"),
        ({0: {"1": "0"}}, "Every mistake on “ill” costs nothing"),
    ],
)
def test_a_bad_cost_hides_the_bars_and_keeps_every_edit(app, rows, cause):
    app.edit_grid(rows | {1: {"0": "2,5"}})
    assert cause in said(app.error)
    assert not charts(app)
    app.go("data").go("ranking")
    assert cause in said(app.error)
    app.edit_grid({0: {"0": "0", "1": "10"}})
    assert not app.error
    assert charts(app) == 1
    assert app.settings.costs.cells == ((0, 10), (2.5, 0))


def test_no_other_page_computes_from_a_half_typed_grid(app):
    app.edit_grid({0: {"1": "lots"}}).go("report")
    assert "“lots”" in said(app.error)
    assert not charts(app)


def test_a_browser_that_lags_behind_undoes_no_edit(app):
    """It reports the slider as it was before a typed cost, and later the grid as it was before the slider moved."""
    before = app._tree.get_widget_states()
    app.edit_grid({0: {"1": "12"}})
    assert app._run(before).settings.costs.cells == ((0, 12), (1, 0))
    late = app.select_slider[0].set_value("30").run()._tree.get_widget_states()
    late.widgets.append(app.sent_edits)
    assert app._run(late).settings.costs.cells == ((0, 30), (1, 0))


def test_presets_the_one_number_and_reset_replace_typed_costs(open_app, table):
    prevalence = (("ill", 0.02),)
    app = open_app("ranking", table, replace(START, costs=replace(START.costs, prevalence=prevalence)))
    app.edit_grid({0: {"1": "lots"}})
    assert press(app, "Rarer is costlier").settings.costs.cells == ((0, 3), (1, 0))
    assert press(app, "All mistakes equal").settings.costs.cells == ((0, 1), (1, 0))
    app.select_slider[0].set_value("20").run()
    assert "as much as 20 false alarms" in said(app.markdown)
    assert "2% are taken to be “ill”" in said(app.markdown)
    assert press(app, "Reset").settings.costs == replace(START.costs, prevalence=prevalence)


def test_a_cost_file_is_matched_by_label_or_refused(app):
    app.file_uploader[0].set_value(("costs.csv", b",sick,well\nsick,0,8\nwell,1,0\n", "text/csv")).run()
    assert "labelled “sick” and “well”" in said(app.error)
    assert app.settings.costs == START.costs
    assert charts(app) == 1
    app.file_uploader[0].set_value(("costs.csv", b",well,ill\nwell,0,2\nill,16,0\n", "text/csv")).run()
    assert not app.error
    assert "as much as 8 false alarms" in said(app.markdown)


def test_costs_stay_with_their_outcome(app):
    app.edit_grid({0: {"1": "12"}})
    app.selectbox(key=app.key("case")).set_value("well").run()
    app.selectbox(key=app.key("outcome")).set_value("smoker").run()
    assert "cost the same" in said(app.markdown)
    app.selectbox(key=app.key("outcome")).set_value("site").run()
    assert "only one class" in said(app.error)
    app.selectbox(key=app.key("outcome")).set_value("state").run()
    assert "One false alarm costs as much as 12 missed cases" in said(app.markdown)


def test_a_numeric_outcome_is_ranked_and_offered_a_split(app):
    app.selectbox(key=app.key("outcome")).set_value("lab").run()
    assert "lab runs from" in said(app.header)
    assert charts(app) == 1
    next(button for button in app.button if button.label.startswith("Split at")).click().run()
    assert charts(app) == 1
    app.text_input(key=app.key("split")).set_value("1,5").run()
    assert "“above 1.5”" in said(app.header)
    app.text_input(key=app.key("split")).set_value("high").run()
    assert "“high”" in said(app.error)
    assert app.settings.outcome.split_at == 1.5


def test_a_table_with_no_usable_column_says_so(open_app, table):
    assert "no usable column" in said(open_app("ranking", table[["site", "state"]], START).error)


def test_blank_outcomes_are_counted_and_a_small_class_runs_with_a_caution(open_app, table):
    app = open_app("ranking", table.assign(state=table.state.mask(table.index < 18)), START)
    assert "18 rows where the outcome “state” is blank" in said(app.caption)
    assert "“ill” has only 7 rows" in said(app.warning)
    assert charts(app) == 1


def test_a_column_that_gives_the_outcome_away_is_left_out(open_app, table):
    assert "“treated” is left out" in said(
        open_app("ranking", table.assign(treated=table.state == "ill"), START).warning
    )


def test_choices_survive_another_page(app):
    app.checkbox(key=app.key("measure-gini")).check().run()
    app.radio(key=app.key("baseline")).set_value("paper").run()
    app.number_input(key=app.key("seed")).set_value(4).run()
    app.go("data").go("ranking")
    assert app.settings == replace(
        START, measures=("mdl_sampled", "gini"), baseline="paper", parameters=Parameters(shuffles=19, seed=4)
    )
    assert "ignores costs" in app.checkbox(key=app.key("measure-gini")).label
    assert charts(app) == 2
    for name in app.settings.measures:
        app.checkbox(key=app.key(f"measure-{name}")).uncheck().run()
    assert "at least one measure" in said(app.info)


def test_one_measures_refusal_leaves_the_others(open_app, table):
    settings = replace(START, measures=("fssh", "gini"), parameters=Parameters(shuffles=19, fssh_neighbors=999))
    app = open_app("ranking", pd.concat([table.assign(lab=table.lab + shift) for shift in (0, 0.301, 0.602)]), settings)
    assert "fssh_neighbors" in said(app.error)
    assert charts(app) == 1


def test_a_wide_table_offers_short_menus_and_takes_any_name(open_app, table):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 250))).add_prefix("gene ")
    app = open_app("ranking", table.join(genes), START).pills[0].set_value("why").run()
    assert max(len(menu.options) for menu in app.selectbox) <= 200
    unlisted = min(set(genes) - set(app.selectbox(key=app.key("view-feature")).options))
    app.session_state["analysis"].view["feature"] = unlisted
    assert f"“{unlisted}”" in said(app.run().container(key="detail-why").markdown)


def test_a_cost_edit_keeps_the_study_and_renews_what_was_ranked(app):
    def kept(kind):
        of_study = app.session_state["analysis"].kept._latest["study"][1]
        return of_study.subject if kind == "study" else of_study._latest[kind][1]

    app.pills[0].set_value("firm").run()
    study, ranking, halves = kept("study"), kept("rank mdl_sampled"), kept("stability")
    app.select_slider[0].set_value("50").run()
    assert kept("study") is study
    assert kept("stability") is not halves
    assert not kept("rank mdl_sampled").score.equals(ranking.score)
    pd.testing.assert_frame_equal(kept("rank mdl_sampled"), study.rank(["mdl_sampled"], app.settings.costs))


@pytest.mark.parametrize("name", ["screening", "heart"])
def test_every_closer_look_opens(open_app, name):
    example = EXAMPLES[name]
    settings = replace(
        example.settings, measures=("mdl_paired", "relieff_balanced"), parameters=Parameters(shuffles=39)
    )
    app = open_app("ranking", pd.read_csv(example.path), settings)
    for detail, sign in {
        "why": "of its own 39 shuffles",
        "duplicates": "nearly the same",
        "agreement": "above noise",
    }.items():
        assert sign in said(app.pills[0].set_value(detail).run().container(key=f"detail-{detail}").markdown)
    assert len(app.pills[0].set_value("table").run().container(key="detail-table").dataframe[0].value) > 10
