"""Tables and figures as files, made in memory and offline. Users' text stays text, and numbers stay numbers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from hashlib import sha256
from io import BytesIO
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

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
SHEET_ROWS = 2**20 - 1  # below the headings; XlsxWriter drops any more without a word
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
    """`csv_text` as a download. Excel reads UTF-8 only after a byte-order mark."""
    return csv_text(table).encode("utf-8-sig")


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook with a sheet for each table, without its index. Every cell is typed, so no text is a formula.

    A table too long for Excel goes on in further sheets.
    """
    from xlsxwriter import Workbook

    file = BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:  # or it spools to the disk
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            for number, start in enumerate(range(0, max(1, len(table)), SHEET_ROWS), start=1):
                sheet = book.add_worksheet(f"{name} {number}" if start else name)
                _write_sheet(sheet, table.iloc[start : start + SHEET_ROWS], bold)
    return file.getvalue()


def figure_bytes(chart: Chart, format: FigureFormat) -> bytes:
    """The chart as a PNG for print, or as an SVG or PDF. Nothing is fetched."""
    import vl_convert

    spec = chart_spec(chart)
    if format == "png":
        return vl_convert.vegalite_to_png(spec, ppi=PRINT_PPI, allowed_base_urls=[])
    if format == "pdf":
        return vl_convert.vegalite_to_pdf(spec, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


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


def _write_sheet(sheet: Any, table: pd.DataFrame, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    for column, (heading, cells) in enumerate(table.items()):
        sheet.write_string(0, column, str(heading), bold)
        for row, (value, known) in enumerate(zip(cells.tolist(), cells.notna(), strict=True), start=1):
            if known:
                _write_cell(sheet, row, column, value)
    sheet.autofit(400)


def _write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    if isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float | np.number):
        sheet.write_number(row, column, value)
    else:
        sheet.write_string(row, column, str(value))
