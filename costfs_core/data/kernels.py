"""Compiled passes over all of a table's cells."""

import numpy as np

from costfs_core._base.kernel import lean_kernel, read_only
from costfs_core._base.parallel import even_spans, in_parallel

_STEPS = 2**28 + 0.37  # no usual share of the range falls on a step


@lean_kernel
def gather(values: np.ndarray, features: np.ndarray, rows: np.ndarray, result: np.ndarray) -> None:
    for column in range(len(features)):
        source, cells = values[features[column]], result[column]
        for row in range(len(rows)):
            cells[row] = source[rows[row]]


def summary_of(values: np.ndarray) -> np.ndarray:
    """(columns, 4): each column's lowest and highest known value, its number of blanks, and its lean.

    The lean adds up each value's distance from the middle of the range in whole steps, so it is exact in any order.
    """
    cells, result = read_only(values), np.empty((len(values), 4))
    parts = [slice(*span) for span in even_spans(len(values), values.size)]
    list(in_parallel(lambda part: _summarise(cells[part], result[part]), parts))
    return result


@lean_kernel
def _summarise(values: np.ndarray, result: np.ndarray) -> None:
    for column, cells in enumerate(values):
        low, high, blanks = np.inf, -np.inf, 0
        for row in range(len(cells)):
            value = cells[row]
            low, high, blanks = value if value < low else low, value if value > high else high, blanks + np.isnan(value)
        known = blanks < len(cells)
        result[column, 0], result[column, 1] = low if known else np.nan, high if known else np.nan
        middle, lean = low / 2 + high / 2, 0
        scale = _STEPS / (high - middle)
        for row in range(len(cells)):
            steps = (cells[row] - middle) * scale
            lean += np.int32(steps if abs(steps) < 1.5 * _STEPS else 0.0)
        result[column, 2], result[column, 3] = blanks, lean
