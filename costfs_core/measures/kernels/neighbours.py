"""Finding a row's nearest rows: coarse 13-bit distances to all, then the few that can be among the nearest."""

from typing import NamedTuple

import numpy as np

from costfs_core.measures.kernels import kernel, step
from costfs_core.measures.kernels.distance import SAME_DISTANCE

STEPS = 8191  # a diff of 1; eight of them add up within 16 bits
BLANK = 65535
ADD = np.int64(1)  # typed, since numba would compile a kernel again for a literal
TILE = 512  # rows at a time, so that their cells stay in the first-level cache across queries


class Coarse(NamedTuple):
    """Columns in whole STEPS. The plain ones come first: numbers or two values, and no blanks."""

    cells: np.ndarray  # (a, n padded to a multiple of 64) uint16
    to_blank: np.ndarray  # like `cells`, for the columns that are not plain
    categorical: np.ndarray  # (a,)
    columns: np.ndarray  # 0 … a − 1 as uint32, which numba indexes by without a check of the sign


@kernel
def lay_out(
    values: np.ndarray,
    features: np.ndarray,
    rows: np.ndarray,
    scaling: np.ndarray,
    first: int,
    last: int,
    exact: np.ndarray,
    coarse: np.ndarray,
) -> None:
    """Fill these columns of `exact` (n, a) and `coarse` (a, padded n).

    `scaling` holds each one's low and spread, its steps to a diff of 1, and what is added before rounding down.
    """
    scaled = np.empty((8, len(rows)))
    for start in range(first, last, 8):  # eight at a time, to write whole cache lines of `exact`
        width = np.uint64(min(8, last - start))
        for each in range(width):
            column = np.uint64(start) + each
            feature, low, spread = features[column], scaling[0, column], scaling[1, column]
            steps, offset = scaling[2, column], scaling[3, column]
            for row in range(len(rows)):
                scaled[each, row] = values[feature, rows[row]]
            for row in range(len(rows)):
                value = (scaled[each, row] / 2 - low) / spread if spread else 0.0
                scaled[each, row] = value
                rounded = value * steps + offset
                coarse[column, row] = np.int32(
                    rounded if rounded < BLANK - 1 else BLANK if np.isnan(value) else BLANK - 1
                )
        for row in range(len(rows)):
            for each in range(width):
                exact[row, np.uint64(start) + each] = scaled[each, row]


@kernel
def add_distances(coarse: Coarse, columns: np.ndarray, queries: np.ndarray, sign: int, distances: np.ndarray) -> None:
    """Add `sign` times the diffs in `columns` (ascending) to `distances` (queries, padded n) int32."""
    cells = coarse.cells
    plain = len(cells) - len(coarse.to_blank)
    count = 0
    while count < len(columns) and columns[count] < plain:
        count += 1
    in_eights = count // 8 * 8
    totals, own_totals = np.empty(TILE, np.int32), np.zeros(len(queries), np.int32)
    for start in range(0, cells.shape[1], TILE):
        first = np.uint64(start)
        rows = range(first, np.uint64(min(start + TILE, cells.shape[1])))
        # |x − q| = x − 2·min(x, q) + q, which leaves two operations for each pair of cells.
        for row in rows:
            totals[row - first] = 0
        for at in range(0, in_eights, 8):
            a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            e, f, g, h = columns[at + 4], columns[at + 5], columns[at + 6], columns[at + 7]
            for column in (a, b, c, d, e, f, g, h):
                for row in rows:
                    totals[row - first] += cells[column, row]
            for index in range(len(queries)):
                query = queries[index]
                qa, qb, qc, qd = cells[a, query], cells[b, query], cells[c, query], cells[d, query]
                qe, qf, qg, qh = cells[e, query], cells[f, query], cells[g, query], cells[h, query]
                if start == 0:
                    own_totals[index] += qa + qb + qc + qd + qe + qf + qg + qh
                for row in rows:
                    four = min(cells[a, row], qa) + min(cells[b, row], qb) + min(cells[c, row], qc)
                    four += min(cells[d, row], qd)
                    more = min(cells[e, row], qe) + min(cells[f, row], qf) + min(cells[g, row], qg)
                    more += min(cells[h, row], qh)
                    distances[index, row] -= np.int32(2 * sign) * np.int32(np.uint16(four + more))
        for index in range(len(queries)):
            if in_eights:
                own_total = own_totals[index]
                for row in rows:
                    distances[index, row] += np.int32(sign) * (totals[row - first] + own_total)
            for at in range(in_eights, len(columns)):
                column = columns[at]
                own = cells[column, queries[index]]
                if column < plain:
                    for row in rows:
                        distances[index, row] += np.int32(sign) * np.int32(_apart(cells[column, row], own))
                elif own == BLANK:
                    for row in rows:
                        distances[index, row] += np.int32(sign) * np.int32(coarse.to_blank[column - plain, row])
                else:
                    to_blank = coarse.to_blank[column - plain, queries[index]]
                    least = np.uint16(STEPS * coarse.categorical[column])
                    for row in rows:
                        cell = cells[column, row]
                        apart = min(max(_apart(cell, own), least), np.uint16(STEPS))
                        apart = to_blank if cell == BLANK else np.uint16(0) if cell == own else apart
                        distances[index, row] += np.int32(sign) * np.int32(apart)


