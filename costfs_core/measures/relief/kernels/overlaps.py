"""Coarse distances between all the rows of a short table, each found once for both of its rows.

Two rows' overlap is Σ min(x, y) over the plain columns. Their distance is both own overlaps, less twice the common one.
"""

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import added, load, load_four_times, pair_sums, store, zeros
from costfs_core.measures.relief.kernels.diffs import TILE_COLUMNS

QUAD = 4 * TILE_COLUMNS  # cells of four rows in one tile
CELLS_AT_ONCE = 192 * QUAD  # of four rows, they stay in the first-level cache


@step
def _add_eight_tiles(quads: np.ndarray, own: int, other: int, start: int, parts: np.ndarray) -> None:
    first = second = third = fourth = zeros(quads)
    for tile in range(8):
        at = start + tile * QUAD
        others = load(quads, (other, at))
        first += min(others, load_four_times(quads, (own, at)))
        second += min(others, load_four_times(quads, (own, at + TILE_COLUMNS)))
        third += min(others, load_four_times(quads, (own, at + 2 * TILE_COLUMNS)))
        fourth += min(others, load_four_times(quads, (own, at + 3 * TILE_COLUMNS)))
    store(parts, (0, 0, 0), added(parts, (0, 0, 0), pair_sums(first)))
    store(parts, (1, 0, 0), added(parts, (1, 0, 0), pair_sums(second)))
    store(parts, (2, 0, 0), added(parts, (2, 0, 0), pair_sums(third)))
    store(parts, (3, 0, 0), added(parts, (3, 0, 0), pair_sums(fourth)))


@kernel
def fill_overlaps(quads: np.ndarray, result: np.ndarray, fours: tuple[int, int]) -> None:
    """Between the rows of these `fours` and all later rows. `result` holds zeros so far.

    `quads` is (fours of rows, tiles of columns in whole eights × `QUAD`) uint16.
    """
    parts = np.empty((4, 4, TILE_COLUMNS // 2), np.int32)
    for start in range(0, quads.shape[1], CELLS_AT_ONCE):
        for own in range(*fours):
            for other in range(own, len(quads)):
                for query in range(4):
                    store(parts, (query, 0, 0), zeros(parts))
                for at in range(start, min(start + CELLS_AT_ONCE, quads.shape[1]), 8 * QUAD):
                    _add_eight_tiles(quads, own, other, at, parts)
                for query in range(4):
                    for row in range(4):
                        overlap = np.int32(0)
                        for part in range(TILE_COLUMNS // 2):
                            overlap += parts[query, row, part]
                        result[4 * own + query, 4 * other + row] += overlap
    for query in range(4 * fours[0], 4 * fours[1]):
        for later in range(query, len(result)):
            result[later, query] = result[query, later]
