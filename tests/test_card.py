"""Fitting a points card."""

import numpy as np
import pytest
from scipy.special import expit, logit

from costfs_core.validation.card_rounding import with_round_cuts
from costfs_core.validation.card_search import fit_card


def fitted(values, is_case, levels=None):
    values = np.array(values, float)
    return with_round_cuts(fit_card(values, levels or [0] * len(values), is_case), values, 1.0 * is_case)


def risks(card, values, is_case):
    return expit(card.evidence(values)[:, 1] + logit(is_case.mean()))


def test_a_true_card_is_found_with_its_round_cuts_and_risks():
    random = np.random.default_rng(0)
    age, albumin, noise = random.uniform(20, 90, 6000), random.normal(38, 6, 6000), random.normal(size=6000)
    pain = random.integers(3, size=6000)
    total = 2 * (age >= 65) + 3 * (albumin < 30) + (pain == 2)
    values = np.array([age, albumin, noise, pain])
    is_case = random.random(6000) < expit(total - 3)
    card = fitted(values, is_case, [0, 0, 0, 3])
    items = {item.column: item for item in card.items}
    assert (items[0].cuts, items[1].cuts) == ((65,), (30,))
    assert items[1].points[0] > items[0].points[1] > items[3].points[2] > 0
    assert np.abs(risks(card, values, is_case) - expit(total - 3)).mean() < 0.02
    assert set(card.totals(values)) <= set(card.possible_totals)


def test_being_blank_earns_no_points():
    random = np.random.default_rng(1)
    is_case = random.random(3000) < 0.3
    only_in_cases = np.where(is_case | (random.random(3000) < 0.1), random.normal(size=3000), np.nan)
    card = fitted([only_in_cases], is_case)
    risk = risks(card, only_in_cases[None], is_case)
    assert risk[np.isnan(only_in_cases)].mean() == pytest.approx(is_case.mean(), abs=0.05)


def test_a_blank_has_the_risk_nearest_to_that_of_the_measured():
    random = np.random.default_rng(3)
    values = np.where(random.random(4000) < 0.2, np.nan, random.normal(size=4000))
    is_case = random.random(4000) < expit(2 * np.nan_to_num(values) - 2)
    card = fitted([values], is_case)
    risk, blank = risks(card, values[None], is_case), np.isnan(values)
    assert abs(logit(risk[blank].mean()) - logit(risk[~blank].mean())) < 0.6 * card.slope


@pytest.mark.parametrize("values", [[np.nan] * 40, [7.0] * 40, [0.0] * 40])
def test_a_column_that_says_nothing_gives_the_prevalence(values):
    card = fitted([values], np.arange(40) < 10)
    assert not card.items and card.intercept == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("scale", [1e-9, 0.1, 1, 1e12])
def test_cuts_are_short_numbers_at_any_scale(scale):
    random = np.random.default_rng(2)
    logs = random.normal(size=(3, 500))
    card = fitted(np.exp(logs) * scale, random.random(500) < expit(logs.sum(axis=0)))
    cuts = [cut for item in card.items for cut in item.cuts]
    assert len(cuts) >= 3 and all(float(f"{cut:.2g}") == cut for cut in cuts)
