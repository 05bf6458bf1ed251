"""The column with which another tells most about the outcome, beyond what the two tell apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from costfs_core._base.messages import Progress
from costfs_core.diagnostics.ranges import Ranges, ranges
from costfs_core.study import Study

MOST_CATEGORIES = 8


@dataclass(frozen=True, eq=False)
class Partner:
    feature: str
    cells: pd.DataFrame  # own, partner (ordered categories), rows, cases


def likeliest_partner(study: Study, feature: str, *, progress: Progress | None = None) -> Partner | None:
    """The column with the largest two-column information gain beyond the two single gains; None if none has any."""
    dataset, position = study.ranked, study.ranked.position[feature]
    count = 2 + int(np.searchsorted([40, 200], dataset.class_counts[dataset.case]))  # finer, as the cases allow
    own = ranges(dataset, position, count, MOST_CATEGORIES)

    def counts_with(other: Ranges) -> np.ndarray:
        shape = len(own.labels), len(other.labels), len(dataset.classes)
        known = (own.codes >= 0) & (other.codes >= 0)
        cells = (own.codes * shape[1] + other.codes) * shape[2] + dataset.y
        return np.bincount(cells[known], minlength=np.prod(shape)).reshape(shape)

    gains = np.zeros(len(dataset.features))
    for index in np.flatnonzero(dataset.varies).tolist():
        if progress:
            progress(index / len(gains), "Looking for a partner")
        if index != position:
            both = counts_with(ranges(dataset, index, count, MOST_CATEGORIES))
            gains[index] = _bits(both.reshape(-1, both.shape[2])) - _bits(both.sum(axis=0)) - _bits(both.sum(axis=1))
    best = int(gains.argmax())
    if gains[best] <= 0:
        return None
    other = ranges(dataset, best, count, MOST_CATEGORIES)
    both = counts_with(other)
    rows, columns = np.nonzero(both.sum(axis=2))
    cells = {
        "own": pd.Categorical.from_codes(rows, own.labels, ordered=True),
        "partner": pd.Categorical.from_codes(columns, other.labels, ordered=True),
        "rows": both.sum(axis=2)[rows, columns],
        "cases": both[rows, columns, dataset.case],
    }
    return Partner(dataset.features[best], pd.DataFrame(cells))


def _bits(counts: np.ndarray) -> float:
    """Rows × the information gain of a value × class table, less the mean that it has by chance."""
    by_value, by_class = counts.sum(axis=1), counts.sum(axis=0)
    values, classes = np.nonzero(counts)
    cells = counts[values, classes]
    nats = cells @ np.log(cells * by_class.sum() / by_value[values] / by_class[classes])
    freedom = np.prod([max(0, int(np.count_nonzero(margin)) - 1) for margin in (by_value, by_class)])
    return (nats - freedom / 2) / np.log(2)
