"""Neighbours on a short, wide table, where thousands of columns join the same few coalitions.

Each row's other rows are sorted once by their distance on a coalition. One more column can only add to a distance,
so a search walks down that list and stops early.
"""

import numpy as np

from costfs_core.measures.kernels import kernel
from costfs_core.measures.kernels.distance import SAME_DISTANCE, diff
from costfs_core.measures.kernels.shapley import add_hit


@kernel
def add_diffs(distances: np.ndarray, cells: np.ndarray, row: int) -> None:
    column, to_blank = cells[0], cells[1]
    for other in range(len(column)):
        distances[other] += diff(column[row], column[other], to_blank[row], to_blank[other])


@kernel
def sorted_rows(cells: np.ndarray, distances: np.ndarray, nearest: np.ndarray) -> None:
    """Fill (n, n) `distances` and `nearest`, in rising order. A row comes last in its own list, infinitely far."""
    for row in range(len(distances)):
        unsorted = np.zeros(len(distances))
        for column in range(len(cells)):
            add_diffs(unsorted, cells[column], row)
        unsorted[row] = np.inf
        for place, other in enumerate(np.argsort(unsorted)):
            distances[row, place], nearest[row, place] = unsorted[other], other


@kernel
def joined_hits(
    cells: np.ndarray,
    distances: np.ndarray,
    nearest: np.ndarray,
    coalitions: np.ndarray,
    weights: np.ndarray,
    neighbors: int,
    labels: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Hits once a column joins these m coalitions: their weighted sum (n, draws), and each first draw (m, n)."""
    rows = len(labels)
    hits, first_draw = np.zeros(labels.shape), np.zeros((len(coalitions), rows))
    diffs, pull, joined, best = np.empty(rows), np.empty(rows), np.empty(rows), np.empty(neighbors)
    candidates = np.empty(rows, dtype=np.uint16)
    for row in range(rows):
        diffs[:] = pull[:] = 0
        add_diffs(diffs, cells, row)
        for index, coalition in enumerate(coalitions):
            best[:] = radius = np.inf
            kept = 0
            for place in range(rows - 1):
                if distances[coalition, row, place] > radius + SAME_DISTANCE:
                    break
                other = nearest[coalition, row, place]
                distance = distances[coalition, row, place] + diffs[other]
                joined[kept], candidates[kept] = distance, other
                kept += distance <= radius + SAME_DISTANCE
                if neighbors == 1:
                    radius = min(radius, distance)
                elif distance < radius:
                    for rank in range(neighbors):
                        best[rank], distance = min(best[rank], distance), max(best[rank], distance)
                    radius = best[-1]
            closer = within = 0
            for place in range(kept):
                distance = joined[place]
                joined[within], candidates[within] = distance, candidates[place]
                closer += distance < radius - SAME_DISTANCE
                within += distance <= radius + SAME_DISTANCE
            for place in range(within):
                share = 1.0 if joined[place] < radius - SAME_DISTANCE else (neighbors - closer) / (within - closer)
                pull[candidates[place]] += weights[index] * share / neighbors
                first_draw[index, row] += share / neighbors * (labels[candidates[place], 0] == labels[row, 0])
        if labels.shape[1] == 1:
            for index in range(len(coalitions)):
                hits[row, 0] += weights[index] * first_draw[index, row]
            continue
        for other in range(rows):
            if pull[other]:
                add_hit(hits, labels, row, other, pull[other])
    return hits, first_draw
