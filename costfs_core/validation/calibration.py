"""Platt scaling for any number of classes, and for many models at once."""

from dataclasses import dataclass

import numpy as np

from costfs_core._base.logistic import log_softmax

_FLATTEST = 1e-3  # the least slope: a model that predicts nothing keeps its order, and is never turned round
_MOST_STEPS, _TOLERANCE = 40, 1e-4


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

    # Newton's method on the models that are still improving. A step that does worse is halved.
    fitted, steps = np.tile(flat, (models, 1)), np.zeros((models, classes + 1))
    steps[:, 0], best, active = 0.7, np.full(models, -np.inf), np.arange(models)
    for _ in range(_MOST_STEPS):
        tried, own = fitted[active] + steps[active], evidence[active]
        logs = log_softmax(tried[:, :1, None] * own + tried[:, 1:, None])
        likelihood = np.einsum("mcn,cn->m", logs, targets)
        better = likelihood >= best[active]
        step, gain = _newton_steps(own, np.exp(logs), weights, observed[active])
        fitted[active[better]], best[active[better]] = tried[better], likelihood[better]
        steps[active] = np.where(better[:, None], step, steps[active] / 2)
        if not len(active := active[~better | (gain > _TOLERANCE)]):
            break
    fitted[fitted[:, 0] < _FLATTEST] = flat
    return [Calibration(float(own[0]), own[1:] - flat[1:]) for own in fitted]


def _newton_steps(
    evidence: np.ndarray, probabilities: np.ndarray, weights: np.ndarray, observed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each model's step in (slope, offsets), and what it would gain."""
    models, classes, _ = evidence.shape
    expected, mean = probabilities * weights, np.einsum("mcn,mcn->mn", probabilities, evidence)
    apart, totals = evidence - mean[:, None], expected.sum(axis=2)
    spread = expected * apart
    information = np.empty((models, classes + 1, classes + 1))
    information[:, 0, 0] = np.einsum("mcn,mcn->m", spread, apart)
    information[:, 0, 1:] = information[:, 1:, 0] = spread.sum(axis=2)
    information[:, 1:, 1:] = totals[:, None] * np.eye(classes) - expected @ probabilities.transpose(0, 2, 1)
    gradient = observed - np.column_stack([mean @ weights, totals])
    step = np.linalg.solve(information + 1e-4 * np.eye(classes + 1), gradient[..., None])[..., 0]
    return step, (step * gradient).sum(axis=1) / 2
