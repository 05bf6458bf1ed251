"""How much two rows differ in one column, or in lanes of columns."""

import numpy as np

from costfs_core._base.kernel import step
from costfs_core._base.lanes import where

SAME_DISTANCE = 1e-9  # closer distances differ only by rounding


@step
def known_diff(x: float, y: float) -> float:
    """Numbers are scaled to [0, 1] and categories are whole numbers, so one formula serves both."""
    apart, most = abs(x - y), np.float32(1)  # a float32 constant leaves float32 arguments narrow
    return where(apart > most, most, apart)


@step
def diff(x: float, y: float, x_to_blank: float, y_to_blank: float) -> float:
    return where(x != x, y_to_blank, where(y != y, x_to_blank, known_diff(x, y)))
