"""Find what gives the outcome away: a column that nearly decides it, or the blanks in a column."""

from math import lgamma, log
from typing import NamedTuple

import numpy as np

from costfs_core.columns import hints
from costfs_core.dataset import Dataset

NEARLY = 0.9  # the mean, over classes, of the share of rows that the column alone gets right
_NEARLY_ONE_CLASS = 0.98
_NEARLY_IF_LATER = 0.3  # of the way from guessing to always right
_FEW_VALUES = 20
_MOST_PER_CLASS = 2_000
_CELLS_AT_ONCE = 500_000


class Leak(NamedTuple):
    accuracy: float
    name: str
    decides: str | None = None  # one class, where it is not the whole outcome


class TellingBlank(NamedTuple):
    name: str
    shares: np.ndarray  # of each class's rows, blank


def leaks(dataset: Dataset) -> list[Leak]:
    """Columns that nearly decide the outcome by more than luck, or predict it and are named like its aftermath."""
    dataset = _thinned(dataset)
    sizes, classes = dataset.class_counts, len(dataset.classes)
    step = max(1, _CELLS_AT_ONCE // len(dataset.y))
    found = []
    for start in range(0, len(dataset.features), step):
        part = slice(start, start + step)
        order = np.argsort(dataset.values[part], axis=1)
        values, y = np.take_along_axis(dataset.values[part], order, axis=1), dataset.y[order]
        by_cuts = np.where(dataset.nominal[part], 0, _accuracy_of_cuts(values, y, sizes))
        distinct = 1 + (values[:, 1:] > values[:, :-1]).sum(axis=1)
        as_groups = (
            dataset.nominal[part] | ((distinct > 2) & (distinct <= _FEW_VALUES)) | (classes > 2) & (distinct == 2)
        )
        for index, name in enumerate(dataset.features[part]):
            counts = _counts(values[index], y[index], classes) if as_groups[index] else None
            accuracy = max(by_cuts[index], 0 if counts is None else _accuracy_of_groups(counts, sizes))
            edge = (accuracy * classes - 1) / (classes - 1)
            decides = accuracy >= NEARLY and _beyond_luck(edge, sizes, len(dataset.features))
            follows = edge >= _NEARLY_IF_LATER and _beyond_luck(edge, sizes, 1) and hints.names_something_later(name)
            if decides or follows:
                found.append(Leak(accuracy, name))
            elif counts is not None and classes > 2:
                found += _one_class_leaks(dataset, name, counts)
    return sorted(found, key=lambda leak: (leak.decides is not None, -round(leak.accuracy, 9), leak.name))


def telling_blanks(dataset: Dataset) -> list[TellingBlank]:
    """Columns whose share of blanks differs between classes by 10 points or more, and by more than luck."""
    positions = np.flatnonzero(dataset.has_blanks)
    sizes = dataset.class_counts
    blanks = np.add.reduceat(np.isnan(dataset.values[positions]), sizes.cumsum() - sizes, axis=1, dtype=np.int64)
    shares = blanks / sizes
    found = []
    for index in np.flatnonzero(np.ptp(shares, axis=1) >= 0.1):
        total = int(blanks[index].sum())
        luck = min(
            _tail(int(own), total, int(size), len(dataset.y)) for own, size in zip(blanks[index], sizes, strict=True)
        )
        if luck * len(positions) * len(sizes) < 0.01:
            found.append((luck, dataset.features[positions[index]], index))
    return [TellingBlank(name, shares[index]) for _, name, index in sorted(found)]


def _tail(own: int, total: int, size: int, rows: int) -> float:
    """The chance that a class of `size` holds at least `own` of `total` blanks strewn over `rows` (Fisher's test)."""

    def log_choose(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    if own * rows <= total * size:
        return 1.0
    first = log_choose(size, own) + log_choose(rows - size, total - own) - log_choose(rows, total)
    k = np.arange(own, min(size, total), dtype=float)
    ratios = (size - k) * (total - k) / ((k + 1) * (rows - size - total + k + 1))
    return float(np.exp(first) * (1 + np.cumprod(ratios).sum()))


def _thinned(dataset: Dataset) -> Dataset:
    sizes = dataset.class_counts
    if sizes.max() <= _MOST_PER_CLASS:
        return dataset
    spans = zip(sizes.cumsum() - sizes, sizes, np.minimum(sizes, _MOST_PER_CLASS), strict=True)
    return dataset.take(np.concatenate([start + np.arange(kept) * size // kept for start, size, kept in spans]))


def _accuracy_of_cuts(values: np.ndarray, y: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each sorted column's best balanced accuracy when each class gets one stretch of it. Blanks are guessed."""
    classes, known = len(sizes), ~np.isnan(values)
    middles = [
        ((y == each) & known) @ np.arange(y.shape[1]) / np.maximum(((y == each) & known).sum(axis=1), 1)
        for each in range(classes)
    ]
    can_cut = np.ones((len(y), y.shape[1] + 1), dtype=bool)
    can_cut[:, 1:-1] = values[:, 1:] != values[:, :-1]
    weights = known / sizes[y]
    best, gained = np.zeros(can_cut.shape), np.zeros(can_cut.shape)
    for each in np.argsort(middles, axis=0):
        np.cumsum(weights * (y == each[:, None]), axis=1, out=gained[:, 1:])
        best = np.maximum.accumulate(np.where(can_cut, best - gained, -np.inf), axis=1) + gained
    return (best[:, -1] + (classes - weights.sum(axis=1)) / classes) / classes


def _counts(values: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
    """Value × class, for one sorted column."""
    known = np.searchsorted(values, np.nan)
    group = np.concatenate([[0], (values[1:known] > values[: max(known - 1, 0)]).cumsum()])[:known]
    return np.bincount(group * classes + y[:known], minlength=(group.max(initial=0) + 1) * classes).reshape(-1, classes)


def _accuracy_of_groups(counts: np.ndarray, sizes: np.ndarray) -> float:
    """Balanced accuracy when each row is judged by the other rows that share its value."""
    shares = counts / sizes
    ordered = np.sort(shares, axis=1)
    rival = np.where(shares == ordered[:, -1:], ordered[:, -2:-1], ordered[:, -1:])
    right = (counts - 1) / np.maximum(sizes - 1, 1) > rival
    return float((shares[right].sum() + (len(sizes) - shares.sum()) / len(sizes)) / len(sizes))


def _one_class_leaks(dataset: Dataset, name: str, counts: np.ndarray) -> list[Leak]:
    for index, label in enumerate(dataset.classes):
        sizes = np.array([dataset.class_counts[index], len(dataset.y) - dataset.class_counts[index]])
        accuracy = _accuracy_of_groups(
            np.column_stack([counts[:, index], counts.sum(axis=1) - counts[:, index]]), sizes
        )
        if accuracy >= _NEARLY_ONE_CLASS and _beyond_luck(2 * accuracy - 1, sizes, len(dataset.features)):
            return [Leak(accuracy, name, label)]
    return []


def _beyond_luck(edge: float, sizes: np.ndarray, columns: int) -> bool:
    """Smirnov's bound on the best cut of an unrelated column, for the smallest class against the rest."""
    effective = sizes.min() * (1 - sizes.min() / sizes.sum())
    return bool(2 * effective * edge**2 > log(2 * columns / 0.05))
