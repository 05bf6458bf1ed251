"""Excel and OpenDocument workbooks."""

import io
import re
from datetime import date, datetime, timedelta
from itertools import chain

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from costfs_core._base.messages import InputError, listed
from costfs_core.reading.grid import Entries, Grid
from costfs_core.reading.limits import Limits

_OUTPUT_SHEET = re.compile(r"(?i)(?<![a-z])(roc|output|pivot|curves?)(?![a-z])")
_OUTPUT_HEADING = re.compile(
    r"(?i)(1 ?- ?)?(sensitivity|specificity)|sig\..*|p[- .]?val(ue)?|df|std\.? (error|deviation)|standard error"
    r"|(valid|cumulative) percent|(lower|upper) (bound|95%)|95% c.*|coefficients?|exp\(b\)|residuals|n\.(risk|event)"
)
_DAY_ZERO, _FIRST_REAL_DAY = datetime(1899, 12, 31), datetime(1900, 3, 1)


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
    return *(next(grids) if len(candidates) == 1 else max(grids, key=lambda pair: _likelihood(*pair))), names


def _likelihood(grid: Grid, name: str) -> float:
    """Patients make a large block with a column of classes. Pasted output can be larger, but has its own headings."""
    headings = {text.lower() for row in grid.corner(30, 30) for text in row if _OUTPUT_HEADING.fullmatch(text)}
    is_output = len(headings) > 1 or _OUTPUT_SHEET.search(name)
    body = grid.entries[len(grid.entries) // 10 + 1 :]
    body = body[:: len(body) // 200 + 1]
    ends = body.T if body.shape[1] <= 60 else np.vstack([body.T[:30], body.T[-30:]])
    columns = (grid.spell(column[column > 0]) for column in ends)
    has_classes = any(1 < len(set(texts)) <= min(20, len(texts) / 3) for texts in columns)
    return _fullness(grid) / (100 if is_output else 1) / (1 if has_classes else 10)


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
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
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
    if isinstance(cell, CellError):
        return cell.value
    # 26:10 in a cell that shows no more than 24 hours comes as a day early in 1900.
    if isinstance(cell, date) and cell.year == 1900 and (moment := datetime.fromisoformat(str(cell))) < _FIRST_REAL_DAY:
        cell = moment - _DAY_ZERO
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        sign = "-" if cell.days < 0 else ""
        return f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
