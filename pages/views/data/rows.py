"""Undo, or ask again for, what was decided about copies and repeat visits."""

from dataclasses import replace
from typing import Any

import streamlit as st

from costfs_core.data import Dataset
from pages.runtime import state


def undo_row_decisions(dataset: Dataset) -> None:
    columns, design = state.settings().columns, dataset.design
    offers: dict[str, dict[str, Any]] = {}
    if design.copies:
        offers["Count every copy"] = {"keep_copies": True}
    elif columns.keep_copies:
        offers["Count copies once"] = {"keep_copies": False}
    if design.dependent or dataset.patients is not None:
        offers["Count every row as a different patient"] = {"patient": False}
    elif columns.patient is False:
        offers["Look for repeat visits"] = {"patient": True}
    with st.container(horizontal=True):
        for label, change in offers.items():
            undone = {"columns": replace(columns, **change)}
            st.button(label, type="tertiary", icon=":material/undo:", on_click=state.change, kwargs=undone)
