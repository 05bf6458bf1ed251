"""Choosing a row's nearest rows from its distances to all, and weighing them by rank."""

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import LANE_BYTES, count_of, load, store, where, zeros
from costfs_core.measures.distance_kernels import SAME_DISTANCE
from costfs_core.measures.relief.kernels.coarse import FAR

WHOLE_LANES, FLOAT_LANES = LANE_BYTES // 4, LANE_BYTES // 8
MOST_COUNTED = 48  # a longer list is sorted sooner than each row is compared with all others


@kernel
def workspace(size: int) -> tuple[np.ndarray, ...]:
    """Room for the steps below: `scratch`, `found`, and two planes each of distances and rows."""
    size += WHOLE_LANES
    scratch, found = np.empty((2, size), np.int32), np.empty(2 * size, np.int32)
    return scratch, found, np.empty((2, size)), np.empty((2, size), np.uint32)


@step
def _bound(values: np.ndarray, size: int, wanted: int) -> int:
    """A value that `wanted` of the first `size`, or barely more, do not exceed. The largest if there are fewer."""
    low = high = values[0]
    for index in range(size):
        low, high = min(low, values[index]), max(high, values[index])
    store(values, (size,), zeros(values) + FAR)
    while low < high and wanted < size:
        middle, count = np.int32((low + high) >> 1), 0
        for start in range(0, size, WHOLE_LANES):
            count += WHOLE_LANES - count_of(load(values, (start,)) > middle)
        low, high = where(count < wanted, middle + 1, low), where(count < wanted, high, middle)
        if np.uint64(count - wanted) <= 1:
            break
    return high


@step
def candidates(distances: np.ndarray, wanted: int, slack: int, scratch: np.ndarray, found: np.ndarray) -> int:
    """Put in `found` every position within `slack` of the `wanted` nearest, and few others. Returns how many."""
    size = len(distances)
    # The rows are dealt into lanes. A bound on the lanes' minima also bounds the rows, and is quicker to find.
    lanes = min(size, -(-max(4 * wanted, size // 16) // WHOLE_LANES) * WHOLE_LANES)
    minima, near_lanes = scratch[0], scratch[1]
    whole = size // WHOLE_LANES * WHOLE_LANES
    for lane in range(0, min(lanes, whole), WHOLE_LANES):
        least = load(distances, (lane,))
        for start in range(lane + lanes, whole, lanes):
            least = min(least, load(distances, (start,)))
        store(minima, (lane,), least)
    for lane, distance in enumerate(distances[whole:], whole % lanes):
        minima[lane] = min(minima[lane], distance) if whole >= lanes else distance
    limit = _bound(minima, lanes, wanted) + slack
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
    if count > MOST_COUNTED:
        _sort_in_buckets(distances, rows, count, buckets)
        return
    # A row's place is the number of nearer rows, and counting them takes no branch that the processor could misjudge.
    store(distances, (0, count), zeros(distances) + np.inf)
    for start in range(0, count, WHOLE_LANES):
        store(buckets, (start,), zeros(buckets))
    for index in range(count):
        distance, nearer = distances[0, index], np.uint64(0)
        for start in range(0, count, FLOAT_LANES):
            nearer += np.uint64(count_of(zeros(distances) + distance > load(distances, (0, start))))
        place = nearer + np.uint64(buckets[nearer])
        distances[1, place], rows[1, place] = distance, rows[0, index]
        buckets[nearer] += 1


@step
def _sort_in_buckets(distances: np.ndarray, rows: np.ndarray, count: int, buckets: np.ndarray) -> None:
    low, high = np.inf, -np.inf
    for index in range(count):
        low, high = min(low, distances[0, index]), max(high, distances[0, index])
    # Dealing into buckets leaves little for the gapped insertion sort below to do.
    per_unit = 2 * count / max(high - low, 1e-12)  # a small term added here would be reassociated away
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
