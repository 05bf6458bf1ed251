import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core.measures.relief import family as relief
from costfs_core.measures.relief import search as relief_search
from costfs_core.measures.shuffles import Shuffles
from costfs_core.measures.splits import family as splits
from tests import literal
from tests.awkward import awkward_table


def study_of(features, y, **options):
    return cf.Study(
        features.assign(outcome=y), "outcome", include=list(features), patient=False, keep_copies=True, **options
    )


@pytest.mark.parametrize("seed", range(25))
def test_split_scores_and_cuts(seed):
    features, y, costs = awkward_table(seed)
    ranking = study_of(features, y, shuffles=19).rank(literal.SPLIT_MEASURES, costs)

    for row in ranking.itertuples():
        expected = literal.split_score(row.measure, features[row.feature], y, costs.to_numpy())
        assert (row.score, row.cut) == pytest.approx(expected, abs=1e-9, nan_ok=True), row


@pytest.mark.parametrize("seed", range(8))
def test_scores_and_cuts_after_a_cost_edit_are_those_of_a_first_ranking(seed, monkeypatch):
    features, y, costs = awkward_table(seed, rows=300, classes=2)
    features["lab"] = np.random.default_rng(seed).normal(y)
    first = study_of(features, y, shuffles=19).rank(literal.SPLIT_MEASURES, costs)
    monkeypatch.setattr(splits, "FEWEST_CELLS_FOR_SHORTCUTS", 0)
    study = study_of(features, y, shuffles=19)
    study.rank(["mdl_sampled"])
    assert "corners" in study._kept_family(splits.Splits)._kept
    pd.testing.assert_frame_equal(study.rank(literal.SPLIT_MEASURES, costs), first)


@pytest.mark.parametrize(("seed", "classes"), [(0, 2), (1, 2), (2, 2), (3, 3)])
def test_r_max_of_split_measures_is_the_best_of_rescoring_every_shuffle(seed, classes, monkeypatch):
    monkeypatch.setattr(splits, "FEWEST_CELLS_FOR_SHORTCUTS", 0)
    features, y, costs = awkward_table(seed, rows=30, classes=classes)
    study = study_of(features, y, shuffles=19)
    features, y = features.iloc[study.ranked.rows], study.ranked.y
    drawn = Shuffles(len(y), 19, seed=0)

    for measure in literal.SPLIT_MEASURES:
        best = max(
            literal.split_score(measure, column, y[shuffle], costs.to_numpy())[0]
            for _, column in features.items()
            for shuffle in drawn.order(column.notna().to_numpy(copy=True))[1:]
        )
        assert study.rank([measure], costs).r_max.to_numpy() == pytest.approx(max(best, 0), abs=1e-5)


@pytest.mark.parametrize("measure", literal.SPLIT_MEASURES)
@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize(("rows", "lopsided"), [(1500, 1), (40, 1), (200, 1e6)])
def test_hull_and_screening_lose_no_shuffle_s_best_cut(measure, classes, rows, lopsided, monkeypatch):
    monkeypatch.setattr(splits, "FEWEST_CELLS_FOR_SHORTCUTS", 0)
    features, y, costs = awkward_table(4, rows=rows, classes=classes)
    costs.iloc[0] *= lopsided
    study = study_of(features.assign(extra=np.random.default_rng(0).random(len(y))), y)
    maxima = np.max([study.shuffled_scores(measure, name, costs) for name in study.ranked.features], axis=0)

    assert study.rank([measure], costs).r_max.iloc[0] == pytest.approx(
        max(0, np.sort(maxima)[-10]), abs=1e-5 * lopsided if measure == "cost_saved" else 1e-5
    )


@pytest.mark.parametrize("seed", range(40))
def test_relief_scores(seed):
    features, y, costs = awkward_table(seed, rows=400 if seed < 3 else None)
    neighbors, sigma = [(3, None), (10, 4.0), (70, 20.0), (1, None)][seed % 4]
    expected = literal.relief_scores(features, y, costs.to_numpy(), neighbors, sigma)

    scores = study_of(features, y, neighbors=neighbors, sigma=sigma).scores(expected.columns, costs)

    pd.testing.assert_frame_equal(scores, expected, check_names=False, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("neighbors", "sigma"), [(10, None), (25, 8.0)])
