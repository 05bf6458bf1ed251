"""Class counts at every place where a column can be split, for many shuffles at once."""

from typing import NamedTuple

import numpy as np

from costfs_core._base.kernel import lean_kernel
from costfs_core._base.lanes import LANE_BYTES, prefetch

MOST_CUTS = 512
FEWEST_PER_SIDE = 2
ROWS_AHEAD = 12  # a long table's shuffled labels outgrow the cache, and are met in no order


class CountTables(NamedTuple):
    """Column j owns `counts[starts[j]:starts[j + 1]]`: running totals at each of its cuts, and then over all."""

    counts: np.ndarray  # (places, c, draws) int32
    starts: np.ndarray
    multiway: np.ndarray  # per column: splits at all its cuts at once, not at the best one
    cuts: np.ndarray  # per place: the midpoint, or NaN where the column splits on all its values


def count_tables(values: np.ndarray, nominal: np.ndarray, labels: np.ndarray, classes: int, parts: int) -> CountTables:
    """Count `labels` (n, draws) along each column of `values`.

    With two classes a row may have several `parts`, and its label is how many of them belong to the second.
    """
    orders, starts = values.argsort(axis=1), np.zeros(len(values) + 1, np.int64)
    sizes, cuts = np.empty(values.size + len(values), np.int64), np.empty(values.size + len(values))
    multiway = np.empty(len(values), bool)
    _find_cuts(values, orders, nominal, starts, sizes, cuts, multiway)
    counts = np.empty((starts[-1], classes, labels.shape[1]), np.int32)
    _count(orders, starts, sizes, labels, parts, np.empty(counts.shape[1:], np.int32), counts)
    return CountTables(counts, starts, multiway, cuts[: len(counts)].copy())


@lean_kernel
def _find_cuts(
    values: np.ndarray,
    orders: np.ndarray,
    nominal: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    cuts: np.ndarray,
    multiway: np.ndarray,
) -> None:
    """Fill the last four. A column's `sizes` are the rows left of each cut, and then its known rows."""
    for column in range(len(values)):
        cells, order, start, known, count = values[column], orders[column], starts[column], values.shape[1], 0
        while known and np.isnan(cells[order[known - 1]]):
            known -= 1
        for size in range(1, known):
            sizes[start + count], cuts[start + count] = size, np.nan
            count += cells[order[size]] != cells[order[size - 1]]
        multiway[column] = nominal[column] and count > 1
        if not nominal[column] and count > 1:
            first = start + (sizes[start] < FEWEST_PER_SIDE)
            allowed = start + count - first - (known - sizes[start + count - 1] < FEWEST_PER_SIDE)
            count = allowed if allowed < MOST_CUTS else MOST_CUTS
            step = (allowed - 1) / (count - 1) if count > 1 else 0.0
            for index in range(count):
                sizes[start + index] = size = sizes[first + int(index * step + 0.5)]
                cuts[start + index] = cells[order[size - 1]] / 2 + cells[order[size]] / 2
        sizes[start + count], cuts[start + count], starts[column + 1] = known, np.nan, start + count + 1


@lean_kernel
def _count(
    orders: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    labels: np.ndarray,
    parts: int,
    running: np.ndarray,
    counts: np.ndarray,
) -> None:
    classes, draws = running.shape
    for column in range(len(orders)):
        for label in range(classes):
            for draw in range(draws):
                running[label, draw] = 0
        done = 0
        for place in range(starts[column], starts[column + 1]):
            for at in range(done, sizes[place]):
                row, coming = orders[column, at], orders[column, min(at + ROWS_AHEAD, orders.shape[1] - 1)]
                for draw in range(0, draws, LANE_BYTES):
                    prefetch(labels, (coming, draw))
                for label in range(1, classes):
                    for draw in range(draws):
                        own = labels[row, draw]
                        running[label, draw] += own if classes == 2 else np.uint8(own == np.uint8(label))
            done = sizes[place]
            for draw in range(draws):
                counts[place, 0, draw] = done * parts
            for label in range(1, classes):
                for draw in range(draws):
                    counts[place, label, draw] = running[label, draw]
                    counts[place, 0, draw] -= running[label, draw]


@lean_kernel
def widen_envelope(counts: np.ndarray, starts: np.ndarray, slot_of_size: np.ndarray, envelope: np.ndarray) -> None:
    """For two classes: raise `envelope` (sizes, 2, draws) to the most rows of each class left of a cut of that size."""
    for column in range(len(starts) - 1):
        for place in range(starts[column], starts[column + 1] - 1):
            slot = slot_of_size[counts[place, 0, 0] + counts[place, 1, 0]]
            for label in range(counts.shape[1]):
                for draw in range(counts.shape[2]):
                    most, count = envelope[slot, label, draw], counts[place, label, draw]
                    envelope[slot, label, draw] = count if count > most else most


def hull_counts(envelope: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(corners, 2, draws): the class counts at the corners of each draw's convex hull, padded with repeats."""
    heights = envelope.reshape(len(sizes), -1)
    chains, lengths = np.empty(heights.shape[::-1], np.int32), np.empty(heights.shape[1], np.int64)
    _upper_hulls(heights, sizes, chains, lengths)
    each = np.arange(len(chains))
    slots = chains[each, np.minimum(np.arange(lengths.max())[:, None], lengths - 1)]
    own, others = np.hsplit(heights[slots, each], 2), np.hsplit(sizes[slots] - heights[slots, each], 2)
    return np.concatenate([np.stack([own[0], others[0]], 1), np.stack([others[1], own[1]], 1)], dtype=np.int32)


@lean_kernel
def _upper_hulls(heights: np.ndarray, sizes: np.ndarray, chains: np.ndarray, lengths: np.ndarray) -> None:
    """For each column of `heights`, start its row of `chains` with the corners' slots, by Andrew's monotone chain."""
    for each in range(len(chains)):
        length = 0
        for slot in range(len(sizes)):
            while length > 1:
                first, second = chains[each, length - 2], chains[each, length - 1]
                rise = (heights[second, each] - heights[first, each]) * (sizes[slot] - sizes[first])
                if rise > (heights[slot, each] - heights[first, each]) * (sizes[second] - sizes[first]):
                    break
                length -= 1
            chains[each, length] = slot
            length += 1
        lengths[each] = length