@step
def _apart(x: np.uint16, y: np.uint16) -> np.uint16:
    return np.uint16(max(x, y) - min(x, y))


@step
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


@step
def candidates(distances: np.ndarray, wanted: int, slack: int, scratch: np.ndarray, found: np.ndarray) -> int:
    """Put in `found` every position within `slack` of the `wanted` nearest, and few others. Returns how many."""
    size = len(distances)
    # The rows are dealt into lanes. A bound on the lanes' minima also bounds the rows, and is quicker to find.
    lanes = min(size, (max(4 * wanted, size // 16) + 31) // 32 * 32)
    minima, near_lanes = scratch[0, :lanes], scratch[1]
    for lane in range(lanes):
        minima[lane] = distances[lane]
    for start in range(lanes, size, lanes):
        for lane in range(np.uint64(min(lanes, size - start))):
            minima[lane] = min(minima[lane], distances[np.uint64(start) + lane])
    limit = _bound(minima, wanted) + slack
    near = count = np.uint64(0)
    for lane in range(lanes):
        near_lanes[near] = lane
        near += np.uint64(minima[lane] <= limit)
    for start in range(0, size, lanes):
        for at in range(near):
            position = np.uint64(start + near_lanes[at])
            if position >= size:
                break
            found[count] = position
            count += np.uint64(distances[position] <= limit)
    return int(np.int64(count))


@step
def sort_by_distance(distances: np.ndarray, rows: np.ndarray, count: int, buckets: np.ndarray) -> None:
    """Sort the first `count` of `distances[0]` and `rows[0]` together, into `distances[1]` and `rows[1]`."""
    low, high = np.inf, -np.inf
    for index in range(count):
        low, high = min(low, distances[0, index]), max(high, distances[0, index])
    # Dealing into buckets leaves little for the gapped insertion sort below to do.
    per_unit = 2 * count / (high - low + 1e-12)
    for index in range(2 * count + 2):
        buckets[index] = 0
    for index in range(count):
        buckets[np.uint64((distances[0, index] - low) * per_unit) + np.uint64(1)] += 1
    fullest = 0
    for index in range(1, 2 * count + 2):
        fullest = max(fullest, buckets[index])
        buckets[index] += buckets[index - 1]
    for index in range(count):
        bucket = np.uint64((distances[0, index] - low) * per_unit)
        place = np.uint64(buckets[bucket])
        distances[1, place], rows[1, place] = distances[0, index], rows[0, index]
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


@step
def share_ranks(
    distances: np.ndarray, weights: np.ndarray, count: int, by_rank: np.ndarray, same: float, total: float
) -> int:
    """Turn `weights` from each sorted row's number of copies into its weight. Returns how many rows have any.

    `by_rank[r]` is the total weight of the first r ranks. Tied rows share the ranks they span; weights sum to `total`.
    """
    last_rank = len(by_rank) - 1
    start = rank = 0
    while start < count and rank < last_rank:
        stop, copies = start + 1, weights[start]
        while stop < count and distances[stop] - distances[start] <= same:
            copies += weights[stop]
            stop += 1
        next_rank = min(rank + int(copies), last_rank)
        spanned = by_rank[next_rank] - by_rank[rank]
        if stop == start + 1:
            weights[start] = spanned
        else:
            for index in range(start, stop):
                weights[index] *= spanned / copies
        start, rank = stop, next_rank
    for index in range(start):
        weights[index] *= total / by_rank[rank]
    return start


@step
def nearest_miss_shares(nearest: np.ndarray, ties: np.ndarray, own: int, shares: np.ndarray) -> None:
    """Relief's one miss: each other class's part in the nearest rows of them all. The own class gets 1.

    Class j has `ties[j]` rows at its least distance `nearest[j]`.
    """
    least, tied = np.inf, 0
    for label in range(len(nearest)):
        if label != own and ties[label] and nearest[label] < least:
            least = nearest[label]
    for label in range(len(nearest)):
        shares[label] = ties[label] if label != own and nearest[label] <= least + SAME_DISTANCE else 0
        tied += int(shares[label])
    for label in range(len(nearest)):
        shares[label] = 1 if label == own else shares[label] / max(tied, 1)
