"""Finding a row's nearest rows: coarse 13-bit distances to all, then the few that can be among the nearest."""

from typing import NamedTuple

import numpy as np

from costfs_core.measures.kernels import kernel

STEPS = 8191  # a diff of 1; eight of them add up within 16 bits
BLANK = 65535
TILE = 512  # rows at a time, so that their cells stay in the first-level cache across queries


class Coarse(NamedTuple):
    """Columns in whole STEPS: first plain ones, then categories, then those with blanks."""

    cells: np.ndarray  # (a, n padded to a multiple of 64) uint16
    to_blank: np.ndarray  # like `cells`, for the columns with blanks only
    categorical: np.ndarray  # (a,)
    plain: int


@kernel
def coarse_cells(columns: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    cells = np.zeros((len(columns), (columns.shape[1] + 63) // 64 * 64), np.uint16)
    for column in range(len(columns)):
        steps = 1 if categorical[column] else STEPS
        for row in range(columns.shape[1]):
            value = columns[column, row]
            # Rounding at just off a half keeps values such as 1/2 on the same step in any units.
            cells[column, row] = BLANK if np.isnan(value) else min(np.int32(value * steps + 0.4999873), BLANK - 1)
    return cells


@kernel
def _apart(x: np.uint16, y: np.uint16) -> np.uint16:
    return np.uint16(max(x, y) - min(x, y))


@kernel
def add_distances(coarse: Coarse, columns: np.ndarray, queries: np.ndarray, distances: np.ndarray) -> None:
    """Add the diffs in `columns` (ascending) to `distances` (queries, padded n) int32."""
    cells = coarse.cells
    first_with_blanks = len(cells) - len(coarse.to_blank)
    in_eights = np.searchsorted(columns, coarse.plain) // 8 * 8
    for start in range(0, cells.shape[1], TILE):
        rows = range(np.uint64(start), np.uint64(min(start + TILE, cells.shape[1])))
        for at in range(0, in_eights, 8):
            a, b, c, d = cells[columns[at]], cells[columns[at + 1]], cells[columns[at + 2]], cells[columns[at + 3]]
            e, f, g, h = cells[columns[at + 4]], cells[columns[at + 5]], cells[columns[at + 6]], cells[columns[at + 7]]
            for index in range(len(queries)):
                query = queries[index]
                qa, qb, qc, qd = a[query], b[query], c[query], d[query]
                qe, qf, qg, qh = e[query], f[query], g[query], h[query]
                for row in rows:
                    distances[index, row] += np.uint16(
                        _apart(a[row], qa)
                        + _apart(b[row], qb)
                        + _apart(c[row], qc)
                        + _apart(d[row], qd)
                        + _apart(e[row], qe)
                        + _apart(f[row], qf)
                        + _apart(g[row], qg)
                        + _apart(h[row], qh)
                    )
        for column in columns[in_eights:]:
            blanks_at = column - first_with_blanks
            least_diff = np.uint16(STEPS * coarse.categorical[column])
            for index in range(len(queries)):
                own = cells[column, queries[index]]
                if own == BLANK:
                    for row in rows:
                        distances[index, row] += coarse.to_blank[blanks_at, row]
                    continue
                to_blank = coarse.to_blank[blanks_at, queries[index]] if blanks_at >= 0 else np.uint16(0)
                for row in rows:
                    cell = cells[column, row]
                    apart = min(max(_apart(cell, own), least_diff), np.uint16(STEPS))
                    distances[index, row] += to_blank if cell == BLANK else np.uint16(0) if cell == own else apart


@kernel
def _bound(values: np.ndarray, wanted: int) -> np.int32:
    """A value that `wanted` of the values, or barely more, do not exceed. The largest if there are fewer."""
    low = high = values[0]
    for index in range(len(values)):
        low, high = min(low, values[index]), max(high, values[index])
    while low < high and wanted < len(values):
        middle = np.int32(low + (high - low) // 2)
        count = np.int32(0)
        for index in range(len(values)):
            count = np.int32(count + (values[index] <= middle))
        if count < wanted:
            low = np.int32(middle + 1)
        else:
            high = middle
            if count <= wanted + 2:
                break
    return high


@kernel
def candidates(
    distances: np.ndarray, wanted: int, slack: int, most_ties: int, turn: int, scratch: np.ndarray, found: np.ndarray
) -> int:
    """Put in `found` every position within `slack` of the `wanted` nearest, and few others. Returns how many.

    Of those at the very limit only `most_ties` are taken, from a start that `turn` chooses.
    """
    size = len(distances)
    # The rows are dealt into lanes. A bound on the lanes' minima also bounds the rows, and is quicker to find.
    lanes = min(size, (max(4 * wanted, size // 16) + 31) // 32 * 32)
    minima, near_lanes = scratch[0, :lanes], scratch[1]
    for lane in range(lanes):
        minima[lane] = distances[lane]
    for start in range(lanes, size, lanes):
        stretch = distances[start : start + lanes]
        for lane in range(len(stretch)):
            minima[lane] = min(minima[lane], stretch[lane])
    limit = _bound(minima, wanted) + slack
    near = 0
    for lane in range(lanes):
        near_lanes[np.uint64(near)] = lane
        near += minima[lane] <= limit
    count = ties = 0
    at = turn % near
    for _ in range(near):
        reach = limit - (ties >= most_ties)
        position = np.uint64(near_lanes[at])
        at = at + 1 if at + 1 < near else 0
        while position < size:
            found[np.uint64(count)] = position
            count += distances[position] <= reach
            ties += distances[position] == limit
            position += np.uint64(lanes)
    return count


@kernel
def sort_by_distance(distances: np.ndarray, rows: np.ndarray, count: int, buckets: np.ndarray) -> None:
    """Sort the first `count` of `distances[0]` and `rows[0]` together, into `distances[1]` and `rows[1]`."""
    low, high = np.inf, -np.inf
    for index in range(count):
        low, high = min(low, distances[0, index]), max(high, distances[0, index])
    # Dealing into buckets leaves little for the gapped insertion sort below to do.
    per_unit = 2 * count / (high - low + 1e-12)
    for bucket in range(2 * count + 2):
        buckets[bucket] = 0
    for index in range(count):
        buckets[np.uint64((distances[0, index] - low) * per_unit) + np.uint64(1)] += 1
    fullest = 0
    for bucket in range(1, 2 * count + 2):
        fullest = max(fullest, buckets[bucket])
        buckets[bucket] += buckets[bucket - 1]
    for index in range(count):
        bucket = np.uint64((distances[0, index] - low) * per_unit)
        to = np.uint64(buckets[bucket])
        distances[1, to], rows[1, to] = distances[0, index], rows[0, index]
        buckets[bucket] += 1
    gap = max(1, fullest // 16)
    while gap:
        for index in range(gap, count):
            distance, row, to = distances[1, index], rows[1, index], index
            while to >= gap and distances[1, to - gap] > distance:
                distances[1, to], rows[1, to] = distances[1, to - gap], rows[1, to - gap]
                to -= gap
            distances[1, to], rows[1, to] = distance, row
        gap = (gap + 1) // 3 if gap > 1 else 0


@kernel
def share_ranks(distances: np.ndarray, weights: np.ndarray, count: int, by_rank: np.ndarray, same: float) -> int:
    """Turn `weights` from each sorted row's number of copies into its weight. Returns how many rows have any.

    `by_rank[r]` is the total weight of the first r ranks. Tied rows share the ranks they span; weights sum to 1.
    """
    last_rank = len(by_rank) - 1
    start = rank = 0
    while start < count and rank < last_rank:
        stop, copies = start + 1, weights[start]
        while stop < count and distances[stop] - distances[start] <= same:
            copies += weights[stop]
            stop += 1
        next_rank = min(rank + int(copies), last_rank)
        each = (by_rank[next_rank] - by_rank[rank]) / copies
        for index in range(start, stop):
            weights[index] *= each
        start, rank = stop, next_rank
    for index in range(start):
        weights[index] /= by_rank[rank]
    return start
