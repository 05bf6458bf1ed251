"""A random forest that learns nothing from which cells are blank."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from costfs_core._base.kernel import read_only
from costfs_core._base.lanes import tiled
from costfs_core._base.seeding import stream
from costfs_core.validation.encoding import Lookup, with_categories
from costfs_core.validation.forest_kernels import BLOCK, CUT_LANES, EDGES, ROW_LANES, add_votes, binned, grow
from costfs_core.validation.training import Columns, Training

TREES = 50
_ROWS_PER_TREE = 4_000


@dataclass(frozen=True, eq=False)
class Forest:
    """The first nodes are the roots. A right child follows its left one."""

    categories: tuple[Lookup | None, ...]  # for each column
    trees: int
    links: np.ndarray  # (nodes, 2) whole numbers: the input, and the left child or 0 for a leaf
    cuts: np.ndarray  # (nodes, 2): the value above which rows go right, and the share of known values that went left
    counts: np.ndarray  # (nodes, classes) whole numbers, of the tree's bootstrap sample
    shares: np.ndarray  # of the classes in training

    def evidence(self, values: np.ndarray) -> np.ndarray:
        return self.from_inputs(_in_lanes(values, self.categories))[: values.shape[1]]

    def from_inputs(self, inputs: np.ndarray) -> np.ndarray:
        shares = self.shares[:, None]
        votes = _aligned(len(shares), inputs.shape[1])
        parts = _aligned((len(self.links) - self.trees) // 2 + 1, BLOCK)
        votes[:] = shares  # one vote for the shares keeps every logarithm finite
        links, counts = (np.require(each, np.int32, ["C", "W"]) for each in (self.links, self.counts))
        add_votes(links, np.require(self.cuts, float, ["C", "W"]), counts, self.trees, inputs, parts, votes)
        return np.log(votes / (shares * (self.trees + 1))).T


class Grower:
    """Forests on any of these columns share their bins and their bootstrap samples."""

    def __init__(self, training: Training, columns: Columns) -> None:
        self.categories, inputs = training.with_categories(columns)
        self._shares, self._inputs = training.shares, read_only(inputs)
        y, random = training.y, stream(training.seed, "forest")
        bins, widths = binned(self._inputs, _edges(inputs, y))
        self._bins = bins, widths, *_flags(bins, widths)
        # Classes take turns in the order of their rows, so that their names do not change the draws.
        self._turns = np.argsort(pd.unique(np.append(y, range(len(self._shares)))))
        turns = self._turns[y]
        self._classes = np.argsort(turns, kind="stable"), np.bincount(turns, minlength=len(self._shares)).cumsum()
        drawn = random.integers(len(y), size=(TREES, min(len(y), _ROWS_PER_TREE)), dtype=np.uint32)
        self._samples = np.array([np.bincount(each, minlength=len(y)) for each in drawn], np.uint16)
        self._lots = random.random(1 << drawn.size.bit_length() - 1)
        self._least = max(1, round(drawn.shape[1] ** 0.5 / 2))
        named = list(zip(columns, self.categories, strict=True))
        numbers = [column for column, lookup in named if not lookup]
        self._sources = np.array([*numbers, *(column for column, lookup in named if lookup for _ in lookup.table)])

    def forest(self, columns: Columns) -> Forest:
        """It splits on these columns only, but is to be given all of the grower's."""
        inputs = np.flatnonzero(np.isin(self._sources, columns))
        draws = self._samples, self._lots, self._least, ceil(len(inputs) ** 0.5)
        links, cuts, counts = grow(self._inputs, *self._bins, inputs, *self._classes, *draws)
        return Forest(self.categories, TREES, links, cuts, counts.take(self._turns, axis=1), self._shares)


def fit_forest(training: Training, columns: Columns) -> Forest:
    return Grower(training, columns).forest(columns)


def forest_trials(training: Training, columns: Columns, values: np.ndarray) -> Callable[[Columns], np.ndarray]:
    """From any of these columns to their forest's evidence about the rows with these `values`."""
    grower = Grower(training, columns)
    inputs = _in_lanes(values, grower.categories)
    return lambda own: grower.forest(own).from_inputs(inputs)[: values.shape[1]]


def _in_lanes(values: np.ndarray, categories: tuple[Lookup | None, ...]) -> np.ndarray:
    inputs = with_categories(values, categories)
    padded = _aligned(*inputs.shape)
    padded[:, : inputs.shape[1]], padded[:, inputs.shape[1] :] = inputs, 0
    return padded


def _aligned(count: int, rows: int) -> np.ndarray:
    """An empty array (count, rows filled up to whole lanes) that starts on a cache line."""
    tiles = tiled(rows, count, np.float64)
    return tiles.reshape(count, len(tiles) * ROW_LANES)


def _flags(bins: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `grow` takes them."""
    chosen = np.flatnonzero((widths == 2) & (bins.max(axis=1) == 1))[:CUT_LANES]
    flags, lanes = tiled(CUT_LANES, bins.shape[1], np.uint16)[0], np.full(len(bins), -1)
    flags[:] = 0
    flags[:, : len(chosen)], lanes[chosen] = bins[chosen].T == 0, range(len(chosen))
    return flags, lanes


def _edges(inputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each class sets as many edges, so a rare one's range is finely cut too. Spare edges are NaN."""
    edges, classes = np.full((len(inputs), EDGES + 1), np.nan), np.unique(y)
    each = EDGES // len(classes)
    for place, label in enumerate(classes):
        own = np.sort(inputs[:, y == label])
        ranks = np.linspace(0, 1, each) * np.maximum(np.isfinite(own).sum(axis=1, keepdims=True) - 1, 0)
        edges[:, place * each : (place + 1) * each] = np.take_along_axis(own, ranks.round().astype(int), axis=1)
    return edges
