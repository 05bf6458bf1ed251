"""A DataFrame's types and numbers, straight from the blocks that pandas keeps them in.

`read_csv` makes a block of each column, and the public `dtypes`, `iloc` and `to_numpy` then spend 25 µs on each: on
a table of genes, twenty times as long as ReliefF takes. So this file, and no other, reads pandas' block manager.
"""

from typing import Any

import numpy as np
import pandas as pd

from costfs_core.kernels import read_only


def dtype_kinds(table: pd.DataFrame, places: np.ndarray) -> np.ndarray:
    """The `dtype.kind` of each of these columns."""
    blocks, in_block = _blocks(table, places)
    return np.array([each.dtype.kind for each in blocks], dtype="U1")[in_block]


def as_floats(table: pd.DataFrame, places: np.ndarray) -> np.ndarray:
    """(places, rows) for these columns of numbers or flags. It is a read-only view of the table where that will do."""
    blocks, in_block = _blocks(table, places)
    parts = [
        each if isinstance(each, np.ndarray) else np.array([each.to_numpy(float, na_value=np.nan)]) for each in blocks
    ]
    stacked = parts[0] if len(parts) == 1 else np.concatenate(parts or [np.empty((0, len(table)))], dtype=float)
    within = np.cumsum([0, *map(len, parts)])[in_block] + table._mgr.blklocs[places]
    is_a_run = len(within) and (np.diff(within) == 1).all()
    return read_only(stacked[slice(within[0], within[-1] + 1) if is_a_run else within].astype(float, copy=False))


def _blocks(table: pd.DataFrame, places: np.ndarray) -> tuple[list[Any], np.ndarray]:
    """The arrays that hold these columns, and which of them holds each."""
    blocks, numbers = table._mgr.blocks, table._mgr.blknos[places]
    needed = np.bincount(numbers) > 0
    return [blocks[number].values for number in np.flatnonzero(needed).tolist()], (needed.cumsum() - 1)[numbers]
