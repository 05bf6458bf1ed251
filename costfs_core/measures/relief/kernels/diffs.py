"""Exact diffs between listed pairs of rows, a tile of columns at a time, so that a short table's tile stays cached."""

from typing import Any, NamedTuple

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import LANE_BYTES, added, load, prefetch, store, total, zeros
from costfs_core.measures.distance_kernels import diff, known_diff

TILE_COLUMNS = LANE_BYTES // 8


class Exact(NamedTuple):
    """Scaled columns. Tiles that are all plain come first, then those with categories, then those with blanks."""

    cells: np.ndarray  # (tiles of columns, n, lanes)
    to_blank: np.ndarray  # like `cells`, for the last tiles
    plain: int


class Neighbours(NamedTuple):
    """Lists of weighted rows. Each belongs to a query, and to a slot: query's class × c + neighbours' class."""

    queries: np.ndarray  # (lists,) uint32
    slots: np.ndarray  # (lists,) uint32
    starts: np.ndarray  # (lists,) uint32, where each begins in `rows` and `weights`
    sizes: np.ndarray  # (lists,) uint32
    rows: np.ndarray
    weights: np.ndarray


@step
def tile_diffs(exact: Exact, tile: int, query: int, row: int) -> Any:
    own, other = load(exact.cells, (tile, query, 0)), load(exact.cells, (tile, row, 0))
    with_blanks = tile + len(exact.to_blank) - len(exact.cells)
    if tile < exact.plain:
        return abs(own - other)
    if with_blanks < 0:
        return known_diff(own, other)
    return diff(own, other, load(exact.to_blank, (with_blanks, query, 0)), load(exact.to_blank, (with_blanks, row, 0)))


@step
def add_exact_distances(exact: Exact, near: Neighbours, counts: np.ndarray, lists: np.ndarray) -> None:
    """Add its distance from the query to the weight of each of the first `counts` rows, in these of the lists."""
    queries, _, starts, _, rows, distances = near
    tiles = len(exact.cells)
    for tile in range(tiles):
        for each in lists:
            query = queries[each]
            prefetch(exact.cells, (min(tile + 2, tiles - 1), query, 0))
            for at in range(starts[each], starts[each] + counts[each]):
                prefetch(exact.cells, (min(tile + 2, tiles - 1), rows[at], 0))
                distances[at] += total(tile_diffs(exact, tile, query, rows[at]))


@kernel
def add_weighted_diffs(exact: Exact, neighbours: Neighbours, sums: np.ndarray, tiles: tuple[int, int]) -> None:
    """Add each list's weighted diffs in these tiles to its slot of `sums` (tiles, slots, lanes)."""
    queries, slots, starts, sizes, rows, weights = neighbours
    first, last = tiles
    for tile in range(first, last):
        for each in range(len(queries)):
            query, weighted = queries[each], zeros(exact.cells)
            prefetch(exact.cells, (min(tile + 1, last - 1), query, 0))
            for at in range(starts[each], starts[each] + sizes[each]):
                weighted += tile_diffs(exact, tile, query, rows[at]) * weights[at]
            place = (tile, slots[each], 0)
            store(sums, place, added(sums, place, weighted))
