"""A random forest on binned inputs, since a check grows up to 38,000 small trees, and takes four to eight times as long
with scikit-learn's.
"""

import numpy as np
from numpy.random import Generator

from costfs_core._base.kernel import kernel, step

EDGES = 63
BINS = 2 * EDGES + 1  # a value that is itself an edge, as a common one will be, has a bin of its own


@kernel
def binned(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The bin of each of `values` (inputs, rows), given each input's `edges` in any order."""
    bins = np.empty(values.shape, np.uint8)
    for each in range(len(values)):
        for row in range(values.shape[1]):
            value, passed = values[each, row], 0
            for edge in range(EDGES):
                passed += (edges[each, edge] < value) + (edges[each, edge] <= value)
            bins[each, row] = passed
    return bins


@step
def _best_cut(
    bins: np.ndarray, y: np.ndarray, rows: np.ndarray, counts: np.ndarray, least: int, work: np.ndarray
) -> tuple[float, int]:
    """The most purity, Σ counts² / rows over both sides, and the last bin on the left; −1 if all rows share a bin.

    The purity is 0 where no cut leaves `least` rows on each side. `work` (BINS + 1, c + 1) is all 0 before and after.
    """
    classes, low, high = len(counts), BINS, 0
    for row in rows:
        own = bins[row]
        work[own, y[row]] += 1
        work[own, classes] += 1
        low, high = min(low, own), max(high, own)
    best, cut, on_left, last = 0.0, 0, 0, 0
    for own in range(low, high + 1):
        if not work[own, classes]:
            continue
        left_squares = right_squares = 0
        for label in range(classes):
            left = work[BINS, label]
            left_squares, right_squares = left_squares + left * left, right_squares + (counts[label] - left) ** 2
            work[BINS, label], work[own, label] = left + work[own, label], 0
        if least <= on_left <= len(rows) - least:
            purity = (left_squares * (len(rows) - on_left) + right_squares * on_left) / (
                on_left * (len(rows) - on_left)
            )
            if purity > best:
                best, cut = purity, (last + own - 1) // 2
        on_left, last, work[own, classes] = on_left + work[own, classes], own, 0
    for label in range(classes):
        work[BINS, label] = 0
    return best, cut if low < high else -1


@step
def _divide(bins: np.ndarray, rows: np.ndarray, cut: int) -> int:
    """Move the rows up to bin `cut` to the front. Returns how many they are."""
    front = np.uint64(0)
    for at in range(len(rows)):
        row = rows[at]
        rows[at], rows[front] = rows[front], row
        front += np.uint64(bins[row] <= cut)
    return int(np.int64(front))


@kernel
def grow(
    train: np.ndarray, y: np.ndarray, classes: int, samples: np.ndarray, least: int, tried: int, random: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A tree on each row of `samples`. A split is the best by the Gini index among `tried` inputs that vary."""
    inputs, used, most = np.arange(len(train)), len(samples), 2 * samples.size // least + len(samples)
    work, counts = np.zeros((BINS + 1, classes + 1), np.int32), np.empty(classes, np.int64)
    nodes, shares = np.zeros((most, 3), np.int32), np.empty((most, classes))
    for root, sample in enumerate(samples):
        waiting = [(root, 0, len(sample))]
        while waiting:
            node, start, stop = waiting.pop()
            rows = sample[start:stop]
            counts.fill(0)
            for row in rows:
                counts[y[row]] += 1
            for label in range(classes):
                shares[node, label] = counts[label] * (1 / len(rows))
            best, to_try = 0.0, tried
            for at in range(len(inputs) if len(rows) >= 2 * least and counts[y[rows[0]]] < len(rows) else 0):
                drawn = at + int(random.random() * (len(inputs) - at))
                inputs[at], inputs[drawn] = inputs[drawn], inputs[at]
                purity, cut = _best_cut(train[inputs[at]], y, rows, counts, least, work)
                if purity > best:
                    best, nodes[node, 0], nodes[node, 1], nodes[node, 2] = purity, inputs[at], cut, used
                to_try -= cut >= 0
                if not to_try:
                    break
            if best:
                middle = start + _divide(train[nodes[node, 0]], rows, nodes[node, 1])
                waiting.append((used, start, middle))
                waiting.append((used + 1, middle, stop))
                used += 2
    return nodes[:used], shares[:used]


@kernel
def add_votes(nodes: np.ndarray, shares: np.ndarray, trees: int, bins: np.ndarray, votes: np.ndarray) -> None:
    """Add to `votes` the class shares in the leaves that each row of `bins` reaches."""
    for root in range(trees):
        for row in range(len(bins)):
            node = root
            while nodes[node, 2]:
                node = nodes[node, 2] + (bins[row, nodes[node, 0]] > nodes[node, 1])
            for label in range(votes.shape[1]):
                votes[row, label] += shares[node, label]
