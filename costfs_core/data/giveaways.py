"""Find what gives the outcome away: a column that nearly decides it, or the blanks in a column."""

from math import ceil, lgamma, log
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from costfs_core._base.counting import crosstab
from costfs_core.data import outcome_hints
from costfs_core.data.dataset import Dataset

NEARLY = 0.9  # the mean, over classes, of the share of rows that the column alone gets right
_MOST_MISTAKES = 0.1  # of those made by deciding alike for everyone
_MOST_MISTAKES_OF_A_CUT = 0.05  # fewer, since a cut is chosen to suit these rows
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
    table, dataset = dataset, _thinned(dataset)
    sizes, classes, columns = dataset.class_counts, len(dataset.classes), len(dataset.features)
    step = max(1, _CELLS_AT_ONCE // len(dataset.y))
    tried, accuracies = _worth_sorting(dataset), np.full((1 + classes * (classes > 2), columns), 1 / classes)
    for start in range(0, len(tried), step):
        accuracies[:, tried[start : start + step]] = _accuracies(dataset, tried[start : start + step])
    whole, *by_class = accuracies

    edge = (whole * classes - 1) / (classes - 1)
    decides = (whole >= NEARLY) & _beyond_luck(edge, sizes.min(), sizes.sum(), columns)
    decides[decides] = [_all_but_decides(table, index, table.y) for index in np.flatnonzero(decides).tolist()]
    predicts = (edge >= _NEARLY_IF_LATER) & _beyond_luck(edge, sizes.min(), sizes.sum(), 1)
    found = {
        index: Leak(whole[index], dataset.features[index])
        for index in np.flatnonzero(decides | predicts).tolist()
        if decides[index] or outcome_hints.names_something_later(dataset.features[index])
    }
    for own, (label, size, accuracy) in enumerate(zip(dataset.classes, sizes, by_class, strict=False)):
        decides = (accuracy >= _NEARLY_ONE_CLASS) & _beyond_luck(2 * accuracy - 1, size, sizes.sum(), columns * classes)
        for index in np.flatnonzero(decides).tolist():
            if _all_but_decides(table, index, (table.y == own).astype(int)):
                found.setdefault(index, Leak(accuracy[index], dataset.features[index], label))
    return sorted(found.values(), key=lambda leak: (leak.decides is not None, -round(leak.accuracy, 9), leak.name))


def _all_but_decides(dataset: Dataset, feature: int, y: np.ndarray) -> bool:
    """A strong test for a rare disease gets most of each class right, and still makes many mistakes for each case."""
    values, sizes = dataset.values[feature], np.bincount(y)
    distinct, codes = np.unique(values, return_inverse=True)
    blanket = len(y) - sizes.max()
    if dataset.nominal[feature] or len(distinct) <= _FEW_VALUES:
        counts = crosstab(codes, y, len(distinct), len(sizes))
        mistakes = len(y) - counts.max(axis=1).sum()
        # A value that every row of a class has may be part of its definition, as three doses are of “completed”.
        required = (counts.max(axis=0) == sizes)[sizes.argmin()] and len(distinct) > 2
        return bool(mistakes <= (3 if required else 1) * _MOST_MISTAKES * blanket)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    right = _accuracy_of_cuts(values[None, order], y[None, order], np.full(len(sizes), len(order) / len(sizes)))[0]
    return bool((1 - right) * len(order) <= _MOST_MISTAKES_OF_A_CUT * (len(order) - np.bincount(y[order]).max()))


def telling_blanks(dataset: Dataset) -> list[TellingBlank]:
    """Columns whose share of blanks differs between classes by 10 points or more, and by more than luck."""
    positions = np.flatnonzero(dataset.has_blanks)
    sizes = dataset.class_counts
    blanks = (np.isnan(dataset.values[positions]) @ np.eye(len(sizes))[dataset.y]).astype(np.int64)
    shares = blanks / sizes
    found = []
    for index in np.flatnonzero(np.ptp(shares, axis=1) >= 0.1):
        total = int(blanks[index].sum())
        luck = min(
            fisher_tail(int(own), total, int(size), len(dataset.y))
            for own, size in zip(blanks[index], sizes, strict=True)
        )
        if luck * len(positions) * len(sizes) < 0.01:
            found.append((luck, dataset.features[positions[index]], index))
    return [TellingBlank(name, shares[index]) for _, name, index in sorted(found)]


def fisher_tail(own: int, total: int, size: int, rows: int) -> float:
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
    sizes = dataset.class_counts[dataset.class_order]
    if sizes.max() <= _MOST_PER_CLASS:
        return dataset
    spans = zip(sizes.cumsum() - sizes, sizes, np.minimum(sizes, _MOST_PER_CLASS), strict=True)
    return dataset.take(np.concatenate([start + np.arange(kept) * size // kept for start, size, kept in spans]))


def _worth_sorting(dataset: Dataset) -> np.ndarray:
    """Spare the measurements that no cut can make a leak, which is nearly all of a table of genes.

    Rows of the two largest classes are paired. A pair in the wrong order holds a mistake of any cut.
    """
    values, (first, second) = dataset.values, dataset.class_counts[dataset.class_order[:2]]
    own, others = values[:, :first], values[:, first + np.arange(first) % second]
    wrong = np.minimum((own > others).sum(axis=1), (own < others).sum(axis=1))
    most_wrong = (1 - NEARLY) * len(dataset.classes) * second * ceil(first / second)
    some = np.sort(values[:, : 2 * _FEW_VALUES])
    may_be_few = (some[:, 1:] > some[:, :-1]).sum(axis=1) < _FEW_VALUES
    named = pc.match_substring_regex(dataset.names, outcome_hints.PART_OF_LATER, ignore_case=True)
    return np.flatnonzero((wrong <= most_wrong + 1) | may_be_few | dataset.nominal | np.array(named))


def _accuracies(dataset: Dataset, part: np.ndarray) -> np.ndarray:
    """How well each of these features gives the outcome; then, beyond two classes, each class against the rest."""
    sizes, classes = dataset.class_counts, len(dataset.classes)
    order = np.argsort(dataset.values[part], axis=1)
    values, y = np.take_along_axis(dataset.values[part], order, axis=1), dataset.y[order]
    known = ~np.isnan(values)
    starts = known & np.insert(values[:, 1:] != values[:, :-1], 0, True, axis=1)
    grouped = (dataset.nominal[part] | (starts.sum(axis=1) <= _FEW_VALUES))[:, None]
    column = np.nonzero(starts & grouped)[0]
    group = starts[known & grouped].cumsum() - 1
    counts = crosstab(group, y[known & grouped], len(column), classes)

    views = [(counts, sizes)]
    for own, size in zip(counts.T, sizes, strict=True) if classes > 2 else ():
        views.append((np.column_stack([own, counts.sum(axis=1) - own]), np.array([size, sizes.sum() - size])))
    found = np.array([1 / len(view[1]) + np.bincount(column, _gain_of_groups(*view), len(values)) for view in views])
    found[0] = np.maximum(found[0], np.where(dataset.nominal[part], 0, _accuracy_of_cuts(values, y, sizes)))
    return found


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


def _gain_of_groups(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What each value adds to the balanced accuracy of guessing, with each row judged by the others that share it."""
    shares = counts / sizes
    ordered = np.sort(shares, axis=1)
    rival = np.where(shares == ordered[:, -1:], ordered[:, -2:-1], ordered[:, -1:])
    right = (counts - 1) / np.maximum(sizes - 1, 1) > rival
    return (shares * (right - 1 / len(sizes))).mean(axis=1)


def _beyond_luck(edge: np.ndarray, size: int, rows: int, tries: int) -> np.ndarray:
    """Smirnov's bound on the best cut of an unrelated column, for a class of this size against the rest."""
    return 2 * size * (1 - size / rows) * edge**2 > log(2 * tries / 0.05)
