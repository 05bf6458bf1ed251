"""Tables and figures as files, made in memory and offline. Users' text stays text, and numbers stay numbers."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from os import PathLike, fsync
from pathlib import Path
from shutil import copymode
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, Progress, standing_at
from costfs_core._base.parallel import in_parallel

if TYPE_CHECKING:
    from altair import TopLevelMixin as Chart

FigureFormat = Literal["png", "svg", "pdf"]
MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "png": "image/png",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "html": "text/html",
    "json": "application/json",
}
PRINT_PPI = 300
_MOST_PIXELS = 50_000_000  # thousands of bars would take gigabytes at that resolution
_PRIVATE_USE = range(0xE000, 0xF900)
SHEET_ROWS = 2**20 - 1  # below the headings; XlsxWriter drops any more without a word
_ROWS_AT_ONCE = 5_000
# A signed number is harmless, and so is a label of signs alone, such as ++ or +/-.
_READ_AS_FORMULA = re.compile(r"\s*(?![+-]\d+(\.\d+)?$|[+\-/]+$)[=+\-@＝＋－＠]")


def csv_text(table: pd.DataFrame) -> str:
    """The table without its index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    guarded = table.rename(columns=_guarded)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            guarded.isetitem(position, table.iloc[:, position].astype(object).map(_guarded))
    return guarded.to_csv(index=False, lineterminator="\n")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A table as CSV, with no text that a spreadsheet would run. It has the byte-order mark that Excel needs."""
    return csv_text(table).encode("utf-8-sig")


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame], *, progress: Progress | None = None) -> bytes:
    """A workbook with a sheet for each table, without its index. Every cell is typed, so no text is a formula.

    A table too long for Excel goes on in further sheets. `progress` is as in `Study.rank`.
    """
    from xlsxwriter import Workbook

    file, written, cells = BytesIO(), 0, sum(table.size for table in sheets.values())
    book = Workbook(file, {"in_memory": True, "nan_inf_to_errors": True})  # or it spools to the disk
    bold = book.add_format({"bold": True})
    for name, table in sheets.items():
        for number, start in enumerate(range(0, max(1, len(table)), SHEET_ROWS), start=1):
            sheet = book.add_worksheet(f"{name} {number}" if start else name)
            for count in _fill(sheet, table.iloc[start : start + SHEET_ROWS], bold):
                written += count
                standing_at(progress, 0.4 * written / max(cells, 1), "Filling the workbook")
    list(in_parallel(Workbook.close, [book], standing_at(progress, 0.4, "Packing the workbook")))
    return file.getvalue()


def figure_bytes(chart: Chart, format: FigureFormat) -> bytes:
    """A chart in the `format` "png" (for print), "svg" or "pdf". Nothing is fetched."""
    import vl_convert

    svg = _svg(chart_spec(chart))
    if format == "png":
        width, height = (float(size) for size in re.findall(r' (?:width|height)="([\d.]+)"', svg)[:2])
        return vl_convert.svg_to_png(svg, ppi=min(PRINT_PPI, 72 * (_MOST_PIXELS / (width * height)) ** 0.5))
    return vl_convert.svg_to_pdf(svg) if format == "pdf" else svg.encode()


def chart_spec(chart: Chart) -> dict[str, Any]:
    """The chart as Vega-Lite with its data inside, safe to call while the app is drawing for anyone else.

    Altair's own `to_dict` hands DataFrames to a global transformer. Streamlit swaps that while it draws a chart, and
    would send these data to whichever user it is drawing for.
    """
    return _with_plain_data(chart).to_dict(validate=False)


def file_name(stem: str, extension: str, content: bytes | str) -> str:
    """A name that differs whenever `content` does: the file itself, or all that it is made from.

    Streamlit tells large downloads apart by name, length and a few slices, so like names could be swapped.
    """
    digest = sha256(content.encode() if isinstance(content, str) else content).hexdigest()
    return f"costfs-{stem}-{digest[:10]}.{extension}"


def save_file(what: str, path: str | PathLike[str], content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise InputError(f"The {what} cannot be written to “{path}”: {error.strerror}.") from None


def write_whole(path: str | PathLike[str], content: bytes) -> None:
    """Write a file in full or not at all, so that a full disk cannot destroy the one that it replaces."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # a pipe or a device must not be replaced
        target.write_bytes(content)
        return
    draft = target.with_name(f".costfs-{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # a write-protected file stays protected
                with suppress(OSError):  # some network drives keep no modes
                    copymode(target, draft)
            file.write(content)
            file.flush()
            fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _svg(spec: dict[str, Any]) -> str:
    """Vega shortens a label in UTF-16 units, and half an emoji fails the drawing. So each has a one-unit stand-in."""
    import vl_convert

    from costfs_core.charts.text import drawable, with_each_text

    letters = set(json.dumps(spec, ensure_ascii=False))
    padding, *spare = (letter for letter in map(chr, _PRIVATE_USE) if letter not in letters)
    stand_ins = dict(zip((letter for letter in letters if letter > "\uffff"), spare, strict=False))
    hidden = {ord(letter): stand_in + padding for letter, stand_in in stand_ins.items()}  # as wide as an emoji
    spec = with_each_text(spec, lambda text: drawable(text).translate(hidden))
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).replace(padding, "")
    return svg.translate({ord(stand_in): letter for letter, stand_in in stand_ins.items()})


def _with_plain_data(chart: Any) -> Any:
    from altair import to_values

    chart = chart.copy(deep=False)
    if isinstance(chart.data, pd.DataFrame):
        chart.data = to_values(chart.data)
    for parts in ("layer", "hconcat", "vconcat"):
        if hasattr(chart, parts):
            chart[parts] = [_with_plain_data(part) for part in chart[parts]]
    return chart


def _guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _READ_AS_FORMULA.match(value) else value


def _fill(sheet: Any, table: pd.DataFrame, bold: Any) -> Iterator[int]:
    """Write a block of rows at a time, and yield its number of cells. The first block sets the columns' widths."""
    sheet.freeze_panes(1, 0)
    for column, heading in enumerate(table.columns):
        sheet.write_string(0, column, str(heading), bold)
    for start in range(0, max(1, len(table)), _ROWS_AT_ONCE):
        block = table.iloc[start : start + _ROWS_AT_ONCE]
        for column, (_, cells) in enumerate(block.items()):
            values = cells.tolist()
            for row in np.flatnonzero(cells.notna()).tolist():
                _write_cell(sheet, 1 + start + row, column, values[row])
        if not start:
            sheet.autofit(400)
        yield block.size


def _write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    if isinstance(value, (bool, np.bool_)):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, (int, float, np.number)):
        sheet.write_number(row, column, value)
    else:
        sheet.write_string(row, column, str(value))
