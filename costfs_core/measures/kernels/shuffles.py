"""Shuffling a column whose blanks stay in place."""

import numpy as np

from costfs_core.measures.kernels import kernel


@kernel
def among_known(order: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The permutations `order` (draws, rows), changed so that known rows trade places only with each other.

    A known row that drew a known row keeps it. The others share out, in turn, the known rows drawn by blanks.
    """
    result = np.empty_like(order)
    spare = np.zeros(len(known) + 1, order.dtype)
    for draw in range(len(order)):
        drawn = order[draw]
        count = 0
        for row in range(len(known)):
            spare[count] = drawn[row]
            count += known[drawn[row]] & ~known[row]
        count = 0
        for row in range(len(known)):
            source, next_spare = drawn[row], spare[count]
            replacement = source if known[source] else next_spare
            result[draw, row] = replacement if known[row] else row
            count += known[row] & ~known[source]
    return result


@kernel
def dealt(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """(rows, draws): what each row holds in each draw. Draws come last, so that loops over them vectorise."""
    draws, rows = order.shape
    result = np.empty((rows, draws), values.dtype)
    for start in range(0, rows, 64):  # in blocks, to transpose within the cache
        for draw in range(draws):
            for row in range(start, min(start + 64, rows)):
                result[row, draw] = values[np.uint32(order[draw, row])]
    return result
