"""Find the table in a grid: its names, and the rows and columns that hold data."""

import re
from collections import Counter
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from costfs_core.messages import InputError, Notice, counted, listed
from costfs_core.reading.cells import DATE, NUMBER, WORD, Cells
from costfs_core.reading.header import guess_header, survey
from costfs_core.reading.rows import check_lengths, data_rows, has_row_names
from costfs_core.settings import Reading


@dataclass(frozen=True, eq=False)
class Layout:
    names: list[str]
    entries: np.ndarray  # (columns, rows)
    rows: np.ndarray  # where each row is in the file, from 1
    row_word: str  # what a row of the table is in the file
    categories: np.ndarray  # which columns the file declares to be categories
    row_names: list[str] | None
    header_row: int
    notices: list[Notice]


def find_table(cells: Cells, reading: Reading, delimiter: str | None) -> Layout:
    grid, notices = cells.grid, []
    filled = cells.traits[grid.entries] > 0
    if not filled.any():
        raise InputError("The file is empty. Open one that holds a table.")
    header, start = (0, 1) if grid.has_names else _header_and_start(cells, reading)
    if (above := filled[: start if header is None else header].any(axis=1).sum()) and not grid.has_names:
        notices.append(Notice(f"Skipped {counted(above, 'line')} of titles or comments above the table."))

    rows = start + np.flatnonzero(filled[start:].any(axis=1))
    heading = np.zeros_like(grid.entries[0]) if header is None else grid.entries[header]
    if not grid.has_names:
        rows = data_rows(cells, filled, rows, heading, notices)
    if not len(rows):
        raise InputError(f"The file has no rows of data below its header, row {start:,}. Check the file or that row.")
    if grid.lengths is not None:
        if header is not None and delimiter != "," and has_row_names(grid, filled, rows, header):
            heading = np.roll(heading, 1)
            notices.append(Notice("The header is one name short, so the first column is read as row names.", True))
        else:
            check_lengths(grid, filled, rows, header, delimiter == " ", notices)

    block, places = np.vstack([heading, grid.entries[rows]]), rows + 1
    declared = np.isin(np.arange(block.shape[1]), list(grid.categories))
    if reading.transpose:
        kept = np.flatnonzero(filled[rows].any(axis=0))
        if len(kept) < 2:
            raise InputError("A table needs a column of names and a column of values to be turned.")
        block, places = block[:, kept].T, kept[1:] + 1
        declared = np.zeros(block.shape[1], bool)
    names = grid.spell(block[0])
    if header is None and not reading.transpose:
        notices.append(Notice("The table has no header, so its columns are numbered."))
    elif not grid.has_names or reading.transpose:
        above_header = grid.entries[header - 1] if header and not reading.transpose else None
        names, skipped = _with_subheadings(cells, names, above_header, block[1:])
        if skipped:
            where = f"{'column' if reading.transpose else 'row'} {', '.join(map(str, places[:skipped]))}"
            notices.append(Notice(f"Read {where} as part of the header (units or descriptions), not as data."))
        block, places = block[skipped:], places[skipped:]
    if len(names) > 1 and not reading.transpose:
        names[0] = re.sub(r"^# (?!of\b)", "", names[0])

    entries = np.ascontiguousarray(block[1:].T)
    kept = np.array([bool(name) for name in names]) | cells.traits[entries].any(axis=1)
    row_names = None
    if reading.transpose and header is not None:
        samples = grid.spell(entries[0])
        if len(set(samples)) == len(samples) and (cells.traits[entries[0]] == WORD).all():
            row_names, kept[0] = samples, False
    names = _distinct([name for name, keep in zip(names, kept, strict=True) if keep], notices, header is not None)
    word = "column" if reading.transpose else "row"
    header_row = 0 if header is None else header + 1
    entries = entries if kept.all() else entries[kept]
    return Layout(names, entries, places, word, declared[kept], row_names, header_row, notices)


def _header_and_start(cells: Cells, reading: Reading) -> tuple[int | None, int]:
    """The positions of the header and of the first row that may be data."""
    grid, chosen = cells.grid, reading.header_row
    if chosen is not None and not (isinstance(chosen, Integral) and 0 <= chosen <= len(grid.entries)):
        raise InputError(f"The header row is {chosen!r}. Give a row from 1 to {len(grid.entries):,}, or 0 for none.")
    if chosen:
        return chosen - 1, chosen
    top = survey(cells, grid.entries, grid.lengths)
    header = None if chosen == 0 else top.start if reading.transpose else guess_header(top)
    return header, top.start if header is None else header + 1


def _with_subheadings(
    cells: Cells, names: list[str], above: np.ndarray | None, body: np.ndarray
) -> tuple[list[str], int]:
    """The names, completed from a second header line, and how many rows of `body` belong to the header."""
    traits = cells.traits[body[:200]]
    measured = traits & (NUMBER | DATE) > 0
    numeric = 2 * measured.sum(axis=0) > (traits > 0).sum(axis=0)
    skipped = 0
    while skipped < min(3, len(body) - 2) and _describes(cells, body[skipped:200], numeric):
        skipped += 1

    unnamed = np.array([not name for name in names]) & traits.any(axis=0)
    for other, is_above in ((above, True), (body[0] if skipped else None, False)):
        if other is None or np.count_nonzero(cells.traits[other]) < 2:
            continue
        texts = cells.grid.spell(other)
        if (unnamed & (cells.traits[other] == WORD)).any():
            return _joined(*((texts, names) if is_above else (names, texts))), skipped
    return names, skipped


def _describes(cells: Cells, body: np.ndarray, numeric: np.ndarray) -> bool:
    """Whether the first row has words over the number columns, and nothing that the rows below have too."""
    traits = cells.traits[body[0]]
    words = (traits[numeric] == WORD).sum()
    if words < 2 or 4 * (traits[numeric] & NUMBER > 0).sum() > words:
        return False
    columns = np.flatnonzero(~numeric & (traits > 0))[:20]
    return not any(texts[0] in texts[1:] for texts in (cells.grid.spell(body[:, column]) for column in columns))


def _joined(groups: list[str], names: list[str]) -> list[str]:
    """A group's name holds until the next one: Baseline sbp, Baseline dbp."""
    joined, group = [], ""
    for new, name in zip(groups, names, strict=True):
        group = new or group
        joined.append(f"{group} {name}".strip() if name and name != group else new or name)
        group = group if name and name != group else ""
    return joined


def _distinct(names: list[str], notices: list[Notice], has_header: bool) -> list[str]:
    taken, seen, distinct = set(names), Counter[str](), []
    for position, name in enumerate(names, 1):
        stem = new = name or f"Column {position}"
        seen[stem] += 1
        if seen[stem] > 1 or not name:
            while new in taken:
                new = f"{stem} ({max(seen[stem], 2)})"
                seen[stem] += new in taken
        taken.add(new)
        distinct.append(new)
    renamed = [new for new, name in zip(distinct, names, strict=True) if new != name]
    if renamed and has_header:
        notices.append(Notice(f"Columns with a blank or repeated name are called {listed(renamed)}."))
    return distinct
