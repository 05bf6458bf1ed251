"""Seeded samples of a long table's rows."""

import numpy as np

from costfs_core._base.seeding import drawn_by_class
from costfs_core.data.dataset import Dataset

FEWEST_OF_A_CLASS = 200


def sample_rows(dataset: Dataset, about: int, random: np.random.Generator) -> Dataset:
    """The same share of every class, except that a rare one keeps at least 200 rows, or all it has."""
    rows = len(dataset.y)
    if rows <= about:
        return dataset
    sizes = np.maximum(dataset.class_counts * about // rows, FEWEST_OF_A_CLASS)
    return dataset.take(drawn_by_class(dataset.y, sizes, random))


def shuffled_sample(y: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """At most `most` rows in `even_sizes`, grouped by class and in random order within it."""
    return drawn_by_class(y, even_sizes(np.bincount(y), most), random)


def even_sizes(counts: np.ndarray, most: int) -> np.ndarray:
    """The same number of every class, as large as `most` in all allows. Smaller classes are taken whole."""
    ascending = np.sort(counts)
    left_for_each = (most - ascending.cumsum() + ascending) // np.arange(len(counts), 0, -1)
    return np.minimum(counts, left_for_each.max())
