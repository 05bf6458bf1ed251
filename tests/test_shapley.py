from collections import Counter
from itertools import permutations as orders

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core._base.seeding import drawn_by_class
from costfs_core.measures import coalition_game
from costfs_core.measures.coalition_game import Game
from costfs_core.measures.shapley import family, guests
from costfs_core.measures.shapley.coalitions import plan_coalitions
from costfs_core.measures.shuffles import Shuffles
from tests import literal_paper2 as literal
from tests.awkward import awkward_table
from tests.test_against_literal import study_of


def fssh(features, y, **options):
    return study_of(features, y, **options).scores(["fssh"]).fssh


def game_of(study):
    return Game(study.ranked, study.parameters)


def labs(seed, rows, columns):
    random = np.random.default_rng(seed)
    y = (np.arange(rows) < rows * 0.3) * 1
    shifts = np.linspace(2, 0, columns) ** 3 / 4
    return pd.DataFrame(random.normal(size=(rows, columns)) + y[:, None] * shifts).add_prefix("lab "), y


@pytest.fixture(params=["tree", "scan"])
def either_search(request, monkeypatch):
    monkeypatch.setattr(Game, "scans", request.param == "scan")


@pytest.mark.parametrize("seed", range(20))
def test_values_match_brute_force(seed, either_search):
    features, y, _ = awkward_table(seed, rows=150 if seed < 2 else None)
    features, neighbors, size = features.iloc[:, :8], [1, 1, 4, 100][seed % 4], [3, 3, 2, 4, 1][seed % 5]

    values = fssh(features, y, fssh_neighbors=neighbors, coalition_size=size)

    assert values.to_dict() == pytest.approx(literal.shapley_values(features, y, size, neighbors).to_dict(), abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_values_match_brute_force(seed, either_search):
    features, y, _ = awkward_table(seed)
    features = features.iloc[:, :4]
    study = study_of(features, y, shuffles=19, fssh_neighbors=1 + seed % 2)
    features, y = features.iloc[study.ranked.rows], study.ranked.y
    drawn = Shuffles(len(y), 19, seed=0)

    for name, column in features.items():
        shuffles = drawn.order(np.array(column.notna()))[1:][:4]
        expected = [literal.shapley_values(features, y[rows], 3, 1 + seed % 2)[name] for rows in shuffles]
        assert study.shuffled_scores("fssh", name)[:4] == pytest.approx(expected, abs=1e-9)


def test_categories_seen_once_and_a_wild_outlier_tie_as_they_should():
    random = np.random.default_rng(0)
    y = random.integers(0, 3, 120)
    features = pd.DataFrame(
        {
            "code": np.char.add("c", random.integers(0, 200, 120).astype(str)),
            "ward": pd.Series(random.choice(list("abcdef"), 120)).mask(random.random(120) < 0.3),
            "wild": np.append(random.random(119), 1e14),
            "flag": random.integers(0, 2, 120),
        }
    )

    assert fssh(features, y).to_dict() == pytest.approx(literal.shapley_values(features, y).to_dict(), abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_shapley_s_axioms_hold_with_coalitions_of_full_size(seed):
    features, y, _ = awkward_table(seed)
    features = features.iloc[:, :3].assign(twin=features.iloc[:, 0] * 7 + 1, still=2.0)
    study = study_of(features, y, coalition_size=99)
    values, worth = study.scores(["fssh"]).fssh, game_of(study).worth
    by_order = [
        worth(order[: order.index("twin") + 1]) - worth(order[: order.index("twin")]) for order in orders(features)
    ]

    assert values.sum() == pytest.approx(worth(list(features)) - worth([]))
    assert values.twin == pytest.approx(values.iloc[0]) == pytest.approx(np.mean(by_order))
    assert values.still == 0
    assert worth(["still", "twin"]) == pytest.approx(worth(["twin"]))


def test_worked_coalitions():
    features = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": [0, 1, 0, 1] * 2})
    worth = game_of(study_of(features, features.a ^ features.b)).worth

    assert [worth([]), worth(["a"]), worth(["a", "b"])] == pytest.approx([3 / 7, 1 / 3, 1])
    with pytest.raises(cf.InputError, match="“c”"):
        worth(["c"])


@pytest.mark.parametrize(("features", "largest", "affordable"), [(13, 3, 0), (13, 13, 60), (40, 3, 90), (900, 4, 30)])
def test_every_feature_joins_as_many_different_coalitions(features, largest, affordable):
    plan = plan_coalitions(features, largest, affordable, seed=0)

    assert plan.sampled
    assert plan.weights.sum() == pytest.approx(1)
    for feature in range(features):
        joined = {plan.pool[each] for each in plan.joined_by(feature)}
        assert Counter(map(len, joined)) == dict(enumerate(plan.taken))
        assert not any(feature in coalition for coalition in joined)


def test_twelve_features_are_always_enumerated(monkeypatch):
    monkeypatch.setattr(coalition_game, "SEARCHES", 0)
    study = study_of(*labs(0, 30, 12), shuffles=19)

    assert "standard_error" not in study.rank(["fssh"])
    assert not any("FSSH" in notice.text for notice in study.notices)


def test_sampled_values_are_unbiased_and_their_standard_errors_honest(monkeypatch):
    features, y = labs(0, 40, 16)
    exact = fssh(features, y)
    monkeypatch.setattr(coalition_game, "SEARCHES", 0)
    studies = [study_of(features, y, seed=seed, shuffles=19) for seed in range(25)]
    runs = pd.concat(study.rank(["fssh"]).set_index("feature") for study in studies)
    misses = runs.score - exact[runs.index]

    assert abs(misses.mean()) < 3 * runs.standard_error.mean() / 25**0.5
    assert 0.6 < np.sqrt((misses**2).mean() / (runs.standard_error**2).mean()) < 1.2
    assert any("9 of its possible coalitions" in notice.text for notice in studies[0].notices)


def test_a_wide_table_gives_the_same_by_either_search(monkeypatch):
    features, y = labs(1, 24, 260)
    features = features.round(1).mask(features > 3)
    monkeypatch.setattr(coalition_game, "SEARCHES", 0)
    assert game_of(study_of(features, y)).scans
    scanned = study_of(features, y, shuffles=19).rank(["fssh"])
    monkeypatch.setattr(Game, "scans", False)

    pd.testing.assert_frame_equal(study_of(features, y, shuffles=19).rank(["fssh"]), scanned, atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("numbers", [True, False])
def test_the_rows_sampled_from_a_long_table_do_not_depend_on_how_it_is_written(seed, numbers, monkeypatch):
    monkeypatch.setattr(coalition_game, "MOST_ROWS", 400)
    random = np.random.default_rng(seed)
    y = random.permutation(1500) % 2
    features = pd.DataFrame({"flag": random.permutation(1500) % 2, "ward": random.choice(list("abc"), 1500)})
    if numbers:
        features["lab"] = np.where(random.random(1500) < 0.2, np.nan, random.normal(y).round(1))
    rewritten = features.assign(flag=1 - features.flag, ward=features.ward.map({"a": "z", "b": "x", "c": "y"}))
    rewritten[features.columns[2:]] = features.iloc[:, 2:] * 1.8 + 32
    rows = random.permutation(1500)
    study = study_of(features, y, shuffles=19)
    ranking = study.rank(["fssh"]).set_index("feature")

    assert fssh(rewritten.iloc[rows, ::-1], 1 - y[rows]).to_dict() == pytest.approx(ranking.score.to_dict(), abs=1e-9)
    assert (ranking.standard_error > 0).all()
    assert any("400 of the 1,500 rows" in notice.text for notice in study.notices)


def test_a_sample_of_rows_keeps_a_rare_class():
    y = np.repeat([0, 1, 2], [38_000, 1_950, 50])

    game = game_of(study_of(pd.DataFrame({"flag": np.arange(len(y)) % 2}), y))

    assert game.dataset.class_counts.tolist() == [9_500, 487, 50]


def test_a_pair_that_matters_only_together_is_above_noise():
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(300, 5)), columns=list("abcde"))

    ranking = study_of(features, features.a * features.b > 0).rank(["fssh"])

    assert set(ranking.feature[ranking.above_noise]) == {"a", "b"}
    assert ranking.above_noise.equals(ranking.score > ranking.r_max)


def test_noise_that_is_blank_mostly_in_controls_is_seldom_marked_beside_signal():
    """Shuffling the outcome alone marks it in about half of these tables."""
    marked = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        y = (np.arange(300) < 45) * 1
        flags = pd.DataFrame(y[:, None] ^ (random.random((300, 4)) < 0.2)).add_prefix("flag ")
        known = random.random((300, 2)) < np.where(y, 0.9, 0.2)[:, None]
        noise = pd.DataFrame(random.integers(0, 2, (300, 2))).add_prefix("noise ").where(known)
        marked.append(study_of(flags.join(noise), y).rank(["fssh"]).set_index("feature").above_noise)
    marked = pd.DataFrame(marked)

    assert marked.filter(like="noise").any(axis=1).sum() <= 3
    assert marked.filter(like="flag").mean(axis=None) > 0.7


@pytest.mark.parametrize("option", ["coalition_size", "fssh_neighbors"])
def test_parameters_that_would_take_hours_are_refused(option):
    with pytest.raises(cf.InputError, match=f"{option} is 250. Give at most"):
        fssh(*labs(0, 300, 40), **{option: 250})


def test_a_cancelled_run_leaves_the_answer_unchanged():
    def cancel(share, step):
        if step == "Shuffling each column":
            raise KeyboardInterrupt

    features, y = labs(0, 80, 4)
    study = study_of(features, y)
    with pytest.raises(KeyboardInterrupt):
        study.rank(["fssh"], progress=cancel)

    pd.testing.assert_frame_equal(study.rank(["fssh"]), study_of(features, y).rank(["fssh"]))


def test_a_sample_of_rows_plays_the_tables_own_coalitions(monkeypatch):
    monkeypatch.setattr(coalition_game, "SEARCHES", 200_000)
    study, half = study_of(*labs(0, 300, 20)), np.arange(0, 300, 2)
    sample = study.sample(half, "fssh")
    sample.scores(["fssh"])
    taken = sum(game_of(study).plan.taken)
    assert taken < sum(game_of(sample).plan.taken)
    assert f"a random {taken} of" in sample.notices[-1].text


@pytest.fixture(params=["shared trees", "lanes"])
def either_shortcut(request, monkeypatch):
    monkeypatch.setattr(family.Shapley, "_worth_sharing", lambda *_: request.param == "shared trees")
    monkeypatch.setattr(guests, "PAIR_NANOSECONDS", 1e-9 if request.param == "lanes" else np.inf)


def assert_each_sample_scores_as_its_own_table(features, y, count, share, **options):
    study, random = study_of(features, y, **options), np.random.default_rng(0)
    dataset = study.ranked
    sizes = np.ceil(dataset.class_counts * share).astype(int)
    samples = [drawn_by_class(dataset.y, sizes, random) for _ in range(count)]
    for rows, found in zip(samples, study.sample_scores(samples, "fssh", follow=False), strict=True):
        own = cf.Study.from_dataset(dataset.take(rows), study.parameters)
        assert found.values == pytest.approx(own.scores(["fssh"]).fssh[list(dataset.features)].to_numpy(), abs=1e-9)
        assert found.scorable.tolist() == own.ranked.varies.tolist()
    return study


@pytest.mark.parametrize("seed", range(12))
def test_samples_scored_together_owe_nothing_to_the_rows_that_they_lack(seed, either_shortcut):
    features, y, _ = awkward_table(seed, rows=150 if seed < 2 else None)
    features, size = features.iloc[:, :6], [3, 3, 2, 4][seed % 4]

    study = assert_each_sample_scores_as_its_own_table(features, y, 70 if seed == 5 else 5, 0.6, coalition_size=size)

    expected = literal.shapley_values(features, y, size).to_dict()
    assert study.scores(["fssh"]).fssh.to_dict() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("outlier", [30, 3e3, 1e6, -1e14])
def test_a_sample_without_the_outlier_is_scaled_without_it(outlier, either_shortcut):
    features, y = labs(0, 60, 3)
    features.iloc[0, 0] = outlier
    features = features.round(2).assign(rare=np.arange(60) == 7, code=[f"c{row % 45}" for row in range(60)])
    features.iloc[1:9, 0] = np.nan

    assert_each_sample_scores_as_its_own_table(features, y, 8, 0.5)


def test_samples_of_different_sizes_play_their_own_coalitions(either_shortcut, monkeypatch):
    monkeypatch.setattr(coalition_game, "SEARCHES", 70_000)
    features, y = labs(0, 60, 35)

    study = assert_each_sample_scores_as_its_own_table(features.round(1), y, 2, 0.5, shuffles=19)

    assert game_of(study).plan.taken == (1, 6, 6)
    assert study.scores(["fssh"]).fssh.to_dict() == pytest.approx(fssh(features.round(1), y).to_dict(), abs=1e-9)


def test_stability_and_the_check_are_as_if_each_sample_were_ranked_in_turn(monkeypatch):
    features, y = labs(0, 90, 5)
    table = features.mask(features > 2).assign(y=y, patient=np.arange(90) // 3 * 2 + np.arange(90) % 2)

    def results():
        study = cf.Study(table, "y", patient="patient")
        check = cf.check_panel(study, "fssh", n_features=[1, 3], folds=4, model="logistic")
        return cf.stability(study, "fssh", top=2, draws=10).table, check.table, check.columns

    together = results()
    monkeypatch.setattr(family.Shapley, "shares_searches", False)
    for found, expected in zip(together, results(), strict=True):
        pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("analysis", [cf.stability, cf.check_panel])
def test_ranking_the_samples_shows_progress_and_can_be_cancelled(analysis, either_shortcut):
    def cancel(share, step):
        if "samples of the rows" in step:
            raise KeyboardInterrupt

    study, shares = study_of(*labs(0, 60, 3)), []
    with pytest.raises(KeyboardInterrupt):
        analysis(study, "fssh", progress=cancel)
    analysis(study, "fssh", progress=lambda share, step: shares.append(share))

    assert shares[: np.argmax(shares)] == sorted(shares[: np.argmax(shares)])
    assert max(shares) < 1


def test_long_samples_draw_their_own_rows(either_shortcut, monkeypatch):
    monkeypatch.setattr(coalition_game, "MOST_ROWS", 400)

    assert_each_sample_scores_as_its_own_table(*labs(0, 900, 3), 2, 0.9)
