"""Relief's statistic T: the mean weighted diffs from the rows of each class to their nearest rows of each class."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from costfs_core._base.lanes import tiled
from costfs_core._base.messages import Progress
from costfs_core._base.parallel import even_spans, in_parallel, spans
from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset
from costfs_core.measures.relief.kernels.coarse import QUERIES_AT_ONCE, TILE_ROWS
from costfs_core.measures.relief.kernels.diffs import TILE_COLUMNS, Neighbours, add_weighted_diffs, exact_distances
from costfs_core.measures.relief.kernels.layout import starts_of_copies
from costfs_core.measures.relief.kernels.search import near_rows, weigh
from costfs_core.measures.relief.space import Space, lists_of, rank_totals, untiled
from costfs_core.measures.row_sample import shuffled_sample
from costfs_core.settings import Parameters

MOST_ROWS_QUERIED = 20_000
TASK_PAIRS = 2_000_000  # of a query and a row; any pair may be tied for nearest, and need room in a list
LISTED_AT_ONCE = 400_000

# Lists with distances for weights, and how many rows at the head of each still need their exact one.
Near = tuple[Neighbours, np.ndarray]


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
    search = _Search(space, copies, by_rank, nearest_only)

    totals = times_queried / np.bincount(space.y, times_queried)[space.y]
    sums = np.zeros((len(space.exact.cells), search.classes**2, TILE_COLUMNS))
    for near in _joined(search.near(np.flatnonzero(times_queried).astype(np.uint32), progress)):
        search.by_tiles(add_weighted_diffs, search.settled(near, totals), sums)
    return space.by_feature(untiled(sums, len(dataset.values)).reshape(-1, search.classes, search.classes))


class _Search:
    """The stages of a search among distinct rows, which stand for `copies` each. Work is estimated in nanoseconds."""

    def __init__(self, space: Space, copies: np.ndarray, by_rank: np.ndarray, nearest_only: bool) -> None:
        self.space, self.classes = space, len(space.class_starts) - 1
        self.copies, self.by_rank, self.nearest_only = copies, by_rank, nearest_only

    def near(self, queries: np.ndarray, progress: Progress | None) -> Iterator[Near]:
        rows, columns = len(self.copies), len(self.space.coarse.other_columns)
        a_query = rows * (0.5 + columns / 40) + self.classes * 25 * (len(self.by_rank) + 20)
        (_, size), *_ = even_spans(len(queries), len(queries) * a_query)
        tasks = spans(len(queries), max(QUERIES_AT_ONCE, min(size, TASK_PAIRS // rows)))
        return in_parallel(lambda span: self._near(queries[slice(*span)]), tasks, progress, "Finding neighbours")

    def _near(self, queries: np.ndarray) -> Near:
        space, room = self.space, len(queries) * len(self.copies)
        starts, sizes, doubtful = np.empty((3, len(queries) * self.classes), np.uint32)
        rows, distances = np.empty(room, np.uint32), np.empty(room)
        near = Neighbours(*lists_of(queries, space), starts, sizes, rows, distances)
        fixed = (space.coarse, space.slack, self.copies, space.class_starts, self.by_rank, self.nearest_only)
        to_all = tiled(len(space.coarse.cells) * TILE_ROWS, QUERIES_AT_ONCE, np.int32).reshape(QUERIES_AT_ONCE, -1)
        near_rows(*fixed, queries, near, doubtful, to_all)
        end = starts[-1] + sizes[-1]
        return near._replace(rows=rows[:end].copy(), weights=distances[:end].copy()), doubtful

    def settled(self, near: Near, totals: np.ndarray) -> Neighbours:
        """The neighbours themselves. Each list's weights add up to its query's entry of `totals`."""
        lists, doubtful = near
        some = np.flatnonzero(doubtful)
        pairs = lists._replace(queries=lists.queries[some], starts=lists.starts[some], sizes=doubtful[some])
        for part in self.by_tiles(exact_distances, pairs):
            lists.weights[:] += part
        fixed = (self.copies, self.classes, self.by_rank, self.nearest_only, totals, lists, doubtful)
        tasks = even_spans(len(doubtful) // self.classes, 6 * len(lists.rows) + 20 * int(doubtful.sum()))
        list(in_parallel(lambda span: weigh(*fixed, *span), tasks))
        return lists

    def by_tiles(self, kernel: Callable[..., Any], lists: Neighbours, *sums: np.ndarray) -> list[Any]:
        exact = self.space.exact
        tasks = even_spans(len(exact.cells), 2 * len(exact.cells) * (int(lists.sizes.sum()) + len(lists.sizes)))
        return list(in_parallel(lambda span: kernel(exact, *span, lists, *sums), tasks))


def _joined(found: Iterable[Near]) -> Iterator[Near]:
    """Many queries' lists as one, so that a tile of columns serves them all while it is cached."""
    remaining = iter(found)
    while True:
        parts, listed = [], 0
        for lists, doubtful in remaining:
            parts.append((*lists._replace(starts=lists.starts + listed), doubtful))
            if (listed := listed + len(lists.rows)) >= LISTED_AT_ONCE:
                break
        if not parts:
            return
        *joined, doubtful = map(np.concatenate, zip(*parts, strict=True))
        yield Neighbours(*joined), doubtful
