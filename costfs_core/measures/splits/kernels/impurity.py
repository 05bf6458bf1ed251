"""The gain of a split, from its class counts."""

from math import lgamma, log, log2, sqrt
from typing import NamedTuple

import numpy as np

from costfs_core._base.kernel import lean_kernel, step

ENTROPY, GINI, DKM, CODE_LENGTH, LEAST_COST = range(5)
BITS = 1 / log(2)


class Criterion(NamedTuple):
    """gain = impurity(all rows) − Σ share · impurity(branch)."""

    impurity: int
    weights: np.ndarray  # per class, on the counts
    matrix: np.ndarray  # empty unless the criterion reads it
    node_weights: np.ndarray  # if not empty, a node's shares q become q′ ∝ q·ε(q), with q from these weights
    ratio: bool  # divide by the entropy of the branch shares
    scale: float


@step
def _x_log_x(x: float) -> float:
    return x * log2(x) if x > 0 else 0.0


def class_terms(criterion: Criterion, most: int) -> np.ndarray:
    """(c, most + 1): what a count of one class takes off a node's entropy or code length."""
    rows = criterion.weights[:, None] * np.arange(most + 1)
    each = lgamma(len(rows)) / len(rows)  # the classes share the binomial's constant, log (c − 1)!
    _make_terms(rows.reshape(-1), criterion.impurity, 1, each)
    return rows


def size_terms(criterion: Criterion, rows: int) -> np.ndarray:
    """`size_term` for every whole size that a node can reach. Weights leave the table's size as it is."""
    sizes = np.arange(rows + 3.0)
    _make_terms(sizes, criterion.impurity, len(criterion.weights), 0.0)
    return sizes


@lean_kernel
def _make_terms(rows: np.ndarray, impurity: int, more_rows: int, more_nats: float) -> None:
    for at in range(len(rows)):
        rows[at] = _x_log_x(rows[at]) if impurity == ENTROPY else (lgamma(rows[at] + more_rows) + more_nats) * BITS


@step
def size_term(size: float, criterion: Criterion) -> float:
    """What the class terms are taken off. A code takes log multinomial(counts) + log binom(size + c − 1, c − 1)."""
    return _x_log_x(size) if criterion.impurity == ENTROPY else lgamma(size + len(criterion.weights)) * BITS


@step
def _cost_adjusted_impurity(counts: np.ndarray, criterion: Criterion) -> float:
    total = largest = terms = 0.0
    for true in range(len(counts)):
        others = cost = 0.0
        for decided in range(len(counts)):
            rows = counts[decided] * criterion.node_weights[decided] * (decided != true)
            others += rows
            cost += rows * criterion.matrix[true, decided]
        if others > 0:
            adjusted = counts[true] * criterion.node_weights[true] * cost / others
            total += adjusted
            largest = max(largest, adjusted)
            terms += _x_log_x(adjusted)
    if total == largest:
        return 0.0
    if criterion.impurity == DKM:
        return 2 * sqrt(largest * (total - largest)) / total
    return log2(total) - terms / total


@step
def _node(counts: np.ndarray, criterion: Criterion, terms: np.ndarray) -> tuple[float, float]:
    """A node's weighted rows, and those times its impurity."""
    size = largest = squares = taken_off = 0.0
    for label in range(len(counts)):
        rows = counts[label] * criterion.weights[label]
        size += rows
        largest = max(largest, rows)
        squares += rows * rows
        taken_off += terms[label, counts[label]]
    if len(criterion.node_weights):
        return size, size * _cost_adjusted_impurity(counts, criterion)
    if criterion.impurity in (CODE_LENGTH, ENTROPY):
        return size, size_term(size, criterion) - taken_off
    if criterion.impurity == GINI:
        return size, size - squares / size
    if criterion.impurity == DKM:
        return size, 2 * sqrt(largest * (size - largest))
    least = np.inf
    for decided in range(len(counts)):
        cost = 0.0
        for true in range(len(counts)):
            cost += counts[true] * criterion.weights[true] * criterion.matrix[true, decided]
        least = min(least, cost)
    return size, 100 * least


@step
def split_gain(
    counts: np.ndarray,
    first: int,
    last: int,
    total: int,
    draw: int,
    whole: tuple[float, float],
    criterion: Criterion,
    terms: np.ndarray,
    branch: np.ndarray,
) -> float:
    """The gain of cutting at every place from `first` to `last`."""
    size, gain = whole
    split_entropy = 0.0
    for place in range(first, last + 2):
        end = place if place <= last else total
        for label in range(len(branch)):
            branch[label] = counts[end, label, draw] - (counts[place - 1, label, draw] if place > first else 0)
        rows, impurity = _node(branch, criterion, terms)
        gain -= impurity
        if criterion.ratio:
            split_entropy -= _x_log_x(rows / size)
    return gain / size / (split_entropy if criterion.ratio else 1.0)


@step
def whole_column(
    counts: np.ndarray, total: int, criterion: Criterion, terms: np.ndarray, branch: np.ndarray
) -> tuple[int, tuple[float, float]]:
    """A column's known rows, and their node."""
    known = 0
    for label in range(len(branch)):
        branch[label] = counts[total, label, 0]
        known += branch[label]
    return known, _node(branch, criterion, terms)
