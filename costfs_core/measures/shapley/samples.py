"""Shapley values in many samples of one table's rows, such as halves or training folds, which share their searches."""

from collections.abc import Iterator, Sequence

import numpy as np

from costfs_core._base.messages import Progress
from costfs_core._base.parallel import even_spans, in_parallel
from costfs_core.data.dataset import Dataset
from costfs_core.measures.distance import diffs_to_blank, scaled_columns
from costfs_core.measures.shapley.coalitions import Plan
from costfs_core.measures.shapley.kernels.coalition_samples import LANES, sample_worths
from costfs_core.measures.shapley.kernels.coalition_tree import NO_WIDTH, build_tree

MOST_STRETCH = 1e4  # of a column, from the table's range to a sample's. More would magnify rounding past a tie's width
ROW_NANOSECONDS = 500  # in one coalition


class Samples:
    """At most `LANES` samples. Each is scaled by its own rows alone, as if the table had no others."""

    def __init__(self, dataset: Dataset, samples: Sequence[np.ndarray]) -> None:
        self.dataset, columns = dataset, scaled_columns(dataset)
        self.members = np.zeros((len(dataset.y), LANES), np.uint16)
        self.class_weights = np.zeros((len(dataset.classes), LANES))
        self.stretches, self.varies = np.zeros((len(columns), LANES)), np.zeros((len(columns), LANES), bool)
        for lane, rows in enumerate(samples):
            self.members[rows, lane] = 1
            counts = np.bincount(dataset.y[rows], minlength=len(dataset.classes))
            self.class_weights[:, lane] = 1 / (len(counts) * np.maximum(counts, 1))
            own, raw = columns[:, rows], dataset.values[:, rows]
            spread = np.where(dataset.nominal, 1, np.fmax.reduce(own, axis=1) - np.fmin.reduce(own, axis=1))
            self.varies[:, lane] = varies = np.fmin.reduce(raw, axis=1) < np.fmax.reduce(raw, axis=1)
            self.stretches[varies, lane] = 1 / np.maximum(spread[varies], 0.1 / MOST_STRETCH)
        # The table's tree takes values that are this close as one. A sample without the outlier may tell them apart.
        steps = np.diff(np.sort(columns))
        crowded = ((steps > NO_WIDTH / MOST_STRETCH) & (steps <= 2 * NO_WIDTH)).any(axis=1)
        self.exact = (self.stretches / np.where(crowded, 8, MOST_STRETCH)[:, None]).max(axis=0) <= 1
        self.members[:, ~self.exact] = 0

        blanks = dataset.has_blanks & dataset.varies
        self.blank_starts = (blanks.cumsum() - 1) * len(dataset.y)
        self.to_blank = np.zeros((blanks.sum() * len(dataset.y), LANES))
        self.cells = np.stack([columns, np.zeros_like(columns)], axis=1)
        for feature in np.flatnonzero(blanks):
            diffs = diffs_to_blank(columns[feature], dataset.nominal[feature], self.members.T)
            self.to_blank[self.blank_starts[feature] :][: len(dataset.y)] = diffs.T
            self.cells[feature, 1] = diffs[self.members.any(axis=0)].min(axis=0, initial=1)

    def marginals(self, plans: Sequence[Plan], progress: Progress | None) -> Iterator[np.ndarray]:
        """(features, coalitions joined) for each sample, under its own plan. Right only where it is `exact`."""
        features = range(len(self.varies))
        places: dict[tuple[int, ...], int] = {}
        steps = {}
        for plan in dict.fromkeys(plans):
            pool = np.array([places.setdefault(each, len(places)) for each in plan.pool])
            joined = [plan.joined_by(feature) for feature in features]
            grown = [
                [places.setdefault(tuple(sorted((*plan.pool[each], feature))), len(places)) for each in own]
                for feature, own in zip(features, joined, strict=True)
            ]
            steps[plan] = pool[np.array(joined, int)], np.array(grown, int)
        worths = self._worths(list(places), progress)
        for lane, plan in enumerate(plans):
            before, after = steps[plan]
            yield (worths[after, lane] - worths[before, lane]) * self.varies[:, lane, None]

    def _worths(self, coalitions: list[tuple[int, ...]], progress: Progress | None) -> np.ndarray:
        worths, y = np.zeros((len(coalitions), LANES)), self.dataset.y.astype(np.uint8)
        shared = self.stretches, self.blank_starts, self.to_blank, self.members, y, self.class_weights

        def fill(span: tuple[int, int]) -> None:
            for place in range(*span):
                columns = np.array(coalitions[place], np.intp)
                sample_worths(*build_tree(self.cells[columns]), columns, *shared, worths[place])

        pieces = even_spans(len(coalitions), len(coalitions) * len(y) * ROW_NANOSECONDS)
        list(in_parallel(fill, pieces, progress, "Trying coalitions"))
        return worths
