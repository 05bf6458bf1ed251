"""Why does it behave so? Lessons and paper 1's experiments, on data with a known truth."""

import streamlit as st

from pages.views.classroom import guide, lessons, paper, problems
from pages.views.classroom.shared import in_address

VIEWS = {"Lessons": lessons, "Problems": problems, "Paper's tables": paper, "Measures": guide}

bar = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
view = bar.segmented_control(
    "Classroom", list(VIEWS), default="Lessons", required=True, label_visibility="collapsed", **in_address("view")
)
VIEWS[view].show(bar)
