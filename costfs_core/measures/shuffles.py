"""The shuffles behind R_max. Every column takes the same ones, so correlated columns move together."""

import numpy as np

from costfs_core.measures.kernels import shuffles as kernels
from costfs_core.seeding import stream


def permutations(rows: int, shuffles: int, seed: int) -> np.ndarray:
    """(1 + shuffles, rows) int32: the row that each row takes its place from. The first moves nothing."""
    order = np.tile(np.arange(rows, dtype=np.int32), (1 + shuffles, 1))
    stream(seed, "shuffles").permuted(order[1:], axis=1, out=order[1:])
    return order


def among_known(order: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`permutations` for a column with blanks: known rows trade places with each other, and blanks stay."""
    return order if known.all() else kernels.among_known(order, known)
