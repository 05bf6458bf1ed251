"""The measures that split on one column. Their statistics are class counts, real and shuffled."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from threading import get_ident

import numpy as np

from costfs_core.costs import CostModel
from costfs_core.kernels.counting import MOST_CUTS, CountTables, count_tables, hull_counts, widen_envelope
from costfs_core.kernels.impurity import DKM, Criterion, best_splits, class_terms
from costfs_core.measures.baseline import ROUNDING, Chance, common_line
from costfs_core.measures.blocks import alike_blocks
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.shuffles import among_known, dealt, permutations
from costfs_core.messages import Progress
from costfs_core.parallel import in_parallel, spans

Formula = Callable[[CostModel], Criterion]
Splitter = Callable[[CountTables], tuple[np.ndarray, np.ndarray]]

CHUNK_COUNTS = 1_000_000
CHUNK_CELLS = 100_000
KEPT_BYTES = 128 << 20  # shuffled counts beyond this are counted again for each cost matrix
FEWEST_ROWS_FOR_HULL = 500
SAME_GAIN = 1e-3 * ROUNDING  # of a criterion's scale
SHUFFLING = "Shuffling the outcome"


@dataclass(frozen=True)
class _Chunk:
    """Columns that are counted together. In a shuffle they must have the same rows known."""

    columns: tuple[int, ...]
    shuffled: bool


class Splits(Family):
    title = "One column at a time"
    _kept_bytes = 0

    def scores(self, formula: Formula, costs: CostModel, progress: Progress | None) -> Scores:
        criterion = formula(costs)
        chunks = self._chunks(np.arange(len(self.dataset.features)), shuffled=False)
        splitter = self._splitter(criterion)
        gains, cuts, scorable = [], [], []
        for tables, gain, places in self._split(chunks, splitter, progress, "Finding each column's best cut"):
            gains.append(gain[:, 0])
            cuts.append(tables.cuts[places[:, 0]])
            scorable.append(places[:, 0] >= 0)
        values = np.concatenate(gains)
        values[np.abs(values) < SAME_GAIN * criterion.scale] = 0
        return Scores(values, np.concatenate(scorable), criterion.scale, np.concatenate(cuts))

    def chance(self, formula: Formula, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        criterion = formula(costs)
        splitter = self._splitter(criterion)
        maxima = np.zeros(self.parameters.shuffles)
        remaining = scores.scorable
        on_hull = ~np.isnan(np.asarray(scores.cuts)) & ~self.dataset.has_blanks
        if self._hull_serves(criterion, int(on_hull.sum())):
            hull = self.keep("hull", lambda: self._hull(np.flatnonzero(on_hull), progress))
            maxima = np.maximum(maxima, splitter(hull)[0][0])
            remaining = remaining & ~on_hull
        chunks = self._chunks(np.flatnonzero(remaining), shuffled=True)
        for _, gains, _ in self._split(chunks, splitter, progress, SHUFFLING):
            maxima = np.maximum(maxima, gains.max(axis=0))
        return common_line(scores.values, maxima, criterion.scale)

    def shuffled(self, formula: Formula, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        splitter = self._splitter(formula(costs))
        [(_, gains, _)] = self._split([_Chunk((feature,), shuffled=True)], splitter, progress, SHUFFLING)
        return gains[0]

    def _splitter(self, criterion: Criterion) -> Splitter:
        terms = class_terms(criterion, self.dataset.class_counts.max())
        rounding = SAME_GAIN * criterion.scale
        return lambda tables: best_splits(tables, criterion, terms, len(self.dataset.y), rounding)

    def _split(
        self, chunks: list[_Chunk], splitter: Splitter, progress: Progress | None, step: str
    ) -> Iterator[tuple[CountTables, np.ndarray, np.ndarray]]:
        def split(chunk: _Chunk) -> tuple[CountTables, np.ndarray, np.ndarray]:
            tables = self._kept.get(chunk) or self._count(chunk)
            return tables, *splitter(tables)

        for chunk, result in zip(chunks, in_parallel(split, chunks, progress, step), strict=True):
            if chunk not in self._kept and self._kept_bytes < KEPT_BYTES:
                self._kept[chunk] = result[0]
                self._kept_bytes += result[0].counts.nbytes
            yield result

    def _chunks(self, columns: np.ndarray, shuffled: bool) -> list[_Chunk]:
        rows = len(self.dataset.y)
        counts = min(rows, MOST_CUTS) * len(self.dataset.classes) * (self.parameters.shuffles if shuffled else 1)
        size = min(CHUNK_COUNTS // counts, CHUNK_CELLS // rows)
        if shuffled:
            blocks = alike_blocks(self.dataset, columns, size, kind=lambda _: None)
        else:
            blocks = [columns[slice(*span)].tolist() for span in spans(len(columns), size)]
        return [_Chunk(tuple(block), shuffled) for block in blocks]

    def _count(self, chunk: _Chunk) -> CountTables:
        columns = list(chunk.columns)
        values = self.dataset.values[columns]
        if not chunk.shuffled:
            labels = self._labels.reshape(-1, 1)
        elif self.dataset.has_blanks[columns[0]]:
            labels = dealt(self._labels, among_known(self._order, ~np.isnan(values[0])))
        else:
            labels = self._shuffled_labels
        nominal = self.dataset.nominal[columns]
        return count_tables(values, values.argsort(axis=1), nominal, labels, len(self.dataset.classes))

    def _hull_serves(self, criterion: Criterion, columns: int) -> bool:
        """A gain that is convex in a cut's counts is best at a corner of their hull, whatever the costs."""
        if not columns or len(criterion.node_weights):
            return False
        classes = len(self.dataset.classes)
        # In three dimensions all counts are needed at once, and a short table's few counts are quicker to rescore.
        fits = columns * MOST_CUTS * classes * self.parameters.shuffles * 4 <= KEPT_BYTES
        worthwhile = fits and len(self.dataset.y) >= FEWEST_ROWS_FOR_HULL
        return classes == 2 or (classes == 3 and criterion.impurity != DKM and worthwhile)

    def _hull(self, columns: np.ndarray, progress: Progress | None) -> CountTables:
        """All these columns' cuts as one column that has, in each shuffle, only the corners of their hull."""
        find = self._corners_of_two if len(self.dataset.classes) == 2 else self._corners_of_three
        corners = find(columns, progress)
        totals = np.broadcast_to(self.dataset.class_counts[:, None], (1, *corners.shape[1:]))
        counts = np.concatenate([corners, totals], dtype=np.int32)
        return CountTables(
            np.ascontiguousarray(counts), np.array([0, len(counts)]), np.array([False]), np.full(len(counts), np.nan)
        )

    def _corners_of_three(self, columns: np.ndarray, progress: Progress | None) -> np.ndarray:
        from scipy.spatial import ConvexHull  # slow to load, and two classes do not need it

        counted = in_parallel(self._count, self._chunks(columns, shuffled=True), progress, SHUFFLING)
        by_shuffle = np.concatenate([np.delete(each.counts, each.starts[1:] - 1, axis=0).T for each in counted], axis=2)

        def corners(counts: np.ndarray) -> np.ndarray:
            points = np.tile(counts, 5 if counts.shape[1] < 5 else 1).T  # qhull wants five, and joggles flat sets apart
            return points[ConvexHull(points, qhull_options="QJ").vertices]

        found = list(in_parallel(corners, list(by_shuffle), progress, SHUFFLING))
        longest = max(map(len, found))
        return np.stack([np.resize(each, (longest, 3)) for each in found], axis=2)

    def _corners_of_two(self, columns: np.ndarray, progress: Progress | None) -> np.ndarray:
        occurs = np.zeros(len(self.dataset.y) + 1, dtype=bool)
        for tables in in_parallel(self._count, self._chunks(columns, shuffled=False), progress, SHUFFLING):
            occurs[np.delete(tables.counts.sum(axis=(1, 2)), tables.starts[1:] - 1)] = True
        sizes, slot_of_size = np.flatnonzero(occurs), occurs.cumsum() - 1
        shape = (len(sizes), 2, self.parameters.shuffles)
        by_thread: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(shape, np.int32))

        def widen(chunk: _Chunk) -> None:
            widen_envelope(self._count(chunk), slot_of_size, by_thread[get_ident()])

        list(in_parallel(widen, self._chunks(columns, shuffled=True), progress, SHUFFLING))
        return hull_counts(reduce(np.maximum, by_thread.values()), sizes)

    @cached_property
    def _labels(self) -> np.ndarray:
        return self.dataset.y.astype(np.uint8)

    @cached_property
    def _order(self) -> np.ndarray:
        return permutations(len(self.dataset.y), self.parameters.shuffles, self.parameters.seed)[1:]

    @cached_property
    def _shuffled_labels(self) -> np.ndarray:
        return dealt(self._labels, self._order)
