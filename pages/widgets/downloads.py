"""Download buttons. A file is made only when its button is clicked, and its name carries a digest."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st
from pandas.util import hash_pandas_object

from costfs_core.findings import caution_table, cautions
from costfs_core.saving import MEDIA_TYPES, FigureFormat, chart_spec, csv_bytes, figure_bytes, file_name, xlsx_bytes
from pages.runtime import state
from pages.widgets.progress import progress
from pages.widgets.questions import open_questions

QUICK_CELLS = 300_000  # about a second's work


def download(
    label: str, stem: str, extension: str, content: bytes, make: Callable[[], bytes] | None = None, **style: Any
) -> None:
    """Offer `content`; or, for a file that is slow to make, what `make` gives, with `content` as all it depends on."""
    st.download_button(
        label,
        make or (lambda: content),
        file_name(stem, extension, content),
        MEDIA_TYPES[extension],
        key=f"download-{stem}-{extension}",
        on_click="ignore",
        icon=":material/download:",
        **style,
    )


def workbook_download(label: str, stem: str, content: bytes, sheets: dict[str, pd.DataFrame]) -> None:
    """A download button cannot show progress or be cancelled, so a large workbook is first made on the page."""
    if sum(table.size for table in sheets.values()) <= QUICK_CELLS:
        download(label, stem, "xlsx", content, partial(xlsx_bytes, sheets))
        return
    place, view = st.empty(), state.current().view
    if view.get("workbook", (None,))[0] != content:
        if not place.button(f"{label}: prepare", key=f"prepare-{stem}", icon=":material/hourglass:"):
            return
        with place.container(), progress() as report:
            view["workbook"] = content, xlsx_bytes(sheets, progress=report)
    made = view["workbook"][1]
    with place:
        download(f"{label}: download", stem, "xlsx", content, lambda: made, type="primary")


def table_downloads(stem: str, table: pd.DataFrame) -> None:
    said = cautions(state.study(), state.measures(), state.source().notices, open_questions())
    sheets = {"cautions": caution_table(said)} if said else {}
    digests = hash_pandas_object(table, index=False, categorize=False).to_numpy()
    content = repr(table.columns.tolist()).encode() + digests.tobytes()
    with st.container(horizontal=True, width="content"):
        download("CSV", stem, "csv", content, partial(csv_bytes, table))
        workbook_download("Excel", stem, content + repr(said).encode(), sheets | {stem: table})


def figure_downloads(stem: str, chart: Any) -> None:
    spec_downloads(stem, chart_spec(chart), lambda: chart)


def spec_downloads(stem: str, spec: dict[str, Any], draw: Callable[[], Any]) -> None:
    """For a chart whose `spec` is at hand. It is slow to `draw`, so that waits until a file is asked for."""

    def made(extension: FigureFormat) -> bytes:
        return figure_bytes(draw(), extension)

    content = repr(spec).encode()
    with st.container(horizontal=True, width="content"):
        for extension in get_args(FigureFormat):
            download(extension.upper(), stem, extension, content, partial(made, extension))
