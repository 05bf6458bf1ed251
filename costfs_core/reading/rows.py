"""Which rows below the header are data, and whether their cells line up with the names."""

import re

import numpy as np
import pyarrow.compute as pc

from costfs_core._base.messages import InputError, Notice, counted
from costfs_core.reading.cells import POINT, WORD, Cells
from costfs_core.reading.grid import Grid, matches
from costfs_core.reading.legend import legend_size

_FOOT_ROWS = 30
_NUMBERING = re.compile(r"(?i).*(id|no|nr|num|number|patient|subject|case|record)\W*|[#n]")
_SUMMARY = re.compile(
    r"(?i)((grand|sub|column) ?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt|итого|合计|合計"
    r"|mean|average|avg|mittelwert|moyenne|promedio|median"
    r"|sd|std|st\.? ?dev|min|minimum|max|maximum|count)[.:]?( ?\(.*\))?"
)


def data_rows(
    cells: Cells, filled: np.ndarray, rows: np.ndarray, heading: np.ndarray, notices: list[Notice]
) -> np.ndarray:
    """`rows` without repeats of the header, notes between the rows, and totals, notes or a legend at the foot."""
    counts = filled.sum(axis=1)
    usual = float(np.median(counts[rows]))
    aside = _repeats_header(cells, rows, heading) | _is_note(cells, rows, counts[rows], usual)
    kept = rows[~aside]
    kept = kept[: len(kept) - legend_size(cells, filled, kept)]
    kept = kept[: len(kept) - _foot(cells, filled, kept, counts, usual)]
    if len(kept) < len(rows):
        skipped = np.setdiff1d(rows, kept) + 1
        text = f"Skipped {counted(len(skipped), 'row')} of totals, notes or repeated names: {_row_list(skipped)}."
        notices.append(Notice(text))
    return kept


def _repeats_header(cells: Cells, rows: np.ndarray, heading: np.ndarray) -> np.ndarray:
    """Left by joining files end to end."""
    grid, columns = cells.grid, np.flatnonzero(cells.traits[heading] == WORD)
    repeats = np.full(len(rows), len(columns) > 1)
    for column in columns[::-1][:20]:
        texts = grid.texts.take(grid.entries[rows[repeats], column])
        repeats[repeats] = pc.equal(texts, grid.texts[int(heading[column])]).fill_null(False)
    return repeats


def _is_note(cells: Cells, rows: np.ndarray, counts: np.ndarray, usual: float) -> np.ndarray:
    """A comment, or a line of text without separators."""
    grid = cells.grid
    first = grid.entries[rows, 0]
    alone = (counts == 1) & (cells.traits[first] == WORD) & (usual > 1)
    if grid.lengths is None:
        alone[alone] = matches(grid.texts.take(first[alone]), "#.*")
        return alone
    lengths = grid.lengths[rows]
    odd = lengths != _commonest(lengths)
    comment = odd | alone
    comment[comment] = matches(grid.texts.take(first[comment]), r"#($|\D.*)")
    return comment | (odd & alone & (lengths == 1))


