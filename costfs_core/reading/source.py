"""A file as a typed table, with the decisions that were made on the way."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, Notice, listed_with
from costfs_core.reading.blocks import dtype_kinds
from costfs_core.reading.cells import Cells, examine
from costfs_core.reading.delimited import DELIMITERS, ENCODINGS
from costfs_core.reading.formats import Opened, open_grid
from costfs_core.reading.layout import Layout, find_table
from costfs_core.reading.limits import DEFAULT_LIMITS, MEGABYTE, Limits
from costfs_core.reading.redcap import one_row_per_record, structure_columns
from costfs_core.reading.remarks import Remarks
from costfs_core.reading.shapes import PAIR
from costfs_core.reading.table import typed_table, typed_text
from costfs_core.settings import Reading

File = str | os.PathLike[str] | BinaryIO | bytes
_UNDECIDED = Reading()


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    """A table, with how it was read.

    Attributes
    ----------
    table : DataFrame
        As `read_table` gives it.
    name, digest : str
        The file's name, and the SHA-256 of its bytes.
    format : str
        "text", "Excel", "ODS", "SPSS", "Stata", "SAS", "Parquet" or "ARFF".
    reading : Reading
        The choices as decided, with None where one does not apply to this format.
    sheets : tuple of str
        The names of a workbook's sheets.
    first_rows : tuple of tuple of str
        The file's top left corner, for choosing the header row.
    notices : tuple
        What was skipped, blanked or guessed.
    """

    table: pd.DataFrame
    name: str
    digest: str
    format: str
    reading: Reading
    sheets: tuple[str, ...] = ()
    first_rows: tuple[tuple[str, ...], ...] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def summary(self) -> str:
        """How the file was read, in one line."""
        reading, header = self.reading, self.reading.header_row
        parts = [
            self.format,
            reading.sheet and f"sheet “{reading.sheet}”",
            reading.delimiter and f"separated by {DELIMITERS.get(reading.delimiter, reading.delimiter)}",
            reading.decimal == "," and "decimal commas",
            header is not None and (f"names in row {header}" if header else "no names"),
            reading.transpose and "turned",
        ]
        return ", ".join(part for part in parts if part)


def read_source(
    file: File, reading: Reading = _UNDECIDED, *, name: str | None = None, limits: Limits = DEFAULT_LIMITS
) -> Source:
    """Read a file as `read_table` does, and keep every decision that was made about it.

    Parameters
    ----------
    file : path, binary file or bytes
        The table.
    reading : costfs_core.settings.Reading
        The choices of `read_table`. Whatever it leaves open is decided from the content.
    name : str, optional
        What reports call the file. By default, its own name.
    limits : costfs_core.reading.Limits
        The most `megabytes`, `unpacked_megabytes`, `rows`, `columns` and `cells` to accept.

    Returns
    -------
    Source

    Examples
    --------
    >>> import costfs_core as cf
    >>> reading = cf.read_source(b"Ward 3\\n\\ncrp;outcome\\n2,5;died\\n0,1;lived\\n11,2;died").reading
    >>> reading.delimiter, reading.decimal, reading.header_row
    (';', ',', 3)
    """
    if reading.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark is {reading.decimal!r}. Give a point or a comma.")
    data = file_bytes(file, limits)
    opened = open_grid(data, reading, limits)
    cells, remarks, delimiter = examine(opened.grid), Remarks(), opened.reading.delimiter
    layout = find_table(cells, reading, delimiter)
    limits.check_shape(*layout.entries.shape[::-1])
    table, decimal = typed_table(cells, layout, reading.decimal, delimiter, remarks)
    table, joined = one_row_per_record(table)
    idle = _uncalculated(cells, layout) if opened.sheets else []
    table.attrs["notices"] = (*_guesses(opened, reading), *layout.notices, *idle, *remarks.notices(), *joined)
    path = file if isinstance(file, str | os.PathLike) else str(getattr(file, "name", "table"))
    return Source(
        table=table,
        name=name or Path(path).name,
        digest=hashlib.sha256(data).hexdigest(),
        format=opened.format,
        reading=replace(
            opened.reading,
            decimal=reading.decimal if opened.grid.has_names else decimal,
            header_row=None if opened.grid.has_names else layout.header_row,
            transpose=reading.transpose,
        ),
        sheets=opened.sheets,
        first_rows=opened.grid.corner(30, 12),
        notices=table.attrs["notices"],
    )


def read_table(file: File, **choices: Any) -> pd.DataFrame:
    """Read a file as a DataFrame of numbers, categories and dates.

    Parameters
    ----------
    file : path, binary file or bytes
        Delimited text, Excel, ODS, SPSS, Stata, SAS, Parquet or ARFF. It may be gzipped, or alone in a zip file.
    **choices
        These overrule the reader: `encoding`, `delimiter`, `decimal`, `sheet`, `header_row` (from 1; 0 for none) and
        `transpose`.

    Returns
    -------
    DataFrame
        Numbers are `float64`, or `int64` when all are whole and none is blank. Labels and codes are `category`, and
        dates `datetime64`. The notices in `.attrs["notices"]` say what was skipped or blanked.

    Examples
    --------
    >>> import costfs_core as cf
    >>> cf.read_table(b"crp;outcome\\n2,5;Yes\\n<0,1;YES\\n?;No").to_dict("list")
    {'crp': [2.5, 0.1, nan], 'outcome': ['Yes', 'Yes', 'No']}
    """
    return read_source(file, Reading(**choices)).table


def as_read(table: pd.DataFrame, outcome: str | None) -> tuple[pd.DataFrame, list[Notice]]:
    """A table about to be studied, and the cautions from its reading.

    Pairs are split as the reader would have. So is a REDCap export joined, if some of its rows lack the outcome.
    """
    if not isinstance(table, pd.DataFrame):
        return table, []
    cautions = [each for each in table.attrs.get("notices", ()) if isinstance(each, Notice) and each.caution]
    table, split = with_pairs_split(table)
    if structure_columns(table) and outcome in table.columns and table[outcome].isna().to_numpy().any():
        table, joined = one_row_per_record(table)
        cautions += joined
    return table, [*cautions, *split]


def with_pairs_split(table: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice]]:
    """Text such as 120/80 in a user's own DataFrame, as the two columns that it is in a file."""
    notices = []
    texts = np.flatnonzero(dtype_kinds(table) == "O").tolist()
    for name, cells in table.take(texts, axis=1).items() if texts else ():
        if not cells.astype("str").drop_duplicates().str.strip().str.fullmatch(PAIR).any():
            continue
        halves, said = typed_text(cells.to_frame(), split=True)
        if halves.shape[1] == 2 and table.columns.is_unique and not halves.columns.isin(table.columns).any():
            place = table.columns.get_loc(name)
            table = pd.concat([table.iloc[:, :place], halves, table.iloc[:, place + 1 :]], axis=1)
            notices += said
    return table, notices


