"""A DataFrame's types and numbers, in as few calls as will do: on a table of genes pandas charges for each column."""

import numpy as np
import pandas as pd


def dtype_kinds(table: pd.DataFrame) -> np.ndarray:
    """The `dtype.kind` of each column, or "C" for categories. It is asked once for a run that shares one dtype."""
    dtypes = table.dtypes.to_numpy()
    addresses = np.frombuffer(dtypes.tobytes(), np.intp)
    edges = np.flatnonzero(np.concatenate([[True], addresses[1:] != addresses[:-1], [True]]))[: len(dtypes) + 1]
    kinds = np.array([each.kind for each in dtypes[edges[:-1]].tolist()], "U1")
    for run in np.flatnonzero(kinds == "O").tolist():
        kinds[run] = "C" if isinstance(dtypes[edges[run]], pd.CategoricalDtype) else "O"
    return kinds.repeat(edges[1:] - edges[:-1])


def as_floats(table: pd.DataFrame, places: np.ndarray) -> np.ndarray:
    """(places, rows) for these columns of numbers or flags. It is a view of the table where that will do."""
    unnamed = table.set_axis(pd.RangeIndex(table.shape[1]), axis=1)  # or their names would be copied
    return unnamed.take(places, axis=1).to_numpy(dtype=float).T
