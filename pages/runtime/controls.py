"""Mend what Streamlit's pop-up menus, download buttons and page links do in the browser, on every page."""

from pages.runtime.components import mount


def mend_controls() -> None:
    mount(__file__, key="controls", data={})
