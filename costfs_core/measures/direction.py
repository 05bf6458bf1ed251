"""Which way each column points, in a few words: higher or lower in cases, or which category."""

import numpy as np
import pandas as pd

from costfs_core._base.counting import crosstab
from costfs_core._base.parallel import spans
from costfs_core.data.dataset import Dataset

CLEAR = 2.0  # standard errors; a column that leans less gets no direction
MIDDLE = 0.43  # the normal scores of the middle third lie within this of 0
CELLS_AT_ONCE = 200_000
_WAYS = ("higher", "lower", "high or low", "mid-range")


def directions(dataset: Dataset, scores: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """From the columns' normal scores. Of more than two classes: for the case, or else the class that stands out."""
    membership = np.eye(len(dataset.classes), dtype=scores.dtype)[dataset.y]
    blocks = (scores[slice(*span)] for span in spans(len(scores), CELLS_AT_ONCE // len(membership)))
    leans, ways = map(np.concatenate, zip(*(_of_numbers(block, membership) for block in blocks), strict=True))
    for column in np.flatnonzero(dataset.nominal).tolist():
        leans[column], ways[column] = _of_categories(dataset, column)
    two = len(dataset.classes) == 2
    labels = np.where(two | (leans[:, dataset.case] > CLEAR), dataset.case, leans.argmax(axis=1))
    names = ["cases" if two else f"“{name}”" for name in dataset.classes]
    texts = np.full(len(scores), None)
    for column in np.flatnonzero(leans[np.arange(len(labels)), labels] > CLEAR).tolist():
        way = ways[column, labels[column]]
        words = (
            f"more often “{dataset.levels[dataset.features[column]][way]}”" if dataset.nominal[column] else _WAYS[way]
        )
        texts[column] = f"{words} in {names[labels[column]]}"
    return pd.array(texts, dtype="str")


def _of_numbers(scores: np.ndarray, membership: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(a, c): how clearly each column leans in each class, and its place in `_WAYS`."""
    low, middle, high = (part @ membership for part in (scores < -MIDDLE, np.abs(scores) <= MIDDLE, scores > MIDDLE))
    counts = low + middle + high
    rows = np.maximum(_all(counts), 1)
    shares, filled = counts / rows, np.where(np.isnan(scores), 0, scores)
    sums = filled @ membership
    squares = np.vecdot(filled, filled)[:, None] - _all(sums) ** 2 / rows
    trend = _standardised(sums - shares * _all(sums), shares * (1 - shares) * squares)

    def beyond_middle(end: np.ndarray) -> np.ndarray:
        both = np.maximum(_all(end + middle), 1)
        share, at_end = (end + middle) / both, _all(end) / both
        return _standardised(end - share * _all(end), both * share * (1 - share) * at_end * (1 - at_end))

    ends = beyond_middle(low), beyond_middle(high)
    weaker, stronger = np.minimum(*np.abs(ends)), np.maximum(*np.abs(ends))
    bent = (ends[0] * ends[1] > 0) & (weaker > CLEAR) & (weaker > stronger / 2)
    return np.where(bent, weaker, np.abs(trend)), np.where(bent, 2 + (ends[0] < 0), trend < 0)


def _of_categories(dataset: Dataset, column: int) -> tuple[np.ndarray, np.ndarray]:
    """For each class: how clearly its most over-represented category is so, and that category."""
    known, classes = ~np.isnan(dataset.values[column]), len(dataset.classes)
    categories = max(1, len(dataset.levels[dataset.features[column]]))
    counts = crosstab(dataset.values[column, known].astype(int), dataset.y[known], categories, classes)
    rows = max(1, int(known.sum()))
    shares = counts.sum(axis=0) / rows
    excess = counts - shares * _all(counts)
    leans = _standardised(excess, shares * (1 - shares) * _all(counts) * (1 - _all(counts) / rows))
    best = np.where(leans > CLEAR, excess, 0).argmax(axis=0)
    return leans[best, np.arange(classes)], best


def _all(by_class: np.ndarray) -> np.ndarray:
    return by_class.sum(axis=1, keepdims=True)


def _standardised(excess: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return excess / np.sqrt(np.where(variance > 1e-6, variance, np.inf))
