"""Relief's statistics under shuffles. Real and shuffled data are treated alike, so coarse distances will do."""

from typing import NamedTuple

import numpy as np

from costfs_core.measures.kernels import kernel
from costfs_core.measures.kernels.distance import known_diff
from costfs_core.measures.kernels.neighbours import Coarse, add_distances, candidates, share_ranks, sort_by_distance
from costfs_core.measures.kernels.relief import QUERIES_AT_ONCE, Exact, add_diffs

MOST_TIES = 64  # at the last rank, this many tied rows stand in for all of them
FAR = 2**30


class Graphs(NamedTuple):
    """For each set of columns, query and class: the neighbours and their weights."""

    rows: np.ndarray  # (sets, queries, c, room) uint16
    weights: np.ndarray  # the same shape, float32
    sizes: np.ndarray  # (sets, queries, c)


@kernel
def _nearest_miss_shares(nearest: np.ndarray, ties: np.ndarray, own: int, shares: np.ndarray) -> None:
    """Relief's one miss: each other class's part in the nearest rows of them all. The own class gets 1."""
    least, tied = np.inf, 0
    for label in range(len(nearest)):
        if label != own and ties[label] and nearest[label] <= least:
            tied = ties[label] + (tied if nearest[label] == least else 0)
            least = nearest[label]
    for label in range(len(nearest)):
        shares[label] = 1 if label == own else ties[label] / tied if ties[label] and nearest[label] == least else 0


@kernel
def find_graphs(
    coarse: Coarse,
    class_starts: np.ndarray,
    left_out: np.ndarray,
    queries: np.ndarray,
    first: int,
    last: int,
    by_rank: np.ndarray,
    nearest_only: bool,
    graphs: Graphs,
) -> None:
    """Fill `graphs` for `queries[first:last]`, once for each row of the mask `left_out` (sets, a)."""
    width, padded = coarse.cells.shape
    classes, room = graphs.rows.shape[2:]
    # The distance without some columns is the full one less theirs, unless adding up the others is less work.
    subtracts = [2 * np.count_nonzero(mask) < width for mask in left_out]
    to_add = [np.flatnonzero(left_out[each] == subtracts[each]) for each in range(len(left_out))]
    full, part = np.empty((QUERIES_AT_ONCE, padded), np.int32), np.empty((QUERIES_AT_ONCE, padded), np.int32)
    scratch, found = np.empty((2, padded + 1), np.int32), np.empty(2 * padded + 2, np.int32)
    distances, rows, weights = np.empty((2, padded)), np.empty((2, padded), np.int32), np.empty(padded)
    nearest, shares = np.empty(classes), np.empty(classes)
    for block in range(first, last, QUERIES_AT_ONCE):
        together = queries[block : min(block + QUERIES_AT_ONCE, last)]
        full.fill(0)
        if True in subtracts:
            add_distances(coarse, np.arange(width), together, full)
        for graph in range(len(left_out)):
            part.fill(0)
            add_distances(coarse, to_add[graph], together, part)
            for index, query in enumerate(together):
                if subtracts[graph]:
                    for row in range(padded):
                        part[index, row] = full[index, row] - part[index, row]
                part[index, query] = FAR
                at, own = block + index, 0
                for label in range(classes):
                    start, stop = class_starts[label], class_starts[label + 1]
                    own = label if start <= query < stop else own
                    turn = (at * 2654435761) >> 8
                    count = 0
                    for each in range(
                        candidates(part[index, start:stop], len(by_rank) - 1, 0, MOST_TIES, turn, scratch, found)
                    ):
                        row = start + found[each]
                        distances[0, count], rows[0, count], weights[count] = part[index, row], row, 1
                        count += row != query
                    sort_by_distance(distances, rows, count, found)
                    size = share_ranks(distances[1], weights, min(count, room), by_rank, 0.0)
                    graphs.sizes[graph, at, label], nearest[label] = size, distances[1, 0]
                    for each in range(size):
                        graphs.rows[graph, at, label, each] = rows[1, each]
                        graphs.weights[graph, at, label, each] = weights[each]
                if nearest_only:
                    _nearest_miss_shares(nearest, graphs.sizes[graph, at], own, shares)
                    for label in range(classes):
                        for each in range(graphs.sizes[graph, at, label]):
                            graphs.weights[graph, at, label, each] *= shares[label]


