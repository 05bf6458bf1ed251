"""Paper 2's rivals, which set one class against the rest: FAST, Pearson's r and the signal-to-noise ratio."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from costfs_core._base.messages import Progress
from costfs_core._base.parallel import in_parallel
from costfs_core.costs.model import CostModel
from costfs_core.measures.baseline import ROUNDING, Chance, common_line
from costfs_core.measures.blocks import alike_blocks
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.shuffles import Shuffles
from costfs_core.measures.two_group.kernels import class_sums

FAST_BINS = 10
LEAST_SPREAD = 0.01  # of the column's sd, so that a perfect predictor scores a finite ratio
BLOCK_CELLS = 200_000  # in one piece of work


@dataclass(frozen=True, eq=False)
class Moments:
    """Count, sum and sum of squares of a group of rows. The arrays broadcast to (draws, classes, columns)."""

    count: np.ndarray
    total: np.ndarray
    squares: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return self.total / np.maximum(self.count, 1)

    @property
    def scatter(self) -> np.ndarray:
        """The sum of squares about the mean. A square root would magnify what rounding leaves of a true zero."""
        scatter = self.squares - self.total * self.mean
        return np.where(scatter > 1e-11 * self.squares, scatter, 0)

    @property
    def sd(self) -> np.ndarray:
        return np.sqrt(self.scatter / np.maximum(self.count - 1, 1))

    def pooled(self, members: np.ndarray) -> "Moments":
        """A group for each row of `members`, which marks the classes in it."""
        return Moments(members @ self.count, members @ self.total, members @ self.squares)


@dataclass(frozen=True)
class Contrast:
    """`separation(class, rest, all)` of what `recode` makes of numeric columns; a 0/1 column needs no recoding."""

    recode: Callable[[np.ndarray], np.ndarray]
    separation: Callable[[Moments, Moments, Moments], np.ndarray]
    no_information: float = 0.0


def _centred(columns: np.ndarray) -> np.ndarray:
    shrunk = columns / np.abs(columns).max(axis=1, keepdims=True)  # squares must not overflow
    return shrunk - np.median(shrunk, axis=1, keepdims=True)


def _binned_ranks(columns: np.ndarray) -> np.ndarray:
    """Twice each row's mid-rank share, where rows between the same two thresholds tie.

    The trapezoid area under the thresholds' ROC points is 1/2 plus half the difference in these between two groups.
    """
    columns = columns / np.abs(columns).max(axis=1, keepdims=True)
    below, up_to = np.zeros_like(columns), np.ones_like(columns)
    for members in np.array_split(np.sort(columns), min(FAST_BINS, columns.shape[1]), axis=1):
        low, high = members[:, :1], members[:, -1:]
        # A value that equals the mean stays under it in any units.
        threshold = low + (members - low).mean(axis=1, keepdims=True) + ROUNDING * (high - low)
        under = columns <= threshold
        share = under.mean(axis=1, keepdims=True)
        np.maximum(below, share, out=below, where=~under)
        np.minimum(up_to, share, out=up_to, where=under)
    return below + up_to


def _area(group: Moments, rest: Moments, whole: Moments) -> np.ndarray:
    return np.abs(group.mean - rest.mean) / 2


def _correlation(group: Moments, rest: Moments, whole: Moments) -> np.ndarray:
    return np.abs(group.mean - rest.mean) * np.sqrt(group.count * rest.count / (whole.count * whole.scatter))


def _ratio(group: Moments, rest: Moments, whole: Moments) -> np.ndarray:
    return np.abs(group.mean - rest.mean) / np.maximum(group.sd + rest.sd, LEAST_SPREAD * whole.sd)


fast = Contrast(_binned_ranks, _area, no_information=0.5)
pearson = Contrast(_centred, _correlation)
signal_to_noise = Contrast(_centred, _ratio)


class TwoGroup(Family):
    title = "One class against the rest"

    def scores(self, formula: Contrast, costs: CostModel, progress: Progress | None) -> Scores:
        def compute() -> Scores:
            values = np.full(len(self.dataset.features), formula.no_information)
            for features, draws in self._draws(formula, np.flatnonzero(self.dataset.varies), 0, progress):
                values[features] = draws[0]
            return Scores(values, self.dataset.varies)

        return self.keep(("scores", formula), compute)

    def chance(self, formula: Contrast, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        def compute() -> np.ndarray:
            maxima = np.full(self.parameters.shuffles, formula.no_information)
            for _, draws in self._draws(formula, np.flatnonzero(self.dataset.varies), len(maxima), progress):
                maxima = np.maximum(maxima, draws[1:].max(axis=1))
            return maxima

        return common_line(scores.values, self.keep(("maxima", formula), compute))

    def shuffled(self, formula: Contrast, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        if not self.dataset.varies[feature]:
            return np.full(self.parameters.shuffles, formula.no_information)
        [(_, draws)] = self._draws(formula, np.array([feature]), self.parameters.shuffles, progress)
        return draws[1:, 0]

    def _draws(
        self, formula: Contrast, features: np.ndarray, count: int, progress: Progress | None
    ) -> Iterator[tuple[list[int], np.ndarray]]:
        """Blocks of features, each with its scores (1 + count, features): as it is, then in each shuffle."""
        dataset = self.dataset
        shuffles = Shuffles(len(dataset.y), count, self.parameters.seed, dataset.matched_sets)
        y = dataset.y.astype(np.int16)
        without_blanks = y[shuffles.order()]

        def score(block: list[int]) -> np.ndarray:
            known = ~np.isnan(dataset.values[block[0]])
            labels = without_blanks if known.all() else y[shuffles.order(known).compress(known, axis=1)]
            columns = dataset.values[block].compress(known, axis=1)
            if dataset.nominal[block[0]]:
                moments = _of_categories(columns[0], labels, len(dataset.classes))
                gain = _against_the_rest(formula, moments).max(axis=1, keepdims=True)
            else:
                moments = _of_numbers(formula.recode(columns), labels, len(dataset.classes))
                gain = _against_the_rest(formula, moments)
            return formula.no_information + gain * known.mean()

        size = BLOCK_CELLS // max(len(y), (1 + count) * len(dataset.classes))
        blocks = alike_blocks(dataset, features, size, lambda feature: feature if dataset.nominal[feature] else None)
        step = "Shuffling the outcome" if count else "Comparing the classes"
        return zip(blocks, in_parallel(score, blocks, progress, step), strict=True)


def _of_numbers(columns: np.ndarray, labels: np.ndarray, classes: int) -> Moments:
    terms = np.ascontiguousarray(np.vstack([columns, columns**2]).T)
    total, squares = np.split(class_sums(terms, labels, classes), 2, axis=2)
    return Moments(np.bincount(labels[0], minlength=classes)[:, None], total, squares)


def _of_categories(codes: np.ndarray, labels: np.ndarray, classes: int) -> Moments:
    """Each category that occurs, as a 0/1 column."""
    present, codes = np.unique(codes, return_inverse=True)
    cells = codes * classes
    counts = np.array([np.bincount(cells + draw, minlength=len(present) * classes) for draw in labels], dtype=float)
    counts = counts.reshape(len(labels), len(present), classes).swapaxes(1, 2)
    return Moments(np.bincount(labels[0], minlength=classes)[:, None], counts, counts)


def _against_the_rest(formula: Contrast, groups: Moments) -> np.ndarray:
    """(draws, columns): the mean separation over classes. A class with no known row, or with all, has none."""
    classes = len(groups.count)
    rest, whole = groups.pooled(1 - np.eye(classes)), groups.pooled(np.ones((1, classes)))
    return (formula.separation(groups, rest, whole) * (groups.count * rest.count > 0)).mean(axis=1)
