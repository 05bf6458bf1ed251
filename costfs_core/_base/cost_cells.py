"""A labelled table of costs as plain numbers, before anything is known of the outcome's classes."""

import numpy as np
import pandas as pd

from costfs_core._base.labels import label_text, matched_positions
from costfs_core._base.messages import InputError, listed


def labelled_cells(matrix: pd.DataFrame) -> tuple[tuple[str, ...], tuple[tuple[float, ...], ...]]:
    """A DataFrame's labels, and its numbers with the columns in the order of the rows."""
    if not isinstance(matrix, pd.DataFrame) or matrix.empty:
        raise InputError("Give the costs as a DataFrame labelled by class, rows true and columns decided.")
    rows, columns = (tuple(map(label_text, axis)) for axis in matrix.axes)
    order = matched_positions(columns, rows)
    if order is None:
        raise InputError(
            f"The cost rows are labelled {listed(rows, 20)} and the columns {listed(columns, 20)}. "
            "Give each class one row and one column."
        )
    typed = matrix.to_numpy(dtype=object)[:, order]
    cells = pd.to_numeric(typed.ravel(), errors="coerce").astype(float).reshape(typed.shape)
    for true, decided in np.argwhere(~np.isfinite(cells)):
        raise bad_cell(typed[true, decided], rows[true], rows[decided])
    return rows, tuple(map(tuple, cells.tolist()))


def bad_cell(value: object, true: str, decided: str) -> InputError:
    fault = "is blank" if pd.isna(value) or not str(value).strip() else f"is “{value}”, which is not a finite number"
    return InputError(f"The cost of deciding “{decided}” when it is really “{true}” {fault}. Type a number there.")
