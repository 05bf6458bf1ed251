"""Columns as a few bins each, chosen without the outcome and whatever the values are called."""

from statistics import NormalDist

import numpy as np

from costfs_core.data.dataset import Dataset

BLANK = -1
MOST_CATEGORIES = 64
FEWEST_IN_A_CATEGORY = 5
_THIRD = NormalDist().inv_cdf(2 / 3)


def binnings(dataset: Dataset, scores: np.ndarray) -> list[np.ndarray]:
    """Halves, thirds, and the outer thirds alone: each (a, n), with bins counted from 0 on the normal scores.

    Equal values share a bin. In thirds, a column of up to three values keeps them. Categories stay categories in all.
    """
    halves, thirds = (scores > 0).astype(np.int8), (scores > -_THIRD).astype(np.int8) + (scores > _THIRD)
    low, high = np.fmin.reduce(scores, axis=1)[:, None], np.fmax.reduce(scores, axis=1)[:, None]
    inner = (low < scores) & (scores < high)
    some_inner = np.take_along_axis(scores, inner.argmax(axis=1)[:, None], axis=1)
    few = ~(inner & (scores != some_inner)).any(axis=1)
    has_inner = inner[few].any(axis=1, keepdims=True)
    thirds[few] = (scores[few] > low[few]).astype(np.int8) + ((scores[few] > some_inner[few]) & has_inner)
    blank = np.isnan(scores)
    halves[blank] = thirds[blank] = BLANK
    for empty in (1, 0):  # ties can leave a third empty
        gap = ~(thirds == empty).any(axis=1)
        thirds[gap] -= thirds[gap] > empty
    for column in np.flatnonzero(dataset.nominal):
        known = ~blank[column]
        halves[column, known] = thirds[column, known] = _common_categories(dataset.values[column, known])
    outer = thirds.copy()
    three = ~dataset.nominal & (thirds.max(axis=1) == 2)
    outer[three] = np.array([0, BLANK, 1, BLANK], np.int8)[thirds[three]]
    return [halves, thirds, outer]


def _common_categories(codes: np.ndarray) -> np.ndarray:
    """Of more than three categories, the rare ones share a bin."""
    _, which, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    common = (sizes >= max(FEWEST_IN_A_CATEGORY, len(codes) / MOST_CATEGORIES)) | (len(sizes) <= 3)
    return np.where(common, common.cumsum() - 1, common.sum())[which]
