"""A pair as a straight line on its normal scores, which finds ratios and differences of correlated columns.

Its synergy is n (R² of both − r² of each), summed over the classes as in Pillai's trace.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from costfs_core.measures.pairs.look import Look, Tested

LEAST_SPREAD = 1e-3  # a smaller variance, of a column or of what the other leaves of it, is taken for none


class _Block(NamedTuple):
    scores: np.ndarray  # (columns, n), 0 where blank
    known: np.ndarray  # the same shape in ones and zeros, or one row of ones for all


class _Side(NamedTuple):
    """One column of each pair, on the rows that the pair shares."""

    mean: np.ndarray
    scale: np.ndarray  # 1 / standard deviation; 0 for a constant
    class_means: list[np.ndarray]  # in standard deviations from the mean


class _Moments(NamedTuple):
    counts: list[np.ndarray]  # of each class
    first: _Side
    second: _Side
    correlation: np.ndarray  # 0 for columns that repeat each other, which gives them no synergy

    @property
    def synergy(self) -> np.ndarray:
        by_class = list(zip(self.counts, self.first.class_means, self.second.class_means, strict=True))
        apart = sum(count * x * x for count, x, _ in by_class) + sum(count * z * z for count, _, z in by_class)
        result = self.correlation * apart
        for count, x, z in by_class:
            result -= 2 * count * x * z
        result *= self.correlation
        result /= 1 - self.correlation**2
        return result


class Lines(Look):
    def __init__(self, scores: np.ndarray, ordered: np.ndarray, y: np.ndarray) -> None:
        super().__init__(y)
        self._scores = scores
        self.freedom = ordered.astype(int)
        self.blanks = np.isnan(scores).any(axis=1)

    def block(self, columns: np.ndarray) -> _Block:
        scores = self._scores[columns]
        if not self.blanks[columns].any():
            return _Block(scores, np.ones_like(scores[:1]))
        known = ~np.isnan(scores)
        return _Block(np.where(known, scores, 0), known.astype(scores.dtype))

    def screen(self, left: _Block, right: _Block) -> np.ndarray:
        return self._moments(left, right, np.inner).synergy

    def test(self, pairs: np.ndarray, risk: float) -> Tested:
        left, right = (_Block(*(part.astype(float) for part in self.block(side))) for side in pairs.T)
        moments = self._moments(left, right, np.vecdot)
        counts, known, correlation = np.array(moments.counts).T, left.known * right.known, moments.correlation[:, None]
        sides = moments.first, moments.second
        x, z = (
            (each.scores - side.mean[:, None]) * side.scale[:, None]
            for each, side in zip((left, right), sides, strict=True)
        )
        # A few wild residuals in a rare class would inflate R². They cannot inflate a likelihood ratio.
        residuals = (
            known * (one - correlation * other) / np.sqrt(1 - correlation**2) for one, other in ((x, z), (z, x))
        )
        either_way = np.minimum(*(self._likelihood_ratio(each, known, counts) for each in residuals))
        x_means, z_means = (np.array(side.class_means).T for side in sides)
        summary = np.stack(np.broadcast_arrays(counts, *_whitened(counts, x_means, z_means, correlation)), axis=1)
        strength = np.minimum(moments.synergy, either_way) / self.critical(pairs[0, 0], pairs[0, 1], risk)
        return Tested(pairs, strength, summary, partial(_bits, rows=len(self.y)))

    def _moments(self, left: _Block, right: _Block, product: Callable[..., np.ndarray]) -> _Moments:
        """`product` sums over the rows: for each column with each, or for each with its own partner."""

        def by_class(one: np.ndarray, other: np.ndarray) -> list[np.ndarray]:
            return [product(one[:, start:stop], other[:, start:stop]) for start, stop in pairwise(self.class_starts)]

        def side(sums: list[np.ndarray], squares: np.ndarray) -> _Side:
            mean = sum(sums) / rows
            variance = squares / rows - mean**2
            scale = (variance > LEAST_SPREAD) / np.sqrt(np.maximum(variance, LEAST_SPREAD))
            means = [(each / np.maximum(count, 1) - mean) * scale for each, count in zip(sums, counts, strict=True)]
            return _Side(mean, scale, means)

        counts = by_class(left.known, right.known)
        rows = np.maximum(sum(counts), 1)
        first = side(by_class(left.scores, right.known), product(left.scores**2, right.known))
        second = side(by_class(left.known, right.scores), product(left.known, right.scores**2))
        correlation = product(left.scores, right.scores)
        correlation -= rows * first.mean * second.mean
        correlation *= first.scale / rows
        correlation *= second.scale
        correlation[correlation**2 > 1 - LEAST_SPREAD] = 0
        return _Moments(counts, first, second, correlation)

    def _likelihood_ratio(self, residuals: np.ndarray, known: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Of a linear discriminant on standardised residuals (m, n). A fitted logistic model would reach no less."""
        sums = np.stack([residuals[:, start:stop].sum(axis=1) for start, stop in pairwise(self.class_starts)], axis=1)
        means = sums / np.maximum(counts, 1)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        odds = sum(
            share[:, None] * np.exp(np.minimum(mean[:, None] * (residuals - mean[:, None] / 2), 700))
            for share, mean in zip(shares.T, means.T, strict=True)
        )
        return np.vecdot(sums, means) - 2 * np.log(np.where(known > 0, odds, 1)).sum(axis=1)


def _whitened(counts: np.ndarray, x: np.ndarray, z: np.ndarray, correlation: np.ndarray) -> list[np.ndarray]:
    """The class means (m, c) of X, of Z, and of what X leaves of Z, each over its spread within classes."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    xx, zz = (np.maximum(1 - np.vecdot(shares, each**2)[:, None], LEAST_SPREAD) for each in (x, z))
    xz = correlation - np.vecdot(shares, x * z)[:, None]
    return [x / np.sqrt(xx), z / np.sqrt(zz), (z - x * xz / xx) / np.sqrt(np.maximum(zz - xz**2 / xx, LEAST_SPREAD**2))]


def _bits(summary: np.ndarray, weights: np.ndarray, rows: int) -> np.ndarray:
    """On the rows where both columns are known, times their share.

    Normal classes at distances d tell about −Σ p_i log Σ p_j exp(−d²_ij / 4), exactly so when near and when far apart.
    """
    counts, means = summary[:, 0], summary[:, 1:]
    shares = counts * weights / (counts @ weights)[:, None]
    x, z, beyond_x = np.exp(-((means[..., None] - means[..., None, :]) ** 2) / 4).swapaxes(0, 1)

    def information(overlap: np.ndarray) -> np.ndarray:
        return -np.vecdot(shares, np.log2(np.where(shares > 0, np.matvec(overlap, shares), 1)))

    return (information(x * beyond_x) - information(x) - information(z)) * counts.sum(axis=1) / rows