def file_bytes(file: File, limits: Limits) -> bytes:
    if isinstance(file, str | os.PathLike):
        try:
            limits.check_size(Path(file).stat().st_size)
            with Path(file).open("rb") as stream:
                return file_bytes(stream, limits)
        except OSError as error:
            raise InputError(f"“{file}” cannot be opened: {error.strerror}. Check the path.") from None
    if isinstance(file, bytes):
        limits.check_size(len(file))
        return file
    if not hasattr(file, "seekable"):
        raise InputError(f"The file is given as {type(file).__name__}. Give a path, a binary file or bytes.")
    if file.seekable():
        file.seek(0)  # an upload that was read before
    data = file.read(limits.megabytes * MEGABYTE + 1)
    if not isinstance(data, bytes):
        raise InputError("The file is open as text. Open it with mode “rb”, or give its path.")
    return file_bytes(data, limits)


def _guesses(opened: Opened, asked: Reading) -> list[Notice]:
    notices, encoding = [], opened.reading.encoding
    if asked.sheet is None and len(opened.sheets) > 1:
        notices.append(Notice(f"Read the sheet “{opened.reading.sheet}”, the likeliest of {len(opened.sheets)}."))
    if asked.encoding is None and encoding and not encoding.startswith("utf"):
        label = ENCODINGS.get(encoding, encoding)
        notices.append(Notice(f"Read the text as {label}. If letters look wrong, choose another encoding."))
    return notices


def _uncalculated(cells: Cells, layout: Layout) -> list[Notice]:
    """A program that writes formulas into a workbook leaves their results blank, or 0."""
    notices = []
    for held, idle in (("blank", layout.entries == 0), ("0", (cells.values == 0)[layout.entries])):
        if names := [layout.names[index] for index in np.flatnonzero(idle.all(axis=1))]:
            text = (
                f"{listed_with(names, 'is', 'are')} {held} in every row. If there should be results of formulas, they "
                "were never calculated: open the workbook in a spreadsheet, recalculate it and save it."
            )
            notices.append(Notice(text, caution=held == "blank"))
    return notices
