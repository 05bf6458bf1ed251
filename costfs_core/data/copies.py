"""Rows that were copied, by a join or to balance the classes, as against rows that agree by chance."""

from math import exp, log

import numpy as np
import pandas as pd
from pandas.util import hash_array

from costfs_core.data.dataset import Dataset

_MOST_COLUMNS, _MOST_LEFT_OUT = 64, 8
_FEW_CELLS = 2_000
_MOST_OWN_CODES = 255  # small whole numbers serve as their own codes
_RARITIES = np.array([[0.3], [0.03], [1e-3], [1e-6]])  # how many twins chance would give a row
_MOST_BY_CHANCE = 0.2  # of the twins that are taken for copies
_LUCK = 1e-3  # cubed for a twin or two, where the estimates of dependence have nothing to go by
_WHOLESALE = 0.2  # of a class's rare rows have copies
_FEWEST_MULTIPLES = 24  # fewer distinct rows, each in a round number, are a table of counts written out


def copied_rows(dataset: Dataset) -> np.ndarray:
    """Whether each row of a dataset in canonical order is a copy of an earlier one."""
    rows = len(dataset.y)
    is_twin = np.zeros(rows + 1, dtype=bool)
    is_twin[_like_the_last(dataset)] = True
    if not is_twin.any():
        return is_twin[:-1]
    [edges] = (~is_twin).nonzero()
    first, times = edges[:-1], edges[1:] - edges[:-1]
    y = dataset.y[first]
    kept = times // _common_multiple(times)
    cells = _Cells(np.vstack([dataset.values[:_MOST_COLUMNS], *_beside_the_class(dataset)]).take(first, axis=1))
    for label in range(len(dataset.classes)):
        own = np.flatnonzero(y == label)
        kept[own] //= _common_multiple(kept[own])
        if kept[own].max() > 1:
            kept[own] = cells.without_copies(own, kept[own])
    return np.arange(rows) - first.repeat(times) >= kept.repeat(times)


def _beside_the_class(dataset: Dataset) -> list[np.ndarray]:
    """What else tells two rows apart."""
    response = dataset.response
    found = (dataset.patients, response.values, response.follow_up.time if response.follow_up else None)
    return [each for each in found if each is not None]


def _like_the_last(dataset: Dataset) -> np.ndarray:
    """The rows that equal the one before. Canonical order puts twins side by side."""
    y = dataset.y
    rows = 1 + np.flatnonzero(y[1:] == y[:-1])
    for values in (dataset.values, *(each[None] for each in _beside_the_class(dataset))):
        while len(values) and len(rows):
            count = 1 + _FEW_CELLS // len(rows)
            some, values = values[:count], values[count:]
            this, last = some.take(rows, axis=1), some.take(rows - 1, axis=1)
            rows = rows[((this == last) | (np.isnan(this) & np.isnan(last))).all(axis=0)]
    return rows


def _common_multiple(times: np.ndarray) -> int:
    """How often all of these rows were pasted in, which shows even where chance gives twins too."""
    divisor = int(np.gcd.reduce(times))
    return divisor if len(times) >= _FEWEST_MULTIPLES and times.min() == divisor < times.max() else 1


class _Cells:
    """The distinct rows of each class, with a code for each column's value, and a hash."""

    def __init__(self, values: np.ndarray) -> None:
        self.codes = np.fmin(np.fmax(values, -1), _MOST_OWN_CODES).astype(np.intp)
        for column in np.flatnonzero(((self.codes < values) | (values < 0)).any(axis=1)):
            self.codes[column] = pd.factorize(values[column])[0]
        sizes = self.codes.max(axis=1) + 2
        self.blanks = sizes.cumsum() - sizes  # the columns' first codes
        self.codes += self.blanks[:, None] + 1
        self.hash_of = hash_array(np.arange(sizes.sum()))
        self.hashes = self.hash_of.take(self.codes).sum(axis=0)

    def without_copies(self, own: np.ndarray, times: np.ndarray) -> np.ndarray:
        """How often one class's rows `own` count: once, where they are so rare that chance explains few twins."""
        codes = self.codes.take(own, axis=1)
        share_of = np.bincount(codes.ravel(), minlength=len(self.hash_of)) / len(own)
        share_of[self.blanks] = 1
        shares = share_of.take(codes)
        by_chance = times.sum() * shares.prod(axis=0)
        strata = by_chance < _RARITIES
        twins, expected = (strata & (times > 1)).sum(axis=1), (strata * by_chance).sum(axis=1)
        if any(map(_beyond_chance, twins, expected)):
            given_dependence = np.einsum("sn,en->se", 1.0 * strata, self._given_dependence(own, codes, shares))
            expected = np.maximum(expected, given_dependence.max(axis=1))
        plain = list(map(_beyond_chance, twins, expected))
        if not any(plain):
            return times
        rare = strata[plain.index(True)]
        if (copied := np.mean(times[rare] > 1)) < _WHOLESALE:
            return np.where(rare, 1, times)
        # The common rows were copied too. Left as they are, they alone would seem to go with the class.
        inflation = times[rare].mean()
        return np.where(rare | (by_chance / inflation < copied), 1, np.maximum(1, np.rint(times / inflation)))

    def _given_dependence(self, own: np.ndarray, codes: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Related columns give more twins. But they also give rows that differ in just one column, or in class."""
        in_class = _others_alike(self.hashes)[own] * len(own) / max(1, len(self.hashes) - len(own))
        places = np.argsort(shares.mean(axis=1), kind="stable")[:_MOST_LEFT_OUT]
        shares, near = shares[places], _others_alike(self.hashes[own] - self.hash_of.take(codes[places]))
        return np.vstack([in_class, near * shares * (shares < 0.75) / np.maximum(1 - shares, 0.25)])


def _others_alike(keys: np.ndarray) -> np.ndarray:
    """How many others share each key."""
    codes = pd.factorize(keys.ravel())[0]
    return np.bincount(codes)[codes].reshape(keys.shape) - 1


def _beyond_chance(twins: float, expected: float) -> bool:
    """By Chernoff's bound on a Poisson tail. `expected` counts each pair from both sides."""
    mean, luck = max(expected / 2, 1e-300), _LUCK if twins > 2 else _LUCK**3
    return mean <= _MOST_BY_CHANCE * twins and exp(twins - mean + twins * log(mean / twins)) < luck
