"""How much two rows differ in one column."""

import numpy as np

from costfs_core.measures.kernels import kernel

SAME_DISTANCE = 1e-9  # closer distances differ only by rounding


@kernel
def known_diff(x: float, y: float) -> float:
    """Numbers are scaled to [0, 1] and categories are whole numbers, so one formula serves both."""
    apart, most = abs(x - y), np.float32(1)  # a float32 constant leaves float32 arguments narrow
    # One instruction, where `min` must also care for NaN.
    return apart if apart < most else most  # type: ignore[return-value]


@kernel
def diff(x: float, y: float, x_to_blank: float, y_to_blank: float) -> float:
    return y_to_blank if np.isnan(x) else x_to_blank if np.isnan(y) else known_diff(x, y)
