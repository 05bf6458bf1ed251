"""Columns on the common scale of the neighbour-based measures. A distance is the sum of the columns' diffs."""

import numpy as np

from costfs_core.dataset import Dataset


def scaled_columns(dataset: Dataset) -> np.ndarray:
    """(a, n): numbers over their range, categories as whole numbers, NaN for blank. A constant column is all 0."""
    low, high = dataset.extremes
    spread = np.where(dataset.nominal | ~dataset.varies, 1.0, high - low)
    scaled = dataset.values - low[:, None]
    scaled /= spread[:, None]
    scaled[~dataset.varies] = 0
    return scaled


def diffs_to_blank(column: np.ndarray, nominal: bool) -> np.ndarray:
    """For each row of a scaled column, its mean diff to the known values; for a blank row, the mean of those."""
    known = ~np.isnan(column)
    values, position, counts = np.unique(column[known], return_inverse=True, return_counts=True)
    shares = counts / counts.sum()
    if nominal:
        means = 1 - shares
    else:
        share_below, sum_below = shares.cumsum(), (shares * values).cumsum()
        means = values * (2 * share_below - 1) + sum_below[-1] - 2 * sum_below
    result = np.full(len(column), means @ shares)
    result[known] = means[position]
    return result
