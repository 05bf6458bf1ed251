"""FSSH's R_max: a column must beat both the shuffled outcome and its own shuffled copies.

Shuffling the outcome reuses the neighbours, and gives the level that the best of all columns reaches. But it also
wipes out the other columns' signal, beside which noise can score higher or swing wider. Shuffled copies of a column
show by how much. Each copy needs new searches, so copies are made only until the verdict is plain.
"""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from costfs_core._base.messages import Progress, part_of
from costfs_core.measures.baseline import ALPHA, ROUNDING, Chance, own_lines

LOOKS = (5, 10, 20, 40)  # the numbers of copies after which the verdict is looked at
WIDELY_BACKED = 3  # a score over its error from row to row; below this a few rows may carry it, and few copies mislead

Copies = Callable[[np.ndarray, int, int, Progress | None], np.ndarray]
"""The scores (features, stop − start) of these features' shuffled copies number `start` up to `stop`."""


def both_tests(
    scores: np.ndarray, row_errors: np.ndarray, draws: np.ndarray, copies: Copies, progress: Progress | None
) -> Chance:
    """`draws` is (a, 1 + B): the scores for the outcome as it is, and then shuffled."""
    first = own_lines(scores, draws, ROUNDING)
    mean, spread = draws[:, 1:].mean(axis=1), np.maximum(draws[:, 1:].std(axis=1, ddof=1), ROUNDING)
    level, tail = (first.r_max - mean) / spread, ALPHA / len(scores)
    # Where the first test is fooled the second stands alone, so its level is at least Bonferroni's for half the error.
    margin = np.maximum(1, -NormalDist().inv_cdf(tail / 2) / level)
    copy_mean, copy_spread = mean.copy(), spread.copy()
    pending = np.flatnonzero(first.p_value <= ALPHA)
    seen = np.empty((len(pending), 0))
    for look, count in enumerate(LOOKS):
        if not len(pending):
            break
        seen = np.hstack([seen, copies(pending, seen.shape[1], count, part_of(progress, look, len(LOOKS)))])
        own, least = _upper_spread(seen) * margin[pending], spread[pending]
        copy_mean[pending] = seen.mean(axis=1)
        copy_spread[pending] = np.maximum(own * _widening(LOOKS[-1], tail), least)
        lead = (scores - copy_mean)[pending]
        passes = lead > level[pending] * np.maximum(own * _widening(count, tail / len(LOOKS)), least)
        passes &= lead > WIDELY_BACKED * row_errors[pending]
        fails = lead < level[pending] * np.maximum(own, least) * (1 - count**-0.5)
        pending, seen = pending[~(passes | fails)], seen[~(passes | fails)]
    # The same standard score, in the units of the first test, meets the same maxima.
    restated = np.minimum(scores, mean + (scores - copy_mean) / copy_spread * spread)
    return first.stricter(Chance(copy_mean + level * copy_spread, own_lines(restated, draws, ROUNDING).p_value))


def _upper_spread(values: np.ndarray) -> np.ndarray:
    """Each row's standard deviation or, if its upper tail is the longer, that of its upper half mirrored."""
    above = np.maximum(values - np.median(values, axis=1, keepdims=True), 0)
    return np.maximum(values.std(axis=1, ddof=1), np.sqrt(2 * (above**2).mean(axis=1)))


def _widening(count: int, tail: float) -> float:
    """How much further out a normal quantile lies when the mean and spread come from so few draws (Student's t)."""
    from scipy.special import stdtrit  # slow to load, and the first chart does not need it

    return stdtrit(count - 1, tail) / NormalDist().inv_cdf(tail) * np.sqrt(1 + 1 / count)
