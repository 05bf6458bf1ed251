"""The regression behind one column's adjusted effect, with Wald intervals."""

import numpy as np

from costfs_core._base.logistic import expit, information
from costfs_core.data.dataset import Dataset
from costfs_core.diagnostics.conditional_logit import conditional_logit
from costfs_core.measures.added.matched import within_sets
from costfs_core.measures.added.regressions import fit_classes, share_observed
from costfs_core.measures.added.terms import orthonormal
from costfs_core.measures.baseline import Z_95

_RIDGE = 1e-5  # only keeps the fit finite
_LARGEST_ERROR = 2.5  # a standard error of log odds beyond this means that the classes are separated


class EffectFit:
    """The regression on the known `basis` and a column's own terms: of one class against the rest, or of a number."""

    def __init__(self, dataset: Dataset, rows: np.ndarray, basis: np.ndarray, own: np.ndarray, label: int | None):
        response, inputs = dataset.response.take(rows), np.vstack([basis, own])
        self._basis, self._own, self._numeric = basis, own, label is None
        self._offset: np.ndarray | float = 0.0
        self._centre: np.ndarray | float = 0.0
        if label is None:
            solver = np.linalg.pinv(inputs.T, rcond=1e-10)
            self._coefficients = solver @ response.values
            leverage = np.minimum((solver * inputs).sum(axis=0), 1 - 1e-9)
            influence = solver * (response.values - self._coefficients @ inputs) / (1 - leverage)
            self._covariance = influence @ influence.T  # HC3, which lets the spread vary
        elif dataset.matched_sets is not None:
            sets, is_case = np.unique(dataset.matched_sets[rows], return_inverse=True)[1], response.y == label
            # A set has no intercept to estimate. Its average row is given the set's share of cases as its risk.
            shares = (np.bincount(sets, is_case) / np.bincount(sets)).clip(1e-9, 1 - 1e-9)[sets]
            self._offset, self._centre = np.log(shares / (1 - shares)), inputs - within_sets(inputs, sets)
            inputs, basis = inputs - self._centre, orthonormal(within_sets(basis, sets))
            self._coefficients, self._covariance = conditional_logit(inputs, is_case, sets, _RIDGE)
        else:
            event = response.case if response.follow_up else label
            membership, penalty = response.membership[:, event], np.full(len(inputs), _RIDGE)
            fit, _, exposure = fit_classes(inputs, np.array([1 - membership, membership]), penalty, response.follow_up)
            weights = np.ones(len(rows)) if exposure is None else share_observed(fit.probabilities, exposure)
            self._coefficients = fit.coefficients[0] * (1 if event == label else -1)
            self._covariance = np.linalg.inv(information(inputs, fit.probabilities, weights) + np.diag(penalty))
        self._repeats = len(orthonormal(inputs)) == len(basis)

    def if_all_were(self, row: int) -> np.ndarray:
        """Marginal standardisation to this row's value, with an interval by the delta method."""
        inputs = np.vstack([self._basis, np.broadcast_to(self._own[:, [row]], self._own.shape)]) - self._centre
        if self._numeric:
            return self._interval(self._coefficients @ inputs.mean(axis=1), inputs.mean(axis=1))
        risks = expit(self._offset + self._coefficients @ inputs).clip(1e-12, 1 - 1e-12)
        mean = risks.mean()
        slope = inputs @ (risks * (1 - risks)) / (len(risks) * mean * (1 - mean))
        return expit(self._interval(np.log(mean / (1 - mean)), slope))

    def contrast(self, row: int, other: int) -> np.ndarray:
        found = self._difference(row, other)
        if self._repeats or not (self._numeric or found[2] - found[0] < 2 * Z_95 * _LARGEST_ERROR):
            return np.full(3, np.nan)
        return found if self._numeric else np.exp(found)

    def clarity(self, row: int, other: int) -> float:
        estimate, _, high = self._difference(row, other)
        return abs(estimate) / max(high - estimate, 1e-300)

    def _difference(self, row: int, other: int) -> np.ndarray:
        slope = np.append(np.zeros(len(self._basis)), self._own[:, row] - self._own[:, other])
        return self._interval(self._coefficients @ slope, slope)

    def _interval(self, estimate: float, slope: np.ndarray) -> np.ndarray:
        return estimate + np.array([0, -Z_95, Z_95]) * np.sqrt(max(slope @ self._covariance @ slope, 0))
