"""How long each patient could have been followed. An event hides that, so it is imputed anew for each shuffle.

Long follow-up gives a risk of 0 or 1, and short follow-up nearly the mean. So chance gives more to a column that is
tied to that length, as it does in a shuffle between patients of like length, and not in a free one.
"""

import numpy as np

from costfs_core._base.curves import normal_scores
from costfs_core._base.parallel import spans
from costfs_core.data.dataset import Dataset
from costfs_core.data.follow_up import FollowUp

LEAST_Z = 4  # for a column, or a category, to count as tied to the length
BLOCK_CELLS = 1_000_000


class FollowUpLengths:
    def __init__(self, dataset: Dataset, follow_up: FollowUp) -> None:
        curve, self._events, seen = follow_up.curve, np.flatnonzero(follow_up.event), ~follow_up.event
        reached, self._followed = curve.followed_until(follow_up.time), curve.followed[curve.times < follow_up.horizon]
        # Lengths are counted in the curve's steps up to the horizon, since small whole numbers sort fastest.
        steps = np.searchsorted(curve.times, follow_up.time.clip(max=follow_up.horizon))
        self._steps, self._reached = steps.astype(np.min_scalar_type(len(self._followed))), reached[self._events]
        shortness, guide = np.zeros(len(seen)), np.zeros(len(seen))
        shortness[seen] = normal_scores(reached[None, seen])[0]
        numbers = np.flatnonzero(~dataset.nominal)
        for span in spans(len(numbers), BLOCK_CELLS // len(seen)):
            scores = np.nan_to_num(normal_scores(dataset.values[numbers[slice(*span)]]))
            guide += _clear_slopes(scores @ shortness, scores**2 @ seen) @ scores
        for codes in np.nan_to_num(dataset.values[dataset.nominal] + 1).astype(int):
            guide += _clear_slopes(np.bincount(codes, shortness), np.bincount(codes, seen))[codes]
        # The normal score of shortness, as the columns predict it.
        expected = guide * (guide @ shortness) / max(guide**2 @ seen, 1e-9)
        self._expected, self._spread = expected[self._events], max(np.std((shortness - expected)[seen]), 0.01)

    def shuffle(self, random: np.random.Generator) -> np.ndarray:
        """For each row, the row that it takes its outcome from.

        The outcomes' lengths are imputed blindly, so that no column knows which row will draw an event.
        """
        order = np.empty(len(self._steps), dtype=np.int32)
        order[self.by_length(random)] = self._in_order(self._reached * random.random(len(self._events)), random)
        return order

    def by_length(self, random: np.random.Generator) -> np.ndarray:
        """The rows in order of length, as their columns tell it: from a normal model, cut off at the event."""
        from scipy.special import ndtr, ndtri  # slow to load

        possible = ndtr((ndtri(self._reached) - self._expected) / self._spread)
        drawn = self._expected + self._spread * ndtri(possible * random.random(len(possible)))
        return self._in_order(ndtr(drawn), random)

    def _in_order(self, longer: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """`longer` is, for each patient with an event, the share of all who could be followed longer."""
        steps, rows = self._steps.copy(), random.permutation(len(self._steps))
        steps[self._events] = np.searchsorted(-self._followed, -longer)
        return rows[np.argsort(steps[rows], kind="stable")]


def _clear_slopes(products: np.ndarray, squares: np.ndarray) -> np.ndarray:
    return np.where(products**2 > LEAST_Z**2 * squares, products / np.maximum(squares, 1e-9), 0)
