"""Paper 1's problems are drawn as the paper describes them."""

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core.examples.problems import PROBLEMS

ATTRIBUTES = {"C2": 9, "C3": 11, "C5": 15, "C2x": 13, "C3x": 17, "C5x": 25}


@pytest.mark.parametrize("name", [stem + balance for stem in ATTRIBUTES for balance in "ui"])
def test_shape_and_exact_class_counts(name):
    table, costs = cf.make_problem(name, n=3000)
    assert table.shape == (3000, ATTRIBUTES[name[:-1]] + 1)
    counts = table["class"].value_counts()[costs.index]
    assert counts.tolist() == [round(3000 * share) for share in PROBLEMS[name].shares]


def test_attributes_have_the_stated_probabilities():
    table, _ = cf.make_problem("C3i", n=100_000)
    means = table.groupby("class").mean()
    np.testing.assert_allclose(means["A-c2-90"], [0.5, 0.9, 0.5], atol=0.03)
    np.testing.assert_allclose(means["A-c3-70"], [0.5, 0.5, 0.7], atol=0.03)
    np.testing.assert_allclose(means["R-70"], 0.3, atol=0.03)


def test_an_xor_pair_hides_the_attribute_of_the_plain_problem():
    (plain, _), (paired, _) = (cf.make_problem(name, n=20_000, seed=4) for name in ("C2i", "C2xi"))
    assert (paired["X1-c2-90"] ^ paired["X2-c2-90"]).equals(plain["A-c2-90"].rename(None))
    np.testing.assert_allclose(paired.groupby("class")[["X1-c2-90", "X2-c2-90"]].mean(), 0.5, atol=0.05)


def test_the_seed_alone_decides_the_sample():
    first, again, other = (cf.make_problem("C2u", seed=seed)[0] for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


def test_any_shares_give_counts_within_one_row():
    random = np.random.default_rng(0)
    for _ in range(30):
        shares, n = random.uniform(1, 10, 5), int(random.integers(60, 400))
        counts = cf.make_problem("C5u", n, shares=shares)[0]["class"].value_counts().sort_index()
        assert counts.sum() == n
        assert np.abs(counts - n * shares / shares.sum()).max() < 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"name": "C4u"}, "no problem “C4u”"),
        ({"n": 20}, "none is left for “c5”"),
        ({"n": 0}, "n is 0"),
        ({"n": 10.5}, "n is 10.5"),
        ({"seed": -1}, "seed is -1"),
        ({"shares": [1, 1]}, "5 classes"),
        ({"shares": [1, 1, 1, 1, 0]}, "above 0"),
        ({"shares": [1, 1, 1, 1, np.nan]}, "above 0"),
    ],
)
def test_bad_requests_name_their_cause(arguments, cause):
    with pytest.raises(cf.InputError, match=cause):
        cf.make_problem(**{"name": "C5i"} | arguments)
