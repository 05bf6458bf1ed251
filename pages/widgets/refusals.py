"""An edit that cannot be made. Its callback runs before the page is drawn, so the message waits for its place."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from costfs_core._base import InputError
from pages.widgets.text import show_error


@contextmanager
def refusable(place: str, before: str = "") -> Iterator[None]:
    """Keep an InputError for `show_refusal`. It also serves as a callback's decorator."""
    try:
        yield
    except InputError as error:
        st.session_state[f"refusal at {place}"] = f"{before}{error}"


def show_refusal(place: str) -> bool:
    """Returns whether there was one."""
    if refusal := st.session_state.pop(f"refusal at {place}", None):
        show_error(InputError(refusal))
    return bool(refusal)
