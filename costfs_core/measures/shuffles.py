"""The shuffles behind R_max. Every column takes the same ones, so correlated columns move together."""

import numpy as np

from costfs_core._base.messages import InputError
from costfs_core._base.parallel import spans
from costfs_core._base.seeding import stream
from costfs_core.measures import shuffle_kernels as kernels
from costfs_core.measures.follow_up_lengths import FollowUpLengths

MOST_SHUFFLED_ROWS = 400_000_000  # rows × shuffles
_TRANSPOSED_AT_ONCE = 1_000  # rows, which then stay in the cache


class Shuffles:
    """Draws of a dataset's rows. The first moves nothing, and `count` shuffles follow.

    With `sets`, a code for each row, rows trade places only within their matched set. Otherwise, with `lengths`,
    they trade with rows that could be followed about as long.
    """

    def __init__(
        self, rows: int, count: int, seed: int, sets: np.ndarray | None = None, lengths: FollowUpLengths | None = None
    ) -> None:
        self._order = _tiled(np.arange(rows, dtype=np.int32), count)
        if lengths and sets is None:
            random = stream(seed, "follow-up")
            self._turns = lengths.by_length(random)
            for drawn in self._order[1:]:
                drawn[:] = lengths.shuffle(random)
            return
        _shuffle(self._order[1:], seed)
        self._turns = np.arange(rows) if sets is None else np.argsort(sets, kind="stable")
        if sets is not None:
            for drawn in self._order[1:]:
                drawn[self._turns] = drawn[np.argsort(sets[drawn], kind="stable")]

    def order(self, known: np.ndarray | None = None, draws: slice = slice(None)) -> np.ndarray:
        """(draws, rows) int32: the row that each row takes its place from. Rows that are not `known` stay."""
        order = self._order[draws]
        return order if known is None or known.all() else kernels.among_known(order, known, self._turns)

    def of(self, values: np.ndarray, known: np.ndarray | None = None, draws: slice = slice(None)) -> np.ndarray:
        """(rows, draws): what each row holds in each draw. Draws come last, so that loops over them vectorise."""
        order = self.order(known, draws)
        result = np.empty((1, *order.shape[::-1]), values.dtype)
        kernels.deal(values, order, result)
        return result[0]


def shuffled_rows(values: np.ndarray, count: int, seed: int) -> np.ndarray:
    """(rows, count): what plain `Shuffles` give of `values`, without the memory that keeping their orders takes."""
    by_draw, result = _tiled(values, count)[1:], np.empty((len(values), count), values.dtype)
    _shuffle(by_draw, seed)
    for start, stop in spans(len(values), _TRANSPOSED_AT_ONCE):
        result[start:stop] = by_draw[:, start:stop].T
    return result


def _tiled(values: np.ndarray, count: int) -> np.ndarray:
    """(1 + count, rows): as they are, and then a copy for each shuffle."""
    if (rows := len(values)) * count > MOST_SHUFFLED_ROWS:
        most = MOST_SHUFFLED_ROWS // rows
        raise InputError(f"{count:,} shuffles of {rows:,} rows take too much memory. Ask for at most {most:,}.")
    return np.tile(values, (1 + count, 1))


def _shuffle(by_draw: np.ndarray, seed: int) -> None:
    stream(seed, "shuffles").permuted(by_draw, axis=1, out=by_draw)
