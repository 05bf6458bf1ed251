"""Coarse distances between all the rows of a short table, each found once for both of its rows.

Two rows' overlap is Σ min(x, y) over the plain columns. Their distance is both own overlaps, less twice the common one.
"""

import numpy as np

from costfs_core._base.kernel import kernel
from costfs_core._base.lanes import load, load_four_times, pair_sums, store, zeros
from costfs_core.measures.relief.kernels.diffs import TILE_COLUMNS

ROWS_AT_ONCE, TILES_AT_ONCE = 16, 128


@kernel
def fill_overlaps(quads: np.ndarray, result: np.ndarray, rows: tuple[int, int]) -> None:
    """Between each of these `rows`, which are whole fours, and every later row. `result` holds zeros so far.

    `quads` is (fours of rows, tiles of columns in whole eights, 4 × 16) uint16.
    """
    parts = np.empty((4, TILE_COLUMNS // 2), np.int32)
    for start in range(0, quads.shape[1], TILES_AT_ONCE):
        for first in range(rows[0], rows[1], ROWS_AT_ONCE):
            for quad in range(first // 4, len(quads)):
                for query in range(first, min(first + ROWS_AT_ONCE, rows[1], 4 * quad + 4)):
                    sums = pair_sums(zeros(quads))
                    for tile in range(start, min(start + TILES_AT_ONCE, quads.shape[1]), 8):
                        eight = zeros(quads)
                        for each in range(8):
                            own = load_four_times(quads, (query // 4, tile + each, query % 4 * TILE_COLUMNS))
                            eight += min(load(quads, (quad, tile + each, 0)), own)
                        sums += pair_sums(eight)
                    store(parts, (0, 0), sums)
                    for row in range(4):
                        overlap = np.int32(0)
                        for part in range(TILE_COLUMNS // 2):
                            overlap += parts[row, part]
                        result[query, 4 * quad + row] += overlap
    for query in range(*rows):
        for later in range(query, len(result)):
            result[later, query] = result[query, later]
