"""Find the table in a grid: its names, and the rows and columns that hold data."""

from dataclasses import dataclass
from itertools import compress
from numbers import Integral

import numpy as np

from costfs_core._base.messages import InputError, Notice, counted
from costfs_core.reading.cells import NUMBER, WORD, Cells
from costfs_core.reading.header import guess_header, survey
from costfs_core.reading.names import distinct_names, with_subheadings
from costfs_core.reading.rows import check_lengths, data_rows, has_row_names
from costfs_core.settings import Reading


@dataclass(frozen=True, eq=False, kw_only=True)
class Layout:
    names: list[str]
    entries: np.ndarray  # (columns, rows)
    rows: np.ndarray  # where each row is in the file, from 1
    row_word: str = "row"  # what a row of the table is in the file
    categories: np.ndarray  # which columns the file declares to be categories
    ordered: frozenset[int] = frozenset()  # those of them whose entries are numbered in a declared order
    row_names: list[str] | None = None
    header_row: int = 0
    notices: tuple[Notice, ...] = ()


def find_table(cells: Cells, reading: Reading, delimiter: str | None) -> Layout:
    grid, turned = cells.grid, reading.transpose
    notices: list[Notice] = []
    filled = (cells.traits > 0).take(grid.entries)
    if not filled.any():
        raise InputError("The file is empty. Open one that holds a table.")
    header, start = (0, 1) if grid.has_names else _header_and_start(cells, filled, reading)
    if header is not None and reading.header_row is None and not (grid.has_names or turned):
        _doubt_numbers_as_names(cells, header, notices)
    heading, rows = _heading_and_rows(cells, filled, header, start, delimiter, notices)

    block, places, place_word = np.vstack([heading, grid.entries[rows]]), rows + 1, "row"
    declared, ordered = (np.isin(np.arange(block.shape[1]), list(each)) for each in (grid.categories, grid.ordered))
    if turned:
        used = np.flatnonzero(filled[rows].any(axis=0))
        if len(used) < 2:
            raise InputError("A table needs a column of names and a column of values to be turned.")
        block, places, place_word = block[:, used].T, used[1:] + 1, "column"
        declared = ordered = np.zeros(block.shape[1], bool)
    names, body = grid.spell(block[0]), block[1:]
    if turned or not (header is None or grid.has_names):
        above = grid.entries[header - 1] if header and not turned else None
        names, skipped = with_subheadings(cells, names, above, body)
        if skipped:
            where = f"{place_word} {', '.join(map(str, places[:skipped]))}"
            notices.append(Notice(f"Read {where} as part of the header (units or descriptions), not as data."))
        body, places = body[skipped:], places[skipped:]

    entries = _by_column(body)
    kept = np.array(list(map(bool, names)))
    kept[~kept] = cells.traits[entries[~kept]].any(axis=1)
    row_names = _sample_names(cells, entries[0]) if turned else None
    kept[0] &= row_names is None
    return Layout(
        names=distinct_names(list(compress(names, kept)), notices),
        entries=entries if kept.all() else entries[kept],
        rows=places,
        row_word=place_word,
        categories=declared[kept],
        ordered=frozenset(np.flatnonzero(ordered[kept]).tolist()),
        row_names=row_names,
        header_row=0 if header is None else header + 1,
        notices=tuple(notices),
    )


def _header_and_start(cells: Cells, filled: np.ndarray, reading: Reading) -> tuple[int | None, int]:
    """The positions of the header and of the first row that may be data."""
    grid, chosen = cells.grid, reading.header_row
    if chosen is not None and not (isinstance(chosen, Integral) and 0 <= chosen <= len(grid.entries)):
        raise InputError(f"The header row is {chosen!r}. Give a row from 1 to {len(grid.entries):,}, or 0 for none.")
    if chosen:
        return chosen - 1, chosen
    top = survey(cells, filled, np.flatnonzero(filled.any(axis=1)))
    header = None if chosen == 0 else top.start if reading.transpose else guess_header(top)
    return header, top.start if header is None else header + 1


def _doubt_numbers_as_names(cells: Cells, header: int, notices: list[Notice]) -> None:
    traits = cells.traits[cells.grid.entries[header]]
    if (traits & NUMBER > 0).sum() > (traits == WORD).sum():
        text = f"Row {header + 1:,} is mostly numbers, and is read as the header. If it is data, choose no header."
        notices.append(Notice(text, caution=True))


def _heading_and_rows(
    cells: Cells, filled: np.ndarray, header: int | None, start: int, delimiter: str | None, notices: list[Notice]
) -> tuple[np.ndarray, np.ndarray]:
    """The header's entries, empty if there is none, and the positions of the rows of data."""
    grid = cells.grid
    if above := int(filled[: start if header is None else header].any(axis=1).sum()):
        notices.append(Notice(f"Skipped {counted(above, 'line')} of titles or comments above the table."))
    heading = np.zeros_like(grid.entries[0]) if header is None else grid.entries[header]
    rows = start + np.flatnonzero(filled[start:].any(axis=1))
    if len(rows) and not grid.has_names:
        rows = data_rows(cells, filled, rows, heading, notices)
    if not len(rows):
        raise InputError(f"The file has no rows of data below its header, row {start:,}. Check the file or that row.")
    if header is not None and delimiter is not None and has_row_names(cells, filled, rows, header, delimiter):
        notices.append(Notice("The header is one name short, so the first column is read as row names.", True))
        return np.roll(heading, 1), rows
    if delimiter is not None:
        check_lengths(grid, filled, rows, header, delimiter == " ", notices)
    return heading, rows


def _sample_names(cells: Cells, old_header: np.ndarray) -> list[str] | None:
    """A turned table's old header names its rows, unless it repeats itself as classes do."""
    names = cells.grid.spell(old_header)
    return names if len(set(names)) == len(names) and (cells.traits[old_header] == WORD).all() else None


def _by_column(entries: np.ndarray) -> np.ndarray:
    """The transpose, copied in pieces that fit the processor's cache, which is several times quicker."""
    return np.hstack([entries[start : start + 1024].T.copy() for start in range(0, len(entries), 1024)])
