"""Platt scaling for any number of classes, and for many models at once."""

from dataclasses import dataclass

import numpy as np

from costfs_core._base.logistic import LogisticFit, log_softmax, newton

_FLATTEST = 1e-3  # the least slope: a model that predicts nothing keeps its order, and is never turned round
_USUAL_SLOPE, _TOLERANCE = 0.7, 1e-4


@dataclass(frozen=True, eq=False)
class Calibration:
    """probability ∝ exp(slope × evidence + the class's offset)"""

    slope: float
    offsets: np.ndarray

    def probabilities(self, evidence: np.ndarray) -> np.ndarray:
        """Both are (rows, classes)."""
        return np.exp(log_softmax(self.slope * np.ascontiguousarray(evidence.T) + self.offsets[:, None])).T

    def at(self, prevalence: np.ndarray) -> "Calibration":
        """From one for equally common classes."""
        return Calibration(self.slope, self.offsets + np.log(prevalence))


def calibrate(evidence: np.ndarray, y: np.ndarray, weights: np.ndarray) -> list[Calibration]:
    """For each model of `evidence` (models, classes, rows), on rows that it did not see; for equally common classes.

    Each class gives up about one row's worth of certainty to the others, as Platt's targets do, which keeps the
    slope finite when classes are perfectly separated.
    """
    models, classes, _ = evidence.shape
    doubt = 1 / (np.bincount(y, weights, classes)[y] + 2)
    targets = weights * np.where(y == np.arange(classes)[:, None], 1 - doubt, doubt / (classes - 1))
    totals = targets.sum(axis=1) + 1e-9
    evidence = evidence - evidence.mean(axis=1, keepdims=True, dtype=float)
    observed = np.column_stack([np.einsum("mcn,cn->m", evidence, targets), np.tile(totals, (models, 1))])
    flat = np.append(_FLATTEST, np.log(totals))

    def at(fitted: np.ndarray) -> LogisticFit:
        logs = log_softmax(fitted[:, :1, None] * evidence + fitted[:, 1:, None])
        return LogisticFit(fitted, np.exp(logs), logs.reshape(models, -1) @ targets.ravel())

    def slopes(fit: LogisticFit) -> tuple[np.ndarray, np.ndarray]:
        expected, mean = fit.probabilities * weights, np.einsum("mcn,mcn->mn", fit.probabilities, evidence)
        apart, sums = evidence - mean[:, None], expected.sum(axis=2)
        spread = expected * apart
        information = np.empty((models, classes + 1, classes + 1))
        information[:, 0, 0] = np.einsum("mcn,mcn->m", spread, apart)
        information[:, 0, 1:] = information[:, 1:, 0] = spread.sum(axis=2)
        information[:, 1:, 1:] = sums[:, None] * np.eye(classes) - expected @ fit.probabilities.swapaxes(1, 2)
        return observed - np.column_stack([mean @ weights, sums]), information + 1e-4 * np.eye(classes + 1)

    fitted = newton(at, slopes, np.tile([_USUAL_SLOPE, *flat[1:]], (models, 1)), _TOLERANCE).coefficients
    fitted[fitted[:, 0] < _FLATTEST] = flat
    return [Calibration(float(own[0]), own[1:] - flat[1:]) for own in fitted]
