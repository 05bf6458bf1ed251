"""Each row's exact nearest rows of every class. Coarse distances settle most of them."""

from typing import NamedTuple

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core.measures.distance_kernels import SAME_DISTANCE
from costfs_core.measures.relief.kernels.coarse import QUERIES_AT_ONCE, Coarse, fill_distances
from costfs_core.measures.relief.kernels.diffs import Exact, Neighbours, add_exact_distances
from costfs_core.measures.relief.kernels.neighbours import (
    candidates,
    nearest_miss_shares,
    share_ranks,
    sort_by_distance,
    workspace,
)


class Request(NamedTuple):
    """Which neighbours are wanted among distinct rows, and how they weigh."""

    class_starts: np.ndarray
    copies: np.ndarray  # (n,) how many rows each stands for
    totals: np.ndarray  # (n,) what the weights in each of a query's lists add up to
    by_rank: np.ndarray  # the total weight of the first 0, 1, … ranks
    nearest_only: bool
    slack: int  # a coarse distance is within half of it of the exact one


@step
def _doubtful_first(
    distances: np.ndarray,
    rows: np.ndarray,
    count: int,
    query: int,
    copies: np.ndarray,
    slack: float,
    by_rank: np.ndarray,
    all_doubtful: bool,
    listed_rows: np.ndarray,
    listed_distances: np.ndarray,
) -> tuple[int, int]:
    """List the sorted rows that need an exact distance, with 0 in its place, and then the other neighbours.

    Rows within `slack` of each other could be in any order, which matters where their weights differ.
    Returns how many need an exact distance, and how many there are in all.
    """
    last_rank = len(by_rank) - 1
    doubtful = settled = start = rank = 0
    while start < count and rank < last_rank:
        stop, next_rank = start, rank
        while stop == start or (stop < count and distances[stop] - distances[stop - 1] <= slack):
            next_rank += copies[rows[stop]] - (rows[stop] == query)
            stop += 1
        last_weight = by_rank[next_rank] - by_rank[next_rank - 1] if next_rank <= last_rank else 0.0
        if all_doubtful or (stop > start + 1 and by_rank[rank + 1] - by_rank[rank] != last_weight):
            for at in range(start, stop):
                listed_distances[doubtful], listed_rows[doubtful] = 0, rows[at]
                doubtful += 1
        else:
            for at in range(start, stop):
                distances[settled], rows[settled] = distances[at], rows[at]
                settled += 1
        start, rank = stop, next_rank
    for at in range(settled):
        listed_distances[doubtful + at], listed_rows[doubtful + at] = distances[at], rows[at]
    return doubtful, doubtful + settled


@kernel
def find_neighbours(
    coarse: Coarse, exact: Exact, request: Request, queries: np.ndarray, near: Neighbours, to_all: np.ndarray
) -> None:
    """Fill a list in `near` for each query and class. `to_all` is room for `fill_distances`."""
    work = workspace(len(request.copies))
    doubtful, with_doubts, count = np.empty(len(near.sizes), np.uint32), np.empty(len(near.sizes), np.uint32), 0
    _list_near_rows(coarse, request, queries, near, doubtful, to_all, work)
    for each in range(len(doubtful)):
        with_doubts[count] = each
        count += doubtful[each] > 0
    add_exact_distances(exact, near, doubtful, with_doubts[:count])
    _weigh(request, near, doubtful, work)


@kernel
def _list_near_rows(
    coarse: Coarse,
    request: Request,
    queries: np.ndarray,
    near: Neighbours,
    doubtful: np.ndarray,
    to_all: np.ndarray,
    work: tuple[np.ndarray, ...],
) -> None:
    """List the rows that can be among each query's nearest, with their distances in place of weights."""
    class_starts, copies, _, by_rank, nearest_only, slack = request
    classes, a_step, end = len(class_starts) - 1, 1 / coarse.steps, 0
    scratch, found, distances, rows = work
    for index in range(len(queries)):
        if index % QUERIES_AT_ONCE == 0:
            fill_distances(coarse, queries[index : index + QUERIES_AT_ONCE], to_all)
        query, own_distances = queries[index], to_all[index % QUERIES_AT_ONCE]
        for label in range(classes):
            start, stop = class_starts[label], class_starts[label + 1]
            wanted = len(by_rank) - (not start <= query < stop)
            count, each = 0, index * classes + label
            for at in range(candidates(own_distances[start:stop], wanted, slack, scratch, found)):
                row = start + found[at]
                distances[0, count], rows[0, count] = own_distances[row] * a_step, row
                count += copies[row] > (row == query)
            sort_by_distance(distances, rows, count, found)
            doubtful[each], count = _doubtful_first(
                distances[1], rows[1], count, query, copies, (slack + 0.5) * a_step, by_rank, nearest_only,
                near.rows[end:], near.weights[end:],
            )  # fmt: skip
            near.starts[each], near.sizes[each] = end, count
            end += count


@kernel
def _weigh(request: Request, near: Neighbours, doubtful: np.ndarray, work: tuple[np.ndarray, ...]) -> None:
    """Sort the lists, and turn their distances into weights."""
    class_starts, copies, totals, by_rank, nearest_only, _ = request
    queries, slots, starts, sizes, listed_rows, weights = near
    _, buckets, distances, rows = work
    classes = len(class_starts) - 1
    nearest, ties, shares = np.empty(classes), np.empty(classes, np.int64), np.empty(classes)
    for each in range(len(queries)):
        query, start, count, label = queries[each], starts[each], np.int64(sizes[each]), each % classes
        in_order = np.int64(doubtful[each] == 0)
        for at in range(count):
            distances[in_order, at], rows[in_order, at] = weights[start + at], listed_rows[start + at]
        if not in_order:
            sort_by_distance(distances, rows, count, buckets)
        nearest[label], ties[label] = distances[1, 0], 0
        for at in range(count):
            listed_rows[start + at] = row = rows[1, at]
            weights[start + at] = others = copies[row] - (row == query)
            ties[label] += others * (distances[1, at] - distances[1, 0] <= SAME_DISTANCE)
        sizes[each] = share_ranks(distances[1], weights[start:], count, by_rank, SAME_DISTANCE, totals[query])
        if nearest_only and label == classes - 1:
            nearest_miss_shares(nearest, ties, slots[each] // classes, shares)
            for other in range(classes):
                start = starts[each - label + other]
                for at in range(start, start + sizes[each - label + other]):
                    weights[at] *= shares[other]
