"""Relief's statistics under shuffles. Real and shuffled data are treated alike, so coarse distances will do."""

from typing import NamedTuple

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import store
from costfs_core.measures.relief.kernels.coarse import (
    FAR,
    QUERIES_AT_ONCE,
    TILE_ROWS,
    Coarse,
    add_distances,
    fill_distances,
)
from costfs_core.measures.relief.kernels.diffs import Exact, tile_diffs
from costfs_core.measures.relief.kernels.neighbours import (
    candidates,
    nearest_miss_shares,
    share_ranks,
    sort_by_distance,
    workspace,
)

MOST_TIES = 64  # at the last rank, this many tied rows stand in for all of them


class Changes(NamedTuple):
    """Sets of columns, each as those to add up (sign 1) or those to take off the full distance (sign −1)."""

    columns: np.ndarray  # (sets, a) uint32, of which the first `sizes` count
    sizes: np.ndarray
    signs: np.ndarray


class Graphs(NamedTuple):
    """For each set of columns, the last four parts of `Neighbours`, with a list for each query and class."""

    starts: np.ndarray  # (sets, queries × c) uint32
    sizes: np.ndarray
    rows: np.ndarray  # (sets, queries × c × room) uint16
    weights: np.ndarray  # the same shape, float32


@step
def _nearest(
    all_distances: np.ndarray, start: int, stop: int, query: int, wanted: int, most: int, work: tuple[np.ndarray, ...]
) -> int:
    """Sort the nearest of the rows `start` to `stop` into `work`. Returns how many: `wanted` or more, to `most`."""
    scratch, found, distances, rows = work
    all_distances[query] = FAR
    size = candidates(all_distances[start:stop], wanted, 0, scratch, found)
    # Each query begins somewhere else among the rows, so that no row wins every tie.
    count, at = 0, (np.int64(query) * 2654435761 >> 8) % size
    for _ in range(size):
        row = start + found[at]
        distances[0, count], rows[0, count] = all_distances[row], row
        count += row != query
        at = at + 1 if at + 1 < size else 0
    sort_by_distance(distances, rows, count, found)
    return min(count, most)


@kernel
def find_graphs(
    coarse: Coarse,
    class_starts: np.ndarray,
    changes: Changes,
    queries: np.ndarray,
    first: int,
    last: int,
    by_rank: np.ndarray,
    nearest_only: bool,
    graphs: Graphs,
) -> None:
    """Fill `graphs` for `queries[first:last]`, once for each set of columns."""
    padded, classes = len(coarse.cells) * TILE_ROWS, len(class_starts) - 1
    room = graphs.rows.shape[1] // graphs.starts.shape[1]
    full, part = np.empty((QUERIES_AT_ONCE, padded), np.int32), np.empty((QUERIES_AT_ONCE, padded), np.int32)
    work = workspace(padded)
    _, _, distances, rows = work
    weights, nearest, shares = np.empty(room), np.empty(classes), np.empty(classes)
    ends = np.full(len(graphs.rows), first * classes * room)  # lists lie end to end, which the cache reads ahead
    own = 0
    for block in range(first, last, QUERIES_AT_ONCE):
        some = queries[block : min(block + QUERIES_AT_ONCE, last)]
        fill_distances(coarse, some, full)
        for graph in range(len(graphs.rows)):
            sign, starts, sizes = changes.signs[graph], graphs.starts[graph], graphs.sizes[graph]
            for index in range(len(some)):
                for row in range(padded):
                    part[index, row] = full[index, row] if sign < 0 else 0
            add_distances(coarse, changes.columns[graph, : changes.sizes[graph]], some, sign, part)
            for index in range(len(some)):
                query, lists = some[index], (block + index) * classes
                for label in range(classes):
                    start, stop = class_starts[label], class_starts[label + 1]
                    own = label if start <= query < stop else own
                    count = _nearest(part[index], start, stop, query, len(by_rank) - 1, room, work)
                    for each in range(count):
                        weights[each] = 1
                    size, end = share_ranks(distances[1], weights, count, by_rank, 0.0, 1.0), np.uint64(ends[graph])
                    starts[lists + label], sizes[lists + label], nearest[label] = end, size, distances[1, 0]
                    for each in range(np.uint64(size)):
                        graphs.rows[graph, end + each], graphs.weights[graph, end + each] = rows[1, each], weights[each]
                    ends[graph] += size
                if nearest_only:
                    nearest_miss_shares(nearest, sizes[lists : lists + classes], own, shares)
                    for label in range(classes):
                        for each in range(starts[lists + label], starts[lists + label] + sizes[lists + label]):
                            graphs.weights[graph, each] *= shares[label]


@kernel
def nearest_pools(coarse: Coarse, size: int, queries: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """(queries, depth): each query's nearest rows whatever their class, in order, and their coarse distances."""
    pools, pool_distances = np.empty((len(queries), depth), np.uint32), np.empty((len(queries), depth))
    full = np.empty((len(queries), len(coarse.cells) * TILE_ROWS), np.int32)
    fill_distances(coarse, queries, full)
    work = workspace(size)
    _, _, distances, rows = work
    for index, query in enumerate(queries):
        for each in range(_nearest(full[index], 0, size, query, depth, depth, work)):
            pools[index, each], pool_distances[index, each] = rows[1, each], distances[1, each]
    return pools, pool_distances


@kernel
def add_shuffled_outcome_diffs(
    exact: Exact,
    by_rank: np.ndarray,
    nearest_only: bool,
    queries: np.ndarray,
    pools: np.ndarray,
    pool_distances: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to `sums` (draws, c, c, a) each query's weighted diffs, with the classes of each row of `labels`."""
    draws, classes, _, width = sums.shape
    wanted = len(by_rank) - 1
    room = wanted + MOST_TIES
    tiles, _, lanes = exact.cells.shape
    diffs, has_diffs = np.empty((pools.shape[1], tiles * lanes), np.float32), np.empty(pools.shape[1], np.bool_)
    picked, distances, weights = np.empty((classes, room), np.uint32), np.empty((classes, room)), np.empty(room)
    counts, reach = np.empty(classes, np.int64), np.empty(classes)
    nearest, shares = np.empty(classes), np.ones(classes)
    for index, query in enumerate(queries):
        has_diffs.fill(False)
        for draw in range(draws):
            counts.fill(0)
            reach.fill(np.inf)
            unfilled, farthest = classes, np.inf
            for place in range(pools.shape[1]):
                label, distance = labels[draw, pools[index, place]], pool_distances[index, place]
                if distance > farthest:
                    break
                if distance <= reach[label] and counts[label] < room:
                    picked[label, counts[label]], distances[label, counts[label]] = place, distance
                    counts[label] += 1
                    if counts[label] == wanted:
                        reach[label], unfilled = distance, unfilled - 1
                        farthest = np.inf if unfilled else distance
            own = labels[draw, query]
            if nearest_only:
                for label in range(classes):
                    nearest[label] = distances[label, 0]
                nearest_miss_shares(nearest, counts, own, shares)
            for label in range(classes):
                for each in range(counts[label]):
                    weights[each] = 1
                cell = sums[draw, own, label]
                for each in range(share_ranks(distances[label], weights, counts[label], by_rank, 0.0, shares[label])):
                    place, weight = picked[label, each], np.float32(weights[each])
                    if not has_diffs[place]:
                        has_diffs[place] = True
                        for tile in range(tiles):
                            store(diffs, (place, tile * lanes), tile_diffs(exact, tile, query, pools[index, place]))
                    for column in range(width):
                        cell[column] += weight * diffs[place, column]
