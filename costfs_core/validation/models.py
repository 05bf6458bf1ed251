"""The classifiers, as functions from training rows to a score for each test row and class. None weighs classes."""

from collections.abc import Callable
from math import ceil

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from costfs_core._base.kernel import read_only
from costfs_core._base.seeding import stream
from costfs_core.validation.forest import add_votes

TREES = 50
_ROWS_PER_TREE = 4_000
_FLATTEST = 1e-3  # the least slope: a model that predicts nothing keeps its order, and is never turned round


def scores(model: str, train: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """An array of test rows × classes: the SVM's margins, or else evidence, log(probability / training share)."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        if model == "svm":
            # The primal solver draws no random numbers; liblinear's generator is shared between threads.
            return _per_class(LinearSVC(dual=False, max_iter=100_000).fit(train, y).decision_function(test))
        shares = np.bincount(y) / len(y)
        if model == "trees":
            return np.log(_forest(train, y, test, shares, seed) / shares)
        # Beyond ten inputs the ridge penalty grows with their number, or "all columns" would be a straw man.
        # One weight for all rows acts as C, which scikit-learn 1.10 deprecates for an `alpha` that 1.9 lacks.
        weights = np.full(len(y), min(1.0, 10 / train.shape[1]))
        logistic = LogisticRegression(max_iter=10_000).fit(train, y, sample_weight=weights)
        return _log_softmax(_per_class(logistic.decision_function(test))) - np.log(shares)


def calibration(evidence: np.ndarray, y: np.ndarray, shares: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Platt scaling for any number of classes: probability ∝ share · exp(slope · evidence + offset of the class).

    `evidence` is for rows that the model did not see. Each class gives up about one row's worth of certainty to
    the others, as Platt's targets do, which keeps the slope finite when classes are perfectly separated.
    """
    classes = len(shares)
    doubt = 1 / (np.bincount(y, minlength=classes)[y, None] + 2)
    targets = np.where(y[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))
    evidence, targets = np.asfortranarray(evidence), np.asfortranarray(targets)

    def log_probabilities(parameters: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        return _log_softmax(np.log(shares) + parameters[0] * evidence + parameters[1:])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_probabilities(parameters, evidence)
        error = np.exp(logs) - targets
        return -(targets * logs).sum(), np.concatenate([[(error * evidence).sum()], error.sum(axis=0)])

    start = np.concatenate([[1.0], np.zeros(classes)])
    bounds = [(_FLATTEST, None)] + [(None, None)] * classes
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return lambda evidence: np.exp(log_probabilities(fitted, evidence))


def _forest(train: np.ndarray, y: np.ndarray, test: np.ndarray, shares: np.ndarray, seed: int) -> np.ndarray:
    """A random forest's class probabilities, from binned inputs."""
    random, drawn = stream(seed, "forest"), min(len(y), _ROWS_PER_TREE)
    samples = random.integers(len(y), size=(TREES, drawn), dtype=np.uint32)
    least, tried = max(1, round(drawn**0.5 / 2)), ceil(train.shape[1] ** 0.5)
    votes = np.tile(shares, (len(test), 1))  # one vote for the training shares keeps every logarithm finite
    add_votes(read_only(train.T), y.astype(np.uint8), samples, least, tried, random, read_only(test.T), votes)
    return votes / (TREES + 1)


def _per_class(margins: np.ndarray) -> np.ndarray:
    return np.column_stack([-margins, margins]) / 2 if margins.ndim == 1 else margins


def _log_softmax(values: np.ndarray) -> np.ndarray:
    return log_softmax(np.asfortranarray(values), axis=1)  # a class at a time is several times quicker
