"""Which rows lack the same results.

A blank gets a middling risk, so only measured rows reach a threshold. Where it is mostly the ill who are measured,
a rule on pure noise then saves something. So decisions are only compared between rows with the same blanks.
"""

import numpy as np
import pandas as pd

_LEVEL = 0.1  # a p-value; lenient, since allowing for blanks that do not matter costs little


def blank_by_outcome(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether the classes differ in how often a column is blank, by Pearson's χ²."""
    from scipy.special import chdtrc  # slow to load

    blank, sizes = np.isnan(values), np.bincount(y)
    if not 0 < (share := blank.mean()) < 1:
        return False
    statistic = ((np.bincount(y, blank) - share * sizes) ** 2 / np.maximum(sizes, 1)).sum() / (share * (1 - share))
    return bool(chdtrc(np.count_nonzero(sizes) - 1, statistic) < _LEVEL)


def blank_patterns(values: np.ndarray, columns: list[int], rows: np.ndarray) -> np.ndarray:
    """A code for each row, which two rows share only if these are the same columns with the same blanks. 0 for none."""
    positions = np.array(columns, dtype=int)[:, None]
    cells = 2 * positions + np.isnan(values[positions, rows]) + 1
    return pd.util.hash_array(cells.ravel()).reshape(cells.shape).sum(axis=0)
