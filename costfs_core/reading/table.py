"""Type a table's columns, and settle whether 1,234 is one and a bit or over a thousand."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from costfs_core._base.messages import InputError, Notice
from costfs_core.reading.cells import COMMA, EITHER_COMMA, EITHER_POINT, NUMBER, POINT, Cells, Mark, examine, shown_mark
from costfs_core.reading.column import CODE_NAME, Column, Kinds, as_dates, as_labels, as_numbers
from costfs_core.reading.grid import TEXT, Entries
from costfs_core.reading.layout import Layout
from costfs_core.reading.remarks import Remark, Remarks
from costfs_core.reading.results import as_durations, as_two_columns, with_bands_restored
from costfs_core.reading.shapes import Shape

_EITHER = EITHER_POINT | EITHER_COMMA
_ORDINARY = NUMBER | POINT | COMMA | _EITHER


def typed_table(
    cells: Cells, layout: Layout, decimal: Mark | None, delimiter: str | None, remarks: Remarks, split: bool = True
) -> tuple[pd.DataFrame, Mark]:
    """The table, and the decimal mark that holds where a column does not show its own.

    Without `split`, 120/80 stays one column.
    """
    values, traits = cells.values.take(layout.entries), cells.traits.take(layout.entries)
    _remark_on_errors(cells, layout, remarks)
    kinds: Kinds = {}
    others: dict[float, Any] = {}  # by position; the second half of a pair stands between two columns
    names: dict[float, str] = dict(enumerate(layout.names))
    open_ended = []
    for index in np.flatnonzero(_need_a_closer_look(layout, values, traits)).tolist():
        ordered = index in layout.ordered
        column = Column.of(layout.names[index], layout.entries[index], cells, ordered)
        if layout.categories[index]:
            others[index] = as_labels(column, remarks, kinds, ordered)
        elif bands := with_bands_restored(column, remarks):
            others[index] = as_labels(bands, remarks, kinds)
        elif split and (pair := as_two_columns(column, names.values(), remarks)):
            (names[index], others[index]), (names[index + 0.5], others[index + 0.5]) = pair.items()
        elif (numbers := _numbers(column, cells, remarks)) is not None:
            values[index] = numbers[column.positions]
            traits[index, np.isnan(values[index])] = 0
            if np.isinf(numbers).any():
                open_ended.append(index)
        elif column.filled.any():
            dates = as_dates(column, remarks)
            others[index] = as_labels(column, remarks, kinds) if dates is None else dates
    numeric = np.ones(len(values), bool)
    numeric[list(map(int, others))] = False
    traits[~numeric] = 0
    mark = _apply_marks(cells, layout, values, traits, decimal, delimiter, remarks)
    for index in open_ended:  # only now that 1,234 is settled
        known = values[index, np.isfinite(values[index])]
        values[index] = values[index].clip(known.min(initial=0), known.max())

    whole = numeric & (values[:, :100] % 1 == 0).all(axis=1)
    whole[whole] = [(column == np.trunc(column)).all() and np.abs(column).max() <= 2**53 for column in values[whole]]
    parts = [
        pd.DataFrame(values[which].astype(kind, copy=False).T, columns=np.flatnonzero(which), copy=False)
        for which, kind in ((whole, np.int64), (numeric & ~whole, np.float64))
    ]
    table = pd.concat([*parts, pd.DataFrame(others, index=parts[0].index)], axis=1).sort_index(axis=1)
    table.columns = pd.Index([names[position] for position in sorted(names)])
    if layout.row_names is not None:
        table.index = pd.Index(layout.row_names)
    return table, mark


def typed_text(
    texts: pd.DataFrame, nominal: Collection[str] = (), split: bool = False
) -> tuple[pd.DataFrame, list[Notice]]:
    """Columns of text, typed as they would be in a file. The decimal mark is a point unless they show a comma."""
    entries, remarks = Entries(), Remarks()
    cells = pa.array(pd.concat([each.astype("str") for _, each in texts.items()]), TEXT)
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    grid = entries.grid(entries.texts(cells).reshape(texts.shape[::-1]).T)
    layout = Layout(
        names=list(map(str, texts.columns)),
        entries=grid.entries.T,
        rows=np.arange(len(texts)) + 1,
        categories=texts.columns.isin(nominal),
    )
    examined = examine(grid)
    table, _ = typed_table(examined, layout, shown_mark(examined.traits) or ".", None, remarks, split)
    return table.set_axis(texts.index).set_axis(table.columns if split else texts.columns, axis=1), remarks.notices()


def _numbers(column: Column, cells: Cells, remarks: Remarks) -> np.ndarray | None:
    hours = as_durations(column, remarks)
    return as_numbers(column, cells.unit_names, remarks) if hours is None else hours


def _remark_on_errors(cells: Cells, layout: Layout, remarks: Remarks) -> None:
    if not (is_error := cells.shapes == Shape.ERROR).any():
        return
    for name, entries in zip(layout.names, layout.entries, strict=True):
        if len(errors := entries[is_error[entries]]):
            kind = Remark.ERRORS if len(errors) <= 9 * np.count_nonzero(cells.traits[entries]) else Remark.BROKEN
            remarks.add(kind, name, len(errors), cells.grid.spell(errors[:1]))


def _need_a_closer_look(layout: Layout, values: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """Columns of ordinary numbers, which is nearly all of a wide table, are typed together."""
    found = np.bitwise_or.reduce(traits, axis=1)
    named_as_codes = np.array([bool(CODE_NAME.search(name)) for name in layout.names])
    three_digits = ((values[:, :100] < 100) | (values[:, :100] >= 1000)).sum(axis=1) == 0
    may_be_codes = named_as_codes | (found & POINT > 0) & three_digits
    return (found | _ORDINARY != _ORDINARY) | may_be_codes | layout.categories


def _apply_marks(
    cells: Cells,
    layout: Layout,
    values: np.ndarray,
    traits: np.ndarray,
    chosen: Mark | None,
    delimiter: str | None,
    remarks: Remarks,
) -> Mark:
    """Read 1,234 and 1.234 by the rest of their column, or else by the rest of the file. Changes `values`."""
    found = np.bitwise_or.reduce(traits, axis=1)
    points, commas = found & POINT > 0, found & COMMA > 0
    usual: Mark = chosen or ("," if commas.sum() > points.sum() else ".")
    is_settled = chosen is not None or points.any() != commas.any()

    def remark(kind: Remark, index: int, which: np.ndarray) -> None:
        if which.any():
            remarks.add(kind, layout.names[index], int(which.sum()), cells.grid.spell(layout.entries[index, which][:1]))

    for index in np.flatnonzero(commas if usual == "." else points).tolist():
        remark(Remark.OTHER_MARK, index, traits[index] & (COMMA if usual == "." else POINT) > 0)
    for index in np.flatnonzero(found & _EITHER).tolist():
        mark = usual
        if points[index] != commas[index]:
            mark = "." if points[index] else ","
        elif not is_settled:
            either = traits[index] & _EITHER > 0
            # Without any sign of decimal commas, 1.234 is what it seems.
            if found[index] & EITHER_COMMA or commas.any() or delimiter == ";":
                if found[index] & EITHER_COMMA or delimiter != ",":
                    raise _ambiguous(cells, layout, index, int(either.argmax()))
                mark = "."
            elif delimiter != ",":
                remark(Remark.DECIMALS, index, either)
        thousands = traits[index] & (EITHER_COMMA if mark == "." else EITHER_POINT) > 0
        if thousands.any():
            values[index, thousands] = np.rint(values[index, thousands] * 1000)
            remark(Remark.THOUSANDS, index, thousands)
    return usual


def _ambiguous(cells: Cells, layout: Layout, column: int, row: int) -> InputError:
    entry = layout.entries[column, [row]]
    (text,), (value,) = cells.grid.spell(entry), cells.values[entry]
    return InputError(
        f"“{text}” in “{layout.names[column]}”, {layout.row_word} {layout.rows[row]:,}, could be {value:g} or "
        f"{value * 1000:.0f}, and the other numbers do not settle it. Choose the decimal mark: point or comma."
    )
