"""A column as a few labelled ranges or categories, to count and to draw."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from costfs_core._base.counting import crosstab
from costfs_core._base.digits import significant
from costfs_core.data.dataset import Dataset

FEW_VALUES = 5  # a number with no more values than this is never cut into ranges


@dataclass(frozen=True, eq=False)
class Ranges:
    codes: np.ndarray  # (n,) positions in `labels`; −1 for a blank
    labels: tuple[str, ...]
    above_cut: int | None = None  # the first range above the cut that was asked for


def ranges(dataset: Dataset, position: int, count: int, most_categories: int, cut: float = np.nan) -> Ranges:
    """About `count` ranges with similar numbers of rows, none across `cut`; or the commonest categories."""
    values = dataset.values[position]
    known = ~np.isnan(values)
    distinct, which, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    if dataset.nominal[position]:
        levels = dataset.levels[dataset.features[position]]
        group, labels = _commonest([levels[int(code)] for code in distinct], sizes, most_categories)
    elif len(distinct) <= max(count, FEW_VALUES):
        group, labels = np.arange(len(distinct)), _written(distinct)
    else:
        group, labels = _equal_shares(distinct, sizes, count, cut)
    codes = np.full(len(values), -1)
    codes[known] = group[which]
    return Ranges(codes, tuple(labels), None if np.isnan(cut) else int(group[distinct > cut][0]))


def class_counts(dataset: Dataset, parts: Ranges) -> np.ndarray:
    """Range × class, with the blanks last."""
    rows = len(parts.labels) + 1
    return crosstab(parts.codes % rows, dataset.y, rows, len(dataset.classes))


def _commonest(labels: list[str], sizes: np.ndarray, most: int) -> tuple[np.ndarray, list[str]]:
    if len(labels) <= most:
        return np.arange(len(labels)), labels
    kept = np.sort(np.argsort(-sizes, kind="stable")[: most - 1])
    group = np.full(len(labels), most - 1)
    group[kept] = np.arange(most - 1)
    return group, [*(labels[index] for index in kept), f"({len(labels) - len(kept):,} others)"]


def _equal_shares(distinct: np.ndarray, sizes: np.ndarray, count: int, cut: float) -> tuple[np.ndarray, list[str]]:
    def shares_of(sizes: np.ndarray, parts: int) -> np.ndarray:
        return ((sizes.cumsum() - sizes / 2) * parts // sizes.sum()).astype(int)

    if np.isnan(cut):
        group = shares_of(sizes, count)
    else:
        low = distinct <= cut
        below = int(np.clip(round(count * sizes[low].sum() / sizes.sum()), 1, count - 1))
        group = np.concatenate([shares_of(sizes[low], below), below + shares_of(sizes[~low], count - below)])
    _, starts, group = np.unique(group, return_index=True, return_inverse=True)
    ends = np.unique([*starts, *(starts[1:] - 1), len(distinct) - 1])
    text = dict(zip(ends, _written(distinct[ends]), strict=True))
    spans = [(text[start], text[stop - 1]) for start, stop in pairwise([*starts, len(distinct)])]
    return group, [low if low == high else f"{low} to {high}" for low, high in spans]


def _written(values: np.ndarray) -> list[str]:
    """As few digits as tell the values apart."""
    for digits in range(3, 18):
        texts = [significant(value, digits) for value in values]
        if len(set(texts)) == len(texts):
            break
    return texts
