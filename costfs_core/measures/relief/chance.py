"""The two shuffle tests behind Relief's R_max. Each gives T for the data as they are, and then for every shuffle."""

from functools import partial
from operator import call

import numpy as np

from costfs_core._base.lanes import LANE_BYTES, tiled
from costfs_core._base.messages import Progress, part_of
from costfs_core._base.parallel import THREADS, in_parallel, spans
from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset
from costfs_core.measures.relief.dependence import Dependence
from costfs_core.measures.relief.kernels import shuffles as kernels
from costfs_core.measures.relief.kernels.diffs import TILE_COLUMNS, Exact, Neighbours, add_weighted_diffs
from costfs_core.measures.relief.space import WITH_BLANKS, Space, lists_of, rank_totals, untiled
from costfs_core.measures.row_sample import shuffled_sample
from costfs_core.measures.shuffle_kernels import deal
from costfs_core.measures.shuffles import Shuffles
from costfs_core.settings import Parameters

# A test is valid on any neighbours that treat real and shuffled data alike. These bounds only cost it some power.
MOST_ROWS = 50_000
MOST_QUERIES = 4_000
MOST_GROUPS = 64
MOST_NEIGHBORS = 200
DEEPEST_POOL = 8_192
WEIGHT_KEPT = 0.995

MIRRORED_Z = 2.0
TILE_DRAWS = LANE_BYTES // 4
GRAPH_BYTES = 128 << 20
TENSOR_CELLS = 100_000_000


