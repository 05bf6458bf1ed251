"""Neighbours on a short, wide table, where thousands of columns join the same few coalitions.

A coalition's distances are tabled once as keys: whole numbers with a rough distance in the high bits and the other row
in the low ones. The least sum of keys, which vectorises, then names the nearest row. Close calls are settled exactly.
"""

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core.measures.distance_kernels import SAME_DISTANCE, diff
from costfs_core.measures.shapley.kernels.payoffs import add_hit

MOST_SCANNED_ROWS = 1 << 10  # the low bits
FAR = 1 << 30  # beyond every real key
LANES = 32  # lists of keys are padded to a multiple of this


@step
def _add_diffs(distances: np.ndarray, cells: np.ndarray, row: int) -> None:
    column, to_blank = cells[0], cells[1]
    for other in range(len(column)):
        distances[other] += diff(column[row], column[other], to_blank[row], to_blank[other])


@step
def _roughen(keys: np.ndarray, distances: np.ndarray, largest: int) -> None:
    """The high bits, for distances over as many as `largest` columns. Each falls short by less than one step."""
    steps = (FAR // MOST_SCANNED_ROWS - 4) / largest
    for other in range(len(distances)):
        keys[other] = np.int32(distances[other] * steps) * MOST_SCANNED_ROWS


@kernel
def coalition_keys(members: np.ndarray) -> np.ndarray:
    """(m, n, padded n) for the cells (m, size, 2, n) of m coalitions. Constant columns fill up the smaller ones."""
    count, size, _, rows = members.shape
    keys = np.full((count, rows, -(-rows // LANES) * LANES), FAR, dtype=np.int32)
    for coalition in range(count):
        for row in range(rows):
            distances, own = np.zeros(rows), keys[coalition, row]
            for member in range(size):
                _add_diffs(distances, members[coalition, member], row)
            _roughen(own, distances, size + 1)
            for other in range(rows):
                own[other] += other
            own[row] = FAR
    return keys


@kernel
def joined_hits(
    cells: np.ndarray,
    members: np.ndarray,
    keys: np.ndarray,
    coalitions: np.ndarray,
    weights: np.ndarray,
    neighbors: int,
    labels: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Hits once a column joins these m coalitions: their weighted sum (n, draws), and each first draw (m, n)."""
    rows, padded = keys.shape[1:]
    hits, first_draw = np.zeros(labels.shape), np.zeros((len(coalitions), rows))
    diffs, pull, shares = np.empty(rows), np.empty(rows), np.empty(rows)
    own, sums, nearest = np.zeros(padded, np.int32), np.empty(padded, np.int32), np.empty(rows + 1, np.uint32)
    for row in range(rows):
        diffs[:] = pull[:] = 0
        _add_diffs(diffs, cells, row)
        _roughen(own, diffs, members.shape[1] + 1)
        for index in range(len(coalitions)):
            coalition, key = coalitions[index], np.int32(FAR)
            for other in range(padded):
                sums[other] = np.int32(keys[coalition, row, other] + own[other])
                key = min(key, np.int32(keys[coalition, row, other] + own[other]))
            for rank in range(neighbors):
                nearest[rank], shares[rank] = key % MOST_SCANNED_ROWS, 1.0
                if rank + 1 < neighbors:
                    sums[nearest[rank]], key = FAR, np.int32(FAR)
                    for other in range(padded):
                        key = min(key, sums[other])
            limit, close = np.int32(key + 3 * MOST_SCANNED_ROWS), np.int32(0)
            for other in range(padded):
                close = np.int32(close + (sums[other] <= limit))
            found = neighbors
            if close > 1:
                found -= 1
                for other in range(rows):
                    nearest[found] = other
                    found += sums[other] <= limit
                _settle(shares[:found], nearest, members[coalition], diffs, row, neighbors)
            for place in range(found):
                other, share = nearest[place], shares[place] / neighbors
                pull[other] += weights[index] * share
                first_draw[index, row] += share * (labels[other, 0] == labels[row, 0])
        if labels.shape[1] == 1:
            for index in range(len(coalitions)):
                hits[row, 0] += weights[index] * first_draw[index, row]
            continue
        for other in range(rows):
            if pull[other]:
                add_hit(hits, labels, labels.shape[1], row, other, pull[other])
    return hits, first_draw


@kernel
def _settle(
    shares: np.ndarray, nearest: np.ndarray, members: np.ndarray, diffs: np.ndarray, row: int, neighbors: int
) -> None:
    """Give each candidate 1 if it is among the neighbours, a fraction if it ties for the last place, or else 0."""
    for place in range(len(shares)):
        other = nearest[place]
        shares[place] = diffs[other]
        for cells in members:
            shares[place] += diff(cells[0, row], cells[0, other], cells[1, row], cells[1, other])
    radius = shares.min() if neighbors == 1 else np.partition(shares, neighbors - 1)[neighbors - 1]
    closer = within = 0
    for distance in shares:
        closer += distance < radius - SAME_DISTANCE
        within += distance <= radius + SAME_DISTANCE
    for place, distance in enumerate(shares):
        tied = (neighbors - closer) / (within - closer) if distance <= radius + SAME_DISTANCE else 0.0
        shares[place] = 1.0 if distance < radius - SAME_DISTANCE else tied
