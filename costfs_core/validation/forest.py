"""A random forest that learns nothing from which cells are blank."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from costfs_core._base.kernel import read_only
from costfs_core._base.seeding import stream
from costfs_core.validation.encoding import Lookup, with_categories
from costfs_core.validation.forest_kernels import EDGES, add_votes, binned, grow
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
        inputs = with_categories(values, self.categories)
        votes = np.tile(self.shares, (values.shape[1], 1))  # one vote for the shares keeps every logarithm finite
        links, counts = read_only(self.links.astype(np.int32)), read_only(self.counts.astype(np.int32))
        add_votes(links, read_only(self.cuts), counts, self.trees, read_only(inputs.T), votes)
        return np.log(votes / (self.trees + 1) / self.shares)


def fit_forest(training: Training, columns: Columns) -> Forest:
    categories, inputs = training.with_categories(columns)
    y, random, classes = training.y, stream(training.seed, "forest"), len(training.shares)
    samples = random.integers(len(y), size=(TREES, min(len(y), _ROWS_PER_TREE)), dtype=np.uint32)
    least, tried = max(1, round(samples.shape[1] ** 0.5 / 2)), ceil(len(inputs) ** 0.5)
    bins = binned(read_only(inputs), _edges(inputs, y))
    links, cuts, counts = grow(read_only(inputs), bins, y.astype(np.uint8), classes, samples, least, tried, random)
    return Forest(categories, TREES, links, cuts, counts, training.shares)


def _edges(inputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each class sets as many edges, so a rare one's range is finely cut too. Spare edges are NaN."""
    edges, classes = np.full((len(inputs), EDGES), np.nan), np.unique(y)
    each = EDGES // len(classes)
    for place, label in enumerate(classes):
        own = np.sort(inputs[:, y == label])
        ranks = np.linspace(0, 1, each) * np.maximum(np.isfinite(own).sum(axis=1, keepdims=True) - 1, 0)
        edges[:, place * each : (place + 1) * each] = np.take_along_axis(own, ranks.round().astype(int), axis=1)
    return edges
