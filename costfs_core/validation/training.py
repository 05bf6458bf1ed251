"""The rows that a model may learn from."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from costfs_core._base.logistic import LogisticFit
from costfs_core.data.dataset import Dataset
from costfs_core.validation import encoding
from costfs_core.validation.encoding import Coded, Lookup, Multiplied

Columns = tuple[int, ...]  # positions in the dataset, ascending
Pair = tuple[int, int]

_MOST_CLASSES_WITH_BENDS = 6  # every class has a coefficient for every input


class Training:
    """Models that learn from the same rows share their encoding, and start from each other's coefficients."""

    def __init__(self, dataset: Dataset, rows: np.ndarray, patients: np.ndarray, seed: int) -> None:
        self._dataset, self.rows, self.seed = dataset, rows, seed
        self.y, self.patients, self.case = dataset.y[rows], patients[rows], dataset.case
        self.pairs: Sequence[Pair] = ()  # of columns that interact
        self.fits: dict[tuple[Columns, bool], LogisticFit] = {}
        self._coded: dict[int, Coded] = {}
        self._products: dict[Pair, Multiplied] = {}

    @cached_property
    def membership(self) -> np.ndarray:
        """(rows, classes): each row's share in each class."""
        return self._dataset.response.take(self.rows).membership

    @cached_property
    def shares(self) -> np.ndarray:
        """Of the classes, none of them quite 0."""
        return (self.membership.sum(axis=0) + 1e-3) / (len(self.y) + 1e-3 * self.membership.shape[1])

    def values(self, columns: Sequence[int]) -> np.ndarray:
        return self._dataset.values[np.array(columns, dtype=int)[:, None], self.rows]

    def levels(self, column: int) -> int:
        """How many categories a column has; 0 for a number."""
        return len(self._dataset.levels.get(self._dataset.features[column], ()))

    def coded(self, column: int) -> Coded:
        if column not in self._coded:
            values, levels = self._dataset.values[column, self.rows], self.levels(column)
            if levels > encoding.MOST_INDICATORS:
                self._coded[column] = encoding.class_share_inputs(values, levels, self.membership, self.patients)
            elif levels:
                self._coded[column] = encoding.indicator_inputs(values, levels)
            else:
                self._coded[column] = encoding.number_inputs(values, len(self.shares) <= _MOST_CLASSES_WITH_BENDS)
        return self._coded[column]

    def products(self, pair: Pair) -> Multiplied:
        if pair not in self._products:
            self._products[pair] = encoding.product_inputs([self.coded(each)[0] for each in pair], self.values(pair))
        return self._products[pair]

    def with_categories(self, columns: Columns) -> tuple[tuple[Lookup | None, ...], np.ndarray]:
        """What `encoding.with_categories` takes, and what it stands for on these rows."""
        values, nominal = self.values(columns), self._dataset.nominal[list(columns)]
        coded = {each: self.coded(columns[each]) for each in np.flatnonzero(nominal).tolist()}
        inputs = [np.where(np.isnan(values[each]), np.nan, own) for each, (_, own) in coded.items()]
        categories = tuple(coded[each][0] if each in coded else None for each in range(len(columns)))
        return categories, np.vstack([values[~nominal], *inputs])
