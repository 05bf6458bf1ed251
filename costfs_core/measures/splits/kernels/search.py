"""The best of a column's cuts, in each draw."""

from math import log2

import numpy as np

from costfs_core._base.kernel import lean_kernel, step
from costfs_core.measures.splits.kernels.counting import CountTables
from costfs_core.measures.splits.kernels.impurity import LEAST_COST, Criterion, size_term, split_gain, whole_column
from costfs_core.measures.splits.kernels.screening import least_bits, least_costs


def best_splits(
    tables: CountTables, criterion: Criterion, terms: np.ndarray, rows: int, rounding: float
) -> tuple[np.ndarray, np.ndarray]:
    """(columns, draws): each column's best gain times its share of known rows, and the lowest place that has it.

    A column with no possible split has gain 0 and place −1.
    """
    gains = np.zeros((len(tables.multiway), tables.counts.shape[2]))
    return gains, _searched(tables, criterion, terms, np.empty(0), rows, rounding, gains)


def raised_maxima(
    tables: CountTables, criterion: Criterion, terms: np.ndarray, by_size: np.ndarray, rows: int, so_far: np.ndarray
) -> np.ndarray:
    """For each draw, the larger of `so_far` and the best gain of any column, as `best_splits` would give it."""
    maxima = so_far.copy()
    _searched(tables, criterion, terms, by_size, rows, 0.0, maxima[None])
    return maxima


def _searched(
    tables: CountTables,
    criterion: Criterion,
    terms: np.ndarray,
    by_size: np.ndarray,
    rows: int,
    rounding: float,
    gains: np.ndarray,
) -> np.ndarray:
    """Fill `gains` and return their places. Given `by_size`, cuts are screened, and all columns raise its one row."""
    cuts, classes, draws = tables.counts.shape
    # Shuffles and columns keep meeting the same counts, so gains are remembered under a 64-bit hash of them.
    bits = 1 if len(by_size) else min(16, int(log2(cuts * draws + 1)))
    memory = np.zeros(1 << bits, np.uint64), np.empty(1 << bits), bits
    work = np.empty((2, classes), np.int32), np.empty((3, draws)), np.ones(draws, bool)
    places = np.full(gains.shape, -1)
    _search(*tables[:3], criterion, terms, by_size, rows, rounding, *memory, *work, gains, places)
    return places


@lean_kernel
def _search(
    counts: np.ndarray,
    starts: np.ndarray,
    multiways: np.ndarray,
    criterion: Criterion,
    terms: np.ndarray,
    by_size: np.ndarray,
    rows: int,
    rounding: float,
    keys: np.ndarray,
    remembered: np.ndarray,
    bits: int,
    nodes: np.ndarray,
    bounds: np.ndarray,
    promising: np.ndarray,
    gains: np.ndarray,
    places: np.ndarray,
) -> None:
    (_, classes, draws), totals, branch, screens = counts.shape, nodes[0], nodes[1], len(by_size) > 0
    for column in range(len(multiways)):
        first, total, multiway = starts[column], starts[column + 1] - 1, multiways[column]
        if first == total:
            continue
        (known, whole), column_key = whole_column(counts, total, criterion, terms, totals), np.uint64(1)
        for label in range(classes):
            column_key = _hashed(column_key, totals[label])
        (size, impurity), own = whole, 0 if screens else column
        unsplit = size_term(size, criterion)
        for place in range(first, first + 1 if multiway else total):
            hopeful = not screens
            if screens:
                if criterion.impurity == LEAST_COST:
                    least_costs(counts[place], totals, criterion, bounds)
                else:
                    least_bits(counts[place], totals, size, criterion, terms, by_size, bounds)
                for draw in range(draws):
                    divisor = unsplit - bounds[1, draw] if criterion.ratio else size
                    passes = (impurity - bounds[0, draw]) * (known / rows) > gains[0, draw] * divisor
                    promising[draw] = multiway | (divisor <= 0) | passes
                    hopeful |= promising[draw]
            for draw in range(draws if hopeful else 0):
                if not promising[draw]:
                    continue
                key = column_key
                for label in range(classes):
                    key = _hashed(key, counts[place, label, draw])
                slot = key >> np.uint64(64 - bits)
                if multiway or keys[slot] != key:
                    last = total - 1 if multiway else place
                    gain = split_gain(counts, place, last, total, draw, whole, criterion, terms, branch)
                    keys[slot], remembered[slot] = np.uint64(0) if multiway else key, gain * known / rows
                if (place == first and not screens) or remembered[slot] > gains[own, draw] + rounding:
                    gains[own, draw], places[own, draw] = remembered[slot], place


@step
def _hashed(key: np.uint64, count: int) -> np.uint64:
    return ((key ^ (key >> np.uint64(32))) + np.uint64(count)) * np.uint64(0x9E3779B97F4A7C15)
