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


def diffs_to_blank(column: np.ndarray, nominal: bool, samples: np.ndarray | None = None) -> np.ndarray:
    """For each row of a scaled column, its mean diff to the known values; for a blank row, the mean of those.

    With `samples`, (samples, rows) of 0 and 1, the means are over each sample's rows, and the result has that shape.
    """
    known = ~np.isnan(column)
    values, position, counts = np.unique(column[known], return_inverse=True, return_counts=True)
    if samples is not None:
        counts = np.array([np.bincount(position, each) for each in samples[:, known]])
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    if nominal:
        means = 1 - shares
    else:
        share_below, sum_below = shares.cumsum(axis=-1), (shares * values).cumsum(axis=-1)
        means = values * (2 * share_below - 1) + sum_below[..., -1:] - 2 * sum_below
    result = np.repeat((means * shares).sum(axis=-1, keepdims=True), len(column), axis=-1)
    result[..., known] = means[..., position]
    return result
