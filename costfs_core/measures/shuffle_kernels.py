"""Shuffling a column whose blanks stay in place."""

import numpy as np

from costfs_core._base.kernel import lean_kernel


def among_known(order: np.ndarray, known: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """The permutations `order` (draws, rows), changed so that known rows trade places only with each other.

    A known row that drew a known row keeps it. The others share out the known rows drawn by blanks, in the order
    `turns`. If that keeps each set's rows together, no row leaves its set.
    """
    result = np.empty_like(order)
    _trade_among_known(order, known, turns, np.zeros(len(known) + 1, order.dtype), result)
    return result


@lean_kernel
def _trade_among_known(
    order: np.ndarray, known: np.ndarray, turns: np.ndarray, spare: np.ndarray, result: np.ndarray
) -> None:
    for draw in range(len(order)):
        drawn = order[draw]
        count = 0
        for row in turns:
            spare[count] = drawn[row]
            count += known[drawn[row]] & ~known[row]
        count = 0
        for row in turns:
            source, next_spare = drawn[row], spare[count]
            replacement = source if known[source] else next_spare
            result[draw, row] = replacement if known[row] else row
            count += known[row] & ~known[source]


@lean_kernel
def deal(values: np.ndarray, order: np.ndarray, result: np.ndarray) -> None:
    """Fill `result` (tiles of draws, rows, lanes) with what each row holds in each draw; spare lanes get the last."""
    tiles, rows, lanes = result.shape
    for tile in range(tiles):
        for start in range(0, rows, 64):  # in blocks, to transpose within the cache
            for lane in range(lanes):
                drawn = order[min(tile * lanes + lane, len(order) - 1)]
                for row in range(np.uint64(start), np.uint64(min(start + 64, rows))):
                    result[tile, row, lane] = values[np.uint32(drawn[row])]
