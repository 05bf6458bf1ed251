"""Which columns must not help to choose neighbours while another is tested against its shuffles.

A column that mirrors the tested one makes neighbours alike in it, which no shuffled copy can match. An interacting
partner also depends on it, but differently in each class, and has to stay.
"""

from statistics import NormalDist

import numpy as np
import pandas as pd

from costfs_core.data.dataset import Dataset

RELATED_Z = 3.0
FALSE_PARTNER = 0.005  # the chance of any, in the whole table
MOST_PAIRED = 1_000  # wider tables are judged column against table, in linear time
MOST_LEVELS = 8
MOST_CELLS = 20_000_000
MOST_ROWS_WIDE = 2_000


class Dependence:
    """Both methods take a mask (groups, a) of columns that are tested together, and return one like it."""

    def __init__(self, dataset: Dataset, rows: np.ndarray) -> None:
        """`rows` are in random order within each class."""
        width = len(dataset.features)
        self._wide = width > MOST_PAIRED
        most = MOST_ROWS_WIDE if self._wide else MOST_CELLS // width
        rows = rows[:: -(-len(rows) // most)]
        traits, owners = _traits(dataset, rows, with_spread=not self._wide)
        known, traits = ~np.isnan(traits), _standardised(traits)
        if self._wide:
            self._mirrors = np.bincount(owners, _entangled(traits), minlength=width) > 0
            return
        owned = (owners == np.arange(width)[:, None]).astype(np.float32)
        related = owned @ (np.abs(traits @ traits.T) > RELATED_Z * np.sqrt(len(rows))) @ owned.T > 0
        self._partners = owned @ _differs_by_class(traits, known, dataset.y[rows]) @ owned.T > 0
        self._mirrors = related & ~self._partners

    def mirrors(self, groups: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self._mirrors, groups.shape) if self._wide else _any_linked(groups, self._mirrors)

    def partners(self, groups: np.ndarray) -> np.ndarray:
        return np.zeros_like(groups) if self._wide else _any_linked(groups, self._partners)


def _any_linked(groups: np.ndarray, links: np.ndarray) -> np.ndarray:
    return groups.astype(np.float32) @ links > 0


def _traits(dataset: Dataset, rows: np.ndarray, with_spread: bool) -> tuple[np.ndarray, np.ndarray]:
    """Views of the columns (traits, rows), NaN where blank, and the column of each.

    A number gives its rank, and how far that is from the middle; a category, its common values; either, being blank.
    """
    values = dataset.values.take(rows, axis=1)
    numeric, with_blanks = np.flatnonzero(~dataset.nominal), np.flatnonzero(dataset.has_blanks)
    ranks = pd.DataFrame(values[numeric].T).rank().to_numpy(dtype=np.float32).T
    traits, owners = [ranks, np.isnan(values[with_blanks])], [numeric, with_blanks]
    if with_spread:
        traits.append(np.where(np.isnan(ranks), ranks, _standardised(ranks) ** 2))
        owners.append(numeric)
    for column in np.flatnonzero(dataset.nominal):
        known = ~np.isnan(values[column])
        common = np.argsort(-np.bincount(values[column, known].astype(int)), kind="stable")[:MOST_LEVELS]
        traits.append(np.where(known, values[column] == common[:, None], np.float32(np.nan)))
        owners.append(np.full(len(common), column))
    return np.concatenate(traits), np.concatenate(owners)


def _centred(traits: np.ndarray, known: np.ndarray) -> np.ndarray:
    means = np.sum(traits, axis=1, dtype=float, where=known) / np.maximum(known.sum(axis=1), 1)
    return np.where(known, traits - means[:, None].astype(np.float32), np.float32(0))


def _standardised(traits: np.ndarray) -> np.ndarray:
    """Rows with mean 0 and mean square 1, and 0 for blanks. A row that does not vary is all 0."""
    centred = _centred(traits, ~np.isnan(traits))
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / traits.shape[1])
    return centred / np.where(spread > 1e-5, spread, np.inf)[:, None]


def _differs_by_class(traits: np.ndarray, known: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether the product of two traits, where both are known, has another mean in some class than over all."""
    in_class = [y == label for label in np.unique(y)]
    parts = [(_centred(traits[:, rows], known[:, rows]), known[:, rows]) for rows in in_class]
    size, mean, variance = _product_moments(*(np.concatenate(each, axis=1) for each in zip(*parts, strict=True)))
    least_z = -NormalDist().inv_cdf(FALSE_PARTNER / (len(traits) ** 2 * (len(parts) - 1) + 1))
    differs = np.zeros(mean.shape, dtype=bool)
    for part in parts:
        own_size, own_mean, own_variance = _product_moments(*part)
        # The larger of the two variances keeps a few extreme rows in a small class from passing for a partner.
        error = np.maximum(variance, own_variance) * (1 / own_size - 1 / size) + 1e-9
        differs |= (own_mean - mean) ** 2 > least_z**2 * error
    return differs


def _product_moments(traits: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair: the rows with both known, and their product's mean and variance."""
    counted, squares = known.astype(np.float32), traits * traits
    size = np.maximum(np.float32(known.shape[1]) if known.all() else counted @ counted.T, 1e-3)
    mean = traits @ traits.T / size
    return size, mean, squares @ squares.T / size - mean * mean


def _entangled(traits: np.ndarray) -> np.ndarray:
    """Whether each trait's squared correlations with all the others add up to more than chance gives."""
    rows = traits.shape[1]
    varies = traits.any(axis=1)
    others = max(0, int(varies.sum()) - 1)
    total = np.einsum("ij,ij->i", traits @ (traits.T @ traits), traits) / rows**2 - varies
    return total * (rows - 1) > others + RELATED_Z * np.sqrt(2 * others)
