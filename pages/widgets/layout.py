"""Where things are: the pages, and a page's choices beside its results. The widths are in style.css."""

from collections.abc import Callable, Mapping
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.runtime import state

PAGES_FOLDER = Path(__file__).parent.parent
LONGEST_MENU = 200  # a menu of thousands of names freezes the browser


def page_file(name: str) -> Path:
    return PAGES_FOLDER / f"{name}.py"


def choices_and_results() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Left and right, or one above the other on a narrow screen. Outdated results vanish while slow work runs."""
    with st.container(horizontal=True, gap="medium"):
        return st.container(key="choices"), st.container(key="results", gap="xsmall")


def show_open_tab(name: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Tabs of which only the open one is computed."""
    tabs = st.tabs(list(views), **state.viewed(name, next(iter(views))))
    for tab, show in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                show()
