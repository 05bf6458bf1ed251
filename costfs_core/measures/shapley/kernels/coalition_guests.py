"""The worth of a few coalitions once each of many columns joins them, by comparing every two rows.

Each joining column has a lane. With one neighbour, a hit needs only the least distance within the row's class and
outside it. Distances are whole numbers, whose step is about as fine as a tie's width.
"""

from typing import Any

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import LANE_BYTES, cast, count_of, load, load_as_many, store, where, zeros
from costfs_core.measures.distance_kernels import diff

GUESTS = LANE_BYTES // 4  # of uint32
FAR = 2**32 - 64


@kernel
def guest_worths(
    guests: np.ndarray,
    members: np.ndarray,
    pool: np.ndarray,
    class_rows: np.ndarray,
    row_weights: np.ndarray,
    first: int,
    last: int,
    diffs: np.ndarray,
) -> np.ndarray:
    """(tiles, m, `GUESTS`): what the rows from `first` up to `last` add to each worth.

    `guests` (tiles, 2, n, `GUESTS`) and `members` (k, 2, n) are cells, and `pool` (m, size) holds each coalition's
    members. `class_rows` has the start and stop of each row's class, and `diffs` (n, `GUESTS`) is room to work in.
    """
    (count, size), rows = pool.shape, len(row_weights)
    steps = (FAR - 64) / (size + 1)
    worths = np.zeros((len(guests), count, GUESTS))
    parts, bases = np.empty((len(members), rows + GUESTS), np.uint32), np.empty((count, rows + GUESTS), np.uint32)
    like = zeros(diffs)
    nothing = cast(like, np.float64)
    for row in range(first, last):
        for member in range(len(members)):
            column, to_blank, part = members[member, 0], members[member, 1], parts[member]
            value, value_to_blank = column[row], to_blank[row]
            for other in range(rows):
                part[other] = np.int32(diff(value, column[other], value_to_blank, to_blank[other]) * steps)
        for coalition in range(count):
            for other in range(0, rows, GUESTS):
                distance = like
                for place in range(size):
                    distance += load(parts, (pool[coalition, place], other))
                store(bases, (coalition, other), distance)
            bases[coalition, row] = FAR
        start, stop = class_rows[row, 0], class_rows[row, 1]
        for tile in range(len(guests)):
            own = load_as_many(guests, (tile, 0, row, 0), like)
            own_to_blank = load_as_many(guests, (tile, 1, row, 0), like)
            for other in range(rows):
                theirs = load_as_many(guests, (tile, 0, other, 0), like)
                theirs_to_blank = load_as_many(guests, (tile, 1, other, 0), like)
                store(diffs, (other, 0), diff(own, theirs, own_to_blank, theirs_to_blank) * steps)
            store(diffs, (row, 0), like)
            for coalition in range(count):
                base = bases[coalition]
                inside = _least(diffs, base, start, stop)
                outside = min(_least(diffs, base, 0, start), _least(diffs, base, stop, rows))
                beyond = min(inside, outside) + (size + 1)  # each part of a distance was rounded down
                hit = where(beyond > inside, row_weights[row], nothing)
                if count_of((beyond > inside) & (beyond > outside)):
                    alike = _within(diffs, base, start, stop, beyond)
                    tied = alike + _within(diffs, base, 0, start, beyond) + _within(diffs, base, stop, rows, beyond)
                    hit = hit * alike / tied
                store(worths, (tile, coalition, 0), load_as_many(worths, (tile, coalition, 0), like) + hit)
    return worths


@step
def _least(diffs: np.ndarray, base: np.ndarray, start: int, stop: int) -> Any:
    least = zeros(diffs) + FAR
    for other in range(np.uint64(start), np.uint64(stop), np.uint64(2)):
        second = min(other + np.uint64(1), np.uint64(stop - 1))  # two at a time, so that neither waits for the other
        least = min(least, min(load(diffs, (other, 0)) + base[other], load(diffs, (second, 0)) + base[second]))
    return least


@step
def _within(diffs: np.ndarray, base: np.ndarray, start: int, stop: int, beyond: Any) -> Any:
    count = zeros(diffs)
    for other in range(np.uint64(start), np.uint64(stop)):
        count = where(beyond > load(diffs, (other, 0)) + base[other], count + 1, count)
    return count
