"""Held-out figures against a worked example and against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score, roc_auc_score

from costfs_core.costs.model import cost_model
from costfs_core.settings import Costs
from costfs_core.validation.calibration import calibrate
from costfs_core.validation.figures import Scorer, wilson_interval
from costfs_core.validation.verdict import smallest_near_best

# Ten patients, three of them ill. A miss costs 4 and a false alarm 1, so one acts above a risk of 0.2.
ILL = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0])
RISK = np.array([0.9, 0.4, 0.1, 0.6, 0.3, 0.25, 0.15, 0.1, 0.05, 0.05])
MATRIX = pd.DataFrame([[0, 1], [4, 0]])


def scorer_of(y, matrix=MATRIX, prevalence=None, patients=None):
    shares = np.bincount(y) / len(y)
    costs = cost_model(Costs.of(matrix, prevalence=prevalence), [str(each) for each in range(len(shares))], shares)
    return Scorer(y, np.arange(len(y)) if patients is None else patients, 1, costs)


@pytest.mark.parametrize(
    ("prevalence", "missed", "alarms", "cost", "benefit"),
    [
        (None, 10, 30, 70, 20 - 30 / 4),  # two caught, one missed, three false alarms
        ({1: 0.06}, 2, 94 * 3 / 7, 8 + 94 * 3 / 7, 4 - 94 * 3 / 7 / 4),
    ],
)
def test_the_worked_example(prevalence, missed, alarms, cost, benefit):
    scorer = scorer_of(ILL, prevalence=prevalence)
    figures = scorer.summary((RISK > 0.2).astype(int))
    names = ["missed_per_100", "false_alarms_per_100", "cost_per_100", "sensitivity", "specificity"]
    assert [figures[name] for name in names] == pytest.approx([missed, alarms, cost, 2 / 3, 4 / 7])
    [found] = scorer.net_benefit(RISK, np.array([0.2]))
    assert found == pytest.approx(benefit)
    assert figures["cost_per_100"] == pytest.approx(4 * (100 * scorer.costs.prevalence[1] - found))


def test_a_risk_at_the_threshold_is_not_acted_on():
    assert scorer_of(ILL).net_benefit(RISK, np.array([0.4, 0.95])) == pytest.approx([10 - 10 * 0.4 / 0.6, 0])


@pytest.mark.parametrize("classes", [2, 4])
def test_auc_and_f1_match_scikit_learn_with_ties_and_weights(classes):
    random = np.random.default_rng(classes)
    y = random.integers(classes, size=200)
    scores = (random.normal(size=(200, classes)) + np.eye(classes)[y]).round(1)
    scorer = scorer_of(y, None, {1: 0.03})
    aucs = [roc_auc_score(y == each, scores[:, each], sample_weight=scorer.weights) for each in range(classes)]
    assert scorer.auc(scores, np.arange(200)) == pytest.approx(aucs[1] if classes == 2 else np.mean(aucs))
    decided, average = scores.argmax(axis=1), "binary" if classes == 2 else "macro"
    assert scorer.f1(decided) == pytest.approx(f1_score(y, decided, average=average, sample_weight=scorer.weights))


def test_wilson_interval_matches_scipy():
    assert wilson_interval(7 / 9, 9) == pytest.approx(tuple(binomtest(7, 9).proportion_ci(method="wilson")), abs=1e-4)


def test_the_standard_error_matches_the_spread_of_fresh_samples_and_counts_patients():
    random, y = np.random.default_rng(0), np.repeat([0, 1], [300, 100])
    scorer = scorer_of(y, prevalence={1: 0.1})
    samples = [np.where(random.random(400) < 0.25, 1 - y, y) for _ in range(1000)]
    spread = np.std([scorer.summary(decided)["cost_per_100"] for decided in samples])
    assert np.mean([scorer.standard_error(decided) for decided in samples]) == pytest.approx(spread, rel=0.07)
    thrice = scorer_of(y.repeat(3), prevalence={1: 0.1}, patients=np.arange(400).repeat(3))
    assert thrice.standard_error(samples[0].repeat(3)) == pytest.approx(scorer.standard_error(samples[0]), rel=0.02)


def test_no_mistake_among_a_few_patients_is_not_certainty():
    assert scorer_of(ILL).standard_error(ILL) > 20


def test_guessing_has_a_standard_normal_distance_from_itself():
    random, scorer = np.random.default_rng(0), scorer_of(np.repeat([0, 1], [54, 6]), pd.DataFrame([[0, 1], [9, 0]]))
    distances = [scorer.beyond_guessing(random.integers(2, size=60)) for _ in range(1000)]
    assert (np.mean(distances), np.std(distances)) == pytest.approx((0, 1), abs=0.1)
    assert scorer.beyond_guessing(scorer.y) > 4 and scorer.beyond_guessing(np.ones(60, dtype=int)) == 0


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    y = (random.random(5000) < 0.2).astype(int)
    log_ratio = random.normal(y - 0.5)
    evidence = np.column_stack([np.zeros(5000), 3 * log_ratio + 1])
    [calibration] = calibrate(evidence.T[None], y, np.ones(5000))
    risk = calibration.at(np.array([0.8, 0.2])).probabilities(evidence)[:, 1]
    assert np.abs(risk - 1 / (1 + 4 * np.exp(-log_ratio))).mean() < 0.015


def test_the_one_standard_error_rule():
    top = pd.DataFrame({"cost_per_100": [30, 22.5, 20, 21], "cost_se": [12, 1, 3, 1]}, index=[1, 2, 5, 8])
    assert smallest_near_best(top) == 2
