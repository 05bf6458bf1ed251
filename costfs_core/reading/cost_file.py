"""A cost matrix from a file, with the classes as its header and its first column."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from costfs_core._base.cost_cells import labelled_cells
from costfs_core._base.labels import label_key, label_text
from costfs_core._base.messages import InputError
from costfs_core.reading.cells import DASH, EITHER_POINT, NUMBER, POINT, Cells, examine, parse_number, shown_mark
from costfs_core.reading.formats import open_grid
from costfs_core.reading.limits import DEFAULT_LIMITS
from costfs_core.reading.source import File, file_bytes
from costfs_core.settings import Reading

_SHAPE = "A cost file needs the classes as its header and its first column, and a cost in each cell."
SMALL_FILE = replace(DEFAULT_LIMITS, megabytes=20, unpacked_megabytes=100, cells=1_000_000)
_TRUE = r"(?:true|truth|actual(?:ly)?|really|observed|reference)"
_DECIDED = r"(?:we decide|decided?|decision|pred(?:ict|icted|iction)?)"


def read_costs(file: File, **choices: Any) -> pd.DataFrame:
    """Read a cost matrix, with the classes in its header and first column.

    Parameters
    ----------
    file : path, binary file or bytes
        In any format that `read_table` opens.
    **choices
        As in `read_table`. Give `transpose=True` if the file's rows are the decisions.

    Returns
    -------
    DataFrame
        Labelled by class, rows true and columns decided. Give it as `costs`.

    Examples
    --------
    >>> import costfs_core as cf
    >>> float(cf.read_costs(b"true;well;ill\\nwell;0;1\\nill;2,5;0").loc["ill", "well"])
    2.5
    """
    reading = Reading(**choices)
    opened = open_grid(file_bytes(file, SMALL_FILE), reading, SMALL_FILE)
    cells, entries = examine(opened.grid), opened.grid.entries[(reading.header_row or 1) - 1 :]
    header, rows, left, right = _find_matrix(cells, entries)
    is_cornerless = cells.traits[entries[header, left]] and not cells.traits[entries[header, right]]
    true = _labels(cells, entries[rows, left])
    decided = _labels(cells, entries[header, left:right] if is_cornerless else entries[header, left + 1 : right + 1])

    if not reading.transpose:
        above = cells.grid.spell(entries[max(header - 1, 0) : header, left + 1 : right + 1].ravel())
        beside = cells.grid.spell(entries[rows, :left].ravel())
        _require_true_rows(cells.grid.spell(entries[header, [left]])[0], above, beside, true)
    if set(map(label_key, true)) != set(map(label_key, decided)):  # Really ill, We decide ill
        true, decided = (
            [re.sub(rf"(?i)^({_TRUE}|{_DECIDED})[ _:.]+", "", label) for label in axis] for axis in (true, decided)
        )

    body = entries[rows, left + 1 : right + 1]
    matrix = pd.DataFrame(amounts(cells, body, reading.decimal, opened.reading.delimiter), true, decided, dtype=object)
    diagonal = np.equal.outer(*(np.array(list(map(label_key, axis))) for axis in (true, decided)))
    if np.isin(cells.traits[body[diagonal]], (0, DASH)).all():  # being right costs nothing
        matrix = matrix.mask(diagonal, 0)
    classes, costs = labelled_cells(matrix.T if reading.transpose else matrix)
    return pd.DataFrame(costs, list(classes), list(classes))


def _find_matrix(cells: Cells, entries: np.ndarray) -> tuple[int, np.ndarray, int, int]:
    """The header, the rows of costs, the column of their labels, and the last column of costs.

    Classes can be numbers, so the header is known by its place: the last rows show how wide the square is.
    """
    filled, numbers = cells.traits[entries] > 0, cells.traits[entries] & NUMBER > 0
    rows = np.flatnonzero(filled.sum(axis=1) >= 2)
    with_costs = np.flatnonzero(numbers[rows, 1:].any(axis=1))
    if not len(with_costs) or with_costs[-1] < 2:
        raise InputError(_SHAPE)
    rows = rows[: with_costs[-1] + 1]
    one, other = (np.array(cells.grid.spell(entries[row])) for row in rows[-2:])
    left = int((filled[rows[-2:]].all(axis=0) & (one != other)).argmax())
    right = int(np.flatnonzero(numbers[rows[-2:]].any(axis=0))[-1])
    size = right - left
    if size < 2:
        raise InputError(_SHAPE)
    if size >= len(rows) or numbers[rows[-size:], right + 1 :].any():
        raise InputError("The rows and columns of the cost file differ in length. Give each class one of each.")
    return int(rows[-size - 1]), rows[-size:], left, right


def _labels(cells: Cells, entries: np.ndarray) -> list[str]:
    """1.0 is the class 1, but 007 stays a code."""
    whole = (cells.traits[entries] | POINT == NUMBER | POINT) & (cells.values[entries] % 1 == 0)
    spelled = zip(cells.grid.spell(entries), cells.values[entries], whole, strict=True)
    return [label_text(value) if is_whole else text for text, value, is_whole in spelled]


def _require_true_rows(corner: str, above: list[str], beside: list[str], labels: list[str]) -> None:
    """Half the textbooks print the matrix the other way round, which would swap a miss and a false alarm."""
    if (
        re.match(rf"(?i){_DECIDED}.*[\\/|] ?{_TRUE}", corner)
        or any(re.fullmatch(rf"(?i){_TRUE}( \w+)?", text) for text in above)
        or any(re.fullmatch(rf"(?i){_DECIDED}( \w+)?", text) for text in beside)
        or all(re.match(rf"(?i){_DECIDED}[ _:.]", label) for label in labels)
    ):
        raise InputError(
            "The headings of the cost file say that its rows are the decisions. Turn it round, so that each row is "
            "what is really so and each column what is decided."
        )


def amounts(cells: Cells, body: np.ndarray, decimal: str | None, delimiter: str | None) -> list[list[float | str]]:
    mark = decimal or shown_mark(cells.traits[body])

    def cost(entry: int) -> float | str:
        (text,), value = cells.grid.spell(np.array([entry])), cells.values[entry]
        if not cells.traits[entry] & NUMBER:
            return text  # for `labelled_cells` to refuse, naming its row and column
        if not np.isnan(cells.grid.stored[entry]):
            return value
        if mark is None and cells.traits[entry] & EITHER_POINT and (delimiter == ";" or "00" in text):
            raise InputError(f"The cost “{text}” could be {value:g} or {value * 1000:.0f}. Type the one you mean.")
        return parse_number(text, mark)

    return [[cost(entry) for entry in row] for row in body]
