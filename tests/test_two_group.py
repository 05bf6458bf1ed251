import numpy as np
import pandas as pd
import pytest

from costfs_core.measures.shuffles import Shuffles
from tests.awkward import awkward_table
from tests.literal_paper2 import TWO_GROUP, two_group_score
from tests.test_against_literal import study_of

MEASURES = list(TWO_GROUP)


@pytest.mark.parametrize("seed", range(20))
def test_scores_follow_the_definitions(seed):
    features, y, _ = awkward_table(seed)
    expected = pd.DataFrame({m: {name: two_group_score(m, features[name], y) for name in features} for m in MEASURES})

    pd.testing.assert_frame_equal(
        study_of(features, y).scores(MEASURES), expected, check_names=False, atol=1e-9, rtol=0
    )


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("seed", range(2))
def test_r_max_is_the_best_of_rescoring_every_shuffle(measure, seed):
    features, y, _ = awkward_table(seed, rows=25)
    study = study_of(features, y, shuffles=19)
    features, y = features.iloc[study.ranked.rows], study.ranked.y
    drawn = Shuffles(len(y), 19, seed=0)
    expected = {
        name: [two_group_score(measure, column, y[rows]) for rows in drawn.order(np.array(column.notna()))[1:]]
        for name, column in features.items()
    }

    assert study.rank([measure]).r_max.to_numpy() == pytest.approx(np.max(list(expected.values())))
    for name in features:
        assert study.shuffled_scores(measure, name) == pytest.approx(expected[name], abs=1e-9)


def test_worked_values():
    y = np.repeat([0, 1], 3)
    features = pd.DataFrame({"lab": [1, 2, 3, 3, 5, 7], "perfect": y, "constant": 4})

    scores = study_of(features, y).scores(MEASURES)

    assert scores.loc["lab"].tolist() == pytest.approx([8.5 / 9, (13.5 / 23.5) ** 0.5, 3 / (1 + 2)])
    assert scores.loc["perfect"].tolist() == pytest.approx([1, 1, 100 / 0.3**0.5])
    assert scores.loc["constant"].tolist() == [0.5, 0, 0]


@pytest.mark.parametrize(("factor", "offset"), [(0.1, 0), (1.8, 32), (0.1, -0.3), (1e300, 0), (1e-300, 0), (0.7, 1e5)])
def test_units_do_not_move_a_value_across_a_threshold_that_it_equals(factor, offset):
    random = np.random.default_rng(0)
    features = pd.DataFrame({"steps": random.permutation(30), "grade": random.integers(0, 4, 30)})
    y = random.integers(0, 3, 30)

    rescaled = study_of(features * factor + offset, y).scores(MEASURES)

    pd.testing.assert_frame_equal(rescaled, study_of(features, y).scores(MEASURES), atol=1e-9, rtol=0)


@pytest.mark.parametrize("ones", [1, 4, 5, 24, 46, 49])
def test_a_yes_no_column_scores_alike_however_it_is_coded(ones):
    flag = np.arange(50) < ones
    features = pd.DataFrame({"ones": flag * 1, "zeros": 1 - flag, "words": np.where(flag, "a", "b")})

    scores = study_of(features, np.arange(50) % 3 == 0).scores(MEASURES)

    assert (scores.max() - scores.min()).max() < 1e-12
    assert scores.fast.min() > 0.5
