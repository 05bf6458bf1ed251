"""The classifiers. A fitted one is plain data that gives a score for each row and class. None weighs classes."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from costfs_core._base.kernel import read_only
from costfs_core._base.seeding import stream
from costfs_core.validation.forest import add_votes, grow

TREES = 50
_ROWS_PER_TREE = 4_000
_FLATTEST = 1e-3  # the least slope: a model that predicts nothing keeps its order, and is never turned round


@dataclass(frozen=True, eq=False)
class Linear:
    coefficients: np.ndarray  # (inputs, classes), or one column for the second of two classes
    intercepts: np.ndarray
    shares: np.ndarray | None  # of the training rows; None for the SVM

    def evidence(self, inputs: np.ndarray) -> np.ndarray:
        """log(probability / training share), or the SVM's margins."""
        margins = inputs @ self.coefficients + self.intercepts
        margins = np.hstack([-margins, margins]) / 2 if margins.shape[1] == 1 else margins
        return margins if self.shares is None else log_softmax(margins, axis=1) - np.log(self.shares)


@dataclass(frozen=True, eq=False)
class Forest:
    nodes: np.ndarray  # (nodes, 3): the input, the last bin on the left, and the left child or 0; the roots come first
    shares: np.ndarray  # (nodes, classes)
    prior: np.ndarray

    def evidence(self, bins: np.ndarray) -> np.ndarray:
        votes = np.tile(self.prior, (len(bins), 1))  # one vote for the training shares keeps every logarithm finite
        add_votes(self.nodes, self.shares, TREES, read_only(bins), votes)
        return np.log(votes / (TREES + 1) / self.prior)


def _logistic(train: np.ndarray, y: np.ndarray, seed: int) -> Linear:
    # Beyond ten inputs the ridge penalty grows with their number, or "all columns" would be a straw man.
    # One weight for all rows acts as C, which scikit-learn 1.10 deprecates for an `alpha` that 1.9 lacks.
    weights = np.full(len(y), min(1.0, 10 / train.shape[1]))
    fitted = LogisticRegression(max_iter=10_000).fit(train, y, sample_weight=weights)
    return Linear(fitted.coef_.T, fitted.intercept_, np.bincount(y) / len(y))


def _svm(train: np.ndarray, y: np.ndarray, seed: int) -> Linear:
    # The primal solver draws no random numbers; liblinear's generator is shared between threads.
    fitted = LinearSVC(dual=False, max_iter=100_000).fit(train, y)
    return Linear(fitted.coef_.T, fitted.intercept_, None)


def _forest(bins: np.ndarray, y: np.ndarray, seed: int) -> Forest:
    random, drawn, prior = stream(seed, "forest"), min(len(y), _ROWS_PER_TREE), np.bincount(y) / len(y)
    samples = random.integers(len(y), size=(TREES, drawn), dtype=np.uint32)
    least, tried = max(1, round(drawn**0.5 / 2)), ceil(bins.shape[1] ** 0.5)
    nodes, shares = grow(read_only(bins.T), y.astype(np.uint8), len(prior), samples, least, tried, random)
    return Forest(nodes, shares, prior)


@dataclass(frozen=True)
class ModelKind:
    fit: Callable[[np.ndarray, np.ndarray, int], Linear | Forest]
    gives_risks: bool = True
    takes_bins: bool = False


MODELS = {"logistic": ModelKind(_logistic), "trees": ModelKind(_forest, takes_bins=True), "svm": ModelKind(_svm, False)}


def calibration(evidence: np.ndarray, y: np.ndarray, shares: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Platt scaling for any number of classes: probability ∝ share · exp(slope · evidence + offset of the class).

    `evidence` is for rows that the model did not see. Each class gives up about one row's worth of certainty to
    the others, as Platt's targets do, which keeps the slope finite when classes are perfectly separated.
    """
    classes = len(shares)
    doubt = 1 / (np.bincount(y, minlength=classes)[y, None] + 2)
    targets = np.where(y[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))
    evidence, targets = np.asfortranarray(evidence), np.asfortranarray(targets)  # a class at a time is quicker

    def log_probabilities(parameters: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        return log_softmax(np.log(shares) + parameters[0] * evidence + parameters[1:], axis=1)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_probabilities(parameters, evidence)
        error = np.exp(logs) - targets
        return -(targets * logs).sum(), np.concatenate([[(error * evidence).sum()], error.sum(axis=0)])

    start = np.concatenate([[1.0], np.zeros(classes)])
    bounds = [(_FLATTEST, None)] + [(None, None)] * classes
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return lambda evidence: np.exp(log_probabilities(fitted, evidence))
