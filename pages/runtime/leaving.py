"""The user's table lives only as long as its tab, so the browser asks before reloading or closing it."""

import streamlit as st

from pages.runtime import state


def ask_before_leaving() -> None:
    """An example can be opened again at no cost, so only a table of the user's own is guarded."""
    handler = "event => event.preventDefault()" if state.holds_own_table() else "null"
    st.html(f'<script id="leaving">window.onbeforeunload = {handler};</script>', unsafe_allow_javascript=True)
