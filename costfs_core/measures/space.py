"""Rows laid out for Relief's kernels."""

import numpy as np

from costfs_core.dataset import Dataset
from costfs_core.measures.distance import diffs_to_blank, scaling
from costfs_core.measures.kernels.neighbours import BLANK, STEPS, Coarse, lay_out
from costfs_core.measures.kernels.relief import Exact
from costfs_core.parallel import in_parallel, spans

TASK_CELLS = 300_000


class Space:
    """These `rows` of a dataset, still grouped by class. Ranges and blanks are judged on all its rows."""

    def __init__(self, dataset: Dataset, rows: np.ndarray) -> None:
        self.y = dataset.y[rows]
        self.class_starts = np.searchsorted(self.y, np.arange(len(dataset.classes) + 1))
        low, high = dataset.extremes
        categorical = dataset.nominal & (high > low + 1)  # two categories already differ like two numbers
        with_blanks = dataset.has_blanks & dataset.varies
        plain = ~(categorical | with_blanks)
        self.features = np.argsort(~plain, kind="stable")  # the dataset's feature in each column here
        # Each column is rounded at its own random offset, so the errors of a distance cancel: by Hoeffding's bound
        # they add up to 4.5·√a steps once in 10¹⁷. Categories so many that their codes collide can add a whole diff.
        offsets = np.random.default_rng(0).random(len(plain))
        error = min(len(plain), 4.5 * len(plain) ** 0.5) + STEPS * np.count_nonzero(categorical & (high >= BLANK))
        self.slack = 2 * (1 + int(error))

        low, spread = scaling(dataset)
        scales = np.array([low, spread * dataset.varies, np.where(categorical, 1, STEPS), offsets])
        cells, steps = _laid_out(dataset.values, self.features, rows, scales.take(self.features, axis=1))
        others = np.flatnonzero(~plain)
        to_blank = np.zeros((len(others), len(dataset.y)))
        for at in np.flatnonzero(with_blanks[others]):
            each = others[at]
            to_blank[at] = diffs_to_blank((dataset.values[each] / 2 - low[each]) / spread[each], dataset.nominal[each])
        unscaled = np.array(np.broadcast_arrays(0, 0.5, STEPS, offsets[others]))
        to_blank, steps_to_blank = _laid_out(to_blank, np.arange(len(others)), rows, unscaled)
        self.exact = Exact(cells, to_blank)
        self.coarse = Coarse(steps, steps_to_blank, categorical[self.features], np.arange(len(plain), dtype=np.uint32))

    def by_feature(self, by_column: np.ndarray) -> np.ndarray:
        """Put the first axis back in the dataset's order."""
        return by_column[np.argsort(self.features)]


def _laid_out(values: np.ndarray, features: np.ndarray, rows: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, ...]:
    exact = np.empty((len(rows), len(features)))
    coarse = np.zeros((len(features), (len(rows) + 63) // 64 * 64), np.uint16)
    positions = rows.astype(np.uint32)
    tasks = spans(len(features), max(8, TASK_CELLS // len(rows) // 8 * 8))
    list(in_parallel(lambda span: lay_out(values, features, positions, scales, *span, exact, coarse), tasks))
    return exact, coarse


def rank_totals(neighbors: int, sigma: float | None) -> np.ndarray:
    """The total weight of the first 0, 1, … `neighbors` ranks."""
    weights = np.ones(neighbors) if sigma is None else np.exp(-((np.arange(neighbors) / sigma) ** 2))
    return np.concatenate([[0], weights.cumsum()])
