"""Choices on the left and results on the right, or one above the other on a narrow screen."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def choices_and_results() -> tuple[DeltaGenerator, DeltaGenerator]:
    st.html(
        """<style>
        div:has(> .st-key-side-choices) { flex: 1 1 400px; }
        div:has(> .st-key-side-results) { flex: 1000 1 660px; min-width: 0; }
        </style>"""
    )
    with st.container(horizontal=True, gap="medium"):
        return st.container(key="side-choices"), st.container(key="side-results")
