"""Class counts at every place where a column can be split, for many shuffles at once."""

from typing import NamedTuple

import numpy as np

from costfs_core._base.kernel import kernel

MOST_CUTS = 512
FEWEST_PER_SIDE = 2


class CountTables(NamedTuple):
    """Column j owns `counts[starts[j]:starts[j + 1]]`: running totals at each of its cuts, and then over all."""

    counts: np.ndarray  # (places, c, draws) int32
    starts: np.ndarray
    multiway: np.ndarray  # per column: splits at all its cuts at once, not at the best one
    cuts: np.ndarray  # per place: the midpoint, or NaN where the column splits on all its values


@kernel
def _cut_sizes(column: np.ndarray, order: np.ndarray, nominal: bool) -> tuple[np.ndarray, bool]:
    """The rows left of each cut, then the known rows; and whether the column splits on all its values."""
    known = len(order)
    while known and np.isnan(column[order[known - 1]]):
        known -= 1
    sizes = np.empty(known + 1, np.int64)
    count = 0
    for size in range(1, known):
        sizes[count] = size
        count += column[order[size]] != column[order[size - 1]]
    on_all_values = nominal or count <= 1
    if not on_all_values:
        first = np.int64(sizes[0] < FEWEST_PER_SIDE)
        allowed = count - first - (known - sizes[count - 1] < FEWEST_PER_SIDE)
        count = min(allowed, MOST_CUTS)
        step = (allowed - 1) / max(1, count - 1)
        for index in range(count):
            sizes[index] = sizes[first + int(index * step + 0.5)]
    sizes[count] = known
    return sizes[: count + 1], on_all_values


@kernel
def count_tables(
    values: np.ndarray, orders: np.ndarray, nominal: np.ndarray, labels: np.ndarray, classes: int, parts: int
) -> CountTables:
    """Count `labels` (n, draws) along each column of `values`, whose argsort is `orders`.

    With two classes a row may have several `parts`, and its label is how many of them belong to the second.
    """
    draws = labels.shape[1]
    places = [_cut_sizes(values[column], orders[column], nominal[column]) for column in range(len(values))]
    starts = np.zeros(len(values) + 1, np.int64)
    for column in range(len(values)):
        starts[column + 1] = starts[column] + len(places[column][0])
    counts = np.empty((starts[-1], classes, draws), np.int32)
    cuts = np.empty(starts[-1])
    multiway = np.empty(len(values), np.bool_)
    running = np.empty((classes, draws), np.int32)
    for column in range(len(values)):
        sizes, on_all_values = places[column]
        multiway[column] = on_all_values and len(sizes) > 2
        order = orders[column]
        running.fill(0)
        done = 0
        for index in range(len(sizes)):
            place, size = starts[column] + index, sizes[index]
            for row in order[done:size]:
                for label in range(1, classes):
                    for draw in range(draws):
                        own = labels[row, draw]
                        running[label, draw] += own if classes == 2 else np.uint8(own == np.uint8(label))
            done = size
            for draw in range(draws):
                counts[place, 0, draw] = size * parts
            for label in range(1, classes):
                for draw in range(draws):
                    counts[place, label, draw] = running[label, draw]
                    counts[place, 0, draw] -= running[label, draw]
            cuts[place] = np.nan
            if not on_all_values and index < len(sizes) - 1:
                cuts[place] = values[column, order[size - 1]] / 2 + values[column, order[size]] / 2
    return CountTables(counts, starts, multiway, cuts)


@kernel
def widen_envelope(tables: CountTables, slot_of_size: np.ndarray, envelope: np.ndarray) -> None:
    """For two classes: raise `envelope` (sizes, 2, draws) to the most rows of each class left of a cut of that size."""
    counts = tables.counts
    for column in range(len(tables.starts) - 1):
        for place in range(tables.starts[column], tables.starts[column + 1] - 1):
            slot = slot_of_size[counts[place, 0, 0] + counts[place, 1, 0]]
            for label in range(2):
                for draw in range(counts.shape[2]):
                    envelope[slot, label, draw] = max(envelope[slot, label, draw], counts[place, label, draw])


@kernel
def hull_counts(envelope: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(corners, 2, draws): the class counts at the corners of each draw's convex hull, padded with repeats."""
    draws = envelope.shape[2]
    chains = np.empty((2, draws, len(sizes)), np.int32)
    lengths, longest = np.empty((2, draws), np.int64), 0
    for label in range(2):
        for draw in range(draws):
            chain, heights, length = chains[label, draw], envelope[:, label, draw], 0
            for slot in range(len(sizes)):
                while length > 1:
                    first, second = chain[length - 2], chain[length - 1]
                    rise = (heights[second] - heights[first]) * (sizes[slot] - sizes[first])
                    if rise > (heights[slot] - heights[first]) * (sizes[second] - sizes[first]):
                        break
                    length -= 1
                chain[length] = slot
                length += 1
            lengths[label, draw], longest = length, max(longest, length)
    counts = np.empty((2 * longest, 2, draws), np.int32)
    for label in range(2):
        for draw in range(draws):
            for corner in range(longest):
                slot = chains[label, draw, min(corner, lengths[label, draw] - 1)]
                counts[label * longest + corner, label, draw] = envelope[slot, label, draw]
                counts[label * longest + corner, 1 - label, draw] = sizes[slot] - envelope[slot, label, draw]
    return counts
