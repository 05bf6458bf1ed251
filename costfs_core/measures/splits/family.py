"""The measures that split on one column. Their statistics are class counts, real and shuffled."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from threading import get_ident
from typing import TypeVar

import numpy as np

from costfs_core._base.messages import Progress
from costfs_core._base.parallel import in_parallel, spans
from costfs_core.costs.model import CostModel
from costfs_core.data.follow_up import rounded_in_total
from costfs_core.measures.baseline import ROUNDING, Chance, common_line
from costfs_core.measures.blocks import alike_blocks
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.follow_up_lengths import FollowUpLengths
from costfs_core.measures.shuffles import Shuffles, shuffled_rows
from costfs_core.measures.splits.corners import corners, joined
from costfs_core.measures.splits.kernels.counting import (
    MOST_CUTS,
    CountTables,
    count_tables,
    hull_counts,
    widen_envelope,
)
from costfs_core.measures.splits.kernels.impurity import Criterion, class_terms, size_terms
from costfs_core.measures.splits.kernels.screening import can_screen
from costfs_core.measures.splits.kernels.search import best_splits, raised_maxima
from costfs_core.settings import Parameters

Result = TypeVar("Result")
Formula = Callable[[CostModel], Criterion]
Splitter = Callable[[CountTables], tuple[np.ndarray, np.ndarray]]

CHUNK_COUNTS = 1_000_000
CHUNK_CELLS = 100_000
KEPT_BYTES = 128 << 20  # shuffled counts beyond this are counted again for each cost matrix
# On a smaller table the hull gains milliseconds, and the first chart would wait for it to compile.
FEWEST_CELLS_FOR_SHORTCUTS = 5_000
SAME_GAIN = 1e-3 * ROUNDING  # of a criterion's scale
PARTS_OF_A_ROW = 8  # counts are whole, so a patient lost to follow-up is shared between the classes in eighths
CUTTING = "Finding each column's best cut"
SHUFFLING = "Shuffling the outcome"


@dataclass(frozen=True)
class _Chunk:
    """Columns that are counted together. In a shuffle they must have the same rows known."""

    columns: tuple[int, ...]
    shuffled: bool


class Splits(Family):
    title = "One column at a time"
    finds_cuts = True
    _kept_bytes = 0
    _latest_terms: tuple[object, np.ndarray] | None = None

    def scores(self, formula: Formula, costs: CostModel, progress: Progress | None) -> Scores:
        criterion = self._criterion(formula, costs)
        splitter = self._splitter(criterion, self._class_terms(criterion))
        counted: Iterable[tuple[CountTables, tuple[np.ndarray, np.ndarray]]]
        if "corners" in self._kept and not len(criterion.node_weights):
            counted = [(self._kept["corners"], splitter(self._kept["corners"]))]
        else:
            counted = self._counted(self._real_chunks, splitter, progress, CUTTING)
        gains, cuts, scorable = [], [], []
        for tables, (gain, places) in counted:
            gains.append(gain[:, 0])
            cuts.append(tables.cuts[places[:, 0]])
            scorable.append(places[:, 0] >= 0)
        values = np.concatenate(gains)
        values[np.abs(values) < SAME_GAIN * criterion.scale] = 0
        return Scores(values, np.concatenate(scorable), criterion.scale, np.concatenate(cuts))

    def chance(self, formula: Formula, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        return common_line(scores.values, self.maxima(formula, costs, scores, progress), scores.scale)

    def maxima(self, formula: Formula, costs: CostModel, scores: Scores, progress: Progress | None) -> np.ndarray:
        """The best score of any column in each shuffle."""
        criterion = self._criterion(formula, costs)
        asked = [np.asarray(part).tobytes() for part in criterion]
        latest = self._latest.get(formula)
        if not latest or latest[0] != asked:  # a measure that ignores costs always asks the same
            self._latest[formula] = latest = asked, self._maxima(criterion, scores, progress)
        return latest[1]

    def shuffled(self, formula: Formula, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        criterion = self._criterion(formula, costs)
        splitter = self._splitter(criterion, self._class_terms(criterion))
        [(_, (gains, _))] = self._counted([_Chunk((feature,), shuffled=True)], splitter, progress, SHUFFLING)
        return gains[0]

    @classmethod
    def method(cls, formulas: list[Formula], parameters: Parameters, costs: CostModel) -> str:
        return (
            "For measures that split on one column, numeric columns were cut at their best threshold, and a score "
            "was computed on the column's known rows and multiplied by their share."
        )

    def _maxima(self, criterion: Criterion, scores: Scores, progress: Progress | None) -> np.ndarray:
        """Each shuffle's best gain, and never less than rounding."""
        terms, rows = self._class_terms(criterion), self._totals.sum()
        splitter = self._splitter(criterion, terms)
        maxima = np.full(self.parameters.shuffles, SAME_GAIN * criterion.scale)
        remaining = scores.scorable
        on_hull = ~np.isnan(np.asarray(scores.cuts)) & ~self.dataset.has_blanks
        large = self.dataset.values.size >= FEWEST_CELLS_FOR_SHORTCUTS
        # A gain that is convex in a cut's counts is best at a corner of their hull, whatever the costs.
        if large and len(self.dataset.classes) == 2 and on_hull.any() and not len(criterion.node_weights):
            hull = self.keep("hull", lambda: self._hull(np.flatnonzero(on_hull), progress))
            maxima = np.maximum(maxima, splitter(hull)[0][0])
            remaining = remaining & ~on_hull
            # Whoever ranks will edit the costs next, so the real columns keep only their corners too.
            pruned = self._counted(self._real_chunks, corners, progress, CUTTING)
            self.keep("corners", lambda: joined([each for _, each in pruned]))
        chunks = self._chunks(np.flatnonzero(remaining), shuffled=True)
        size = int(criterion.weights @ self._totals) + 1
        by_size = size_terms(criterion, size) if chunks and can_screen(criterion) else None

        def best(tables: CountTables) -> np.ndarray:
            """The higher `maxima` has got, the fewer cuts need scoring. The end result is the same."""
            if by_size is None:
                return splitter(tables)[0].max(axis=0)
            return raised_maxima(tables, criterion, terms, by_size, rows, maxima)

        for _, found in self._counted(chunks, best, progress, SHUFFLING):
            maxima = np.maximum(maxima, found)
        return maxima

    def _criterion(self, formula: Formula, costs: CostModel) -> Criterion:
        criterion = formula(costs)
        return criterion._replace(weights=criterion.weights / self._parts)

    def _class_terms(self, criterion: Criterion) -> np.ndarray:
        """A ranking asks for the same twice: for the scores, and for R_max."""
        asked = criterion.impurity, criterion.weights.tobytes()
        if (latest := self._latest_terms) is None or latest[0] != asked:
            self._latest_terms = latest = asked, class_terms(criterion, self._totals.max())
        return latest[1]

    def _splitter(self, criterion: Criterion, terms: np.ndarray) -> Splitter:
        rounding = SAME_GAIN * criterion.scale
        return lambda tables: best_splits(tables, criterion, terms, self._totals.sum(), rounding)

    def _counted(
        self, chunks: list[_Chunk], use: Callable[[CountTables], Result], progress: Progress | None, step: str
    ) -> Iterator[tuple[CountTables, Result]]:
        """Each chunk's counts, and what `use` makes of them."""

        def work(chunk: _Chunk) -> tuple[CountTables, Result]:
            tables = self._kept.get(chunk) or self._count(chunk)
            return tables, use(tables)

        for chunk, result in zip(chunks, in_parallel(work, chunks, progress, step), strict=True):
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
            labels = self._shuffles.of(self._labels, ~np.isnan(values[0]), slice(1, None))
        else:
            labels = self._shuffled_labels
        nominal = self.dataset.nominal[columns]
        return count_tables(values, nominal, labels, len(self.dataset.classes), self._parts)

    def _hull(self, columns: np.ndarray, progress: Progress | None) -> CountTables:
        """All these columns' cuts as one column that has, in each shuffle, only the corners of their hull."""
        occurs = np.zeros(self._totals.sum() + 1, dtype=bool)
        for tables in in_parallel(self._count, self._chunks(columns, shuffled=False), progress, SHUFFLING):
            occurs[np.delete(tables.counts.sum(axis=(1, 2)), tables.starts[1:] - 1)] = True
        sizes, slot_of_size = np.flatnonzero(occurs), occurs.cumsum() - 1
        shape = (len(sizes), 2, self.parameters.shuffles)
        by_thread: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(shape, np.int32))

        def widen(chunk: _Chunk) -> None:
            tables = self._count(chunk)
            widen_envelope(tables.counts, tables.starts, slot_of_size, by_thread[get_ident()])

        list(in_parallel(widen, self._chunks(columns, shuffled=True), progress, SHUFFLING))
        hull = hull_counts(reduce(np.maximum, by_thread.values()), sizes)
        totals = np.broadcast_to(self._totals[:, None], (1, *shape[1:]))
        counts = np.concatenate([hull, totals], dtype=np.int32)
        return CountTables(counts, np.array([0, len(counts)]), np.array([False]), np.full(len(counts), np.nan))

    @cached_property
    def _real_chunks(self) -> list[_Chunk]:
        return self._chunks(np.arange(len(self.dataset.values)), shuffled=False)

    @cached_property
    def _latest(self) -> dict[Formula, tuple[list[bytes], np.ndarray]]:
        """For each measure, the criterion that it last had, and the shuffles' maxima under it."""
        return {}

    @property
    def _parts(self) -> int:
        return 1 if self.dataset.response.follow_up is None else PARTS_OF_A_ROW

    @cached_property
    def _labels(self) -> np.ndarray:
        if self._parts == 1:
            return self.dataset.y.astype(np.uint8)
        case = self.dataset.case
        of_case = rounded_in_total(self._parts * self.dataset.response.membership[:, case])
        return (of_case if case else self._parts - of_case).astype(np.uint8)

    @cached_property
    def _totals(self) -> np.ndarray:
        """Each class's parts."""
        if self._parts == 1:
            return self.dataset.class_counts
        second = self._labels.sum(dtype=np.int64)
        return np.array([self._parts * len(self._labels) - second, second])

    @cached_property
    def _shuffles(self) -> Shuffles:
        dataset, follow_up = self.dataset, self.dataset.response.follow_up
        lengths = FollowUpLengths(dataset, follow_up) if follow_up and follow_up.lost.any() else None
        return Shuffles(len(dataset.y), self.parameters.shuffles, self.parameters.seed, dataset.matched_sets, lengths)

    @cached_property
    def _shuffled_labels(self) -> np.ndarray:
        dataset = self.dataset
        if dataset.has_blanks.any() or dataset.response.follow_up or dataset.matched_sets is not None:
            return self._shuffles.of(self._labels, draws=slice(1, None))
        return shuffled_rows(self._labels, self.parameters.shuffles, self.parameters.seed)
