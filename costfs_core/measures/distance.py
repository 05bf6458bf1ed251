"""Columns on the common scale of the neighbour-based measures. A distance is the sum of the columns' diffs."""

import numpy as np

from costfs_core.data.dataset import Dataset


def scaling(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """(low, spread) for (x / 2 − low) / spread: numbers then span 0 to 1, and categories stay whole numbers.

    Halves, because the range of two finite numbers can overflow.
    """
    low, high = (each / 2 for each in dataset.extremes)
    return low, np.where(dataset.nominal | ~(low < high), 0.5, high - low)


def scaled_columns(dataset: Dataset, features: np.ndarray | slice = slice(None)) -> np.ndarray:
    """(features, n), with NaN for blank. A constant column is all 0."""
    low, spread = scaling(dataset)
    scaled = dataset.values[features] / 2
    scaled -= low[features, None]
    scaled /= spread[features, None]
    scaled[~dataset.varies[features]] = 0
    return scaled


def diffs_to_blank(column: np.ndarray, nominal: bool, samples: np.ndarray | bool = True) -> np.ndarray:
    """For each row of a scaled column, its mean diff to the known values; for a blank row, the mean of those.

    `column` may be several, as (columns, rows). Or `samples`, (samples, rows) of 0 and 1, gives the rows of each mean.
    """
    known = ~np.isnan(column)
    counted, values = known * samples, np.where(known, column, 0)
    shares = counted / np.maximum(counted.sum(axis=-1, keepdims=True), 1)
    # Positions in the flattened arrays, so that one call serves every column or sample.
    starts = np.arange(0, shares.size, shares.shape[-1]).reshape(*shares.shape[:-1], 1)
    if nominal:
        codes = values.astype(np.intp) + starts // shares.shape[-1] * (int(values.max(initial=0)) + 1)
        means = 1 - np.bincount(codes.ravel(), shares.ravel())[codes]
    else:
        order = values.argsort(axis=-1) + starts
        in_order, values = shares.take(order), np.sort(values, axis=-1)
        share_below, sum_below = in_order.cumsum(axis=-1), (in_order * values).cumsum(axis=-1)
        means = np.empty(shares.shape)
        means.ravel()[order] = values * (2 * share_below - 1) + sum_below[..., -1:] - 2 * sum_below
    return np.where(known, means, (means * shares).sum(axis=-1, keepdims=True))
