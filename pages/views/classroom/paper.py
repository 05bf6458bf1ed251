"""Paper 1's tables and conclusions, recomputed."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from costfs_core.classroom import SECTIONS, SEEDS, SOURCE
from pages.views.classroom.shared import menu
from pages.widgets.progress import progress
from pages.widgets.text import safe


def show(bar: DeltaGenerator) -> None:
    name = menu(bar, "Table", SECTIONS, "part")
    with progress() as report:
        section = SECTIONS[name](SEEDS, report)
    st.subheader(safe(section.title), anchor=False)
    st.markdown(safe(section.text))
    for heading, table in section.tables.items():
        if heading:
            st.markdown(f"**{safe(heading)}**")
        st.table(table.map(safe).rename(columns=safe), hide_index=True, border="horizontal")
    st.caption(safe(SOURCE))
