"""Excel and OpenDocument workbooks."""

import io
from datetime import timedelta
from itertools import chain

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from costfs_core._base.messages import InputError, listed
from costfs_core.reading.grid import Entries, Grid
from costfs_core.reading.limits import Limits


def read_workbook(data: bytes, name: str | None, limits: Limits, merges: bool) -> tuple[Grid, str, tuple[str, ...]]:
    """The named sheet, or else the likeliest; its name; and the names of all sheets."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sheets)
    if name is not None and name not in names:
        raise InputError(f"The workbook has no sheet “{name}”. Choose one of {listed(names, 20)}.")
    candidates = [name] if name else [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    grids = (
        (_grid(book.get_sheet_by_name(each, load_merged_cells=merges), limits, merges), each) for each in candidates
    )
    return *max(grids, key=lambda pair: _fullness(pair[0])), names


def _fullness(grid: Grid) -> float:
    """Filled cells, discounted by the gaps between them: data is a large solid block, unlike notes or workings."""
    filled = grid.entries > 0
    if not filled.any():
        return 0
    span = np.ptp(np.flatnonzero(filled.any(axis=0))) + 1
    return float(filled.sum()) ** 2 / (filled.any(axis=1).sum() * span)


def _grid(sheet: CalamineSheet, limits: Limits, merges: bool) -> Grid:
    last_row, last_column = sheet.end or (-1, -1)
    limits.check_shape(last_row, last_column + 1)
    rows = sheet.to_python(skip_empty_area=False)
    cells = np.fromiter(chain.from_iterable(rows), object)
    kinds = np.fromiter(map(type, cells), object, len(cells))
    is_number = (kinds == float) | (kinds == int)  # noqa: E721
    is_text = ~is_number & (cells != "")

    entries, positions = Entries(), np.zeros(len(cells), np.int32)
    positions[is_number] = entries.numbers(cells[is_number].astype(float))
    positions[is_text] = entries.texts([cell if type(cell) is str else _spelled(cell) for cell in cells[is_text]])
    table = positions.reshape(len(rows), last_column + 1)
    # A cell merged down several rows holds for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        if top <= last_row and left <= last_column:
            table[top : bottom + 1, left] = table[top, left]
    return entries.grid(table)


def _spelled(cell: object) -> str:
    if isinstance(cell, timedelta):
        return f"{cell / timedelta(hours=1)} h"
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
