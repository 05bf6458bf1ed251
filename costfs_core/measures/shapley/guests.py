"""What every column adds to each of a few coalitions, where rows are few enough to compare every two."""

from itertools import product
from math import ceil

import numpy as np

from costfs_core._base.lanes import tiled
from costfs_core._base.messages import Progress
from costfs_core._base.parallel import in_parallel, spans
from costfs_core.measures.shapley.coalitions import Plan
from costfs_core.measures.shapley.kernels.coalition_guests import GUESTS, guest_worths

GUEST_SIZES = range(2, 6)  # of the largest coalition. More columns would make a distance's steps too coarse
PAIR_NANOSECONDS = 1.1  # for two rows, one coalition and one tile of columns
PIECE_NANOSECONDS = 10_000_000
TILES_AT_ONCE = 16


def guest_nanoseconds(features: int, coalitions: int, rows: int) -> float:
    return ceil((features + 1) / GUESTS) * coalitions * rows**2 * PAIR_NANOSECONDS


def guest_gains(
    cells: np.ndarray, plan: Plan, y: np.ndarray, row_weights: np.ndarray, progress: Progress | None
) -> np.ndarray:
    """(features, coalitions of the pool), with one neighbour. The rows are grouped by class."""
    features, _, rows = cells.shape
    # A constant column comes last. As a guest it gives a coalition's own worth, and as a member it fills a small one.
    tiles = ceil((features + 1) / GUESTS)
    guests = np.zeros((tiles, GUESTS, 2, rows))
    columns = guests.reshape(-1, 2, rows)
    columns[:features] = cells
    size = len(plan.taken) - 1
    used, pool = np.unique([each + (features,) * (size - len(each)) for each in plan.pool], return_inverse=True)
    edges = np.flatnonzero(np.diff(y, prepend=-1, append=-1))
    class_rows = np.column_stack([edges[:-1], edges[1:]]).repeat(np.diff(edges), axis=0)
    shared = columns[used], pool.reshape(-1, size), class_rows, row_weights

    def score(piece: tuple[tuple[int, int], tuple[int, int]]) -> np.ndarray:
        own = guests[slice(*piece[0])].transpose(0, 2, 3, 1).copy()
        return guest_worths(own, *shared, *piece[1], tiled(GUESTS, rows, np.uint32)[0])

    # The pieces do not depend on the number of threads, so neither does the rounding of their sum.
    length = guest_nanoseconds(min(features, TILES_AT_ONCE * GUESTS - 1), len(plan.pool), rows)
    cuts = max(ceil(length / PIECE_NANOSECONDS), 2 if tiles <= TILES_AT_ONCE else 1)
    pieces = list(product(spans(tiles, TILES_AT_ONCE), spans(rows, ceil(rows / cuts))))
    worths = np.zeros((tiles, len(plan.pool), GUESTS))
    for (own, _), part in zip(pieces, in_parallel(score, pieces, progress, "Trying coalitions"), strict=True):
        worths[slice(*own)] += part
    worths = worths.transpose(0, 2, 1).reshape(tiles * GUESTS, -1)
    return worths[:features] - worths[features]
