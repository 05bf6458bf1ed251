"""The event by a horizon."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, ecdf

import costfs_core as cf
from benchmarks.follow_up import HORIZON, followed_table, marked
from costfs_core._run.cli import main
from costfs_core.examples import EXAMPLES


@pytest.fixture
def table():
    return followed_table(np.random.default_rng(0), effect=0.6)


def kaplan_meier(time, event, horizon):
    return float(ecdf(CensoredData.right_censored(time, ~np.asarray(event))).cdf.evaluate(horizon))


@pytest.mark.parametrize("unit", [1, 100])  # in hundreds of days, nearly every time is tied
def test_shares_and_weights_are_kaplan_meiers(table, unit):
    table["days"] = np.ceil(table.days / unit)
    horizon = HORIZON // unit
    dataset = cf.Study(table, "died", time="days", horizon=horizon).dataset
    share, weights = kaplan_meier(table.days, table.died, horizon), dataset.response.censoring_weights
    assert dataset.shares[dataset.case] == pytest.approx(share)
    assert np.average(dataset.y == dataset.case, weights=weights) == pytest.approx(share)
    assert abs(dataset.class_counts[dataset.case] - share * len(table)) <= 0.5
    assert "days" not in dataset.features


def test_a_patient_with_many_visits_counts_once_in_the_curve(table):
    visits = table.loc[table.index.repeat(np.where(table.died, 1, 4))].reset_index(names="patient_id")
    visits["noise 0"] = np.random.default_rng(1).normal(size=len(visits))
    ranked = cf.Study(visits, "died", time="days", horizon=HORIZON).ranked
    assert len(ranked.y) == len(table)
    assert ranked.shares[ranked.case] == pytest.approx(kaplan_meier(table.days, table.died, HORIZON))


def test_a_column_tied_only_to_the_length_of_follow_up_is_unrelated(table):
    tables = [followed_table(np.random.default_rng(seed), rows=1_000) for seed in range(20)]
    assert sum(bool(marked(each, [], seed)) for seed, each in enumerate(tables)) <= 3
    as_flagged = cf.Study(tables[0], "died", time=False).rank()
    assert "drifting" in set(as_flagged.feature[as_flagged.above_noise])
    assert marked(table, [], 0) >= {"marker"}


@pytest.mark.parametrize("as_categories", [False, True])
def test_nor_are_many_such_columns_marked_when_most_are_lost_and_a_miss_is_dear(as_categories):
    tables = [followed_table(np.random.default_rng(seed), longest=1_000, drift=6) for seed in range(20)]
    for each in tables if as_categories else ():
        for name in each.filter(like="noise"):
            each[name] = pd.qcut(each[name], 5, labels=list("caebd")).astype(str)
    assert sum(bool(marked(each, [], seed, miss=20)) for seed, each in enumerate(tables)) <= 3


def test_order_and_units_change_nothing(table):
    other = table.sample(frac=1, random_state=1).iloc[:, ::-1].assign(days=lambda rows: rows.days / 8)
    first, second = (cf.Study(each, "died").rank(["mdl_paired", "cost_saved", "pearson"]) for each in (table, other))
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize("labels", [(0, 1), (1, 2), ("alive", "dead"), ("censored", "relapse")])
def test_the_event_need_not_be_the_rarer_class(labels):
    table = followed_table(np.random.default_rng(0), typical=400)
    study = cf.Study(
        table.assign(status=np.take(labels, table.pop("died") * 1)).rename(columns={"days": "futime"}), "status"
    )
    assert study.dataset.classes[study.dataset.case] == str(labels[1])
    assert any("“futime” is follow-up time" in notice.text and notice.caution for notice in study.notices)


@pytest.mark.parametrize("outcome", ["smoker", "died by day 30"])
def test_follow_up_time_is_only_left_out_for_another_outcome(table, outcome):
    table = table.rename(columns={"days": "futime"}).assign(**{outcome: table.age > 0})
    dataset = cf.Study(table, outcome).dataset
    assert dataset.response.follow_up is None and "futime" not in dataset.features


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"days": lambda rows: rows.days - 100}, {}, "is negative in"),
        ({}, {"horizon": 5_000}, "beyond the data"),
        ({}, {"horizon": float("nan")}, "above 0"),
        ({"days": lambda rows: rows.days + 50}, {"horizon": 10}, "Nobody is"),
        ({}, {"time": False, "horizon": 365}, "needs a column of follow-up time"),
        ({}, {"time": "dais"}, "Did you mean “days”"),
        ({}, {"known": ["days"]}, "both follow-up time and known"),
        ({}, {"case": False}, "its absence"),
        ({"days": lambda rows: rows.days.where(rows.died)}, {}, "blank for every row of “False”"),
        ({"died": lambda rows: rows.index % 3}, {}, "competing events are not modelled"),
    ],
)
def test_refusals(table, change, options, message):
    with pytest.raises(cf.InputError, match=message):
        cf.Study(table.assign(**change), "died", **{"time": "days"} | options)


def test_the_command_the_settings_file_and_the_report_agree(capsys):
    example = EXAMPLES["cirrhosis"]
    source = cf.read_source(example.path)
    settings = replace(example.settings, costs=cf.Costs())
    results = cf.analyse(source, cf.read_settings(cf.settings_json(settings)).settings)
    assert main(["rank", str(example.path), "--target", "Status", "--time", "Days followed", "--horizon", "1826"]) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines()[1].startswith(f"mdl_paired,Bilirubin,1,{results.ranking.score[0]:.6f}"[:-1])
    for said in (printed.err, cf.report_html(results)):
        assert "“died” within 1826 days: 30% by Kaplan–Meier" in said and "Competing events are not modelled" in said


def test_the_selector_takes_follow_up_as_a_study_does():
    table = cf.read_table(EXAMPLES["cirrhosis"].path)
    X, y = table.drop(columns="Status"), table["Status"]
    for choices in ({}, {"time": "Days followed", "horizon": 365}, {"time": False}):
        selector = cf.FeatureSelector("mdl_sampled", n_features=1.0, **choices).fit(X, y)
        scores = cf.Study(table, "Status", **choices).scores(["mdl_sampled"]).mdl_sampled
        np.testing.assert_allclose(selector.scores_, scores.reindex(X.columns))
        assert "Days followed" not in selector.get_feature_names_out()
    numbers = X[["Days followed", "Age", "Bilirubin"]].to_numpy()
    assert cf.FeatureSelector(time=0, horizon=365).fit(numbers, y).support_.tolist() == [False, True, True]


def test_follow_up_is_a_caution_only_until_a_horizon_is_chosen():
    study = cf.Study(cf.read_table(EXAMPLES["cirrhosis"].path), "Status", horizon=1826)
    assert [notice.caution for notice in study.notices if "is follow-up time" in notice] == [False]


def test_cdiscs_flag_is_0_for_the_event():
    death, lost, lab = np.random.default_rng(0).exponential(500, (3, 200))
    table = pd.DataFrame({"lab": lab, "days": np.minimum(death, lost), "CNSR": (lost < death).astype(int)})
    dataset = cf.Study(table, "CNSR").dataset
    assert (dataset.roles.time, dataset.classes[dataset.case]) == ("days", "0")


@pytest.mark.parametrize(
    ("outcome", "time", "others", "used"),
    [
        ("stroke", "followup_days", {}, True),
        ("MACE", "days to MACE", {"died": [0, 1]}, True),
        ("anaemia", "followup_days", {"died": [0, 1]}, False),
        ("anaemia", "survival_days", {}, False),
        ("recurrence", "os_months", {}, False),
        ("recurrence", "followup_days", {"died": [0, 1]}, False),
        ("died", "time in study", {"recurrence": [0, 1]}, True),
        ("died in hospital", "followup_days", {"died": [0, 1]}, False),
        ("heart failure death", "survival_days", {}, True),
        ("stroke by day 30", "followup_days", {}, False),
    ],
)
def test_any_flag_takes_the_time_that_can_only_be_its_own(table, outcome, time, others, used):
    expected = cf.Study(table, "died", time="days").dataset.response.follow_up
    renamed = table.rename(columns={"died": outcome, "days": time})
    renamed = renamed.assign(**{name: np.resize(each, len(table)) for name, each in others.items()})
    dataset = cf.Study(renamed, outcome).dataset
    found = dataset.response.follow_up
    assert time not in dataset.features
    assert (found and found.horizon) == (expected.horizon if used else None)


@pytest.mark.parametrize(("name", "days"), [("days_to_death", 1), ("weeks to death", 7)])
def test_times_of_death_and_of_last_contact_are_one_follow_up(table, name, days):
    table["days"] = 7 * np.ceil(table.days / 7)
    last = table.days.where(table.died == 0, (table.days / 2).where(table.index % 2 == 0))
    split = table.drop(columns="days").assign(
        **{name: table.days.where(table.died == 1) / days}, days_to_last_contact=last
    )
    pd.testing.assert_frame_equal(cf.Study(split, "died").rank(), cf.Study(table, "died", time="days").rank())


@pytest.mark.parametrize(("alive", "dead"), [("No", "Yes"), ("Alive", "Dead")])
def test_those_lost_to_follow_up_are_censored(table, alive, dead):
    labels = np.select([table.died == 1, table.index % 4 == 0], [dead, "Lost to follow-up"], alive)
    found, expected = (cf.Study(each, "died").scores(["mdl"]) for each in (table.assign(died=labels), table))
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("dead", [1, 2])
def test_one_and_two_under_died_are_told_by_their_times(table, dead):
    dataset = cf.Study(table.assign(died=np.where(table.died, dead, 3 - dead)), "died").dataset
    assert dataset.response.follow_up and dataset.classes[dataset.case] == str(dead)


@pytest.mark.parametrize(("outcome", "other"), [("OS", "PFI"), ("PFI", "OS")])
def test_another_endpoint_is_no_predictor(table, outcome, other):
    progressed, before = table.died | (table.index % 3 == 0), np.linspace(0.3, 1, len(table))
    endpoints = table.rename(columns={"died": "OS", "days": "OS.time"}).assign(
        **{"PFI": progressed * 1, "PFI.time": table.days * np.where(progressed, before, 1)},
        **{"father died": table.index % 2, "recurrence": table.index % 5 == 0, "width": table.index % 3},
    )
    roles = cf.Study(endpoints, outcome).dataset.roles
    assert roles.time == f"{outcome}.time" and set(roles.left_out) == {other, "OS.time", "PFI.time"}


def test_a_horizon_with_the_wrong_case_names_the_cause(table):
    with pytest.raises(cf.InputError, match="class to catch is the event"):
        cf.Study(table, "died", case=0, horizon=HORIZON)


@pytest.mark.parametrize(
    ("name", "values"), [("diagnosis_year", range(2005, 2021)), ("diagnosis weeks", range(24, 43))]
)
def test_a_date_or_an_age_at_the_outcome_is_no_follow_up(table, name, values):
    dated = (
        table.drop(columns="days").rename(columns={"died": "diagnosis"}).assign(**{name: np.resize(values, len(table))})
    )
    assert name in cf.Study(dated, "diagnosis").dataset.features


def test_the_time_of_another_event_does_not_end_follow_up(table):
    relapsed = table.assign(days_to_recurrence=(table.days / 2).where(table.died == 1))
    studies = (cf.Study(each.rename(columns={"days": "days to last contact"}), "died") for each in (table, relapsed))
    pd.testing.assert_frame_equal(*(study.scores(["mdl"]) for study in studies))
