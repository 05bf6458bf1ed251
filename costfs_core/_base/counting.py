"""Contingency tables."""

import numpy as np


def crosstab(first: np.ndarray, second: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """(rows, columns): how often each pair of codes, counted from 0, occurs."""
    return np.bincount(first * columns + second, minlength=rows * columns).reshape(rows, columns)
