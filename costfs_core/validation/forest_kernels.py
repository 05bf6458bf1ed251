"""Trees on binned inputs, since a check grows up to 38,000 small ones, and takes four to eight times as long with
scikit-learn's.
"""

import numpy as np
from numpy.random import Generator

from costfs_core._base.kernel import kernel, step

EDGES = 63
BLANK = 2 * EDGES + 1  # the bin after the last. A value that is itself an edge, as a common one will be, has its own
_BETWEEN = 0.5003  # of the gap at a cut. Exactly half could be a value, and rounding would then decide its side


@kernel
def binned(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The bin of each of `values` (inputs, rows), given each input's `edges` in any order."""
    bins = np.empty(values.shape, np.uint8)
    for each in range(len(values)):
        for row in range(values.shape[1]):
            value, passed = values[each, row], 0
            for edge in range(EDGES):
                passed += (edges[each, edge] < value) + (edges[each, edge] <= value)
            bins[each, row] = BLANK if np.isnan(value) else passed
    return bins


@step
def _best_cut(
    bins: np.ndarray, y: np.ndarray, rows: np.ndarray, counts: np.ndarray, least: int, work: np.ndarray
) -> tuple[float, int]:
    """The most gain in Gini purity among the rows that are not blank, and the last bin on the left.

    The gain is 0 where no cut leaves `least` rows on each side, and the bin −1 if all share one. `work` has a row
    for each bin and one for the left side, a column for each class and one for all. It is all 0 before and after.
    """
    classes, low, high, left = len(counts), BLANK, 0, BLANK + 1
    for row in rows:
        own = bins[row]
        work[own, y[row]] += 1
        work[own, classes] += 1
        low, high = min(low, own), max(high, own if own < BLANK else 0)
    known, squares = len(rows) - work[BLANK, classes], 0
    for label in range(classes):
        squares += (counts[label] - work[BLANK, label]) ** 2
    best, cut, on_left, last = 0.0, 0, 0, 0
    for own in range(low, high + 1):
        if not work[own, classes]:
            continue
        left_squares = right_squares = 0
        for label in range(classes):
            left_squares += work[left, label] ** 2
            right_squares += (counts[label] - work[BLANK, label] - work[left, label]) ** 2
            work[left, label], work[own, label] = work[left, label] + work[own, label], 0
        if least <= on_left <= known - least:
            purity = (left_squares * (known - on_left) + right_squares * on_left) / (on_left * (known - on_left))
            if purity > best:
                best, cut = purity, last
        on_left, last, work[own, classes] = on_left + work[own, classes], own, 0
    for label in range(classes + 1):
        work[left, label] = work[BLANK, label] = 0
    return best - squares / known if best else 0.0, cut if low < high else -1


@step
def _divide(
    values: np.ndarray,
    bins: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    cut: int,
    sides: np.ndarray,
    random: Generator,
) -> tuple[int, float, float]:
    """Move the rows up to bin `cut` to the front. Returns their count, a value at the cut, and their known share.

    A blank row goes left as often as its class's known rows do, so no side is richer in a class that is often blank.
    """
    front, back, at, below, above = 0, len(rows), 0, -np.inf, np.inf
    while at < back:
        row = rows[at]
        if bins[row] == BLANK:
            back -= 1
            rows[at], rows[back] = rows[back], row
            continue
        goes_left, value = bins[row] <= cut, values[row]
        below, above = max(below, value if goes_left else below), min(above, above if goes_left else value)
        rows[at], rows[front] = rows[front], row
        front, at = front + goes_left, at + 1
    overall = front / back
    if back < len(rows):
        sides.fill(0)
        for at in range(back):
            sides[y[rows[at]], 0] += at < front
            sides[y[rows[at]], 1] += 1
        for at in range(back, len(rows)):
            row = rows[at]
            if random.random() * (sides[y[row], 1] + 1) < sides[y[row], 0] + overall:
                rows[at], rows[front] = rows[front], row
                front += 1
    return front, below * (1 - _BETWEEN) + above * _BETWEEN, overall


@kernel
def grow(
    values: np.ndarray,
    bins: np.ndarray,
    y: np.ndarray,
    classes: int,
    samples: np.ndarray,
    least: int,
    tried: int,
    random: Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A tree on each row of `samples`. A split is the best by the Gini index among `tried` inputs that vary."""
    inputs, used, most = np.arange(len(bins)), len(samples), 2 * samples.size // least + len(samples)
    work, sides = np.zeros((BLANK + 2, classes + 1), np.int32), np.zeros((classes, 2), np.int32)
    links, cuts, counts = np.zeros((most, 2), np.int32), np.zeros((most, 2)), np.zeros((most, classes), np.int32)
    for root, sample in enumerate(samples):
        waiting = [(root, 0, len(sample))]
        while waiting:
            node, start, stop = waiting.pop()
            rows, own = sample[start:stop], counts[node]
            for row in rows:
                own[y[row]] += 1
            best, chosen, cut, to_try = 1e-9, -1, 0, tried
            for at in range(len(inputs) if len(rows) >= 2 * least and own[y[rows[0]]] < len(rows) else 0):
                drawn = at + int(random.random() * (len(inputs) - at))
                inputs[at], inputs[drawn] = inputs[drawn], inputs[at]
                gain, own_cut = _best_cut(bins[inputs[at]], y, rows, own, least, work)
                if gain > best:
                    best, chosen, cut = gain, inputs[at], own_cut
                to_try -= own_cut >= 0
                if not to_try:
                    break
            if chosen >= 0:
                on_left, value, share = _divide(values[chosen], bins[chosen], y, rows, cut, sides, random)
                links[node, 0], links[node, 1], cuts[node, 0], cuts[node, 1] = chosen, used, value, share
                waiting.append((used, start, start + on_left))
                waiting.append((used + 1, start + on_left, stop))
                used += 2
    return links[:used], cuts[:used], counts[:used]


@kernel
def add_votes(
    links: np.ndarray, cuts: np.ndarray, counts: np.ndarray, trees: int, inputs: np.ndarray, votes: np.ndarray
) -> None:
    """Add to `votes` the class shares of the leaves that each row of `inputs` reaches.

    A blank goes both ways, in the parts that the known values did, and so gets what they get on average.
    """
    sizes, waiting, parts = np.zeros(len(cuts)), np.empty(len(cuts), np.int64), np.empty(len(cuts))
    for node in range(len(cuts)):
        for label in range(votes.shape[1]):
            sizes[node] += counts[node, label]
    for root in range(trees):
        for row in range(len(inputs)):
            waiting[0], parts[0], pending = root, 1.0, 1
            while pending:
                pending -= 1
                node, part = waiting[pending], parts[pending]
                while links[node, 1] > 0:
                    left, value = links[node, 1], inputs[row, links[node, 0]]
                    if np.isnan(value):
                        waiting[pending], parts[pending] = left + 1, part * (1 - cuts[node, 1])
                        pending, part = pending + 1, part * cuts[node, 1]
                    node = left + (value > cuts[node, 0])
                part /= sizes[node]
                for label in range(votes.shape[1]):
                    votes[row, label] += part * counts[node, label]
