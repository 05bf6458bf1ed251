"""Weighted multinomial logistic regression with a ridge penalty, by Newton's method.

A panel takes thousands of small fits, each started from the one before, with a penalty for each input and fractions
of classes. scikit-learn offers none of the three, and spends longer checking its arguments than such a fit takes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

_MOST_STEPS = 60
_JITTER = 1e-8  # keeps the information positive definite when unpenalised inputs repeat each other


class LogisticFit(NamedTuple):
    """Of several models at once, each array has a first axis for them."""

    coefficients: np.ndarray  # (classes − 1, inputs): the log odds of each later class against the first
    probabilities: np.ndarray  # (classes, rows)
    log_likelihood: np.ndarray  # less the penalty


def newton(
    at: Callable[[np.ndarray], LogisticFit],
    slopes: Callable[[LogisticFit], tuple[np.ndarray, np.ndarray]],
    start: np.ndarray,
    tolerance: float,
) -> LogisticFit:
    """Maximise a likelihood from `start`, or one for each of its rows, until a step gains under `tolerance`.

    `slopes` gives the gradient and the information. A step that does worse is halved. No model affects another.
    """
    fit, moving = at(start), np.ones(start.shape[:-1], dtype=bool)
    for _ in range(_MOST_STEPS):
        gradient, curvature = slopes(fit)
        if start.ndim == 1:
            step = dposv(curvature, gradient)[1]
        else:
            step = np.array([dposv(*each)[1] for each in zip(curvature, gradient, strict=True)]) * moving[..., None]
        gain = np.add.reduce(gradient * step, -1) / 2
        while np.count_nonzero(worse := (tried := at(fit.coefficients + step)).log_likelihood < fit.log_likelihood):
            gain = gain / (1 + worse)
            step *= np.where(worse, (gain > tolerance) / 2, 1)[..., None]
        fit, moving = tried, gain > tolerance
        if not np.count_nonzero(moving):
            break
    return fit


def fit_logistic(
    inputs: np.ndarray,
    counts: np.ndarray,
    penalty: np.ndarray,
    start: np.ndarray | None = None,
    tolerance: float = 1e-6,
) -> LogisticFit:
    """Maximise the log-likelihood less ½ Σ penalty × coefficient², for one model or for several at once.

    `inputs` is (inputs, rows) or (models, inputs, rows), with a row of ones for an intercept. `counts` is (classes,
    rows): each row's weight times its fraction of each class. `penalty` has an entry for each input, and treats all
    classes alike.
    """
    models, (size, rows), others = inputs.shape[:-2], inputs.shape[-2:], len(counts) - 1
    shape, flat_shape, weights = (*models, others, size), (*models, others * size), counts.sum(axis=0)
    # The penalty is on each class's distance from the mean of all, so it does not matter which comes first.
    contrast, penalty = 2 * (np.eye(others) - 1 / len(counts)), penalty[..., None, :]
    ridge = contrast[:, None, :, None] * (penalty * np.eye(size))[..., None, :, None, :]
    ridge, across = ridge.reshape(*penalty.shape[:-2], others * size, -1), inputs.swapaxes(-1, -2)

    def at(flat: np.ndarray) -> LogisticFit:
        logs, coefficients = np.zeros((*models, others + 1, rows)), flat.reshape(shape)
        logs[..., 1:, :] = coefficients @ inputs
        logs, shrinkage = log_softmax(logs), np.add.reduce(contrast @ coefficients * penalty * coefficients, (-1, -2))
        return LogisticFit(flat, np.exp(logs), logs.reshape(*models, -1) @ counts.ravel() - shrinkage / 2)

    def slopes(fit: LogisticFit) -> tuple[np.ndarray, np.ndarray]:
        gradient = (counts[1:] - weights * fit.probabilities[..., 1:, :]) @ across
        gradient -= contrast @ fit.coefficients.reshape(shape) * penalty
        curvature = information(inputs, fit.probabilities, weights) + ridge
        diagonal = curvature.reshape(*models, -1)[..., :: others * size + 1]
        diagonal += _JITTER * (1 + diagonal)
        return gradient.reshape(flat_shape), curvature

    fit = newton(at, slopes, (np.zeros(shape) + (0 if start is None else start)).reshape(flat_shape), tolerance)
    return LogisticFit(fit.coefficients.reshape(shape), *fit[1:])


def log_softmax(logs: np.ndarray) -> np.ndarray:
    """Over the classes of (…, classes, rows). scipy's takes several times as long on small arrays."""
    logs = logs - np.maximum.reduce(logs, -2, keepdims=True)
    logs -= np.log(np.add.reduce(np.exp(logs), -2, keepdims=True))
    return logs


def expit(log_odds: np.ndarray) -> np.ndarray:
    """The risk at these log odds. scipy's is slow to load."""
    return (1 + np.tanh(log_odds / 2)) / 2


def information(inputs: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fisher's information about the coefficients, class by class, without the penalty."""
    if probabilities.shape[-2] == 2:
        scaled = inputs * np.sqrt(weights * probabilities[..., :1, :] * probabilities[..., 1:, :])
        return scaled @ scaled.swapaxes(-1, -2)
    (*models, size, rows), rooted = inputs.shape, inputs * np.sqrt(weights)
    scaled = (probabilities[..., 1:, None, :] * rooted[..., None, :, :]).reshape(*models, -1, rows)
    found = -(scaled @ scaled.swapaxes(-1, -2))
    for start in range(0, found.shape[-1], size):
        own = slice(start, start + size)
        found[..., own, own] += scaled[..., own, :] @ rooted.swapaxes(-1, -2)
    return found
