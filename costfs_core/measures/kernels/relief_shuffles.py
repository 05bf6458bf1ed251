"""Relief's statistics under shuffles. Real and shuffled data are treated alike, so coarse distances will do."""

from typing import NamedTuple

import numpy as np

from costfs_core.measures.kernels import kernel, step
from costfs_core.measures.kernels.distance import known_diff
from costfs_core.measures.kernels.neighbours import (
    ADD,
    Coarse,
    add_distances,
    candidates,
    nearest_miss_shares,
    share_ranks,
    sort_by_distance,
)
from costfs_core.measures.kernels.relief import QUERIES_AT_ONCE, Exact, add_diffs

MOST_TIES = 64  # at the last rank, this many tied rows stand in for all of them
FAR = 2**30


class Changes(NamedTuple):
    """Sets of columns, each as those to add up (sign 1) or those to take off the full distance (sign −1)."""

    columns: np.ndarray  # (sets, a) uint32, of which the first `sizes` count
    sizes: np.ndarray
    signs: np.ndarray


class Graphs(NamedTuple):
    """For each set of columns, query and class: the neighbours and their weights."""

    rows: np.ndarray  # (sets, queries, c, room) uint16
    weights: np.ndarray  # the same shape, float32
    sizes: np.ndarray  # (sets, queries, c)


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
def _workspace(size: int) -> tuple[np.ndarray, ...]:
    scratch, found = np.empty((2, size + 1), np.int32), np.empty(2 * size + 2, np.int32)
    return scratch, found, np.empty((2, size)), np.empty((2, size), np.uint32)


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
    padded = coarse.cells.shape[1]
    sets, _, classes, room = graphs.rows.shape
    full, part = np.empty((QUERIES_AT_ONCE, padded), np.int32), np.empty((1, padded), np.int32)
    work = _workspace(padded)
    _, _, distances, rows = work
    weights, nearest, shares = np.empty(room), np.empty(classes), np.empty(classes)
    own = 0
    for at in range(first, last):
        query, index = queries[at], (at - first) % QUERIES_AT_ONCE
        if index == 0:
            full.fill(0)
            add_distances(coarse, coarse.columns, queries[at : min(at + QUERIES_AT_ONCE, last)], ADD, full)
        for graph in range(sets):
            sign = changes.signs[graph]
            for row in range(padded):
                part[0, row] = full[index, row] if sign < 0 else 0
            add_distances(coarse, changes.columns[graph, : changes.sizes[graph]], queries[at : at + 1], sign, part)
            for label in range(classes):
                start, stop = class_starts[label], class_starts[label + 1]
                own = label if start <= query < stop else own
                count = _nearest(part[0], start, stop, query, len(by_rank) - 1, room, work)
                for each in range(count):
                    weights[each] = 1
                size = share_ranks(distances[1], weights, count, by_rank, 0.0, 1.0)
                graphs.sizes[graph, at, label], nearest[label] = size, distances[1, 0]
                for each in range(size):
                    graphs.rows[graph, at, label, each] = rows[1, each]
                    graphs.weights[graph, at, label, each] = weights[each]
            if nearest_only:
                nearest_miss_shares(nearest, graphs.sizes[graph, at], own, shares)
                for label in range(classes):
                    for each in range(graphs.sizes[graph, at, label]):
                        graphs.weights[graph, at, label, each] *= shares[label]


@step
def _add_draws(
    own: np.ndarray, others: np.ndarray, rows: np.ndarray, weights: np.ndarray, count: int, sums: np.ndarray
) -> None:
    """Add to each draw's sum the weighted diffs to `count` rows of `others`. `rows` and `weights` have room to pad."""
    for each in range(count, count + 4):
        rows[each], weights[each] = rows[0], 0
    for each in range(0, count, 4):
        a, b, c, d = rows[each], rows[each + 1], rows[each + 2], rows[each + 3]
        wa, wb, wc, wd = weights[each], weights[each + 1], weights[each + 2], weights[each + 3]
        for draw in range(len(sums)):
            two = wa * known_diff(own[draw], others[a, draw]) + wb * known_diff(own[draw], others[b, draw])
            sums[draw] += (
                two + wc * known_diff(own[draw], others[c, draw]) + wd * known_diff(own[draw], others[d, draw])
            )


@kernel
def shuffled_column_diffs(
    cells: np.ndarray, to_blank: np.ndarray, y: np.ndarray, queries: np.ndarray, graphs: Graphs, graph: int
) -> np.ndarray:
    """(draws, c, c): T for each draw of one column, `cells` (n, draws) float32, on fixed neighbours.

    `to_blank` is dealt like `cells`, or empty for a column without blanks.
    """
    draws = cells.shape[1]
    all_rows, all_weights, sizes = graphs.rows[graph], graphs.weights[graph], graphs.sizes[graph]
    _, classes, room = all_rows.shape
    sums, seen = np.zeros((classes, classes, draws)), np.zeros(classes)
    partial, nothing = np.empty(draws, np.float32), np.zeros(draws, np.float32)
    rows, weights = np.empty(room + 4, np.uint32), np.empty(room + 4, np.float32)
    for at in range(len(queries)):
        query = queries[at]
        own_class, blank = y[query], np.isnan(cells[query, 0])
        seen[own_class] += 1
        for label in range(classes):
            count, on_blanks = sizes[at, label], np.float32(0)
            for each in range(count):
                rows[each], weights[each] = all_rows[at, label, each], all_weights[at, label, each]
            for draw in range(draws):
                partial[draw] = 0
            if blank:  # it differs from a row by that row's entry in `to_blank`, which is that entry's diff to 0
                _add_draws(nothing, to_blank, rows, weights, count, partial)
            else:
                if len(to_blank):
                    count = 0
                    for each in range(sizes[at, label]):
                        known = not np.isnan(cells[rows[each], 0])
                        on_blanks += np.float32(0) if known else weights[each]
                        rows[count], weights[count] = rows[each], weights[each]
                        count += known
                    for draw in range(draws):
                        partial[draw] = on_blanks * to_blank[query, draw]
                _add_draws(cells[query], cells, rows, weights, count, partial)
            for draw in range(draws):
                sums[own_class, label, draw] += partial[draw]
    means = np.empty((draws, classes, classes))
    for draw in range(draws):
        for label in range(classes):
            for other in range(classes):
                means[draw, label, other] = sums[label, other, draw] / seen[label]
    return means


@kernel
def nearest_pools(coarse: Coarse, size: int, queries: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """(queries, depth): each query's nearest rows whatever their class, in order, and their coarse distances."""
    pools, pool_distances = np.empty((len(queries), depth), np.uint32), np.empty((len(queries), depth))
    full = np.zeros((len(queries), coarse.cells.shape[1]), np.int32)
    add_distances(coarse, coarse.columns, queries, ADD, full)
    work = _workspace(size)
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
    diffs, has_diffs = np.empty((pools.shape[1], width), np.float32), np.empty(pools.shape[1], np.bool_)
    picked, distances, weights = np.empty((classes, room), np.uint32), np.empty((classes, room)), np.empty(room)
    counts, reach = np.empty(classes, np.int64), np.empty(classes)
    nearest, shares = np.empty(classes), np.ones(classes)
    one_row, whole = np.empty(width), np.ones(1)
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
                        one_row.fill(0)
                        add_diffs(exact, query, pools[index, place:], whole, 1, one_row)
                        for column in range(width):
                            diffs[place, column] = one_row[column]
                    for column in range(width):
                        cell[column] += weight * diffs[place, column]
