"""A table to type or paste into, which loses no key however slow the browser or the server is.

Streamlit's own editor drops what is typed while the page is redrawn. Here the browser repeats each edit until it is
confirmed. Cells are text, for the product's own number parser: in a number cell, a pasted 2,5 would become 25.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd
import streamlit as st

from pages.runtime import state
from pages.runtime.components import mount
from pages.runtime.edits import watched
from pages.widgets.pasting import Cells, placed
from pages.widgets.refusals import refusable, show_refusal


@dataclass(frozen=True)
class GridColumn:
    heading: str
    editable: bool = True
    options: Sequence[str] = ()  # makes each cell a menu
    help: str = ""
    spoken: str = ""  # for a screen reader, where the heading alone says too little


def input_grid(
    key: str,
    table: pd.DataFrame,
    on_edit: Callable[[Cells], None],
    *,
    label: str,
    corner: str = "",
    row_heading: str = "{}",
    columns: Mapping[str, GridColumn] | None = None,
    read_labelled: Callable[[bytes], pd.DataFrame] | None = None,
) -> None:
    """Show `table`, and hand each edit to `on_edit` as {(row, column): text} before the page is drawn again.

    The table's labels are distinct strings, and its cells are text, or lists to draw as small bars. If `on_edit` raises
    an InputError, it is shown and the cell goes back. `read_labelled` reads a pasted table that is larger than the grid
    both ways. Whatever comes and goes above a grid belongs in a container: a grid that changes place loses the cursor.
    """
    described = {name: (columns or {}).get(name, GridColumn(name)) for name in table.columns}
    rows, editable = list(table.index), [name for name, column in described.items() if column.editable]
    confirmed = state.lasting("confirmed edits")

    def take_edits(sent: Mapping[str, Any]) -> bool:
        edits = sent.get("edits") or []
        ids = [edit["id"] for edit in edits]
        fresh = edits[ids.index(confirmed[key]) + 1 :] if confirmed.get(key) in ids else edits
        for edit in fresh:
            if edit["row"] in rows and edit["column"] in editable:
                with refusable(key):
                    on_edit(placed(edit["text"], (edit["row"], edit["column"]), rows, editable, read_labelled))
            confirmed[key] = edit["id"]
        return bool(fresh)

    data = {
        "name": key,
        "label": label,
        "corner": corner,
        "rows": [{"name": name, "heading": row_heading.format(name)} for name in rows],
        "columns": [
            asdict(column) | {"name": name, "spoken": column.spoken or column.heading}
            for name, column in described.items()
        ],
        "cells": table.to_numpy().tolist(),
        "confirmed": confirmed.get(key),
    }
    with st.container():
        show_refusal(key)
    sent = mount(__file__, key=key, data=data, on_edits_change=watched(key, key, take_edits)["on_change"])
    if take_edits(sent):  # they came with no callback, as after a lost connection
        st.rerun()
