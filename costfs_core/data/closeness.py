"""Whether rows come in close-knit handfuls that share an outcome, as visits do when nothing tells whose they are."""

import numpy as np

from costfs_core._base.parallel import one_blas_thread
from costfs_core.data.dataset import Dataset
from costfs_core.data.resemblance import MOST_ROWS, Comparison

_FEWEST_ROWS, _FEWEST_COLUMNS, _FEWEST_VALUES = 100, 4, 15
_QUERIES = 250
_FARTHER = slice(10, 24)  # ranks among a row's neighbours, beyond those of its own patient
_PARTS = 4
_RIDGE = 0.05
_LEAD_IN_OUTCOME, _LEAD_IN_COLUMNS = 0.35, 0.22  # of the nearest row over the farther ones, as correlations
_CARRIED_IN_OUTCOME, _CARRIED_IN_COLUMNS = 0.33, 0.17  # a real association carries on to the farther rows


@one_blas_thread()
def plainly_dependent(dataset: Dataset) -> bool:
    """A row's nearest neighbour shares its outcome, and also the columns that were not used to find it.

    Its farther neighbours share neither. Columns are whitened first, so that mere correlation does not count.
    """
    comparison = Comparison(dataset)
    measured = np.flatnonzero(~dataset.nominal[comparison.columns] & (comparison.distinct >= _FEWEST_VALUES))
    rows = comparison.sample
    if len(measured) >= _FEWEST_COLUMNS and len(dataset.y) > MOST_ROWS:
        finest = comparison.columns[measured[comparison.distinct[measured].argmax()]]
        rows = comparison.runs(dataset.values[finest]).rows
    if len(measured) < _FEWEST_COLUMNS or len(rows) < _FEWEST_ROWS:
        return False
    cells = comparison.scaled(rows)[:, 1 + measured]
    cells -= cells.mean(axis=0)
    variances, axes = np.linalg.eigh(cells.T @ cells / len(cells))
    cells = cells @ (axes / np.sqrt(variances + _RIDGE) @ axes.T)
    queries, y = np.arange(0, len(rows), len(rows) // _QUERIES + 1), dataset.y[rows]
    by_chance = np.mean(np.bincount(y)[y] / (len(y) + 1))

    def kappa(neighbours: np.ndarray) -> float:
        return (np.mean(y[neighbours] == y[queries, None]) - by_chance) / (1 - by_chance)

    distances = _distances(cells, queries)
    if (near := kappa(distances.argmin(axis=1, keepdims=True))) < _LEAD_IN_OUTCOME:
        return False
    far = kappa(_neighbours(distances)[:, _FARTHER])
    if near - far < _LEAD_IN_OUTCOME or far > _CARRIED_IN_OUTCOME * near:
        return False
    shared = np.zeros(_FARTHER.stop)
    for part in np.arange(len(measured)) % _PARTS == np.arange(_PARTS)[:, None]:
        unseen, neighbours = cells[:, part], _neighbours(_distances(cells[:, ~part], queries))
        shared += np.einsum("qc,qkc->k", unseen[queries], unseen[neighbours])
    near, far = np.array([shared[0], shared[_FARTHER].mean()]) / (cells[queries] ** 2).sum()
    return bool(near - far >= _LEAD_IN_COLUMNS and far <= _CARRIED_IN_COLUMNS * near)


def _distances(cells: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """(queries, rows), in the order of the Euclidean ones."""
    distances = cells[queries] @ cells.T
    np.subtract((cells**2).sum(axis=1) / 2, distances, out=distances)
    distances[np.arange(len(queries)), queries] = np.inf
    return distances


def _neighbours(distances: np.ndarray) -> np.ndarray:
    nearest = distances.argpartition(_FARTHER.stop, axis=1)[:, : _FARTHER.stop]
    return np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(axis=1), 1)