class ShuffleTests:
    """Both tests return (a, 1 + B, k) float32: each flattened T times `projection` (c², k)."""

    def __init__(
        self,
        dataset: Dataset,
        parameters: Parameters,
        nearest_only: bool,
        projection: np.ndarray,
        progress: Progress | None,
    ) -> None:
        self.dataset, self.nearest_only, self.projection = dataset, nearest_only, projection
        # In random order within each class, so that no column decides between tied neighbours.
        self.rows = shuffled_sample(dataset.y, MOST_ROWS, stream(parameters.seed, "chance rows"))
        self.space = Space(dataset, self.rows, progress, by_column=True)
        self.shuffles = Shuffles(len(self.rows), parameters.shuffles, parameters.seed)
        self.draws = 1 + parameters.shuffles
        self.random = stream(parameters.seed, "chance queries")
        totals = rank_totals(1 if nearest_only else min(parameters.neighbors, MOST_NEIGHBORS), parameters.sigma)
        self.by_rank = totals[: np.searchsorted(totals, WEIGHT_KEPT * totals[-1]) + 1]
        self.result = np.empty((len(dataset.features), self.draws, projection.shape[1]), dtype=np.float32)

    def column_shuffled(self, best_first: np.ndarray, progress: Progress | None) -> np.ndarray:
        """Score each column and its shuffled copies on neighbours found without it, or anything that mirrors it."""
        queries = np.sort(shuffled_sample(self.space.y, MOST_QUERIES, self.random)).astype(np.uint32)
        # Dealing by score keeps the most promising columns, and so any interacting pair, in different groups.
        group = np.argsort(best_first) % MOST_GROUPS
        members = group == np.arange(group.max() + 1)[:, None]
        dependence = Dependence(self.dataset, self.rows)
        left_out = members | dependence.mirrors(members)
        still_mirrored = self._shuffle_columns(members, left_out, queries, progress)
        # Dependence that no pair of columns shows, as among three, leaves only partners safe to keep.
        members &= still_mirrored
        self._shuffle_columns(members, left_out | ~dependence.partners(members), queries, part_of(progress, 99, 100))
        return self.result

    def _shuffle_columns(
        self, members: np.ndarray, left_out: np.ndarray, queries: np.ndarray, progress: Progress | None
    ) -> np.ndarray:
        """Fill in the results of each group's members. Returns which of them their neighbours still resemble."""
        space = self.space
        masks: dict[bytes, list[int]] = {}  # groups that leave out the same columns share their neighbours
        for group in np.flatnonzero(members.any(axis=1)).tolist():
            masks.setdefault(left_out[group].tobytes(), []).append(group)
        alike = list(masks.values())
        owners = lists_of(queries, space)
        lists = len(owners[0])
        room = lists * (len(self.by_rank) - 1 + kernels.MOST_TIES)
        resembled = np.zeros(len(space.features), dtype=bool)

        def shuffle(neighbours: Neighbours, columns: np.ndarray) -> None:
            diffs = self._shuffled_diffs(neighbours, columns) / np.bincount(space.y[queries])[:, None]
            self.result[space.features[columns]] = diffs.reshape(*diffs.shape[:2], -1) @ self.projection
            resembled[space.features[columns]] = self._misses_too_alike(diffs)

        batches = spans(len(alike), GRAPH_BYTES // (6 * room))
        for batch, span in enumerate(batches):
            sets = alike[slice(*span)]
            starts, sizes = np.empty((2, len(sets), lists), np.uint32)
            rows, weights = np.empty((len(sets), room), np.uint16), np.empty((len(sets), room), np.float32)
            graphs = kernels.Graphs(starts, sizes, rows, weights)
            changes = _changes(left_out[[groups[0] for groups in sets]].take(space.features, axis=1))
            find = partial(kernels.find_graphs, space.coarse, space.class_starts, changes, queries)
            searches = [
                partial(find, *span, self.by_rank, self.nearest_only, graphs) for span in spans(len(queries), 64)
            ]
            shuffles = []
            for graph, groups in enumerate(sets):
                columns = np.flatnonzero(members[groups].sum(axis=0)[space.features])
                pieces = spans(len(columns), MOST_QUERIES // len(queries))
                neighbours = Neighbours(*owners, *(part[graph] for part in graphs))
                shuffles += [partial(shuffle, neighbours, columns[slice(*piece)]) for piece in pieces]
            for half, tasks in enumerate([searches, shuffles]):
                stage = part_of(progress, 2 * batch + half, 2 * len(batches))
                list(in_parallel(call, tasks, stage, "Shuffling each column"))
        return resembled

    def _shuffled_diffs(self, neighbours: Neighbours, columns: np.ndarray) -> np.ndarray:
        """(columns, draws, c, c): the sums of weighted diffs. Each draw of a column is taken as a column of its own."""
        space, classes, draws = self.space, len(self.dataset.classes), self.draws
        tiles = -(-draws // TILE_DRAWS)
        plain, _, with_blanks = np.bincount(space.kinds[columns], minlength=3).tolist()
        cells, to_blank = (
            tiled(each * tiles * TILE_DRAWS, len(space.y), np.float32) for each in (len(columns), with_blanks)
        )
        # Columns with blanks come last, so counting tiles from the end finds them in `cells` and `to_blank` alike.
        for from_end, column in enumerate(columns, -len(columns)):
            tile, lane = column // TILE_COLUMNS - len(space.exact.cells), column % TILE_COLUMNS
            own = slice(from_end * tiles, (from_end + 1) * tiles or None)
            values = space.exact.cells[tile, :, lane].astype(np.float32)
            order = self.shuffles.order(~np.isnan(values))
            if space.kinds[column] == WITH_BLANKS:
                deal(space.exact.to_blank[tile, :, lane].astype(np.float32), order, to_blank[own])
            deal(values, order, cells[own])
        sums = np.zeros((len(cells), classes * classes, TILE_DRAWS))
        add_weighted_diffs(Exact(cells, to_blank, plain * tiles), neighbours, sums, (0, len(cells)))
        return untiled(sums, len(sums) * TILE_DRAWS).reshape(len(columns), -1, classes, classes)[:, :draws]

    def _misses_too_alike(self, diffs: np.ndarray) -> np.ndarray:
        """Whether neighbours of other classes are more alike in each column than in its shuffles."""
        shares = self.dataset.shares
        misses = np.tensordot(diffs, np.outer(shares, shares) - np.diag(shares**2))
        return misses[:, 0] < misses[:, 1:].mean(axis=1) - MIRRORED_Z * misses[:, 1:].std(axis=1) - 1e-6

    def outcome_shuffled(self, progress: Progress | None) -> np.ndarray:
        """Score all columns with the outcome shuffled. One sorted pool of near rows serves every shuffle."""
        space = self.space
        size, classes, width = len(space.y), len(self.dataset.classes), len(space.features)
        queries = self.random.permutation(size)[:MOST_QUERIES].astype(np.uint32)
        rarest = np.diff(space.class_starts).min() / size
        depth = min(size - 1, DEEPEST_POOL, int((2 * len(self.by_rank) + 16) / rarest))
        blocks = [queries[slice(*span)] for span in spans(len(queries), max(8, min(64, 20_000 // width)))]
        add = partial(kernels.add_shuffled_outcome_diffs, space.exact, self.by_rank, self.nearest_only)
        batches = spans(self.draws, TENSOR_CELLS // (width * classes**2))
        for batch, (first, last) in enumerate(batches):
            labels = space.y.astype(np.uint8)[self.shuffles.order()[first:last]]
            sums = np.zeros((len(labels), classes, classes, width), dtype=np.float32)
            shares = [slice(*span) for span in spans(len(sums), -(-len(sums) // THREADS))]
            for done, block in enumerate(blocks):
                pools = kernels.nearest_pools(space.coarse, size, block, depth)
                tasks = [partial(add, block, *pools, labels[share], sums[share]) for share in shares]
                stage = part_of(progress, batch * len(blocks) + done, len(batches) * len(blocks))
                list(in_parallel(call, tasks, stage, "Shuffling the outcome"))
            seen = (labels[:, queries, None] == np.arange(classes)).sum(axis=1)
            sums /= np.maximum(seen, 1)[:, :, None, None]
            by_column = np.moveaxis(sums.reshape(len(sums), -1, width), -1, 0)
            self.result[space.features, first:last] = by_column @ self.projection
        return self.result


def _changes(left_out: np.ndarray) -> kernels.Changes:
    """The distance without some columns is the full one less theirs, unless adding up the others is less work."""
    subtracts = left_out.mean(axis=1) < 0.5
    changed = left_out == subtracts[:, None]
    columns = np.argsort(~changed, axis=1, kind="stable").astype(np.uint32)
    return kernels.Changes(columns, changed.sum(axis=1), np.where(subtracts, -1, 1))
