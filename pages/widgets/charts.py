"""Put one of the engine's charts on a page."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def show_chart(chart: Any, alt: str, key: str | None = None, on_select: Callable[[], None] | None = None) -> None:
    """`alt` says what the chart shows, for a screen reader. A selection is found in the session state under `key`."""
    options: dict[str, Any] = {"width": "stretch", "alt": alt, "key": key, "on_select": on_select or "ignore"}
    st.altair_chart(chart, **options)
