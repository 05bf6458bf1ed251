"""Coarse distances between all the rows of a short table, each found once for both of its rows.

Two rows' overlap is Σ min(x, y) over the plain columns. Their distance is both own overlaps, less twice the common one.
"""

import numpy as np

from costfs_core._base.kernel import kernel
from costfs_core._base.lanes import load, load_four_times, pair_sums, store, zeros
from costfs_core.measures.relief.kernels.diffs import TILE_COLUMNS

TILES_AT_ONCE = 64


@kernel
def overlaps(quads: np.ndarray, first: int, last: int) -> np.ndarray:
    """From each of these rows to the rows from `first` on, which is a multiple of 4.

    `quads` is (fours of rows, tiles of columns in whole eights, 4 × 16) uint16.
    """
    result = np.zeros((last - first, 4 * len(quads) - first), np.int32)
    parts = np.empty((4, TILE_COLUMNS // 2), np.int32)
    for start in range(0, quads.shape[1], TILES_AT_ONCE):
        for quad in range(first // 4, len(quads)):
            for query in range(first, min(last, 4 * quad + 4)):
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
                    result[query - first, 4 * quad + row - first] += overlap
    for query in range(last - first):
        for earlier in range(query):
            result[query, earlier] = result[earlier, query]
    return result
