"""Where pasted cells go in a grid: by their labels if they bring any, and otherwise from the cursor on."""

import csv
from collections.abc import Callable, Sequence
from io import StringIO

import numpy as np
import pandas as pd

from costfs_core._base import InputError, counted, label_text, listed, position_of
from costfs_core.reading import parse_numbers

Cells = dict[tuple[str, str], str]  # (row, column) → text


def placed(
    text: str,
    cursor: tuple[str, str],
    rows: list[str],
    columns: list[str],
    read_labelled: Callable[[bytes], pd.DataFrame] | None = None,
) -> Cells:
    """The cells that `text` fills. Raises InputError if any would have no place."""
    if "\t" not in text and "\n" not in text:
        return {cursor: text.strip()}
    lines = [[cell.strip() for cell in line] or [""] for line in csv.reader(StringIO(text), csv.excel_tab)]
    width = max(map(len, lines))
    if read_labelled and len(lines) > len(rows) and width > len(columns):
        table = read_labelled(text.encode())
        to_rows, to_columns = _named(list(table.index), rows), _named(list(table.columns), columns)
        return _cells(to_rows, to_columns, table.map(label_text).to_numpy().tolist())

    has_header = _are_labels(lines[0][1:] or lines[0], columns, surplus=len(lines) > len(rows))
    body = [line + [""] * (width - len(line)) for line in lines[has_header:]]
    has_names = width > 1 and _are_labels([line[0] for line in body], rows, surplus=width > len(columns))
    height, width = len(body), width - has_names
    to_rows = _named([line[0] for line in body], rows) if has_names else _onward(cursor[0], rows, height, "row")
    to_columns = _named(lines[0][-width:], columns) if has_header else _onward(cursor[1], columns, width, "column")
    in_order = to_rows == sorted(to_rows, key=rows.index) and to_columns == sorted(to_columns, key=columns.index)
    if rows == columns and has_header != has_names and not in_order:  # the other side might follow either order
        raise InputError("Nothing was pasted: its order differs from the grid's. Copy the labels on both its sides.")
    return _cells(to_rows, to_columns, [line[has_names:] for line in body])


def _cells(rows: list[str], columns: list[str], lines: list[list[str]]) -> Cells:
    return {
        (row, column): text
        for row, line in zip(rows, lines, strict=True)
        for column, text in zip(columns, line, strict=False)
    }


def _are_labels(cells: list[str], names: list[str], surplus: bool) -> bool:
    """Names can be numbers, such as the classes 0 and 1. They count as labels only where the grid has no room left."""
    if surplus and all(_match(cell, names) for cell in cells if cell):
        return any(cells)
    return any(
        _match(cell, names) for cell, is_word in zip(cells, np.isnan(parse_numbers(cells)), strict=True) if is_word
    )


def _match(label: str, names: Sequence[str]) -> str | None:
    """The name that a label gives, perhaps with the words that the cost grid puts before it."""
    for spelling in (label, label.removeprefix("Really ").removeprefix("We decide ")):
        if (position := position_of(spelling, names)) is not None:
            return names[position]
    return None


def _named(labels: list[str], names: list[str]) -> list[str]:
    found = [_match(label, names) for label in labels]
    if unknown := [label for label, name in zip(labels, found, strict=True) if name is None]:
        raise InputError(f"Nothing was pasted: the grid has {listed(names)}, but not {listed(unknown)}.")
    if len(set(found)) < len(found):
        raise InputError(f"Nothing was pasted: a label is repeated among {listed(labels)}.")
    return list(filter(None, found))


def _onward(start: str, names: list[str], count: int, unit: str) -> list[str]:
    """As many as the grid has fill it, wherever the cursor is."""
    room = names if count == len(names) else names[names.index(start) :]
    if count > len(room):
        raise InputError(f"Nothing was pasted: there is room for {counted(len(room), unit)} from here, not {count:,}.")
    return room[:count]
