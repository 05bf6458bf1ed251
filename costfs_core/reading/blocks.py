"""A DataFrame's types and numbers, in as few calls as will do: on a table of genes pandas charges for each column."""

import numpy as np
import pandas as pd


def dtype_kinds(table: pd.DataFrame) -> np.ndarray:
    """The `dtype.kind` of each column, asked once for each run of columns that share one dtype object."""
    dtypes = table.dtypes.to_numpy()
    addresses = np.frombuffer(dtypes.tobytes(), np.intp)
    is_first = np.ones(len(dtypes), dtype=bool)
    is_first[1:] = addresses[1:] != addresses[:-1]
    return np.array([each.kind for each in dtypes[is_first]], "U1")[is_first.cumsum() - 1]


def as_floats(table: pd.DataFrame, places: np.ndarray) -> np.ndarray:
    """(places, rows) for these columns of numbers or flags. It is a view of the table where that will do."""
    return table.take(places, axis=1).to_numpy(dtype=float).T
