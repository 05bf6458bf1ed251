"""Whether rows that share a value resemble each other, in the other columns, more than rows with nearby values do."""

from typing import NamedTuple

import numpy as np

from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset

FEWEST_GROUPS = 12
MOST_ROWS = 2_500  # that one comparison looks at
_MOST_COLUMNS = 24
_EDGES = np.array([[-2], [0], [1], [3]])  # of the two values below a run, the run itself, and the two above


class Resemblance(NamedTuple):
    """Shares of the variance that rows with one value have in common: an intraclass correlation, net of any trend."""

    z: float = 0.0  # of the plainer of the two
    in_columns: float = 0.0
    in_outcome: float = 0.0
    size: float = 0.0  # how many rows have a row's value, on average


class Runs(NamedTuple):
    """Rows sorted by a column. Each run holds one of its values."""

    rows: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray


def compared_rows(dataset: Dataset) -> np.ndarray:
    rows = len(dataset.y)
    return np.arange(rows) if rows <= MOST_ROWS else np.sort(stream(0, "compared rows").choice(rows, MOST_ROWS, False))


class Comparison:
    """The outcome and some columns of a dataset in canonical order, on a common scale."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.sample = dataset, compared_rows(dataset)
        varying = np.flatnonzero(dataset.varies)
        self.columns = varying[:: -(-len(varying) // _MOST_COLUMNS)].copy()  # contiguous, for the kernel
        self._nominal = np.append(not dataset.response.is_numeric, dataset.nominal[self.columns])
        cells = self._cells(self.sample)
        ordered, known, each = np.sort(cells), (~np.isnan(cells)).sum(axis=1), np.arange(len(cells))
        self.distinct = 1 + (ordered[1:, 1:] > ordered[1:, :-1]).sum(axis=1)
        self._low, self._high = ordered[each, known // 50, None], ordered[each, known - 1 - known // 50, None]
        self._commonest = np.array([_commonest(each) for each in cells[self._nominal]])[:, None]
        cells = self._winsorised(cells)
        self._mean = (np.fmax(cells, 0).sum(axis=1) / np.maximum(known, 1))[:, None]
        cells = self._centred(cells)
        spread = np.sqrt((cells**2).sum(axis=1, keepdims=True) / len(self.sample))
        self._spread = np.where(spread > 1e-9, spread, np.inf)
        self._places = {int(self.columns[at]): 1 + at for at in np.flatnonzero(spread[1:] > 1e-9).tolist()}
        self._all_scaled = self._by_row(cells) if len(dataset.y) <= MOST_ROWS else None

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        """(rows, 1 + columns), with mean 0 and variance 1. The outcome comes first, and a blank is 0."""
        if self._all_scaled is not None:
            return self._all_scaled.take(rows, axis=0)
        return self._by_row(self._centred(self._winsorised(self._cells(rows))))

    def weights(self, without: list[int]) -> np.ndarray:
        """(1 + columns, 2): for the mean over the columns that vary, other than these; and for the outcome."""
        used = [place for column, place in self._places.items() if column not in without]
        weights = np.zeros((len(self._spread), 2), np.float32)
        weights[used, 0], weights[0, 1] = 1 / max(1, len(used)), 1
        return weights

    def runs(self, values: np.ndarray, most: int = MOST_ROWS) -> Runs:
        """Of a long table, only the middle values, so that rows which share one stay together."""
        kept = ~np.isnan(values)
        if (margin := (np.count_nonzero(kept[self.sample]) - MOST_ROWS * most // len(values)) // 2) > 0:
            seen = np.sort(values[self.sample[kept[self.sample]]])
            kept = (values > seen[margin]) & (values < seen[-1 - margin])
        [rows] = kept.nonzero()
        rows = rows[values[rows].argsort(kind="stable")]
        ordered = values[rows]
        [edges] = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]).nonzero()
        return Runs(rows, edges[:-1], edges[1:] - edges[:-1])

    def resemblance(self, runs: Runs, without: list[int]) -> Resemblance:
        """For two rows of one run, (x − mean below) × (x′ − mean above) is 0 by chance, and less along a trend."""
        inner = np.flatnonzero(runs.sizes[1:-1] > 1) + 1
        if len(inner) < FEWEST_GROUPS:
            return Resemblance()
        cells, weights, size = self.scaled(runs.rows), self.weights(without), runs.sizes[inner, None]
        below, own, above = means_around(cells, runs, inner)
        variance = (np.add.reduceat(cells**2 @ weights, runs.starts)[inner] - size * (own**2 @ weights)) / (size - 1)
        shared = ((own - below) * (own - above)) @ weights - variance / size
        trust = np.minimum(size[:, 0], runs.sizes[inner - 1] + runs.sizes[inner + 1])
        shares = trust @ shared / trust.sum()
        errors = np.sqrt(trust**2 @ (shared - shares) ** 2) / trust.sum()
        z = max(*shares / (errors + 1e-3), self._one_outcome_each(runs))
        return Resemblance(z, shares[0], shares[1], runs.sizes @ runs.sizes / len(runs.rows))

    def _one_outcome_each(self, runs: Runs) -> float:
        """A sign test, as z: by chance the class changes within a run at least as often as from one to the next."""
        y, starts = self.dataset.y[runs.rows], runs.starts[runs.sizes > 1]
        mixed = np.count_nonzero(np.minimum.reduceat(y, runs.starts) < np.maximum.reduceat(y, runs.starts))
        changes = np.count_nonzero(np.diff(y[starts]))
        return np.sqrt(2 * np.log(2) * max(0, changes - 8 * mixed - 2))

    def _centred(self, cells: np.ndarray) -> np.ndarray:
        cells -= self._mean
        cells[np.isnan(cells)] = 0
        return cells

    def _by_row(self, centred: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((centred / self._spread).T, dtype=np.float32)

    def _cells(self, rows: np.ndarray) -> np.ndarray:
        response = self.dataset.response
        if response.values is None:
            outcome = np.argsort(self.dataset.class_order)[response.y[rows]]
        else:
            outcome = response.values[rows]
        return np.concatenate([outcome[None], self.dataset.cells(self.columns, rows)])

    def _winsorised(self, cells: np.ndarray) -> np.ndarray:
        """From 0 to 1, with outliers pulled in. A category is its commonest value or not."""
        reach = self._high / 2 - self._low / 2
        winsorised = np.maximum(cells, self._low)
        np.minimum(winsorised, self._high, out=winsorised)
        winsorised *= 0.5
        winsorised -= self._low / 2
        winsorised /= np.where(reach > 0, reach, 1)
        categories = cells[self._nominal]
        winsorised[self._nominal] = np.where(np.isnan(categories), np.nan, categories == self._commonest)
        return winsorised


def means_around(cells: np.ndarray, runs: Runs, chosen: np.ndarray) -> list[np.ndarray]:
    """For these inner runs, the mean of `cells` in the runs just below, in the run itself, and in those just above."""
    totals = np.zeros((len(runs.starts) + 1, cells.shape[1]), dtype=cells.dtype)
    np.add.reduceat(cells, runs.starts).cumsum(axis=0, out=totals[1:])
    sums = totals.take(chosen + _EDGES, axis=0, mode="clip")
    rows = np.concatenate([runs.starts, [len(cells)]], dtype=cells.dtype).take(chosen + _EDGES, mode="clip")
    return list((sums[1:] - sums[:-1]) / (rows[1:] - rows[:-1])[..., None])


def _commonest(codes: np.ndarray) -> int:
    return int(np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1).argmax())
