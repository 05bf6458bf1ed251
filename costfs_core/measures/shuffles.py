"""The shuffles behind R_max. Every column takes the same ones, so correlated columns move together."""

import numpy as np

from costfs_core.kernels import shuffles as kernels
from costfs_core.messages import InputError
from costfs_core.seeding import stream

MOST_SHUFFLED_ROWS = 400_000_000  # rows × shuffles


def permutations(rows: int, shuffles: int, seed: int) -> np.ndarray:
    """(1 + shuffles, rows) int32: the row that each row takes its place from. The first moves nothing."""
    if rows * shuffles > MOST_SHUFFLED_ROWS:
        most = MOST_SHUFFLED_ROWS // rows
        raise InputError(f"{shuffles:,} shuffles of {rows:,} rows take too much memory. Ask for at most {most:,}.")
    order = np.tile(np.arange(rows, dtype=np.int32), (1 + shuffles, 1))
    stream(seed, "shuffles").permuted(order[1:], axis=1, out=order[1:])
    return order


def among_known(order: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`permutations` for a column with blanks: known rows trade places with each other, and blanks stay."""
    return order if known.all() else kernels.among_known(order, known)


def dealt(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """(rows, draws): what each row holds in each draw. Draws come last, so that loops over them vectorise."""
    result = np.empty((1, *order.shape[::-1]), values.dtype)
    kernels.deal(values, order, result)
    return result[0]
