"""A DataFrame's types and numbers, in as few calls as will do: on a table of genes pandas charges for each column."""

import numpy as np
import pandas as pd

from costfs_core._base.kernel import read_only


def dtype_kinds(table: pd.DataFrame, places: np.ndarray) -> np.ndarray:
    """The `dtype.kind` of each of these columns."""
    kinds = "".join([each.kind for each in table.dtypes.to_numpy()[places].tolist()])
    return np.frombuffer(kinds.encode("utf-32-le"), "<U1")


def as_floats(table: pd.DataFrame, places: np.ndarray) -> np.ndarray:
    """(places, rows) for these columns of numbers or flags. It is a read-only view of the table where that will do."""
    if not len(places):
        return np.empty((0, len(table)))
    is_a_run = (np.diff(places) == 1).all()
    columns = table.iloc[:, slice(places[0], places[-1] + 1) if is_a_run else places]
    return read_only(columns.to_numpy(dtype=float).T)
