"""Compiled passes over all of a table's cells."""

import numpy as np

from costfs_core._base.kernel import lean_kernel, read_only, step
from costfs_core._base.lanes import LANE_BYTES, prefetch
from costfs_core._base.parallel import even_spans, in_parallel

_STEPS = 2**28 + 0.37  # no usual share of the range falls on a step
_MAGNITUDE, _INFINITY = 2**63 - 1, 0x7FF << 52  # as the bits of a float
_FETCHED_ROWS = 512


@lean_kernel
def gather(values: np.ndarray, features: np.ndarray, rows: np.ndarray, result: np.ndarray) -> None:
    for column in range(len(features)):
        source, cells = values[features[column]], result[column]
        if column + 1 < len(features) and values.shape[1] <= _FETCHED_ROWS:  # too short for the cache to foresee
            for row in range(0, values.shape[1], LANE_BYTES // 8):
                prefetch(values, (features[column + 1], row))
        for row in range(len(rows)):
            cells[row] = source[rows[row]]


def summary_of(values: np.ndarray) -> np.ndarray:
    """(columns, 4): each column's lowest and highest known value, its number of blanks, and its lean.

    The lean adds up each value's distance from the middle of the range in whole steps, so it is exact in any order.
    """
    cells, result = read_only(values), np.empty((len(values), 4))
    arrays = cells, cells.view(np.int64), result, result.view(np.int64)
    parts = [slice(*span) for span in even_spans(len(values), values.size)]
    list(in_parallel(lambda part: _summarise(*(each[part] for each in arrays)), parts))
    return result


@step
def _in_order(bits: int) -> int:
    """A float's bits as an integer that sorts as the float does, and back."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


@lean_kernel
def _summarise(values: np.ndarray, bits: np.ndarray, result: np.ndarray, result_bits: np.ndarray) -> None:
    """The extremes are sought among integers, with blanks masked, since neither floats nor branches vectorise."""
    for column in range(len(values)):
        cells, least, most, blanks = values[column], _MAGNITUDE, ~_MAGNITUDE, np.int64(0)  # both stand for NaN
        for row in range(len(cells)):
            key, blank = _in_order(bits[column, row]), -np.int64((bits[column, row] & _MAGNITUDE) > _INFINITY)
            up, down = (key | blank) ^ (blank << 63), (key & ~blank) | (blank << 63)  # a blank is the furthest
            least, most, blanks = min(least, up), max(most, down), blanks - blank
        result_bits[column, 0], result_bits[column, 1] = _in_order(least), _in_order(most)
        low, high = result[column, 0], result[column, 1]
        middle, lean = low / 2 + high / 2, np.int64(0)
        scale = _STEPS / (high - middle)
        for row in range(len(cells)):
            steps = (cells[row] - middle) * scale
            lean += np.int32(steps if abs(steps) < 1.5 * _STEPS else 0.0)
        result[column, 2], result[column, 3] = blanks, lean
