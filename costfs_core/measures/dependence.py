"""Which columns must not help to choose neighbours while another is tested against its shuffles.

A column that mirrors the tested one makes neighbours alike in it, which no shuffled copy can match. An interacting
partner also depends on it, but differently in each class, and has to stay.
"""

import numpy as np
import pandas as pd

from costfs_core.dataset import Dataset
from costfs_core.messages import Progress

RELATED_Z = 3.0
PARTNER_Z = 3.9  # p < 1e-4
MOST_PAIRED = 1_000  # wider tables are judged column against table, in linear time
MOST_LEVELS = 8
MOST_CELLS = 20_000_000
MOST_ROWS_WIDE = 2_000


def columns_to_leave_out(
    dataset: Dataset, rows: np.ndarray, groups: np.ndarray, progress: Progress | None
) -> np.ndarray:
    """(groups, a): each group's own columns, and those that mirror any of them. `rows` are random within class."""
    if progress:
        progress(0, "Looking for columns that mirror each other")
    members = groups == np.arange(groups.max() + 1)[:, None]
    wide = len(groups) > MOST_PAIRED
    most = MOST_ROWS_WIDE if wide else MOST_CELLS // len(groups)
    rows = rows[:: -(-len(rows) // most)]
    traits, owners = _traits(dataset, rows)
    if wide:
        return members | (np.bincount(owners, _entangled(traits), minlength=len(groups)) > 0)
    owned = (owners == np.arange(len(groups))[:, None]).astype(np.float32)
    related = owned @ (np.abs(traits @ traits.T) > RELATED_Z * np.sqrt(len(rows))) @ owned.T > 0
    partners = owned @ _differs_by_class(traits, dataset.y[rows]) @ owned.T > 0
    return members | (members.astype(np.float32) @ (related & ~partners) > 0)


def _traits(dataset: Dataset, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standardised views of the columns (traits, rows), and the column of each.

    A number gives its rank and how far that is from the middle; a category, its common values; and either, being blank.
    """
    values = dataset.values.take(rows, axis=1)
    numeric = np.flatnonzero(~dataset.nominal)
    ranks = _standardised(pd.DataFrame(values[numeric].T).rank().to_numpy().T)
    with_blanks = np.flatnonzero(dataset.has_blanks)
    traits = [ranks, _standardised(np.where(np.isnan(values[numeric]), np.nan, ranks**2))]
    owners = [numeric, numeric, with_blanks]
    traits.append(_standardised(np.isnan(values[with_blanks])))
    for column in np.flatnonzero(dataset.nominal):
        known = ~np.isnan(values[column])
        common = np.argsort(-np.bincount(values[column, known].astype(int)), kind="stable")[:MOST_LEVELS]
        traits.append(_standardised(np.where(known, values[column] == common[:, None], np.nan)))
        owners.append(np.full(len(common), column))
    return np.concatenate(traits), np.concatenate(owners)


def _standardised(traits: np.ndarray) -> np.ndarray:
    """Rows with mean 0 and mean square 1, and 0 for blanks. A row that does not vary is all 0."""
    known = ~np.isnan(traits)
    centred = np.where(known, traits, 0).astype(np.float32)
    centred -= (centred.sum(axis=1, dtype=float) / np.maximum(known.sum(axis=1), 1))[:, None].astype(np.float32)
    centred *= known
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / traits.shape[1])
    return centred / np.where(spread > 1e-5, spread, np.inf)[:, None]


def _differs_by_class(traits: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether the product of two traits, each centred within class, has another mean in some class than in the rest."""
    by_class = [traits[:, y == label] for label in np.unique(y)]
    by_class = [part - part.mean(axis=1, keepdims=True) for part in by_class]
    whole = np.concatenate(by_class, axis=1)
    mean, variance = _product_moments(whole)
    differs = np.zeros(mean.shape, dtype=bool)
    for part in by_class:
        size = part.shape[1]
        own_mean, own_variance = _product_moments(part)
        # The larger of the two variances keeps a few extreme rows in a small class from passing for a partner.
        error = np.maximum(variance, own_variance) * (1 / size - 1 / len(y)) + 1e-9
        differs |= (own_mean - mean) ** 2 > PARTNER_Z**2 * error
    return differs


def _product_moments(traits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    squares = traits * traits
    mean = traits @ traits.T / traits.shape[1]
    return mean, squares @ squares.T / traits.shape[1] - mean * mean


def _entangled(traits: np.ndarray) -> np.ndarray:
    """Whether each trait's squared correlations with all the others add up to more than chance gives."""
    rows = traits.shape[1]
    varies = traits.any(axis=1)
    others = np.count_nonzero(varies) - 1
    total = np.einsum("ij,ij->i", traits @ (traits.T @ traits), traits) / rows**2 - varies
    return total * (rows - 1) > others + RELATED_Z * np.sqrt(2 * others)
