"""The panel's columns, the other panels that were tried, and a panel of the user's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from costfs_core._base import InputError
from costfs_core.charts import PICKED_PANEL, frontier_chart
from costfs_core.panel import Panel, table_wording, wording
from pages.runtime import state
from pages.runtime.edits import watched
from pages.views.panel.shared import change_plan, offer_rule, plan, show_table
from pages.widgets.menus import column_menu
from pages.widgets.text import safe, show_error, show_notices, show_points


def show_columns(panel: Panel) -> None:
    _frontier(panel)
    st.caption(safe(f"{wording.frontier_guide(panel)} Click one to choose it."))
    if panel.has_rule:
        show_table(table_wording.columns_table(panel))
    _own_panel(panel)
    if panel.has_rule:
        show_points(wording.details(panel))
    show_notices(notice for notice in panel.notices if not notice.caution)
    with st.expander("Every panel tried, and how this was done"):
        show_table(table_wording.frontier_table(panel))
        st.caption(safe(wording.method(panel)))
    if panel.has_rule:
        offer_rule(panel, "panel")


@contextmanager
def offer_way_back() -> Iterator[None]:
    """A chosen panel can stop fitting, as when one of its columns is left out."""
    try:
        yield
    except InputError as error:
        show_error(error)
        _way_back()
        st.stop()


def _choose(names: list[str]) -> None:
    known = state.dataset().known
    change_plan(columns=tuple(name for name in names if name not in known) or None, n_features=None)


def _way_back() -> None:
    if plan().columns or plan().n_features:
        st.button("Back to the suggested panel", icon=":material/undo:", on_click=_choose, args=[[]])


def _frontier(panel: Panel) -> None:
    view = state.current().view
    key = state.key(f"frontier-{view.get('clicks on panels', 0)}")

    def take_click(event: dict[str, Any]) -> None:
        if points := event["selection"].get(PICKED_PANEL):
            _choose(panel.frontier["columns"].iloc[points[0]["row"]])
            view["clicks on panels"] = view.get("clicks on panels", 0) + 1  # a new chart forgets its selection

    on_click = watched("frontier", key, take_click)["on_change"]
    alt = "The cost of mistakes for each panel that was tried"
    st.altair_chart(frontier_chart(panel), width="stretch", alt=alt, key=key, on_select=on_click)


def _own_panel(panel: Panel) -> None:
    chosen = list(plan().columns or (name for name in panel.suggested if name not in panel.known))
    tried = [name for names in (*panel.frontier["columns"], *panel.columns["stand_ins"]) for name in names]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column_menu("Or name your own panel", "own-panel", chosen, _choose, first=tried, without=panel.known)
        _way_back()
