"""Relief's statistic T: the mean weighted diffs from the rows of each class to their nearest rows of each class."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from costfs_core._base.lanes import tiled
from costfs_core._base.messages import Progress
from costfs_core._base.parallel import even_spans, in_parallel, spans
from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset
from costfs_core.measures.relief.kernels.coarse import QUERIES_AT_ONCE, TILE_ROWS
from costfs_core.measures.relief.kernels.diffs import TILE_COLUMNS, Neighbours, add_weighted_diffs
from costfs_core.measures.relief.kernels.layout import starts_of_copies
from costfs_core.measures.relief.kernels.search import Request, find_neighbours
from costfs_core.measures.relief.space import Space, lists_of, rank_totals, untiled
from costfs_core.measures.row_sample import shuffled_sample
from costfs_core.settings import Parameters

MOST_ROWS_QUERIED = 20_000
TASK_PAIRS = 2_000_000  # of a query and a row; any pair may be tied for nearest, and need room in a list
LISTED_AT_ONCE = 400_000


def mean_diffs(dataset: Dataset, parameters: Parameters, nearest_only: bool, progress: Progress | None) -> np.ndarray:
    """(a, c, c). With `nearest_only`, a row has one hit, and one miss of whichever class."""
    is_first = starts_of_copies(dataset.values, dataset.y)  # canonical order puts copies side by side
    distinct = is_first.cumsum() - 1
    times_queried = copies = np.bincount(distinct)
    if len(dataset.y) > MOST_ROWS_QUERIED:
        sample = shuffled_sample(dataset.y, MOST_ROWS_QUERIED, stream(parameters.seed, "queries"))
        times_queried = np.bincount(distinct[sample], minlength=len(copies))
    space = Space(dataset, np.flatnonzero(is_first), progress, by_column=False)
    by_rank = rank_totals(1 if nearest_only else min(parameters.neighbors, len(dataset.y)), parameters.sigma)
    totals = times_queried / np.bincount(space.y, times_queried)[space.y]
    request = Request(space.class_starts, copies, totals, by_rank, nearest_only, space.slack)
    queries = np.flatnonzero(times_queried).astype(np.uint32)
    tasks = _tasks(queries, space, request)
    found = in_parallel(partial(_neighbours, space, request), tasks, progress, "Finding neighbours")

    classes, tiles = len(dataset.classes), len(space.exact.cells)
    sums = np.zeros((tiles, classes**2, TILE_COLUMNS))
    for lists in _joined(found):
        add = partial(add_weighted_diffs, space.exact, lists, sums)
        list(in_parallel(add, even_spans(tiles, 2 * tiles * (len(lists.rows) + len(lists.sizes)))))
    return space.by_feature(untiled(sums, len(dataset.values)).reshape(-1, classes, classes))


def _tasks(queries: np.ndarray, space: Space, request: Request) -> list[np.ndarray]:
    rows, listed = len(space.y), (len(space.class_starts) - 1) * (len(request.by_rank) + 20)
    nanoseconds = rows * (0.5 + len(space.coarse.other_columns) / 40) + listed * (25 + len(space.exact.cells) / 20)
    (_, size), *_ = even_spans(len(queries), len(queries) * nanoseconds)
    return [queries[slice(*span)] for span in spans(len(queries), max(QUERIES_AT_ONCE, min(size, TASK_PAIRS // rows)))]


def _neighbours(space: Space, request: Request, queries: np.ndarray) -> Neighbours:
    room = len(queries) * len(space.y)
    starts, sizes = np.empty((2, len(queries) * (len(space.class_starts) - 1)), np.uint32)
    near = Neighbours(*lists_of(queries, space), starts, sizes, np.empty(room, np.uint32), np.empty(room))
    to_all = tiled(len(space.coarse.cells) * TILE_ROWS, QUERIES_AT_ONCE, np.int32).reshape(QUERIES_AT_ONCE, -1)
    find_neighbours(space.coarse, space.exact, request, queries, near, to_all)
    end = starts[-1] + sizes[-1]
    return near._replace(rows=near.rows[:end].copy(), weights=near.weights[:end].copy())


def _joined(found: Iterable[Neighbours]) -> Iterator[Neighbours]:
    """Many queries' lists as one, so that a tile of columns serves them all while it is cached."""
    remaining = iter(found)
    while True:
        parts, listed = [], 0
        for lists in remaining:
            parts.append(lists._replace(starts=lists.starts + listed))
            if (listed := listed + len(lists.rows)) >= LISTED_AT_ONCE:
                break
        if not parts:
            return
        yield Neighbours(*map(np.concatenate, zip(*parts, strict=True)))
