"""FSSH's R_max: a column must beat both the shuffled outcome and its own shuffled copies.

Shuffling the outcome reuses the neighbours, and gives the level that the best of all columns reaches. But it also
wipes out the other columns' signal, beside which noise can score higher or swing wider. Shuffled copies of a column
show by how much. Each copy needs new searches, so copies are made only until the verdict is plain.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

import numpy as np

from costfs_core.measures.baseline import ALPHA, ROUNDING, Chance, own_lines
from costfs_core.messages import Progress
from costfs_core.parallel import in_parallel

LOOKS = (5, 10, 20, 40)  # the numbers of copies after which the verdict is looked at
WIDELY_BACKED = 3  # a score over its error from row to row; below this a few rows may carry it, and few copies mislead


def both_tests(
    scores: np.ndarray,
    row_errors: np.ndarray,
    draws: np.ndarray,
    copies: Callable[[int], Iterator[float]],
    progress: Progress | None,
) -> Chance:
    """`draws` is (a, 1 + B), for shuffled outcomes. `copies(feature)` yields the scores of its shuffled copies."""
    first = own_lines(scores, draws, ROUNDING)
    mean, spread = draws[:, 1:].mean(axis=1), np.maximum(draws[:, 1:].std(axis=1, ddof=1), ROUNDING)
    level = (first.r_max - mean) / spread

    def measure(feature: int) -> tuple[float, float]:
        """The mean and spread of the feature's copies."""
        coming, seen = copies(feature), list[float]()
        for count in LOOKS:
            seen += islice(coming, count - len(seen))
            centre, own = float(np.mean(seen)), _upper_spread(np.array(seen))
            lead = scores[feature] - centre
            strictest = max(own * _widening(count, ALPHA / len(LOOKS) / len(scores)), spread[feature])
            passes = lead > max(level[feature] * strictest, WIDELY_BACKED * row_errors[feature])
            if passes or lead < level[feature] * max(own, spread[feature]) * (1 - count**-0.5):
                break
        return centre, max(own * _widening(LOOKS[-1], ALPHA / len(scores)), spread[feature])

    copy_mean, copy_spread = mean.copy(), spread.copy()
    passed = np.flatnonzero(first.p_value <= ALPHA).tolist()
    for feature, found in zip(passed, in_parallel(measure, passed, progress, "Shuffling each column"), strict=True):
        copy_mean[feature], copy_spread[feature] = found
    # The same standard score, in the units of the first test, meets the same maxima.
    restated = np.minimum(scores, mean + (scores - copy_mean) / copy_spread * spread)
    return first.stricter(Chance(copy_mean + level * copy_spread, own_lines(restated, draws, ROUNDING).p_value))


def _upper_spread(values: np.ndarray) -> float:
    """The standard deviation, or that of the upper half mirrored at the median if the upper tail is the longer."""
    above = np.maximum(values - np.median(values), 0)
    return max(values.std(ddof=1), np.sqrt(2 * np.mean(above**2)))


@cache
def _widening(count: int, tail: float) -> float:
    """How much further out a normal quantile lies when the mean and spread come from so few draws (Student's t)."""
    from scipy.special import ndtri, stdtrit  # slow to load, and the first chart does not need it

    return stdtrit(count - 1, tail) / ndtri(tail) * np.sqrt(1 + 1 / count)
