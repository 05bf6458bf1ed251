"""A random forest on binned inputs, since a check grows up to 38,000 small trees, and takes four to eight times as long
with scikit-learn's. No tree is stored: the test rows go down it as it grows.
"""

import numpy as np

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
def add_votes(
    train: np.ndarray,
    y: np.ndarray,
    samples: np.ndarray,
    least: int,
    tried: int,
    random: np.random.Generator,
    test: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Grow a tree on each row of `samples`, and add to `votes` the class shares in each test row's leaf.

    `train` and `test` are (inputs, rows). A split is the best by the Gini index among `tried` inputs that vary.
    """
    classes = votes.shape[1]
    inputs, test_rows = np.arange(len(train)), np.arange(test.shape[1], dtype=np.uint32)
    work, counts = np.zeros((BINS + 1, classes + 1), np.int32), np.empty(classes, np.int64)
    for sample in samples:
        nodes = [(0, len(sample), 0, len(test_rows))]
        while nodes:
            start, stop, test_start, test_stop = nodes.pop()
            rows, reached = sample[start:stop], test_rows[test_start:test_stop]
            counts.fill(0)
            for row in rows:
                counts[y[row]] += 1
            best, chosen, cut, to_try = 0.0, 0, 0, tried
            for at in range(len(inputs) if len(rows) >= 2 * least and counts[y[rows[0]]] < len(rows) else 0):
                drawn = at + int(random.random() * (len(inputs) - at))
                inputs[at], inputs[drawn] = inputs[drawn], inputs[at]
                purity, own_cut = _best_cut(train[inputs[at]], y, rows, counts, least, work)
                if purity > best:
                    best, chosen, cut = purity, inputs[at], own_cut
                to_try -= own_cut >= 0
                if not to_try:
                    break
            if best:
                middle, test_middle = (
                    start + _divide(train[chosen], rows, cut),
                    test_start + _divide(test[chosen], reached, cut),
                )
                nodes.append((start, middle, test_start, test_middle))
                nodes.append((middle, stop, test_middle, test_stop))
            else:
                for row in reached:
                    for label in range(classes):
                        votes[row, label] += counts[label] * (1 / len(rows))
