"""From neighbours to hits: the share of a row's neighbours that have its class, for many labellings at once.

`labels` and `hits` are (n, draws), so that the innermost loops run over draws and vectorise.
"""

import numpy as np

from costfs_core._base.kernel import kernel, step


@kernel
def add_hits(
    hits: np.ndarray, labels: np.ndarray, classes: int, order: np.ndarray, links: np.ndarray, weights: np.ndarray
) -> None:
    """Add each row's hits along the links of `tree_links`. There are fewer than 2**15 rows."""
    rows, draws = labels.shape
    before = np.empty((rows + 1, classes, draws), dtype=np.int16)  # class counts up to each place
    if draws == 1:  # as a constant, it takes the innermost loops away
        _add_along(hits, labels, 1, order, links, weights, before)
    else:
        _add_along(hits, labels, draws, order, links, weights, before)


@step
def _add_along(
    hits: np.ndarray,
    labels: np.ndarray,
    draws: int,
    order: np.ndarray,
    links: np.ndarray,
    weights: np.ndarray,
    before: np.ndarray,
) -> None:
    classes, counted = before.shape[1], False
    for link in range(len(links)):
        first, last, weight = links[link, 2], links[link, 3], weights[link]
        if last - first > 2 and not counted:
            counted = True
            for label in range(classes):
                for draw in range(draws):
                    before[0, label, draw] = 0
            for place in range(len(order)):
                row = order[place]
                for label in range(classes):
                    for draw in range(draws):
                        before[place + 1, label, draw] = before[place, label, draw] + (labels[row, draw] == label)
        for place in range(links[link, 0], links[link, 1]):
            row = order[place]
            if last - first <= 2:
                for other in range(first, last):
                    if other != place:
                        add_hit(hits, labels, draws, row, order[other], weight)
                continue
            itself = np.int32(first <= place < last)
            for label in range(classes):
                for draw in range(draws):
                    alike = np.int32(before[last, label, draw] - before[first, label, draw] - itself)
                    hits[row, draw] += weight * np.int32(alike * (labels[row, draw] == label))


@step
def add_hit(hits: np.ndarray, labels: np.ndarray, draws: int, row: int, neighbor: int, weight: float) -> None:
    for draw in range(draws):
        hits[row, draw] += weight * (labels[row, draw] == labels[neighbor, draw])


@kernel
def balanced_mean(hits: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(draws,): the mean, over classes of these sizes, of the mean hit of their rows."""
    means = np.zeros(labels.shape[1])
    for label in range(len(counts)):
        weight = 1 / (len(counts) * counts[label])
        for row in range(len(labels)):
            for draw in range(labels.shape[1]):
                means[draw] += hits[row, draw] * (weight if labels[row, draw] == label else 0.0)
    return means


@kernel
def row_error(hits: np.ndarray, y: np.ndarray, counts: np.ndarray) -> float:
    """The standard error of the first draw's balanced mean.

    Neighbours often choose each other, so the variance that independent rows would give is doubled.
    """
    means, variance = np.zeros(len(counts)), 0.0
    for row, label in enumerate(y):
        means[label] += hits[row, 0] / counts[label]
    for row, label in enumerate(y):
        variance += ((hits[row, 0] - means[label]) / counts[label]) ** 2
    return np.sqrt(2 * variance) / len(counts)
