"""Why does it behave so? Lessons and paper 1's experiments, on data with a known truth."""

import streamlit as st

from pages.runtime import state
from pages.views.classroom import guide, lessons, paper, problems
from pages.views.classroom.shared import in_address
from pages.widgets.layout import page_file

VIEWS = {"Lessons": lessons, "Problems": problems, "Paper's tables": paper, "Measures": guide}

chosen = state.lasting("classroom")
if "view" not in st.session_state and not st.query_params and (address := chosen.pop("address", None)):
    st.switch_page(page_file("classroom"), query_params=address)  # the tab was reloaded on another page
bar = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
view = bar.segmented_control(
    "Classroom", list(VIEWS), default="Lessons", required=True, label_visibility="collapsed", **in_address("view")
)
VIEWS[view].show(bar)
chosen["address"] = st.query_params.to_dict()
