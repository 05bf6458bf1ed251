from pathlib import Path

import pandas as pd
import pytest

import costfs_core as cf

REFERENCE = Path(__file__).parent / "reference"
EXPECTED = pd.read_csv(REFERENCE / "scores.csv")
RUNS = dict(list(EXPECTED.fillna({"sigma": 0}).groupby(["dataset", "neighbors", "sigma"])))


def test_every_measure_has_reference_values():
    assert set(EXPECTED.measure) == set(cf.MEASURES) - {"added", "mdl_paired"}  # these have literal tests of their own


@pytest.mark.parametrize(("name", "neighbors", "sigma"), RUNS)
def test_scores_match_the_reference(name, neighbors, sigma):
    expected = RUNS[name, neighbors, sigma]
    study = cf.Study(cf.read_table(REFERENCE / f"{name}.csv"), "class", neighbors=neighbors, sigma=sigma or None)

    scores = study.scores(expected.measure.unique(), cf.read_costs(REFERENCE / f"{name}_cost.csv"))

    wanted = expected.set_index(["feature", "measure"]).score.to_dict()
    assert {key: scores.at[key] for key in wanted} == pytest.approx(wanted, rel=1e-5, abs=1e-5)
