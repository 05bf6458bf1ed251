"""A menu from which to pick several columns, which stays quick on a wide table."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st

from pages.runtime import state
from pages.widgets.layout import LONGEST_MENU


def column_menu(
    label: str,
    name: str,
    chosen: Sequence[str],
    commit: Callable[[list[str]], None],
    *,
    first: Sequence[str] = (),
    without: Collection[str] = (),
) -> None:
    """A wide table offers the `first` columns and a few more, and takes any name that is typed."""
    dataset = state.dataset()
    is_wide = len(dataset.features) > LONGEST_MENU
    names = [*(first if is_wide else ()), *(dataset.features[each] for each in dataset.in_table_order[:LONGEST_MENU])]
    st.multiselect(
        label,
        list(dict.fromkeys([*(each for each in names if each not in without), *chosen])),
        accept_new_options=is_wide,
        placeholder="Choose or type columns" if is_wide else "Choose columns",
        select_all=False,
        wrap=True,
        **state.bound(name, list(chosen), commit),
    )
