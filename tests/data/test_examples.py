"""Each example is a finished analysis, and the synthetic one shows what its story promises."""

import runpy

import pandas as pd
import pytest

from costfs_core import Study, read_table
from costfs_core.data.column_check import questions
from costfs_core.examples.tables import EXAMPLES

SIZES = {
    "hepatitis": [123, 32],
    "screening": [600, 200],
    "hypothyroid": [2948, 141],  # the published table repeats 74 rows
    "cirrhosis": [294, 124],
    "breast_cancer": [357, 212],
    "heart": [160, 54, 35, 35, 13],
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_ranks_with_nothing_left_to_settle(name):
    settings, table = EXAMPLES[name].settings, read_table(EXAMPLES[name].path)
    study = Study.from_settings(table, settings)
    assert study.dataset.class_counts.tolist() == SIZES[name]
    assert len(study.notices) == (name in ("hypothyroid", "cirrhosis"))  # copies; the horizon
    assert study.rank(["mdl_sampled"], settings.costs).above_noise.any()
    assert not [each.text for each in questions(study.dataset, settings.declined) if each.urgent]


def test_costs_change_the_synthetic_winner_and_its_pair_is_found():
    example = EXAMPLES["screening"]
    study = Study.from_settings(read_table(example.path), example.settings)
    for miss, winner, loser in [(1, "Rule-in test", "Rule-out test"), (10, "Rule-out test", "Rule-in test")]:
        costs = pd.DataFrame([[0, 1], [miss, 0]], index=["well", "ill"], columns=["well", "ill"])
        ranking = study.rank(["mdl_sampled"], costs).set_index("feature")
        assert list(ranking.index[ranking.above_noise]) == [winner, loser]
        assert ranking.score[winner] > 1.3 * ranking.score[loser]
    together = study.rank(["relieff_balanced"])
    assert set(together.feature[together.above_noise]) == {winner, loser, "Gene variant A", "Gene variant B"}


def test_the_synthetic_table_is_what_its_generator_makes():
    path = EXAMPLES["screening"].path
    made = runpy.run_path(str(path.with_name("make.py")))["screening"]()
    pd.testing.assert_frame_equal(pd.read_csv(path), made, check_dtype=False)
