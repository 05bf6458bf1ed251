"""Relief's statistics: weighted diffs from each row to its exact nearest rows of every class."""

from typing import NamedTuple

import numpy as np

from costfs_core.measures.kernels import kernel, step
from costfs_core.measures.kernels.distance import SAME_DISTANCE, diff
from costfs_core.measures.kernels.neighbours import (
    ADD,
    STEPS,
    Coarse,
    add_distances,
    candidates,
    nearest_miss_shares,
    share_ranks,
    sort_by_distance,
)

QUERIES_AT_ONCE = 16


class Exact(NamedTuple):
    """Scaled rows, with the columns in the order of `Coarse`."""

    cells: np.ndarray  # (n, a)
    to_blank: np.ndarray  # (n, columns that are not plain)


@step
def _measure(exact: Exact, query: int, rows: np.ndarray, count: int, distances: np.ndarray) -> None:
    """The distances to the first `count` of `rows`."""
    cells, to_blank = exact
    plain = np.uint64(cells.shape[1] - to_blank.shape[1])
    for at in range(0, count, 4):  # four at a time, to share the query's cells
        a, b, c, d = rows[at], rows[min(at + 1, count - 1)], rows[min(at + 2, count - 1)], rows[min(at + 3, count - 1)]
        to_a = to_b = to_c = to_d = 0.0
        for column in range(plain):
            own = cells[query, column]
            to_a, to_b = to_a + abs(own - cells[a, column]), to_b + abs(own - cells[b, column])
            to_c, to_d = to_c + abs(own - cells[c, column]), to_d + abs(own - cells[d, column])
        distances[min(at + 3, count - 1)], distances[min(at + 2, count - 1)] = to_d, to_c
        distances[min(at + 1, count - 1)], distances[at] = to_b, to_a
    for at in range(count if to_blank.shape[1] else 0):
        row, total = rows[at], 0.0
        for each in range(np.uint64(to_blank.shape[1])):
            total += diff(
                cells[query, plain + each], cells[row, plain + each], to_blank[query, each], to_blank[row, each]
            )
        distances[at] += total


@step
def add_diffs(exact: Exact, query: int, rows: np.ndarray, weights: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Add each column's weighted diffs to the first `count` of `rows`."""
    cells, to_blank = exact
    plain = np.uint64(cells.shape[1] - to_blank.shape[1])
    in_fours = count // 4 * 4
    for at in range(0, in_fours, 4):
        a, b, c, d = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        wa, wb, wc, wd = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
        for column in range(plain):
            own = cells[query, column]
            two = wa * abs(own - cells[a, column]) + wb * abs(own - cells[b, column])
            sums[column] += two + wc * abs(own - cells[c, column]) + wd * abs(own - cells[d, column])
    for at in range(count):
        row, weight = rows[at], weights[at]
        if at >= in_fours:
            for column in range(plain):
                sums[column] += weight * abs(cells[query, column] - cells[row, column])
        for each in range(np.uint64(to_blank.shape[1])):
            own, other = cells[query, plain + each], cells[row, plain + each]
            sums[plain + each] += weight * diff(own, other, to_blank[query, each], to_blank[row, each])


@step
def _doubtful_first(
    distances: np.ndarray,
    rows: np.ndarray,
    count: int,
    query: int,
    copies: np.ndarray,
    slack: float,
    by_rank: np.ndarray,
) -> tuple[int, int]:
    """Move rows from the sorted planes to the first: those that need an exact distance, then the other neighbours.

    Rows within `slack` of each other could be in any order, which matters for the nearest and where weights differ.
    Returns how many need an exact distance, and how many there are in all.
    """
    last_rank = len(by_rank) - 1
    doubtful = settled = start = rank = 0
    while start < count and rank < last_rank:
        stop, next_rank = start, rank
        while stop == start or (stop < count and distances[1, stop] - distances[1, stop - 1] <= slack):
            next_rank += copies[rows[1, stop]] - (rows[1, stop] == query)
            stop += 1
        last_weight = by_rank[next_rank] - by_rank[next_rank - 1] if next_rank <= last_rank else 0.0
        if start == 0 or (stop > start + 1 and by_rank[rank + 1] - by_rank[rank] != last_weight):
            for at in range(start, stop):
                rows[0, doubtful + at - start] = rows[1, at]
            doubtful += stop - start
        else:
            for at in range(start, stop):
                distances[1, settled + at - start], rows[1, settled + at - start] = distances[1, at], rows[1, at]
            settled += stop - start
        start, rank = stop, next_rank
    for at in range(settled):
        distances[0, doubtful + at], rows[0, doubtful + at] = distances[1, at], rows[1, at]
    return doubtful, doubtful + settled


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
    size, width = exact.cells.shape
    classes = len(class_starts) - 1
    sums = np.zeros((2, classes, width))
    coarse_distances = np.empty((QUERIES_AT_ONCE, coarse.cells.shape[1]), np.int32)
    scratch, found = np.empty((2, size + 1), np.int32), np.empty(2 * size + 2, np.int32)
    distances, rows, weights = np.empty((2, size)), np.empty((2, size), np.uint32), np.empty(size)
    tied_rows, tied_weights = np.empty(size, np.uint32), np.empty(size)
    nearest, ties, shares = np.empty(classes), np.empty(classes, np.int64), np.empty(classes)
    tied_counts = np.empty(classes, np.int64)
    own = 0
    for index in range(len(queries)):
        query = queries[index]
        if index % QUERIES_AT_ONCE == 0:
            coarse_distances.fill(0)
            add_distances(coarse, coarse.columns, queries[index : index + QUERIES_AT_ONCE], ADD, coarse_distances)
        own_distances = coarse_distances[index % QUERIES_AT_ONCE]
        for label in range(classes):
            start, stop = class_starts[label], class_starts[label + 1]
            own = label if start <= query < stop else own
            within_class = own_distances[start:stop]
            count = 0
            for at in range(
                candidates(within_class, len(by_rank) - (not start <= query < stop), slack, scratch, found)
            ):
                row = start + found[at]
                distances[0, count], rows[0, count] = own_distances[row] * (1 / STEPS), row
                count += copies[row] > (row == query)
            sort_by_distance(distances, rows, count, found)
            doubtful, count = _doubtful_first(distances, rows, count, query, copies, (slack + 0.5) / STEPS, by_rank)
            _measure(exact, query, rows[0], doubtful, distances[0])
            sort_by_distance(distances, rows, count, found)
            nearest[label], ties[label], tied_counts[label] = distances[1, 0], 0, 0
            for at in range(count):
                weights[at] = copies[rows[1, at]] - (rows[1, at] == query)
                if distances[1, at] - distances[1, 0] <= SAME_DISTANCE:
                    tied_rows[start + at], tied_weights[start + at] = rows[1, at], weights[at]
                    ties[label], tied_counts[label] = ties[label] + int(weights[at]), at + 1
            count = share_ranks(distances[1], weights, count, by_rank, SAME_DISTANCE, query_weights[index])
            add_diffs(exact, query, rows[1], weights, count, sums[0, label])
        nearest_miss_shares(nearest, ties, own, shares)
        for label in range(classes):
            start, count = class_starts[label], tied_counts[label] if shares[label] else 0
            for at in range(count):
                weights[at] = query_weights[index] * shares[label] * tied_weights[start + at] / ties[label]
            add_diffs(exact, query, tied_rows[start:], weights, count, sums[1, label])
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
