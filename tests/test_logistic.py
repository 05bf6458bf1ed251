"""The shared logistic fit against scikit-learn's."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from costfs_core._base.logistic import fit_logistic


@pytest.mark.parametrize("classes", [2, 4])
def test_weighted_ridge_fits_match_scikit_learn(classes):
    random = np.random.default_rng(classes)
    y, weights = random.integers(classes, size=150), random.uniform(0.2, 3, 150)
    values = random.normal(size=(3, 150)) + y * np.array([[2], [0.5], [0]])
    fit = fit_logistic(np.vstack([np.ones(150), values]), np.eye(classes)[:, y] * weights, np.array([0, 1, 1, 1]))
    # scikit-learn penalises one coefficient for two classes, and one for each class beyond two.
    scale = 1 if classes == 2 else 2
    peer = LogisticRegression(tol=1e-10, max_iter=1000).fit(values.T, y, sample_weight=weights / scale)
    np.testing.assert_allclose(fit.probabilities.T, peer.predict_proba(values.T), atol=1e-5)


def test_separated_classes_and_repeated_inputs_give_finite_risks():
    values = np.linspace(-1, 1, 20)
    counts = np.array([values < 0, values > 0], dtype=float)
    fit = fit_logistic(np.array([np.ones(20), values, values]), counts, np.zeros(3))
    assert fit.probabilities == pytest.approx(counts, abs=1e-4)
