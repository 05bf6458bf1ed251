"""Coarse distances: 13 bits to a cell, and 64 rows at a time."""

from typing import Any, NamedTuple

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import LANE_BYTES, added, cast, load, store, where, zeros

MOST_STEPS = 8191  # to a diff of 1; eight of them add up within 16 bits
FAR = 2**30  # beyond every distance
BLANK = 65535
TILE_ROWS = LANE_BYTES // 2
QUERIES_AT_ONCE = 16
COLUMNS_AT_ONCE = 64  # of one tile, they stay in the first-level cache across queries
# Typed, since numba would compile a kernel again for a literal.
ADD, EIGHT = np.int64(1), np.int64(8)


class Coarse(NamedTuple):
    """Columns in whole steps. The plain ones come first: numbers or two values, and no blanks."""

    cells: np.ndarray  # (tiles of rows, a in whole 16s, 64) uint16
    to_blank: np.ndarray  # like `cells`, for the last columns, among them all that have blanks
    steps: int  # to a diff of 1
    plain: int
    categorical: np.ndarray  # (a,)
    overlaps: np.ndarray  # (n in whole fours, the same) int32 in a short table's plain tiles of columns, or else empty
    own_overlaps: np.ndarray  # their diagonal
    other_columns: np.ndarray  # the rest, as uint32, which numba indexes by without a check of the sign


@step
def _up_to_eight(cells: np.ndarray, tile: int, columns: np.ndarray, start: int, count: int, query: int | None) -> Any:
    sums = zeros(cells)
    for at in range(count):
        column = columns[np.uint64(start + at)]
        others = load(cells, (tile, column, 0))
        sums += others if query is None else min(others, cells[query // TILE_ROWS, column, query % TILE_ROWS])
    return cast(sums, np.int32)


@step
def _capped_sums(cells: np.ndarray, tile: int, columns: np.ndarray, query: int | None) -> Any:
    """For each row of a tile, the sum of its cells in `columns`, none counting for more than the query's."""
    odd = len(columns) % 8
    sums = _up_to_eight(cells, tile, columns, len(columns) - odd, odd, query)
    for start in range(0, len(columns) - odd, 8):
        sums += _up_to_eight(cells, tile, columns, start, EIGHT, query)
    return sums


@step
def _other_diffs(coarse: Coarse, tile: int, columns: np.ndarray, query: int) -> Any:
    """For each row of a tile, the sum of its diffs to the query in columns that are not plain."""
    cells, to_blank = coarse.cells, coarse.to_blank
    without_blanks = cells.shape[1] - to_blank.shape[1]
    sums = cast(zeros(cells), np.int32)
    for start in range(0, len(columns), 8):
        eight = zeros(cells)
        for at in range(np.uint64(start), np.uint64(min(start + 8, len(columns)))):
            column = columns[at]
            own, others = cells[query // TILE_ROWS, column, query % TILE_ROWS], load(cells, (tile, column, 0))
            if own == BLANK:
                apart = load(to_blank, (tile, column - without_blanks, 0))
            elif coarse.categorical[column]:
                apart = where(others == own, 0, zeros(cells) + coarse.steps)
            else:
                apart = others + own - min(others, own) * 2
            if own != BLANK and column >= without_blanks:
                own_to_blank = to_blank[query // TILE_ROWS, column - without_blanks, query % TILE_ROWS]
                apart = where(others == BLANK, own_to_blank, apart)
            eight += apart
        sums += cast(eight, np.int32)
    return sums


@kernel
def add_distances(coarse: Coarse, columns: np.ndarray, queries: np.ndarray, sign: int, distances: np.ndarray) -> None:
    """Add `sign` times the diffs in `columns` (ascending) to `distances` (queries, padded n) int32."""
    cells = coarse.cells
    in_tile, own_totals = np.empty(TILE_ROWS, np.int32), np.empty(len(queries), np.int32)
    for start in range(0, len(columns), COLUMNS_AT_ONCE):
        some = columns[start : start + COLUMNS_AT_ONCE]
        count = len(some)
        while count and some[count - 1] >= coarse.plain:
            count -= 1
        plain, others = some[:count], some[count:]
        for index in range(len(queries)):
            if index == 0 or queries[index] // TILE_ROWS != queries[index - 1] // TILE_ROWS:
                store(in_tile, (0,), _capped_sums(cells, queries[index] // TILE_ROWS, plain, None))
            own_totals[index] = in_tile[queries[index] % TILE_ROWS]
        for tile in range(len(cells)):
            # |x − q| = x + q − 2·min(x, q), which leaves two operations for each pair of cells.
            totals = _capped_sums(cells, tile, plain, None)
            for index in range(len(queries)):
                apart = totals + own_totals[index] - _capped_sums(cells, tile, plain, queries[index]) * 2
                if len(others):
                    apart += _other_diffs(coarse, tile, others, queries[index])
                place = (index, tile * TILE_ROWS)
                store(distances, place, added(distances, place, apart * sign))


@kernel
def fill_distances(coarse: Coarse, queries: np.ndarray, distances: np.ndarray) -> None:
    """Put the distances in all columns from `queries` to every row into the first rows of `distances`."""
    own = coarse.own_overlaps
    for index, query in enumerate(queries):
        for row in range(len(own)):
            distances[index, row] = own[query] + own[row] - 2 * coarse.overlaps[query, row]
        for row in range(len(own), distances.shape[1]):
            distances[index, np.uint64(row)] = 0
    add_distances(coarse, coarse.other_columns, queries, ADD, distances)
