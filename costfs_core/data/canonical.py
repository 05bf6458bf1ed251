"""An order of columns and rows that rests on the values alone, and not on the file's order, on units or on names."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_array

from costfs_core.data.kernels import Summary, cells_of

_STEPS = 1023.37  # on each side of a column's middle; no usual share of the range falls on a step
_WEIGHTS = 2**16  # small enough for sums of steps times weights to be exact, in any order
_FEW_CELLS = 4_000  # as quick to sort as to find out which of them need sorting
_SETTLING = 8  # columns that mostly tell all rows apart

_Names = Callable[[np.ndarray], pa.Array]  # of some columns


class CanonicalOrder:
    def __init__(self, values: np.ndarray, names: _Names, nominal: np.ndarray, summary: Summary, y: np.ndarray) -> None:
        self.values, self.y = values, y
        self.low, self.high, self.blanks, lean, _ = summary
        self.unordered = nominal & (self.high > self.low + 1)
        self.signs = np.where(self.unordered, 1, np.sign(lean))  # so that swapping 0 and 1 changes nothing
        self.keys = np.abs(lean)
        for column in np.flatnonzero(self.unordered).tolist():
            self.keys[column] = self._frequencies(column).sum()
        # Columns that can tell rows apart come first.
        self.keys += self.blanks
        self.keys[self.signs == 0] += 2.0**52
        self.keys[self.unordered] += 2.0**51
        self.columns = self._columns(names)

    def _columns(self, names: _Names) -> np.ndarray:
        """By how their values are spread, and then by which rows hold them, which also gives a sign where none is yet.

        Names only part columns that are alike in both.
        """
        order = np.argsort(self.keys)
        keys, is_tied = self.keys[order], self.signs[order] == 0
        is_tied[1:] |= keys[1:] == keys[:-1]
        is_tied[:-1] |= keys[1:] == keys[:-1]
        if not is_tied.any():
            return order
        tied = order[is_tied]
        columns = np.append(tied, order[~is_tied][:_SETTLING])
        steps = self._steps(columns)
        weights = _weights(self.keys[columns]) * self.signs[columns]
        of_rows = np.einsum("a,an->n", weights, steps) + np.bincount(self.y)[self.y]
        by_rows = np.einsum("an,n->a", steps[: len(tied)], _weights(of_rows))
        self.signs[tied] = np.where(self.signs[tied], self.signs[tied], np.sign(by_rows))
        order[is_tied] = tied[np.lexsort((pc.rank(names(tied)).to_numpy(), np.abs(by_rows), self.keys[tied]))]
        return order

    def rows(self, first: np.ndarray | None, last: Sequence[np.ndarray]) -> np.ndarray:
        """By `first` or else by class, the largest first; then by each column, and then by `last`."""
        order = self._sorted(self.y if first is None else first, last)
        if first is not None:
            return order
        classes = [order[start:stop] for start, stop in pairwise([0, *np.bincount(self.y).cumsum().tolist()])]

        def size_and_values(rows: np.ndarray) -> tuple[int, list[float]]:
            some = self._sort_keys(self.columns[: 4 * _SETTLING], rows[:: len(rows) // 200 + 1])
            return -len(rows), np.nan_to_num(some, nan=np.inf).ravel().tolist()

        sizes_tie = len(set(map(len, classes))) < len(classes)
        return np.concatenate(sorted(classes, key=size_and_values if sizes_tie else lambda rows: (-len(rows), [])))

    def _sorted(self, group: np.ndarray, last: Sequence[np.ndarray]) -> np.ndarray:
        """Only rows that are still tied look further."""
        columns, order, tied = self.columns, np.arange(len(group)), np.arange(len(group))
        stop = 0
        while True:
            start, rows = stop, order[tied]
            stop = min(len(columns), start + min(256, max(start + 1, _FEW_CELLS // len(rows) if start else 0)))
            further = [each[None, rows] for each in last] if stop == len(columns) else []
            keys = np.concatenate([group[None], self._sort_keys(columns[start:stop], rows), *further])
            within = np.lexsort(keys[::-1])
            order[tied] = rows[within]
            if stop == len(columns):
                return order
            keys, like_last = keys.take(within, axis=1), np.zeros(len(rows) + 1, dtype=bool)
            like_last[1:-1] = ((keys[:, 1:] == keys[:, :-1]) | np.isnan(keys[:, :-1])).all(axis=0)  # blanks sort last
            if not (still := like_last[:-1] | like_last[1:]).any():
                return order
            tied, group = tied[still], (~like_last[:-1]).cumsum()[still]

    def _sort_keys(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Categories go by how common they are, and only then by their labels."""
        keys = cells_of(self.values, columns, rows)
        keys *= np.where(self.signs[columns, None] < 0, -1.0, 1.0)
        for place in np.flatnonzero(self.unordered[columns]):
            keys[place] += self._frequencies(columns[place])[rows] * (self.high[columns[place]] + 1)
        return keys

    def _steps(self, columns: np.ndarray) -> np.ndarray:
        """Small whole numbers in place of the values, and 0 for blanks."""
        middle = self.low[columns] / 2 + self.high[columns] / 2
        reach = self.high[columns] - middle
        steps = self.values[columns]
        steps -= middle[:, None]
        steps /= np.where(reach > 0, reach / _STEPS, 1)[:, None]
        np.trunc(steps, out=steps)
        for place in np.flatnonzero(self.unordered[columns]):
            steps[place] = self._frequencies(columns[place]) % int(_STEPS)
        if self.blanks[columns].any():
            steps[np.isnan(steps)] = 0
        return steps

    def _frequencies(self, column: int) -> np.ndarray:
        """How many rows share each row's category; 0 for a blank."""
        codes = (np.fmax(self.values[column], -1) + 1).astype(np.intp)
        return np.append(0, np.bincount(codes)[1:])[codes]


def _weights(whole: np.ndarray) -> np.ndarray:
    return (hash_array(whole.astype(np.int64)) % _WEIGHTS).astype(float)
