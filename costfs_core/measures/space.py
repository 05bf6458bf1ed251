"""Rows laid out for Relief's kernels."""

from functools import cached_property

import numpy as np

from costfs_core.dataset import Dataset
from costfs_core.measures.distance import diffs_to_blank, scaled_columns
from costfs_core.measures.kernels.neighbours import BLANK, STEPS, Coarse, coarse_cells
from costfs_core.measures.kernels.relief import Exact


class Space:
    """These `rows` of a dataset, still grouped by class. Ranges and blanks are judged on all its rows."""

    def __init__(self, dataset: Dataset, rows: np.ndarray) -> None:
        low, high = dataset.extremes
        categorical = dataset.nominal & (high - low > 1)  # two categories already differ like two numbers
        kinds = np.where(dataset.has_blanks & dataset.varies, 2, categorical)
        self.features = np.argsort(kinds, kind="stable")  # the dataset's feature in each column here
        self.y = dataset.y[rows]
        self.class_starts = np.searchsorted(self.y, np.arange(len(dataset.classes) + 1))
        self.categorical = categorical[self.features]
        self._plain = np.count_nonzero(kinds == 0)
        scaled = scaled_columns(dataset)
        to_blank = [diffs_to_blank(scaled[each], dataset.nominal[each])[rows] for each in np.flatnonzero(kinds == 2)]
        self.to_blank = np.array(to_blank).reshape(-1, len(rows))
        self.columns = _taken(_taken(scaled, self.features, axis=0), rows, axis=1)
        # Each coarse diff is off by a step at most, unless categories are so many that their codes collide.
        self.slack = 2 * (len(kinds) + STEPS * np.count_nonzero(categorical & (high >= BLANK)))

    @cached_property
    def coarse(self) -> Coarse:
        to_blank = coarse_cells(self.to_blank, np.zeros(len(self.to_blank), dtype=bool))
        return Coarse(coarse_cells(self.columns, self.categorical), to_blank, self.categorical, self._plain)

    @cached_property
    def exact(self) -> Exact:
        return Exact(np.ascontiguousarray(self.columns.T), np.ascontiguousarray(self.to_blank.T))

    def by_feature(self, by_column: np.ndarray) -> np.ndarray:
        """Put the first axis back in the dataset's order."""
        return by_column[np.argsort(self.features)]


def _taken(array: np.ndarray, positions: np.ndarray, axis: int) -> np.ndarray:
    return array if np.array_equal(positions, np.arange(array.shape[axis])) else array.take(positions, axis)


def rank_totals(neighbors: int, sigma: float | None) -> np.ndarray:
    """The total weight of the first 0, 1, … `neighbors` ranks."""
    weights = np.ones(neighbors) if sigma is None else np.exp(-((np.arange(neighbors) / sigma) ** 2))
    return np.concatenate([[0], weights.cumsum()])


def sample_by_class(y: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """At most `most` rows, grouped by class and in random order within it. Rare classes are taken whole."""
    counts = np.bincount(y)
    taken = np.zeros_like(counts)
    for done, label in enumerate(np.argsort(counts, kind="stable")):
        taken[label] = min(counts[label], (most - taken.sum()) // (len(counts) - done))
    return np.concatenate([random.permutation(np.flatnonzero(y == label))[:size] for label, size in enumerate(taken)])