@kernel
def shuffled_column_diffs(
    cells: np.ndarray, to_blank: np.ndarray, y: np.ndarray, queries: np.ndarray, graphs: Graphs, graph: int
) -> np.ndarray:
    """(draws, c, c): T for each draw of one column, `cells` (n, draws) float32, on fixed neighbours.

    `to_blank` is dealt like `cells`, or empty for a column without blanks.
    """
    draws = cells.shape[1]
    classes, room = graphs.rows.shape[2:]
    sums, seen = np.zeros((classes, classes, draws)), np.zeros(classes)
    partial, nothing = np.empty(draws, np.float32), np.zeros(draws, np.float32)
    rows, weights = np.zeros(room + 4, np.uint32), np.empty(room + 4, np.float32)
    for at, query in enumerate(queries):
        seen[y[query]] += 1
        # A blank query differs from a row by that row's entry in `to_blank`, which is its distance from 0.
        blank = np.isnan(cells[query, 0])
        own, others = (nothing, to_blank) if blank else (cells[query], cells)
        for label in range(classes):
            count, on_blanks = 0, np.float32(0)
            for each in range(graphs.sizes[graph, at, label]):
                rows[count], weights[count] = (
                    graphs.rows[graph, at, label, each],
                    graphs.weights[graph, at, label, each],
                )
                if len(to_blank) and np.isnan(others[rows[count], 0]):
                    on_blanks += weights[count]
                else:
                    count += 1
            for each in range(count, count + 4):
                rows[each], weights[each] = query, 0
            partial.fill(0)
            if on_blanks:
                for draw in range(draws):
                    partial[draw] = on_blanks * to_blank[query, draw]
            for each in range(0, count, 4):
                a, b, c, d = rows[each], rows[each + 1], rows[each + 2], rows[each + 3]
                wa, wb, wc, wd = weights[each], weights[each + 1], weights[each + 2], weights[each + 3]
                for draw in range(draws):
                    partial[draw] += (
                        wa * known_diff(own[draw], others[a, draw])
                        + wb * known_diff(own[draw], others[b, draw])
                        + wc * known_diff(own[draw], others[c, draw])
                        + wd * known_diff(own[draw], others[d, draw])
                    )
            cell = sums[y[query], label]
            for draw in range(draws):
                cell[draw] += partial[draw]
    means = np.empty((draws, classes, classes))
    for draw in range(draws):
        for label in range(classes):
            for other in range(classes):
                means[draw, label, other] = sums[label, other, draw] / seen[label]
    return means


@kernel
def nearest_pools(coarse: Coarse, size: int, queries: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """(queries, depth): each query's nearest rows whatever their class, in order, and their coarse distances."""
    width, padded = coarse.cells.shape
    pools, pool_distances = np.empty((len(queries), depth), np.int32), np.empty((len(queries), depth))
    full = np.zeros((len(queries), padded), np.int32)
    add_distances(coarse, np.arange(width), queries, full)
    scratch, found = np.empty((2, size + 1), np.int32), np.empty(2 * size + 2, np.int32)
    distances, rows = np.empty((2, size)), np.empty((2, size), np.int32)
    for index, query in enumerate(queries):
        full[index, query] = FAR
        count = candidates(full[index, :size], depth, 0, depth, (query * 2654435761) >> 8, scratch, found)
        for each in range(count):
            rows[0, each] = found[(each + query) % count]  # so that ties do not come in the same order for all
            distances[0, each] = full[index, rows[0, each]]
        sort_by_distance(distances, rows, count, found)
        for each in range(depth):
            pools[index, each], pool_distances[index, each] = rows[1, each], distances[1, each]
    return pools, pool_distances


@kernel
def add_shuffled_outcome_diffs(
    exact: Exact,
    labels: np.ndarray,
    queries: np.ndarray,
    pools: np.ndarray,
    pool_distances: np.ndarray,
    by_rank: np.ndarray,
    nearest_only: bool,
    sums: np.ndarray,
) -> None:
    """Add to `sums` (draws, c, c, a) each query's weighted diffs, with the classes of each row of `labels`."""
    cells, to_blank = exact
    draws, classes, _, width = sums.shape
    wanted = len(by_rank) - 1
    room = wanted + MOST_TIES
    diffs, has_diffs = np.empty((pools.shape[1], width), np.float32), np.empty(pools.shape[1], np.bool_)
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
                _nearest_miss_shares(nearest, counts, own, shares)
            for label in range(classes):
                weights[: counts[label]] = 1
                cell = sums[draw, own, label]
                for each in range(share_ranks(distances[label], weights, counts[label], by_rank, 0.0)):
                    place, weight = picked[label, each], np.float32(weights[each] * shares[label])
                    if not has_diffs[place]:
                        has_diffs[place] = True
                        diffs[place].fill(0)
                        add_diffs(cells, to_blank, query, pools[index, place], 1.0, diffs[place])
                    for column in range(width):
                        cell[column] += weight * diffs[place, column]
