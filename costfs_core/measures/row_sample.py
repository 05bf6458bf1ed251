"""Seeded samples of a long table's rows."""

import numpy as np
from pandas.util import hash_array

from costfs_core._base.seeding import drawn_by_class
from costfs_core.data.dataset import Dataset

FEWEST_OF_A_CLASS = 200


def sample_rows(dataset: Dataset, about: int, random: np.random.Generator) -> Dataset:
    """The same share of every class, except that a rare one keeps at least 200 rows, or all it has."""
    rows = len(dataset.y)
    if rows <= about:
        return dataset
    sizes = np.maximum(dataset.class_counts * about // rows, FEWEST_OF_A_CLASS)
    return dataset.take(steady_sample(dataset, sizes, random))


def steady_sample(dataset: Dataset, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """So many rows of each class: the same ones whatever the units, and whatever categories and classes are called."""
    shuffled = np.argsort(_fingerprints(dataset), kind="stable")[random.permutation(len(dataset.y))]
    return np.concatenate([shuffled[dataset.y[shuffled] == label][:size] for label, size in enumerate(sizes)])


def shuffled_sample(y: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """At most `most` rows in `even_sizes`, grouped by class and in random order within it."""
    return drawn_by_class(y, even_sizes(np.bincount(y), most), random)


def even_sizes(counts: np.ndarray, most: int) -> np.ndarray:
    """The same number of every class, as large as `most` in all allows. Smaller classes are taken whole."""
    ascending = np.sort(counts)
    left_for_each = (most - ascending.cumsum() + ascending) // np.arange(len(counts), 0, -1)
    return np.minimum(counts, left_for_each.max())


def _fingerprints(dataset: Dataset) -> np.ndarray:
    """A hash of each row. A number counts by its rank; a category, a class or one of two values by the rows that
    share it: at first by how many they are, then by their own fingerprints."""
    ranked = np.zeros(len(dataset.y), dtype=np.uint64)
    unordered = []
    for column, nominal in zip([dataset.y, *dataset.values], [True, *dataset.nominal], strict=True):
        distinct, codes = np.unique(column, return_inverse=True)
        if nominal or np.count_nonzero(~np.isnan(distinct)) <= 2:
            unordered.append(codes.astype(np.min_scalar_type(len(distinct))))
        else:
            ranked = hash_array(ranked + codes.astype(np.uint64))
    prints = ranked + np.uint64(1)
    for _ in range(2):
        refined = prints
        for codes in unordered:
            company = np.zeros(int(codes.max()) + 1, dtype=np.uint64)
            np.add.at(company, codes, prints)
            refined = hash_array(refined + company[codes])
        prints = refined
    return prints
