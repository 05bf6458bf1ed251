"""A pair as a table of bins by bins by classes. Its synergy is G(X, Z; Y) − G(X; Y) − G(Z; Y)."""

from functools import partial
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from costfs_core.measures.pairs.bins import BLANK
from costfs_core.measures.pairs.kernels import take_off_deviances
from costfs_core.measures.pairs.look import Look, Tested, chi_squared

WORD = 64
GOSPER = 1 / 6  # m! ≈ √(2π(m + 1/6)) (m/e)^m, even for m = 0


class _Block(NamedTuple):
    sets: np.ndarray  # (bins + 1, words, columns): the rows of each bin, and then all known rows, as bits
    deviance: np.ndarray | None  # of each column alone, where no row is blank


class Cells(Look):
    def __init__(self, bins: np.ndarray, y: np.ndarray) -> None:
        super().__init__(y)
        self._bins = bins
        self.freedom = bins.max(axis=1, initial=0).astype(int)
        self.blanks = bins.min(axis=1) == BLANK
        self._terms = _twice_m_log_m(np.arange(len(y) + 1.0))
        self._word_starts = np.append(0, (-(-np.diff(self.class_starts) // WORD)).cumsum())

    def block(self, columns: np.ndarray) -> _Block:
        bins = self._bins[columns]
        spaced = np.full((len(columns), WORD * self._word_starts[-1]), BLANK, np.int8)
        for word, (start, stop) in zip(self._word_starts, pairwise(self.class_starts), strict=False):
            spaced[:, WORD * word :][:, : stop - start] = bins[:, start:stop]
        packed = [np.packbits(spaced == each, axis=1) for each in range(self.freedom[columns[0]] + 1)]
        sets = np.array([*packed, np.bitwise_or.reduce(packed)]).view(np.uint64).transpose(0, 2, 1).copy()
        if self.blanks[columns[0]]:
            return _Block(sets, None)
        return _Block(sets, -self._taken_off(sets[-1:, :, :1].copy(), sets[:-1], np.ones((1, len(packed))))[0])

    def screen(self, left: _Block, right: _Block) -> np.ndarray:
        if left.deviance is None or right.deviance is None:  # each pair has its own rows, and so its own margins
            signs = np.outer(*(np.append(np.ones(len(each.sets) - 1), -1) for each in (left, right)))
            return self._taken_off(left.sets, right.sets, signs)
        synergy = self._taken_off(left.sets, right.sets, np.ones((len(left.sets) - 1, len(right.sets) - 1)))
        synergy += left.deviance[:, None] - deviance(np.diff(self.class_starts)[None])
        synergy += right.deviance
        return synergy

    def test(self, pairs: np.ndarray, risk: float) -> Tested:
        shape = len(pairs), *(self.freedom[pairs[0]] + 2), self.classes  # blanks get a bin, which is then dropped
        cells = np.arange(len(pairs))[:, None] * shape[1] + (self._bins[pairs[:, 0]] - BLANK)
        cells = (cells * shape[2] + (self._bins[pairs[:, 1]] - BLANK)) * shape[3] + self.y
        counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)[:, 1:, 1:]
        sparseness = np.minimum(np.minimum(_sparseness(counts), _sparseness(counts.swapaxes(1, 2))), 0)
        # However the three are related, the synergy of an unrelated column is at most its G within the other's bins.
        first, second = self.freedom[pairs[0]]
        highest = chi_squared((first * second + max(first, second)) * (self.classes - 1), risk)
        critical = np.minimum(self.critical(pairs[0, 0], pairs[0, 1], risk) + _allowance(counts), highest)
        return Tested(pairs, (synergy(counts) + sparseness) / critical, counts, partial(_bits, rows=len(self.y)))

    def _taken_off(self, left: np.ndarray, right: np.ndarray, signs: np.ndarray) -> np.ndarray:
        result, counts = np.zeros((left.shape[2], right.shape[2])), np.zeros((2, right.shape[2]), np.uint64)
        take_off_deviances(left, right, signs, self._word_starts, self._terms, counts, result)
        return result


def synergy(counts: np.ndarray) -> np.ndarray:
    """Of tables (m, bins, bins, classes), in the units of G."""
    apart = deviance(counts.sum(axis=1)) + deviance(counts.sum(axis=2))
    return apart - deviance(counts) - deviance(counts.sum(axis=(1, 2)))


def deviance(counts: np.ndarray) -> np.ndarray:
    """Of tables (m, …, classes): −2 ln likelihood, where each cell predicts its own class shares."""
    cells = _twice_m_log_m(counts.sum(axis=-1)) - _twice_m_log_m(counts).sum(axis=-1)
    return cells.sum(axis=tuple(range(1, cells.ndim)))


def _twice_m_log_m(counts: np.ndarray) -> np.ndarray:
    return 2 * counts * np.log(np.where(counts > 0, counts, 1))


def _expected(counts: np.ndarray) -> np.ndarray:
    """Of tables in the last two axes, were their rows and columns unrelated."""
    by_row, by_column = counts.sum(axis=-1, keepdims=True), counts.sum(axis=-2, keepdims=True)
    return by_row * by_column / np.maximum(by_row.sum(axis=-2, keepdims=True), 1)


def _sparseness(counts: np.ndarray) -> np.ndarray:
    """What to add to the synergy where cells are nearly empty, which G overstates.

    It is the part of a table's exact probability that Stirling's formula drops, as in the Freeman–Halton statistic.
    The tables are the second column against the class: within each bin of the first, less over all.
    """
    within, overall = (np.log((each + GOSPER) / (_expected(each) + GOSPER)) for each in (counts, counts.sum(axis=1)))
    return within.sum(axis=(1, 2, 3)) - overall.sum(axis=(1, 2))


def _allowance(counts: np.ndarray) -> np.ndarray:
    """What to add to the critical value where two of the three are related, and the third is not.

    For each canonical correlation r of the two, and each degree of freedom of the third, the synergy gains a term
    r (U² − V²) in standard normals. That lengthens its tail by no more than adding −ln(1 − r²) would.
    """
    allowances = []
    for third in (1, 2, 3):
        table = counts.sum(axis=third)
        expected = _expected(table)
        residuals = (table - expected) / np.sqrt(np.where(expected > 0, expected, 1))
        squares = np.linalg.svdvals(residuals) ** 2 / np.maximum(table.sum(axis=(1, 2)), 1)[:, None]
        allowances.append(-(counts.shape[third] - 1) * np.log(np.maximum(1 - squares, 1e-12)).sum(axis=1))
    return np.max(allowances, axis=0)


def _bits(counts: np.ndarray, weights: np.ndarray, rows: int) -> np.ndarray:
    """On the rows where both columns are known, times their share."""
    weighted = counts * weights
    return synergy(weighted) / (2 * log(2) * weighted.sum(axis=(1, 2, 3))) * counts.sum(axis=(1, 2, 3)) / rows
