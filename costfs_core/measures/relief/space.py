"""Rows laid out for Relief's kernels."""

from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from costfs_core._base.lanes import tiled
from costfs_core._base.messages import Progress, standing_at
from costfs_core._base.parallel import even_spans, in_parallel, spans
from costfs_core.data.dataset import Dataset
from costfs_core.measures.distance import diffs_to_blank, scaled_columns, scaling
from costfs_core.measures.relief.kernels.coarse import BLANK, FAR, MOST_STEPS, Coarse
from costfs_core.measures.relief.kernels.diffs import TILE_COLUMNS, Exact
from costfs_core.measures.relief.kernels.layout import coarsen, lay_out
from costfs_core.measures.relief.kernels.overlaps import fill_overlaps

CELLS_AT_ONCE = 50_000
MOST_ROWS_A_COLUMN = 4  # up to here, the overlaps of all rows take no more memory than two copies of the table
CATEGORICAL, WITH_BLANKS = 1, 2  # kinds of column; a plain one is 0


class Space:
    """These `rows` of a dataset, still grouped by class. Ranges and blanks are judged on all its rows.

    Only a space made `by_column` can give distances in some of the columns.
    """

    def __init__(self, dataset: Dataset, rows: np.ndarray, progress: Progress | None, *, by_column: bool) -> None:
        self.y = dataset.y[rows]
        self.class_starts = np.searchsorted(self.y, np.arange(len(dataset.classes) + 1))
        low, high = dataset.extremes
        categorical = dataset.nominal & (high > low + 1)  # two categories already differ like two numbers
        kinds = np.where(dataset.has_blanks & dataset.varies, WITH_BLANKS, categorical).astype(np.uint8)
        self.features = np.argsort(kinds, kind="stable")  # the dataset's feature in each column here
        self.kinds = kinds[self.features]
        width = len(kinds)
        steps = min(MOST_STEPS, (FAR - 1) // width)
        # Each column is rounded at its own random offset, so the errors of a distance cancel: by Hoeffding's bound
        # they add up to 4.5·√a steps once in 10¹⁷. Categories so many that their codes collide can add a whole diff.
        offsets = _random_offsets(width)
        error = min(width, 4.5 * width**0.5) + steps * np.count_nonzero(categorical & (high >= BLANK))
        self.slack = 2 * (1 + int(error))

        plain, without_blanks = np.searchsorted(self.kinds, [CATEGORICAL, WITH_BLANKS]).tolist()
        plain_tiles = plain // TILE_COLUMNS if plain < width else -(-width // TILE_COLUMNS)
        paired = plain_tiles if len(rows) <= MOST_ROWS_A_COLUMN * plain else 0
        low, spread = scaling(dataset)
        scales = [low, spread * dataset.varies, np.where(categorical, 1, steps), offsets]
        cells, in_steps, quads = _laid_out(
            dataset.values, self.features, rows, scales, paired, 0 if by_column else paired
        )

        to_blank, steps_to_blank = cells[:0], in_steps[:, :0]
        if without_blanks < width:
            last = self.features[without_blanks // TILE_COLUMNS * TILE_COLUMNS :]
            diffs = _diffs_to_blank(dataset, last, kinds[last] == WITH_BLANKS)
            unscaled = [*(np.full(len(last), each) for each in (0, 0.5, steps)), offsets[last]]
            to_blank, steps_to_blank, _ = _laid_out(diffs, np.arange(len(last)), rows, unscaled, 0, 0)

        self.exact = Exact(cells, to_blank, plain_tiles)
        found = _all_overlaps(quads, progress)
        own = found.diagonal()[: len(rows)].copy()
        others = np.arange(paired * TILE_COLUMNS, width, dtype=np.uint32)
        self.coarse = Coarse(in_steps, steps_to_blank, steps, plain, categorical[self.features], found, own, others)

    def by_feature(self, by_column: np.ndarray) -> np.ndarray:
        """Put the first axis back in the dataset's order."""
        return by_column.take(np.argsort(self.features, kind="stable"), axis=0)


def lists_of(queries: np.ndarray, space: Space) -> tuple[np.ndarray, np.ndarray]:
    """The first two parts of `Neighbours`, with a list for each query and class."""
    classes = len(space.class_starts) - 1
    return queries.repeat(classes), (space.y[queries, None] * classes + np.arange(classes)).ravel().astype(np.uint32)


def untiled(tiles: np.ndarray, count: int) -> np.ndarray:
    """(count, along) from (tiles, along, lanes)."""
    return tiles.swapaxes(1, 2).reshape(-1, tiles.shape[1])[:count]


@lru_cache(1)
def _random_offsets(count: int) -> np.ndarray:
    return np.random.default_rng(0).random(count)


def _diffs_to_blank(dataset: Dataset, features: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """(features, n), and 0 where not `wanted`. Two values are counted as categories are, which spares a sort."""
    low, high = dataset.extremes
    counted = (dataset.nominal | (dataset.is_whole & (high == low + 1)))[features]
    diffs = np.zeros((len(features), len(dataset.y)))
    for nominal in (False, True):
        places = np.flatnonzero(wanted & (counted == nominal))
        for some in (places[slice(*span)] for span in spans(len(places), CELLS_AT_ONCE // len(dataset.y))):
            diffs[some] = diffs_to_blank(scaled_columns(dataset, features[some]), nominal)
    return diffs


def _laid_out(
    values: np.ndarray, features: np.ndarray, rows: np.ndarray, scales: list[np.ndarray], paired: int, first_coarse: int
) -> tuple[np.ndarray, ...]:
    """The exact cells, the coarse ones from the tile `first_coarse` on, and the first `paired` tiles as quads."""
    exact = tiled(len(features), len(rows), np.float64)
    coarse = tiled(len(rows), len(exact) * TILE_COLUMNS, np.uint16)
    quads = tiled(len(rows) * TILE_COLUMNS, -(-paired // 8) * 8, np.uint16)
    by_column = np.zeros((4, len(exact) * TILE_COLUMNS))
    by_column[:, : len(features)] = [each[features] for each in scales]
    positions = rows.astype(np.uint32)

    def fill(span: tuple[int, int]) -> None:
        lay_out(values, features, positions, by_column[:2], by_column[2:], *span, exact, quads)
        if first_coarse < span[1]:
            coarsen(exact, by_column[2:], max(span[0], first_coarse), span[1], coarse)

    list(in_parallel(fill, even_spans(len(exact), 2 * exact.size)))
    quads[:, paired:] = 0
    return exact, coarse, quads


def _all_overlaps(quads: np.ndarray, progress: Progress | None) -> np.ndarray:
    fours = len(quads) if quads.size else 0
    result = np.zeros((4 * fours, 4 * fours), np.int32)
    # Early rows have more partners, so the tasks are equal parts of a triangle.
    starts = {fours - round((fours**2 - start) ** 0.5) for start, _ in even_spans(fours**2, fours * quads.size / 40)}
    fill = partial(fill_overlaps, quads.reshape(len(quads), -1), result)
    list(in_parallel(fill, [*pairwise(sorted({*starts, fours}))], standing_at(progress, 0, "Measuring distances")))
    return result


def rank_totals(neighbors: int, sigma: float | None) -> np.ndarray:
    """The total weight of the first 0, 1, … `neighbors` ranks."""
    weights = np.ones(neighbors) if sigma is None else np.exp(-((np.arange(neighbors) / sigma) ** 2))
    return np.concatenate([[0], weights.cumsum()])