@pytest.mark.parametrize("levels", [3, 1000])
def test_relief_on_a_wide_table_where_coarse_errors_add_up(levels, neighbors, sigma):
    random = np.random.default_rng(levels)
    features, y = pd.DataFrame(random.integers(0, levels, (90, 400))).add_prefix("x"), random.integers(0, 2, 90)
    expected = literal.relief_scores(features, y, 1 - np.eye(2), neighbors, sigma)

    scores = study_of(features, y, neighbors=neighbors, sigma=sigma).scores(expected.columns)

    pd.testing.assert_frame_equal(scores, expected, check_names=False, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_relief_on_a_short_table_of_every_kind_of_column(seed):
    """Plain columns, categories and blanks each fill whole tiles here, and share others."""
    rows, plain = [(13, 3), (33, 16), (67, 17), (40, 130), (30, 1100)][seed % 5]
    parts = [awkward_table(10 * seed + part, rows=rows, classes=3) for part in range(8)]
    numbers = pd.DataFrame(np.random.default_rng(seed).integers(0, 7, (rows, plain))).add_prefix("x")
    features = pd.concat([numbers, *(part[0].add_suffix(f".{at}") for at, part in enumerate(parts))], axis=1)
    _, y, costs = parts[0]
    neighbors, sigma = [(4, None), (20, 6.0)][seed % 2]
    expected = literal.relief_scores(features, y, costs.to_numpy(), neighbors, sigma)

    scores = study_of(features.copy(), y, neighbors=neighbors, sigma=sigma).scores(expected.columns, costs)

    pd.testing.assert_frame_equal(scores, expected, check_names=False, rtol=0, atol=1e-9)


def test_relief_is_the_same_in_any_batches(monkeypatch):
    features, y, costs = awkward_table(1, rows=400)
    whole = study_of(features, y).scores(["relieff", "relief"], costs)
    monkeypatch.setattr(relief_search, "TASK_PAIRS", 0)
    monkeypatch.setattr(relief_search, "LISTED_AT_ONCE", 300)

    pd.testing.assert_frame_equal(study_of(features, y).scores(["relieff", "relief"], costs), whole, check_exact=True)


def test_distances_over_300_000_columns_do_not_overflow():
    """Even rows are 0 and odd rows 1, except in column 0 of rows 2 and 3, and in column 1 of rows 4 and 5."""
    values = np.zeros((6, 300_000))
    values[[1, 3, 5]] = 1
    values[[2, 3], 0], values[[4, 5], 1] = [1, 0], [1, 0]
    table = pd.DataFrame(values).assign(outcome=[0, 0, 0, 0, 1, 1])

    scores = cf.Study(table, "outcome", neighbors=1).scores(["relieff"]).relieff

    assert scores.iloc[:3].tolist() == pytest.approx([-2 / 3, 2 / 3, -1 / 3])


def test_relief_stays_exact_when_an_outlier_flattens_the_coarse_distances():
    random = np.random.default_rng(0)
    features, y = pd.DataFrame(random.normal(size=(300, 9)), columns=list("abcdefghi")), random.integers(0, 2, 300)
    features.iloc[0] = 1e5
    expected = literal.relief_scores(features, y, 1 - np.eye(2), 5, None).relieff

    scores = study_of(features, y, neighbors=5, sigma=None).scores(["relieff"]).relieff

    assert scores.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-7)


def test_a_long_column_is_cut_at_one_of_512_evenly_ranked_places():
    x = np.random.default_rng(0).permutation(5000) + 0.25
    candidates = np.linspace(2, 4998, 512).round() - 0.25

    for threshold in range(1230, 1240):
        [cut] = study_of(pd.DataFrame({"x": x}), x > threshold, shuffles=19).rank(["info_gain"]).cut
        assert cut in candidates
        assert abs(cut - threshold) < 10


def test_a_sample_of_queries_estimates_the_scores_and_says_so(monkeypatch):
    table, _ = cf.make_problem("C2i", n=4000)
    full = cf.Study(table, "class").scores(["relieff_balanced"])
    monkeypatch.setattr(relief_search, "MOST_ROWS_QUERIED", 1500)
    study = cf.Study(table, "class")

    assert 0 < (study.scores(["relieff_balanced"]) - full).abs().max(axis=None) < 0.02
    assert any("sample of 1,500" in notice.text for notice in study.notices)
    renamed = table.assign(**{"class": table["class"].map({"c1": "well", "c2": "ill"}), "R-50": 1 - table["R-50"]})
    pd.testing.assert_frame_equal(cf.Study(renamed, "class").scores(["relieff"]), study.scores(["relieff"]))


def test_results_do_not_depend_on_what_fits_in_memory(monkeypatch):
    features, y, costs = awkward_table(5, rows=200, classes=3)
    measures = ["mdl_sampled", "relieff_expected_cost"]
    kept = study_of(features, y).rank(measures, costs)
    monkeypatch.setattr(relief, "KEPT_CELLS", 0)
    monkeypatch.setattr(splits, "KEPT_BYTES", 0)
    monkeypatch.setattr("costfs_core.measures.relief.chance.GRAPH_BYTES", 0)
    monkeypatch.setattr("costfs_core.measures.relief.chance.TENSOR_CELLS", 10_000)

    pd.testing.assert_frame_equal(study_of(features, y).rank(measures, costs), kept, atol=1e-4)
