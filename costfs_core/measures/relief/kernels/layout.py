"""Copy a table's columns into the orders that other kernels read."""

from typing import Any

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import load, prefetch, store, store_uncached, where
from costfs_core.measures.relief.kernels.coarse import BLANK, TILE_ROWS
from costfs_core.measures.relief.kernels.diffs import TILE_COLUMNS

ROWS_AT_ONCE = 192  # of one tile, they stay in the first-level cache


@step
def _rounded(cells: Any, rounding: np.ndarray, tile: int) -> Any:
    """`rounding` holds each column's steps to a diff of 1, and what is added before rounding down."""
    place = tile * TILE_COLUMNS
    return where(cells != cells, BLANK, min(cells * load(rounding, (0, place)) + load(rounding, (1, place)), BLANK - 1))


@kernel
def lay_out(
    values: np.ndarray,
    features: np.ndarray,
    rows: np.ndarray,
    scaling: np.ndarray,
    rounding: np.ndarray,
    first: int,
    last: int,
    exact: np.ndarray,
    quads: np.ndarray,
) -> None:
    """Fill these tiles of `exact`, and those of them that `quads` has.

    `scaling` holds each column's low and spread, with a spread of 0 for a column that is to be all 0.
    """
    turned = np.empty((ROWS_AT_ONCE, TILE_COLUMNS))
    for tile in range(first, last):
        low, spread = load(scaling, (0, tile * TILE_COLUMNS)), load(scaling, (1, tile * TILE_COLUMNS))
        for start in range(0, len(rows), ROWS_AT_ONCE):
            some = rows[start : start + ROWS_AT_ONCE]
            for lane, feature in enumerate(features[tile * TILE_COLUMNS : (tile + 1) * TILE_COLUMNS]):
                for at in range(np.uint64(len(some))):
                    turned[at, lane] = values[feature, some[at]]
            for row in range(np.uint64(start), np.uint64(start + len(some))):
                # A short table's next tile is fetched meanwhile: its pieces are too small for the cache to foresee.
                coming = features[min((tile + 1) * TILE_COLUMNS + int(row % TILE_COLUMNS), len(features) - 1)]
                prefetch(values, (coming, rows[row // TILE_COLUMNS * TILE_COLUMNS]))
                if tile + 1 < quads.shape[1] and row % 4 == 0:
                    prefetch(quads, (row // 4, tile + 1, 0))
                cells = where(spread == 0, 0, (load(turned, (row - np.uint64(start), 0)) * 0.5 - low) / spread)
                if tile < quads.shape[1]:
                    store(quads, (row // 4, tile, row % 4 * TILE_COLUMNS), _rounded(cells, rounding, tile))
                    store_uncached(exact, (tile, row, 0), cells)
                else:
                    store(exact, (tile, row, 0), cells)


@kernel
def coarsen(exact: np.ndarray, rounding: np.ndarray, first: int, last: int, coarse: np.ndarray) -> None:
    """Fill the columns of `coarse` that these tiles of `exact` hold."""
    steps = np.empty(TILE_COLUMNS, np.uint16)
    for tile in range(first, last):
        for row in range(exact.shape[1]):
            store(steps, (0,), _rounded(load(exact, (tile, row, 0)), rounding, tile))
            for lane in range(TILE_COLUMNS):
                coarse[row // TILE_ROWS, tile * TILE_COLUMNS + lane, row % TILE_ROWS] = steps[lane]


@kernel
def starts_of_copies(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether each row of `values` (a, n) differs from the row before it."""
    differs = np.ones(len(y), np.bool_)
    for row in range(1, len(y)):
        differs[row] = y[row] != y[row - 1]
        column = 0
        while column < len(values) and not differs[row]:
            own, before = values[column, row], values[column, row - 1]
            differs[row] = own != before and not (np.isnan(own) and np.isnan(before))
            column += 1
    return differs
