"""From shuffled scores to R_max and p-values, adjusted for the number of columns by taking maxima."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

ALPHA = 0.05
Z_95 = NormalDist().inv_cdf(1 - ALPHA / 2)  # standard errors, for a 95% interval
ROUNDING = 1e-9  # of a measure's scale; closer values are equal


@dataclass(frozen=True, eq=False)
class Chance:
    """One entry for each feature. `score > r_max` exactly where `p_value <= ALPHA`."""

    r_max: np.ndarray
    p_value: np.ndarray

    def stricter(self, other: "Chance") -> "Chance":
        """The verdict of passing both tests."""
        return Chance(np.maximum(self.r_max, other.r_max), np.maximum(self.p_value, other.p_value))


def common_line(scores: np.ndarray, maxima: np.ndarray, scale: float = 1.0, reserved: float = 0.0) -> Chance:
    """One level for all columns, from each shuffle's best score. A tie counts against the column.

    `reserved` is a risk that was taken elsewhere. It is added to each p-value, and the level allows for it.
    """
    reached = np.sort(maxima) + ROUNDING * scale
    at_least = len(reached) - np.searchsorted(reached, scores)
    p_values = np.minimum(reserved + np.arange(1, len(reached) + 2) / (len(reached) + 1), 1)
    level = reached[-np.count_nonzero(p_values <= ALPHA)]
    return Chance(np.full(len(scores), level), p_values[at_least])


def own_lines(scores: np.ndarray, draws: np.ndarray, least_spread: float, margin: float = 0.0) -> Chance:
    """A level for each column, where columns differ in what chance gives them.

    `draws` is (a, 1 + B): each column as it is, then in B shuffles, all scored alike. Each draw is standardised
    against the column's other draws. Whatever `scores` has beyond the first draw is a head start, added to the level.
    So is `margin`, in standard deviations.
    """
    others = draws.shape[1] - 1
    centred = draws - draws.mean(axis=1, keepdims=True)
    gap = centred * ((others + 1) / others)  # from the mean of the other draws
    squares = np.einsum("ij,ij->i", centred, centred)[:, None] - centred * gap
    spread = np.sqrt(np.maximum(squares / (others - 1), least_spread**2))
    mean = draws[:, 0] - gap[:, 0]
    head_start = np.maximum(0, scores - draws[:, 0])
    observed = (scores - head_start - mean) / spread[:, 0]
    standard = common_line(observed, margin + (gap / spread)[:, 1:].max(axis=0, initial=0), scale=1e3)
    r_max = mean + standard.r_max * spread[:, 0] + head_start
    return Chance(r_max, standard.p_value)
