"""A slice of the calibration benchmark: the scenarios that simpler recipes for R_max fail outright."""

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from benchmarks.calibration import PAPER, cells, failing, trial
from benchmarks.scenarios import scenarios

DEFAULTS = ["mdl_paired", "relieff_balanced"]


def run(name, measures, tables):
    return cells([record for seed in range(tables) for record in trial(name, scenarios()[name], seed, measures)])


@pytest.mark.parametrize(
    ("name", "measures"),
    [
        ("tight noise, 600 rows", DEFAULTS),
        ("parity among noise", ["relieff_balanced"]),
        ("panel skipped in cases", DEFAULTS),
        ("known in 20% of cases", [*DEFAULTS, "signal_to_noise"]),
        ("noise only, 15% cases", ["relieff"]),
        ("three visits a patient", DEFAULTS),
    ],
)
def test_noise_is_seldom_marked(name, measures):
    assert failing(run(name, measures, tables=20)).empty


def test_the_same_check_fails_the_paper_baseline():
    assert not failing(run("noise only, 15% cases", ["relieff_balanced" + PAPER], tables=20)).empty


def test_weak_labs_are_found():
    mdl, relieff = run("weak signal, 15% cases", DEFAULTS, tables=40).found

    assert mdl >= 0.6
    assert relieff >= 0.5


def test_xor_pairs_are_found():
    assert run("C2xu", ["relieff_balanced"], tables=5).found.item() >= 0.85


@pytest.mark.parametrize(("members", "others"), [(3, 8), (2, 1100)])
def test_an_interaction_of_three_is_found_and_so_is_a_pair_in_a_wide_table(members, others):
    cells = np.random.default_rng(0).integers(0, 2, (800, members + others))
    table = pd.DataFrame(cells).add_prefix("x").assign(y=cells[:, :members].sum(axis=1) % 2)

    top = cf.Study(table, "y", shuffles=39).rank(["relieff_balanced"]).head(members)

    assert set(top.feature) == {f"x{index}" for index in range(members)}
    assert top.above_noise.all()
