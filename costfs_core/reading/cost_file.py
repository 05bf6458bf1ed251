"""A cost matrix from a file, with the classes as its header and its first column."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from costfs_core.cost_cells import labelled_cells
from costfs_core.labels import label_text
from costfs_core.messages import InputError
from costfs_core.reading.cells import (
    COMMA,
    NUMBER,
    POINT,
    examine,
    parse_number,
)
from costfs_core.reading.formats import open_grid
from costfs_core.reading.limits import DEFAULT_LIMITS
from costfs_core.reading.source import File, file_bytes
from costfs_core.settings import Reading

_SHAPE = "A cost file needs the classes as its header and its first column, and a cost in each cell."
_LIMITS = replace(DEFAULT_LIMITS, megabytes=20, unpacked_megabytes=100, cells=1_000_000)


def read_costs(file: File, **choices: Any) -> pd.DataFrame:
    """Costs labelled by class, rows true and columns decided. Keywords are those of `read_table`.

    >>> read_costs(b"true;0;1\\n0;0;1\\n1;2,5;0").loc["1", "0"].item()
    2.5
    """
    reading = Reading(**choices)
    grid = open_grid(file_bytes(file, _LIMITS), reading, _LIMITS).grid
    cells = examine(grid)
    entries = grid.entries[(reading.header_row or 1) - 1 :]
    texts = np.array(grid.spell(entries.ravel()), object).reshape(entries.shape)

    # Classes can be numbers, so the header is known by its place: directly above the rows that hold costs.
    filled = texts != ""
    rows = np.flatnonzero(filled.sum(axis=1) >= 2)
    if len(rows) < 3:
        raise InputError(_SHAPE)
    columns = np.flatnonzero(filled[rows[-3:]].sum(axis=0) >= 2)
    header = next((row for row in rows if filled[row, columns].sum() >= len(columns) - 1), rows[0])
    rows = rows[rows > header]
    if len(columns) < 3 or len(rows) < 2:
        raise InputError(_SHAPE)
    if np.delete(filled[rows], columns, axis=1).any():
        raise InputError("The rows of the cost file differ in length. Give each class one cost in each row.")
    is_cornerless = filled[header, columns[0]] and not filled[header, columns[-1]]
    decided = entries[header, columns[:-1] if is_cornerless else columns[1:]]

    def labels(positions: np.ndarray) -> list[str]:
        """1.0 is the class 1, but 007 stays a code."""
        whole = (cells.traits[positions] | POINT == NUMBER | POINT) & (cells.values[positions] % 1 == 0)
        spelled = zip(grid.spell(positions), cells.values[positions], whole, strict=True)
        return [label_text(value) if is_whole else text for text, value, is_whole in spelled]

    body = entries[np.ix_(rows, columns[1:])]
    shown = np.bitwise_or.reduce(cells.traits[body], axis=None) & (POINT | COMMA)
    mark = reading.decimal or {POINT: ".", COMMA: ","}.get(int(shown))

    def cost(entry: int) -> float | str:
        (text,) = grid.spell(np.array([entry]))
        if not cells.traits[entry] & NUMBER:
            return text  # for `labelled_cells` to refuse, naming its row and column
        return parse_number(text, mark) if np.isnan(grid.stored[entry]) else grid.stored[entry]

    matrix = pd.DataFrame(
        [[cost(entry) for entry in row] for row in body], labels(entries[rows, columns[0]]), labels(decided)
    )
    classes, costs = labelled_cells(matrix.T if reading.transpose else matrix)
    return pd.DataFrame(costs, list(classes), list(classes))
