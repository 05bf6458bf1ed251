"""Relief's statistics: weighted diffs from each row to its exact nearest rows of every class."""

from typing import NamedTuple

import numpy as np

from costfs_core.measures.kernels import kernel
from costfs_core.measures.kernels.distance import SAME_DISTANCE, diff, known_diff
from costfs_core.measures.kernels.neighbours import Coarse, add_distances, candidates, share_ranks, sort_by_distance

QUERIES_AT_ONCE = 8


class Exact(NamedTuple):
    """Scaled rows, with the columns in the order of `Coarse`."""

    cells: np.ndarray  # (n, a)
    to_blank: np.ndarray  # (n, columns with blanks)


@kernel
def _distance(cells: np.ndarray, to_blank: np.ndarray, query: int, row: int) -> float:
    complete = np.uint64(cells.shape[1] - to_blank.shape[1])
    total = 0.0
    for column in range(complete):
        total += known_diff(cells[query, column], cells[row, column])
    for at in range(np.uint64(to_blank.shape[1])):
        total += diff(cells[query, complete + at], cells[row, complete + at], to_blank[query, at], to_blank[row, at])
    return total


@kernel
def add_diffs(cells: np.ndarray, to_blank: np.ndarray, query: int, row: int, weight: float, sums: np.ndarray) -> None:
    complete = np.uint64(cells.shape[1] - to_blank.shape[1])
    for column in range(complete):
        sums[column] += weight * known_diff(cells[query, column], cells[row, column])
    for at in range(np.uint64(to_blank.shape[1])):
        column = complete + at
        sums[column] += weight * diff(cells[query, column], cells[row, column], to_blank[query, at], to_blank[row, at])


@kernel
def neighbour_diffs(
    coarse: Coarse,
    exact: Exact,
    slack: int,
    copies: np.ndarray,
    class_starts: np.ndarray,
    queries: np.ndarray,
    query_weights: np.ndarray,
    by_rank: np.ndarray,
) -> np.ndarray:
    """(2, c, a): over `queries`, the sum of the weighted diffs to their neighbours of each class.

    The first plane is ReliefF's. The second is Relief's: the nearest hit, and the nearest miss of whichever class.
    Rows are distinct and stand for `copies` each. A coarse distance is within `slack` / 2 of the exact one.
    """
    cells, to_blank = exact
    size, width = cells.shape
    classes = len(class_starts) - 1
    sums = np.zeros((2, classes, width))
    coarse_distances = np.empty((QUERIES_AT_ONCE, coarse.cells.shape[1]), np.int32)
    scratch, found = np.empty((2, size + 1), np.int32), np.empty(2 * size + 2, np.int32)
    distances, rows, weights = np.empty((2, size)), np.empty((2, size), np.int32), np.empty(size)
    miss_rows, miss_classes = np.empty(size, np.int32), np.empty(size, np.int32)
    all_columns = np.arange(width)
    for index, query in enumerate(queries):
        if index % QUERIES_AT_ONCE == 0:
            coarse_distances.fill(0)
            add_distances(coarse, all_columns, queries[index : index + QUERIES_AT_ONCE], coarse_distances)
        nearest_miss, misses, miss_copies = np.inf, 0, 0
        for label in range(classes):
            start, stop = class_starts[label], class_starts[label + 1]
            own_class = start <= query < stop
            within_class = coarse_distances[index % QUERIES_AT_ONCE, start:stop]
            count = 0
            for at in range(candidates(within_class, len(by_rank) - 1 + own_class, slack, size, 0, scratch, found)):
                row = start + found[at]
                distances[0, count], rows[0, count] = _distance(cells, to_blank, query, row), row
                count += copies[row] > (row == query)
            sort_by_distance(distances, rows, count, found)
            nearest = nearest_copies = 0
            for at in range(count):
                weights[at] = copies[rows[1, at]] - (rows[1, at] == query)
                if distances[1, at] - distances[1, 0] <= SAME_DISTANCE:
                    nearest, nearest_copies = at + 1, nearest_copies + int(weights[at])
            if own_class:
                for at in range(nearest):
                    weight = query_weights[index] * weights[at] / nearest_copies
                    add_diffs(cells, to_blank, query, rows[1, at], weight, sums[1, label])
            elif distances[1, 0] <= nearest_miss + SAME_DISTANCE:
                if distances[1, 0] < nearest_miss - SAME_DISTANCE:
                    nearest_miss, misses, miss_copies = distances[1, 0], 0, 0
                for at in range(nearest):
                    miss_rows[misses + at], miss_classes[misses + at] = rows[1, at], label
                misses, miss_copies = misses + nearest, miss_copies + nearest_copies
            class_sums = sums[0, label]
            for at in range(share_ranks(distances[1], weights, count, by_rank, SAME_DISTANCE)):
                add_diffs(cells, to_blank, query, rows[1, at], query_weights[index] * weights[at], class_sums)
        for at in range(misses):
            weight = query_weights[index] * copies[miss_rows[at]] / miss_copies
            add_diffs(cells, to_blank, query, miss_rows[at], weight, sums[1, miss_classes[at]])
    return sums


@kernel
def starts_of_copies(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether each row of `values` (a, n) differs from the row before it."""
    differs = np.ones(len(y), np.bool_)
    for row in range(1, len(y)):
        differs[row] = y[row] != y[row - 1]
        column = 0
        while column < len(values) and not differs[row]:
            own, before = values[column, row], values[column, row - 1]
            differs[row] = own != before and not (np.isnan(own) and np.isnan(before))
            column += 1
    return differs
