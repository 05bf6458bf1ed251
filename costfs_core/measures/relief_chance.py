"""The two shuffle tests behind Relief's R_max. Each gives T for the data as they are, and then for every shuffle."""

from functools import partial
from operator import call

import numpy as np

from costfs_core.dataset import Dataset
from costfs_core.measures.dependence import columns_to_leave_out
from costfs_core.measures.family import Scores
from costfs_core.measures.kernels import relief_shuffles as kernels
from costfs_core.measures.kernels.shuffles import dealt
from costfs_core.measures.shuffles import among_known, permutations
from costfs_core.measures.space import Space, rank_totals, sample_by_class
from costfs_core.messages import Progress, part_of
from costfs_core.parallel import THREADS, in_parallel, spans
from costfs_core.ranking import by_score
from costfs_core.seeding import stream
from costfs_core.settings import Parameters

# A test is valid on any neighbours that treat real and shuffled data alike. These bounds only cost it some power.
MOST_ROWS = 50_000
MOST_QUERIES = 4_000
MOST_GROUPS = 64
DEEPEST_POOL = 8_192
WEIGHT_KEPT = 0.995
GRAPH_BYTES = 128 << 20
TENSOR_CELLS = 100_000_000


class ShuffleTests:
    """Both tests return (a, 1 + B, k) float32: each flattened T times `projection` (c², k)."""

    def __init__(self, dataset: Dataset, parameters: Parameters) -> None:
        self.dataset, self.parameters = dataset, parameters

    def column_shuffled(
        self, promise: Scores, nearest_only: bool, projection: np.ndarray, progress: Progress | None
    ) -> np.ndarray:
        """Score each column and its shuffled copies on neighbours found without it, or anything that mirrors it."""
        rows, space, order = self._sample()
        queries = np.sort(sample_by_class(space.y, MOST_QUERIES, stream(self.parameters.seed, "chance queries")))
        # Dealing by score keeps the most promising columns, and so any interacting pair, in different groups.
        groups = np.empty(len(space.features), dtype=np.int64)
        groups[by_score(promise)] = np.arange(len(groups)) % MOST_GROUPS
        left_out = columns_to_leave_out(self.dataset, rows, groups, progress)
        masks, mask_of_group = np.unique(left_out[:, space.features], axis=0, return_inverse=True)
        mask_of_column = mask_of_group[groups[space.features]]
        by_rank = self._rank_totals(nearest_only)
        shape = (len(queries), len(self.dataset.classes), len(by_rank) - 1 + kernels.MOST_TIES)
        result = np.zeros((len(groups), len(order), projection.shape[1]), dtype=np.float32)
        first_with_blanks = len(groups) - len(space.to_blank)

        def shuffle(graphs: kernels.Graphs, first_mask: int, columns: np.ndarray) -> None:
            for column in columns:
                cells = space.columns[column].astype(np.float32)
                own_order = among_known(order, ~np.isnan(cells))
                to_blank = np.empty((0, len(order)), dtype=np.float32)
                if column >= first_with_blanks:
                    to_blank = dealt(space.to_blank[column - first_with_blanks].astype(np.float32), own_order)
                graph = mask_of_column[column] - first_mask
                diffs = kernels.shuffled_column_diffs(
                    dealt(cells, own_order), to_blank, space.y, queries, graphs, graph
                )
                result[space.features[column]] = diffs.reshape(len(order), -1) @ projection

        batches = spans(len(masks), GRAPH_BYTES // (6 * int(np.prod(shape))))
        for batch, (first, last) in enumerate(batches):
            full = (last - first, *shape)
            graphs = kernels.Graphs(np.empty(full, np.uint16), np.empty(full, np.float32), np.empty(full[:3], np.int64))
            find = partial(kernels.find_graphs, space.coarse, space.class_starts, masks[first:last], queries)
            searches = [partial(find, *span, by_rank, nearest_only, graphs) for span in spans(len(queries), 64)]
            columns = np.flatnonzero((first <= mask_of_column) & (mask_of_column < last))
            columns = columns[np.argsort(mask_of_column[columns], kind="stable")]
            pieces = spans(len(columns), MOST_QUERIES // len(queries))
            shuffles = [partial(shuffle, graphs, first, columns[slice(*span)]) for span in pieces]
            for half, tasks in enumerate([searches, shuffles]):
                stage = part_of(progress, 2 * batch + half, 2 * len(batches))
                list(in_parallel(call, tasks, stage, "Shuffling each column"))
        return result

    def outcome_shuffled(self, nearest_only: bool, projection: np.ndarray, progress: Progress | None) -> np.ndarray:
        """Score all columns with the outcome shuffled. One sorted pool of near rows serves every shuffle."""
        _, space, order = self._sample()
        size, classes, width = len(space.y), len(self.dataset.classes), len(space.features)
        queries = stream(self.parameters.seed, "chance queries").permutation(size)[:MOST_QUERIES]
        labels = space.y.astype(np.uint8)[order]
        by_rank = self._rank_totals(nearest_only)
        rarest = np.diff(space.class_starts).min() / size
        depth = min(size - 1, DEEPEST_POOL, int((2 * len(by_rank) + 16) / rarest))
        blocks = [queries[slice(*span)] for span in spans(len(queries), max(8, min(64, 20_000 // width)))]
        result = np.empty((width, len(order), projection.shape[1]), dtype=np.float32)
        batches = spans(len(order), TENSOR_CELLS // (width * classes**2))
        for batch, (first, last) in enumerate(batches):
            sums = np.zeros((last - first, classes, classes, width), dtype=np.float32)
            shares = [slice(*span) for span in spans(len(sums), -(-len(sums) // THREADS))]
            for done, block in enumerate(blocks):
                pools = kernels.nearest_pools(space.coarse, size, block, depth)
                add = partial(kernels.add_shuffled_outcome_diffs, space.exact)
                tasks = [
                    partial(add, labels[first:last][share], block, *pools, by_rank, nearest_only, sums[share])
                    for share in shares
                ]
                stage = part_of(progress, batch * len(blocks) + done, len(batches) * len(blocks))
                list(in_parallel(call, tasks, stage, "Shuffling the outcome"))
            seen = (labels[first:last, queries, None] == np.arange(classes)).sum(axis=1)
            sums /= np.maximum(seen, 1)[:, :, None, None]
            result[space.features, first:last] = np.moveaxis(sums.reshape(len(sums), -1, width), -1, 0) @ projection
        return result

    def _sample(self) -> tuple[np.ndarray, Space, np.ndarray]:
        """The rows, in random order within each class so that no column decides between ties; and the shuffles."""
        rows = sample_by_class(self.dataset.y, MOST_ROWS, stream(self.parameters.seed, "chance rows"))
        return rows, Space(self.dataset, rows), permutations(len(rows), self.parameters.shuffles, self.parameters.seed)

    def _rank_totals(self, nearest_only: bool) -> np.ndarray:
        neighbors = 1 if nearest_only else min(self.parameters.neighbors, len(self.dataset.y))
        totals = rank_totals(neighbors, self.parameters.sigma)
        return totals[: np.searchsorted(totals, WEIGHT_KEPT * totals[-1]) + 1]
