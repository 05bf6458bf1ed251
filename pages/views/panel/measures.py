"""The comparison of measures from Jamali and Hashemi's paper."""

import streamlit as st

from costfs_core._base import Notice
from costfs_core.analyses import compared_measures
from costfs_core.charts import measures_chart
from costfs_core.measures import FEATURED, MEASURES
from costfs_core.validation import wording
from pages.runtime import state
from pages.views.panel.shared import change_plan
from pages.widgets.charts import show_chart
from pages.widgets.downloads import figure_downloads, table_downloads
from pages.widgets.progress import progress
from pages.widgets.text import safe, show_notices


def show_measures() -> None:
    compared = compared_measures(state.settings())
    if compared is None:
        compared = state.measures()
    st.multiselect(
        "Measures to compare",
        list(dict.fromkeys([*FEATURED, *MEASURES])),
        format_func=lambda name: MEASURES[name].paper_label,
        **state.bound("compared", list(compared), lambda names: change_plan(compared=tuple(names))),
    )
    if not compared:
        st.info("Pick the measures to compare.")
        return
    change_plan(compared=compared)
    with progress() as report:
        table = state.result("validation", report)
    st.caption(safe(wording.COMPARISON))
    show_notices(map(Notice, table.attrs["notices"]))
    for figure in ("auc", "f1"):
        chart = measures_chart(table, figure)
        show_chart(chart, alt=f"Held-out {figure.upper()} by number of columns, for each measure")
        figure_downloads(f"measures-{figure}", chart)
    with st.expander("The figures"):
        st.dataframe(wording.measures_table(table), hide_index=True)
        table_downloads("measures", table)
