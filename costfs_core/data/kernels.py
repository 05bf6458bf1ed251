"""Compiled passes over all of a table's cells."""

from typing import NamedTuple

import numpy as np

from costfs_core._base.kernel import lean_kernel, read_only, step
from costfs_core._base.lanes import LANE_BYTES, prefetch
from costfs_core._base.parallel import even_spans, in_parallel

_STEPS = 2**28 + 0.37  # no usual share of the range falls on a step
_MAGNITUDE, _INFINITY = 2**63 - 1, 0x7FF << 52  # as the bits of a float
_FRACTIONS = 1 << 62  # in place of a set of remainders by 32
_FETCHED_ROWS, _AHEAD = 512, 8


def cells_of(values: np.ndarray, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """As `values[features[:, None], rows]`, which takes five times as long."""
    source, positions, result = read_only(values), rows.astype(np.uint32), np.empty((len(features), len(rows)))
    parts = [slice(*span) for span in even_spans(len(features), result.size)]
    list(in_parallel(lambda part: _gather(source, features[part], positions, result[part]), parts))
    return result


@lean_kernel
def _gather(values: np.ndarray, features: np.ndarray, rows: np.ndarray, result: np.ndarray) -> None:
    for column in range(len(features)):
        source, cells = values[features[column]], result[column]
        if column + _AHEAD < len(features) and values.shape[1] <= _FETCHED_ROWS:  # too short for the cache to foresee
            for row in range(0, values.shape[1], LANE_BYTES // 8):
                prefetch(values, (features[column + _AHEAD], row))
        for row in range(len(rows)):
            cells[row] = source[rows[row]]


class Summary(NamedTuple):
    """A number for each column."""

    low: np.ndarray  # its lowest known value, or NaN
    high: np.ndarray
    blanks: np.ndarray
    lean: np.ndarray  # its values' distances from the middle of the range, added in whole steps: exact in any order
    integers: np.ndarray  # it holds at least so many different ones; −1 if it holds a fraction

    def take(self, columns: np.ndarray) -> "Summary":
        return Summary(*(each.take(columns) for each in self))


def summary_of(values: np.ndarray) -> Summary:
    cells, result = read_only(values), np.empty((len(Summary._fields), len(values)))
    arrays = cells, cells.view(np.int64), result, result.view(np.int64)
    list(in_parallel(lambda span: _summarise(*arrays, *span), even_spans(len(values), values.size)))
    result[-1] = np.where(result[-1].view(np.int64) == _FRACTIONS, -1.0, np.bitwise_count(result[-1].view(np.uint64)))
    return Summary(*result)


@step
def _in_order(bits: int) -> int:
    """A float's bits as an integer that sorts as the float does, and back."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


@lean_kernel
def _summarise(
    values: np.ndarray, bits: np.ndarray, result: np.ndarray, result_bits: np.ndarray, first: int, last: int
) -> None:
    """The extremes are sought among integers, with blanks masked, since neither floats nor branches vectorise."""
    for column in range(first, last):
        cells, least, most, blanks = values[column], _MAGNITUDE, ~_MAGNITUDE, np.int64(0)  # both stand for NaN
        for row in range(len(cells)):
            key, blank = _in_order(bits[column, row]), -np.int64((bits[column, row] & _MAGNITUDE) > _INFINITY)
            up, down = (key | blank) ^ (blank << 63), (key & ~blank) | (blank << 63)  # a blank is the furthest
            least, most, blanks = min(least, up), max(most, down), blanks - blank
        result_bits[0, column], result_bits[1, column] = _in_order(least), _in_order(most)
        low, high = result[0, column], result[1, column]
        middle, lean = low / 2 + high / 2, np.int64(0)
        scale = _STEPS / (high - middle)
        for row in range(len(cells)):
            steps = (cells[row] - middle) * scale
            lean += np.int32(steps if abs(steps) < 1.5 * _STEPS else 0.0)
        fraction, remainders = low > np.floor(low), np.int64(0)
        for row in range(0 if fraction else len(cells)):
            fraction |= cells[row] > np.floor(cells[row])
            above = cells[row] - low
            remainders |= 1 << (np.int32(above if above < _STEPS else 0.0) & 31)
        result[2, column], result[3, column] = blanks, lean
        result_bits[4, column] = _FRACTIONS if fraction else remainders