def _foot(cells: Cells, filled: np.ndarray, rows: np.ndarray, counts: np.ndarray, usual: float) -> int:
    """How many of the last rows are labelled as totals, are a lone note, or are sparse and stand apart."""
    if len(rows) < 3:
        return 0
    last_column = np.flatnonzero(filled[rows[: len(rows) // 2]].any(axis=0))[-1]
    size = 0
    for back in range(1, min(_FOOT_ROWS, len(rows) // 2) + 1):
        row = rows[-back]
        entries = cells.grid.entries[row, filled[row]]
        is_note = counts[row] == 1 and usual > 2 and cells.traits[entries[0]] == WORD
        if (size == back - 1 and is_note) or _is_summary(cells, rows[:-back], row, int(filled[row].argmax())):
            size = back
        elif 2 * counts[row] > usual or filled[row, last_column]:
            break
        elif not filled[row - 1].any():
            size = back
    return size


def _is_summary(cells: Cells, above: np.ndarray, row: int, column: int) -> bool:
    """Total, with no other word beside it, and not a label of that column as in total gastrectomy."""
    grid = cells.grid
    (label,) = grid.spell(grid.entries[row, [column]])
    if not _SUMMARY.fullmatch(label) or (cells.traits[grid.entries[row]] == WORD).sum() > 1:
        return False
    neighbours = grid.spell(grid.entries[row - 1 : row + 2, column])
    if label.lower() in ("max", "min") and sum(bool(_SUMMARY.fullmatch(text)) for text in neighbours) < 2:
        return False  # also first names
    return label not in grid.spell(np.unique(grid.entries[above[-10_000:], column]))


def has_row_names(cells: Cells, filled: np.ndarray, rows: np.ndarray, header: int, delimiter: str) -> bool:
    """R writes a name at the start of every row, and none above them."""
    grid = cells.grid
    assert grid.lengths is not None
    width = grid.lengths[header]
    if (grid.lengths[rows] != width + 1).any() or not filled[rows, width].any():
        return False
    first = grid.entries[rows, 0]
    if len(set(grid.spell(first))) < len(rows):
        return False
    if delimiter != "," or grid.quoted or (cells.traits[grid.entries[rows]] & POINT).any():
        return True
    # The extra comma could also be a decimal mark, as in 1,36,5 under id,temperature.
    is_serial = (cells.traits[first] == WORD).all() or (np.diff(cells.values[first]) > 0).all()
    return bool(is_serial and not _NUMBERING.fullmatch(grid.spell(grid.entries[header, :1])[0]))


def check_lengths(
    grid: Grid, filled: np.ndarray, rows: np.ndarray, header: int | None, spaced: bool, notices: list[Notice]
) -> None:
    """Refuse lines whose cells may have slipped into the wrong columns."""
    assert grid.lengths is not None
    lengths = grid.lengths[rows]
    usual = _commonest(lengths)
    width = usual if header is None else int(grid.lengths[header])
    named = (
        usual if header is None else len(np.trim_zeros(np.array(grid.spell(grid.entries[header]), object) != "", "b"))
    )

    def refuse(faulty: np.ndarray, remedy: str) -> None:
        if faulty.any():
            first = faulty.argmax()
            others = f" (see also {_row_list(rows[faulty][1:] + 1)})" if faulty.sum() > 1 else ""
            raise InputError(
                f"Row {rows[first] + 1:,} has {counted(lengths[first], 'cell')}, but "
                f"{'most rows have' if header is None else 'the header has'} {width:,}{others}. {remedy}"
            )

    long = lengths > max(usual, width)
    refuse(
        filled[rows, width:].any(axis=1) | (long & filled[rows, named:].any(axis=1)),
        "Remove the extra separator or put that text in quotes, or choose another separator or header row."
        + (" If the rows start with row names, give those a heading." if (lengths == width + 1).all() else ""),
    )
    short = lengths < named
    # Some programs leave out the separators of a row's last blanks, but then in many rows.
    if spaced or short.sum() <= max(2, len(rows) / 100):
        cut = short[-1] and short.sum() == 1
        refuse(short, "The file may be cut short. Complete or delete that row." if cut else "Add the missing cells.")
    if short.any():
        notices.append(Notice(f"Rows that end early are filled up with blanks: {_row_list(rows[short] + 1)}.", True))
    if long.any():
        text = f"Rows that end with an extra separator may have slipped by a column: {_row_list(rows[long] + 1)}."
        notices.append(Notice(text, True))


def _commonest(lengths: np.ndarray) -> int:
    return int(np.bincount(lengths).argmax())


def _row_list(rows: np.ndarray) -> str:
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return f"{'row' if len(rows) == 1 else 'rows'} {', '.join(map(str, rows[:5]))}{more}"
