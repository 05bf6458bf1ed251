"""The shuffles behind R_max. Every column takes the same ones, so correlated columns move together."""

import numpy as np

from costfs_core.seeding import stream


def permutations(rows: int, shuffles: int, seed: int) -> np.ndarray:
    """(1 + shuffles, rows) int32: the row that each row takes its place from. The first moves nothing."""
    order = np.tile(np.arange(rows, dtype=np.int32), (1 + shuffles, 1))
    stream(seed, "shuffles").permuted(order[1:], axis=1, out=order[1:])
    return order


def among_known(order: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`permutations` for a column with blanks: known rows trade places with each other, and blanks stay.

    A known row that drew another known row keeps it. The others share out, in order, the known rows drawn by blanks.
    """
    if known.all():
        return order
    drew_known = known[order]
    result = np.where(known, order, order[0])
    result[known & ~drew_known] = order[~known & drew_known]
    return result
