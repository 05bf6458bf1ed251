"""scikit-learn's linear models on standardised numbers: the SVM, and logistic regression for very many inputs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from costfs_core.validation.encoding import Lookup, with_categories
from costfs_core.validation.training import Columns, Training


@dataclass(frozen=True, eq=False)
class Linear:
    categories: tuple[Lookup | None, ...]  # for each column
    low: np.ndarray  # (inputs, 1), as are the next three. New values stop at the training range
    high: np.ndarray
    mean: np.ndarray  # once the range is brought into [0, 1]
    spread: np.ndarray
    coefficients: np.ndarray  # (classes, inputs)
    intercepts: np.ndarray

    def evidence(self, values: np.ndarray) -> np.ndarray:
        return self.standardised(with_categories(values, self.categories)) @ self.coefficients.T + self.intercepts

    def standardised(self, inputs: np.ndarray) -> np.ndarray:
        return np.nan_to_num((_in_range(inputs, self.low, self.high) - self.mean) / self.spread).T


def fit_svm(training: Training, columns: Columns) -> Linear:
    from sklearn.svm import LinearSVC  # slow to load

    # The primal solver draws no random numbers; liblinear's generator is shared between threads.
    return _fitted(LinearSVC(dual=False, max_iter=100_000), training, columns, 1.0)


def fit_wide_logistic(training: Training, columns: Columns) -> Linear:
    from sklearn.linear_model import LogisticRegression  # slow to load

    # One weight for all rows acts as C, which scikit-learn 1.10 deprecates for an `alpha` that 1.9 lacks.
    model = _fitted(LogisticRegression(max_iter=10_000), training, columns, min(1.0, 10 / len(columns)))
    return replace(model, intercepts=model.intercepts - np.log(training.shares))


def _fitted(estimator: Any, training: Training, columns: Columns, weight: float) -> Linear:
    categories, inputs = training.with_categories(columns)
    low, high = (np.nan_to_num(extreme.reduce(inputs, axis=1, keepdims=True)) for extreme in (np.fmin, np.fmax))
    scaled = _in_range(inputs, low, high)
    mean = np.nansum(scaled, axis=1, keepdims=True) / np.maximum(np.isfinite(scaled).sum(axis=1, keepdims=True), 1)
    spread = np.nan_to_num(scaled - mean).std(axis=1, keepdims=True)
    spread[categories.count(None) :] = 0.5  # as for an even flag: a rare category is not blown up to the same spread
    coefficients, intercepts = np.zeros((len(training.shares), len(inputs))), np.zeros(len(training.shares))
    model = Linear(categories, low, high, mean, np.where(spread > 0, spread, 1.0), coefficients, intercepts)
    estimator.fit(model.standardised(inputs), training.y, sample_weight=np.full(len(training.y), weight))
    sides = np.array([[-0.5], [0.5]]) if len(estimator.classes_) == 2 else np.eye(len(estimator.classes_))
    coefficients[estimator.classes_] = sides @ estimator.coef_
    intercepts[estimator.classes_] = sides @ estimator.intercept_
    return model


def _in_range(inputs: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Halved and brought into [0, 1], so that no unit is too large or too small to square."""
    span = high / 2 - low / 2
    return (inputs.clip(low, high) / 2 - low / 2) / np.where(span > 0, span, np.nan)
