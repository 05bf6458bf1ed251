"""What a tab is told when the server no longer has its work. The example must not pass for the user's own table."""

import streamlit as st

from pages.runtime import state
from pages.runtime.server import is_shared
from pages.widgets.layout import page_file


def show_lost_work() -> None:
    cause = (
        "A classroom drops them once their tab has been closed, or out of touch for a few minutes."
        if is_shared()
        else "CostFS holds them in memory only, and it has been restarted or has had to make room."
    )
    st.header("Your table and choices are gone", anchor=False)
    st.markdown(f"{cause} Open your file again, and then your settings file if you saved one.")
    with st.container(horizontal=True):
        if st.button("Open a file", type="primary", icon=":material/upload_file:"):
            state.keep("lost", False)
            st.switch_page(page_file("data"))
        st.button("Start with the example", on_click=state.keep, args=["lost", False])
