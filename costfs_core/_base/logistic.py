"""Weighted multinomial logistic regression with a ridge penalty, by Newton's method.

A panel takes thousands of small fits, each started from the one before, with a penalty for each input and fractions
of classes. scikit-learn offers none of the three, and spends longer checking its arguments than such a fit takes.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

_MOST_STEPS = 60
_JITTER = 1e-8  # keeps the information positive definite when unpenalised inputs repeat each other


class LogisticFit(NamedTuple):
    coefficients: np.ndarray  # (classes − 1, inputs): the log odds of each later class against the first
    probabilities: np.ndarray  # (classes, rows)
    log_likelihood: float  # less the penalty


def fit_logistic(
    inputs: np.ndarray,
    counts: np.ndarray,
    penalty: np.ndarray,
    start: np.ndarray | None = None,
    tolerance: float = 1e-6,
) -> LogisticFit:
    """Maximise the log-likelihood less ½ Σ penalty × coefficient², until a step would gain under `tolerance`.

    `inputs` is (inputs, rows), with a row of ones for an intercept. `counts` is (classes, rows): each row's weight
    times its fraction of each class. `penalty` has an entry for each input, and treats all classes alike.
    """
    others, weights = len(counts) - 1, counts.sum(axis=0)
    # The penalty is on each class's distance from the mean of all, so it does not matter which comes first.
    contrast = 2 * (np.eye(others) - 1 / len(counts))
    ridge = (contrast[:, None, :, None] * np.diag(penalty)[:, None]).reshape(others * len(inputs), -1)

    def at(coefficients: np.ndarray) -> LogisticFit:
        logs, flat = log_probabilities(coefficients @ inputs), coefficients.ravel()
        return LogisticFit(coefficients, np.exp(logs), float(np.vdot(counts, logs) - flat @ ridge @ flat / 2))

    fit = at(np.zeros((others, len(inputs))) if start is None else start)
    for _ in range(_MOST_STEPS):
        gradient = ((counts[1:] - weights * fit.probabilities[1:]) @ inputs.T).ravel()
        gradient -= ridge @ fit.coefficients.ravel()
        curvature = information(inputs, fit.probabilities, weights) + ridge
        curvature.flat[:: len(curvature) + 1] += _JITTER * (1 + curvature.diagonal())
        step = dposv(curvature, gradient)[1]
        gain, step = gradient @ step / 2, step.reshape(others, -1)
        while (tried := at(fit.coefficients + step)).log_likelihood < fit.log_likelihood and gain > tolerance:
            gain, step = gain / 2, step / 2
        fit = tried if tried.log_likelihood >= fit.log_likelihood else fit
        if gain <= tolerance:
            break
    return fit


def log_probabilities(log_odds: np.ndarray) -> np.ndarray:
    """(classes, rows), from the log odds of each later class against the first."""
    logs = np.zeros((len(log_odds) + 1, log_odds.shape[1]))
    logs[1:] = log_odds
    return log_softmax(logs)


def log_softmax(logs: np.ndarray) -> np.ndarray:
    """Over the classes of (…, classes, rows). scipy's takes several times as long on small arrays."""
    logs = logs - logs.max(axis=-2, keepdims=True)
    logs -= np.log(np.exp(logs).sum(axis=-2, keepdims=True))
    return logs


def expit(log_odds: np.ndarray) -> np.ndarray:
    """The risk at these log odds. scipy's is slow to load."""
    return (1 + np.tanh(log_odds / 2)) / 2


def information(inputs: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fisher's information about the coefficients, class by class, without the penalty."""
    if len(probabilities) == 2:
        scaled = inputs * np.sqrt(weights * probabilities[0] * probabilities[1])
        return scaled @ scaled.T
    size, rooted = len(inputs), inputs * np.sqrt(weights)
    scaled = (probabilities[1:, None] * rooted).reshape(-1, inputs.shape[1])
    found = -(scaled @ scaled.T)
    for start in range(0, len(found), size):
        own = slice(start, start + size)
        found[own, own] += scaled[own] @ rooted.T
    return found
