from functools import partial
from threading import Thread

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core.measures.relief import family as relief
from costfs_core.measures.shuffles import Shuffles, shuffled_rows

COLUMNS = ["measure", "feature", "rank", "score", "r_max", "p_value", "above_noise", "cut"]


def test_the_default_ranking_puts_columns_above_noise_first_and_then_goes_by_score():
    table, costs = cf.make_problem("C2i")

    ranking = cf.Study(table, "class").rank(costs=costs)

    assert list(ranking) == [*COLUMNS, "alone", "partner", "direction"]
    assert list(ranking.measure.unique()) == ["mdl_paired"]
    assert ranking.equals(ranking.sort_values(["above_noise", "score"], ascending=False))
    assert set(ranking.feature[:2]) == {"A-c1-90", "A-c2-90"}


@pytest.mark.parametrize("measure", ["mdl_sampled", "relieff_balanced"])
def test_equal_scores_share_a_rank_and_are_listed_by_name(measure):
    random = np.random.default_rng(0)
    y = np.arange(200) % 2
    celsius = random.normal(37 + y, 0.5)
    table = pd.DataFrame({"z °F": celsius * 1.8 + 32, "noise": random.random(200), "a °C": celsius, "y": y})

    ranking = cf.Study(table, "y").rank([measure])

    assert list(zip(ranking.feature, ranking["rank"], strict=True)) == [("a °C", 1), ("z °F", 1), ("noise", 3)]


def test_the_paper_baseline_uses_a_problem_s_own_random_attributes():
    table, costs = cf.make_problem("C2i")

    ranking = cf.Study(table, "class").rank(["relieff"], costs, baseline="paper").set_index("feature")

    assert (ranking.r_max == ranking.score.filter(like="R-").max()).all()
    assert ranking.p_value.isna().all()
    assert not ranking.above_noise.filter(like="R-").any()


def test_the_paper_baseline_widens_other_tables_without_listing_the_five():
    table = cf.make_problem("C2u")[0].filter(regex="^A|R-50|class")
    study = cf.Study(table, "class")

    ranking = study.rank(["relieff", "mdl"], baseline="paper").pivot(index="feature", columns="measure", values="score")

    assert set(ranking.index) == set(table) - {"class"}
    assert ranking.mdl.to_dict() == pytest.approx(study.scores(["mdl"]).mdl.to_dict())
    assert ranking.relieff.to_dict() != pytest.approx(study.scores(["relieff"]).relieff.to_dict())


def test_a_cost_edit_repeats_no_search_and_matches_a_fresh_study(monkeypatch):
    table, costs = cf.make_problem("C3i", n=300)
    measures = ["mdl_sampled", "relieff_balanced", "relieff_expected_cost"]
    fresh = cf.Study(table, "class").rank(measures, costs)
    study = cf.Study(table, "class")
    study.rank(measures)
    monkeypatch.delattr(relief.relief_search, "mean_diffs")
    monkeypatch.delattr(relief, "ShuffleTests")

    pd.testing.assert_frame_equal(study.rank(measures, costs), fresh)


def test_cancelled_work_leaves_the_study_usable():
    table, _ = cf.make_problem("C2i", n=300)
    expected, study, allowed = cf.Study(table, "class").rank(), cf.Study(table, "class"), 0

    def interrupt(share, step):
        assert 0 <= share <= 1
        if next(calls) >= allowed:
            raise KeyboardInterrupt

    while True:
        calls = iter(range(10_000))
        try:
            ranking = study.rank(progress=interrupt)
            break
        except KeyboardInterrupt:
            allowed += 2

    assert allowed > 4
    pd.testing.assert_frame_equal(ranking, expected)


def test_simultaneous_users_get_their_own_results():
    def rank(seed, results):
        results[seed] = cf.Study(cf.make_problem("C2i", n=200, seed=seed)[0], "class").rank()

    together, alone = {}, {}
    threads = [Thread(target=rank, args=(seed, together)) for seed in range(6)]
    for thread in threads:
        thread.start()
    for seed, thread in enumerate(threads):
        thread.join()
        rank(seed, alone)

    assert all(together[seed].equals(alone[seed]) for seed in range(6))


