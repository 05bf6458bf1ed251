"""Put one of the engine's charts on a page."""

from typing import Any

import streamlit as st


def show_chart(chart: Any, alt: str) -> None:
    """`alt` says what the chart shows, for a screen reader."""
    st.altair_chart(chart, width="stretch", alt=alt)
