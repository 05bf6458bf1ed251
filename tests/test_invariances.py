"""What must not change a result, for every measure."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core.measures.registry import MEASURES
from tests.awkward import awkward_table

ALL = list(MEASURES)
ONE_COLUMN = [name for name in ALL if not MEASURES[name].sees_interactions]
TABLES = [(1, 2), (2, 3), (3, 2)]  # seed, classes


@pytest.fixture(params=TABLES, ids=str)
def case(request):
    return _case(*request.param)


@cache
def _case(seed, classes):
    features, y, costs = awkward_table(seed, rows=80, classes=classes)
    table = features.assign(outcome=y, constant=1.0)
    return table, costs, ranked(table, costs)


def study_of(table):
    return cf.Study(
        table, "outcome", include=list(table.columns.drop("outcome")), patient=False, keep_copies=True, shuffles=39
    )


def ranked(table, costs):
    return study_of(table).rank(ALL, costs).set_index(["measure", "feature"])


def assert_same_scores(table, costs, expected, measures=ALL):
    scores = study_of(table).scores(measures, costs).T.stack()
    assert scores.to_dict() == pytest.approx(expected.score[scores.index].to_dict(), abs=1e-9)


@pytest.mark.parametrize(
    "reorder",
    [
        lambda table: table,
        lambda table: table.sample(frac=1, random_state=0).iloc[:, ::-1],
        lambda table: table.sort_values("outcome", ascending=False),
    ],
    ids=["repeated", "rows and columns shuffled", "sorted by class"],
)
def test_order_changes_nothing_at_all(case, reorder):
    table, costs, expected = case
    pd.testing.assert_frame_equal(ranked(reorder(table), costs), expected, check_exact=True)


def test_units_change_neither_scores_nor_verdicts(case):
    table, costs, expected = case
    numeric = table.columns.drop("outcome").intersection(table.select_dtypes("number").columns)
    random = np.random.default_rng(0)
    factors = 10 ** random.uniform(-3, 3, len(numeric))
    converted = table.assign(**(table[numeric] * factors + factors * random.normal(0, 30, len(numeric))))

    pd.testing.assert_frame_equal(ranked(converted, costs).drop(columns="cut"), expected.drop(columns="cut"), atol=1e-6)


def test_renaming_and_swapping_zero_and_one_keep_the_scores(case):
    table, costs, expected = case
    classes = {0: "zebra", 1: "mole", 2: "ant"}
    renamed = table.replace({"a": "z", "b": "y", "f": "woman"}).assign(outcome=table.outcome.map(classes))
    flags = table.filter(like="flag").columns

    assert_same_scores(renamed.assign(**(1 - table[flags])), costs.rename(index=classes, columns=classes), expected)


@pytest.mark.parametrize("factor", [1e-7, 3.7, 1e9])
def test_the_unit_of_cost_keeps_every_rank(case, factor):
    table, costs, expected = case
    kept = ["rank", "above_noise", "p_value"]
    pd.testing.assert_frame_equal(ranked(table, costs * factor)[kept], expected[kept])


def test_blanks_in_one_column_leave_the_other_one_column_scores_alone(case):
    table, costs, expected = case
    extra = pd.Series(np.arange(len(table)) % 7.0).mask(np.arange(len(table)) % 3 == 0)

    scores = study_of(table.assign(extra=extra)).scores(ONE_COLUMN, costs).drop("extra").T.stack()

    assert scores.to_dict() == pytest.approx(expected.score[scores.index].to_dict(), abs=1e-12)


def test_a_constant_column_comes_last_and_is_never_above_noise(case):
    _, _, ranking = case
    constant = ranking.xs("constant", level="feature")

    assert not constant.above_noise.any()
    assert (constant["rank"] == ranking.groupby("measure")["rank"].max()[constant.index]).all()


def test_the_three_forms_of_the_verdict_agree(case):
    _, _, ranking = case

    assert ranking.above_noise.any()
    assert (ranking.above_noise == (ranking.score > ranking.r_max)).all()
    assert (ranking.above_noise == (ranking.p_value <= 0.05)).all()


@pytest.mark.parametrize("baseline", ["matched", "paper"])
def test_extreme_columns_score_finite_numbers(baseline):
    y = np.arange(60) % 3 == 0
    table = pd.DataFrame(
        {
            "perfect": y * 2.5,
            "perfect word": np.where(y, "yes", "no"),
            "huge": np.where(np.arange(60) % 4 == 0, 1.7e308, -1.7e308) * np.linspace(0.5, 1, 60),
            "tiny": np.arange(60) % 5 * 1e-300,
            "known once": np.where(np.arange(60) == 4, 1.0, np.nan),
            "known in cases": np.where(y, np.arange(60.0), np.nan),
            "blank": np.nan,
            "outcome": y,
        }
    )

    ranking = study_of(table).rank(ALL, baseline=baseline)

    assert np.isfinite(ranking[["score", "r_max"]]).all(axis=None)
    assert ranking.groupby("measure").feature.first().str.startswith("perfect").all()