def test_shuffles_are_the_same_whether_or_not_their_orders_are_kept():
    labels = np.random.default_rng(0).integers(3, size=2_345, dtype=np.uint8)
    np.testing.assert_array_equal(
        shuffled_rows(labels, 19, seed=4), Shuffles(len(labels), 19, seed=4).of(labels)[:, 1:]
    )


def test_known_rows_are_shuffled_evenly_and_blanks_stay():
    known = np.array([True, False, True, True, False, False])

    drawn = Shuffles(6, 6000, seed=0).order(known)

    assert (drawn[:, ~known] == np.flatnonzero(~known)).all()
    orders, counts = np.unique(drawn[:, known], axis=0, return_counts=True)
    assert (np.sort(orders) == np.flatnonzero(known)).all()
    assert counts == pytest.approx([1000] * 6, abs=4 * 29)  # binomial sd


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda table: cf.Study(table, "class", shuffles=18), "at least 19"),
        (lambda table: cf.Study(table, "class", neighbors=0), "neighbors is 0"),
        (lambda table: cf.Study(table, "class", sigma=0), "sigma is 0"),
        (lambda table: cf.Study(table, "class").rank(["best"]), "no measure “best”"),
        (lambda table: cf.Study(table, "class").rank([]), "No measure"),
        (lambda table: cf.Study(table, "class").rank(baseline="none"), "no baseline “none”"),
        (lambda table: cf.Study(table, "class", known=None, exclude=5), "no column “5”"),
        (lambda table: cf.build_panel(table), "needs a Study"),
        (lambda table: cf.Costs.of(prevalence=0.1), "shares by class"),
    ],
)
def test_bad_arguments_name_the_cause(call, cause):
    with pytest.raises(cf.InputError, match=cause):
        call(cf.make_problem("C2u", n=40)[0])


def test_too_many_shuffles_of_a_long_table_are_refused():
    with pytest.raises(cf.InputError, match="at most 8,000"):
        cf.Study(cf.make_problem("C2u", n=50_000)[0], "class", shuffles=9_999).rank(["mdl"])


def test_heart_statlog_at_its_published_costs(shared_data):
    table = cf.read_table(shared_data / "tables/heart_statlog.csv")
    costs = cf.read_costs(shared_data / "tables/heart_statlog_cost_matrix.csv")

    top = cf.Study(table, table.columns[-1]).rank(["mdl_sampled"], costs).head(2)

    assert list(top.feature) == ["thallium_scan", "chest_pain_type"]
    assert list(top.score.round(3)) == [0.113, 0.103]


@pytest.mark.parametrize(("name", "pair"), [("2way", {"P1", "P2"}), ("2way_mixed", {"M0P0", "M0P1"})])
def test_the_gametes_pair_comes_first_and_above_noise(shared_data, name, pair):
    table = cf.read_table(shared_data / f"tables/gametes_epistasis_{name}.csv")

    top = cf.Study(table, table.columns[-1]).rank(["relieff_balanced"]).head(2)

    assert set(top.feature) == pair
    assert top.above_noise.all()


@pytest.mark.parametrize(
    "work",
    [
        cf.Study.rank,
        cf.Study.admitted_pairs,
        cf.sweep,
        partial(cf.Study.shuffled_scores, measure="mdl", feature="A-c2-90"),
        partial(cf.explain, feature="A-c2-90"),
        partial(cf.stability, measure="mdl"),
        partial(cf.near_duplicates, features=["A-c1-90", "A-c2-90"]),
        partial(cf.compare_scenarios, scenarios={"equal": None}),
    ],
)
def test_a_progress_that_is_no_function_is_refused(work):
    with pytest.raises(cf.InputError, match="progress is 5"):
        work(cf.Study(cf.make_problem("C2i", 60)[0], "class"), progress=5)
