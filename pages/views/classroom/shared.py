"""What the views share: widgets that live in the address, the seed, and an answer with its charts."""

from collections.abc import Iterable
from copy import deepcopy
from functools import partial
from secrets import randbelow
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from costfs_core.classroom import LARGEST_SEED, Answer, colour_key
from pages.runtime import state
from pages.runtime.edits import showing
from pages.widgets.text import safe

NAMES = {  # how the paper's attributes begin → how to read them
    "A": "A-c2-90 is 1 in 90% of class c2, and a coin toss in the other classes.",
    "X1": "X1-c2-90 and X2-c2-90 are each a coin toss, but they differ in 90% of class c2.",
    "R": "R-70 is 0 in 70% of rows, whatever their class.",
}


def in_address(name: str) -> dict[str, Any]:
    """Arguments for a widget that a link can set. Streamlit ignores a value that the widget does not offer."""
    return {"key": name, "bind": "query-params", "persist_state": "session"}


def remembered(name: str, default: Any) -> dict[str, Any]:
    """Arguments for a widget that no link sets, and that keeps its value through Back and a reload."""
    chosen = state.lasting("classroom")
    return showing(name, name, chosen.get(name, default), partial(chosen.__setitem__, name))


def menu(bar: DeltaGenerator, label: str, options: Iterable[str], name: str, first: str | None = None) -> str:
    options = list(options)
    default = first or options[0]
    return bar.pills(
        label, options, default=default, required=True, wrap=True, label_visibility="collapsed", **in_address(name)
    )


def seed_input() -> int:
    def draw() -> None:
        st.session_state["seed"] = randbelow(LARGEST_SEED + 1)

    with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        seed = st.number_input("Seed", 0, LARGEST_SEED, width=90, **in_address("seed"))
        st.button("New sample", icon=":material/casino:", on_click=draw)
    return seed


def show_answer(answer: Answer, abreast: int) -> None:
    with st.container(key="conclusion"):
        st.info("  \n".join(map(safe, answer.conclusion)))
    if key := colour_key(answer.panels):
        st.html(f"<small>{' &emsp; '.join(_swatch(*kind) for kind in key)}</small>")
    for start in range(0, len(answer.panels), abreast):
        for column, panel in zip(
            st.columns(abreast, gap="medium"), answer.panels[start : start + abreast], strict=False
        ):
            column.markdown(f"**{safe(panel.title)}**")
            # Streamlit writes into the template that it is given, and all users share this one.
            column.vega_lite_chart(panel.data, deepcopy(panel.template), width="stretch", alt=panel.title)
    drawn = {str(name).split("-")[0] for panel in answer.panels for name in panel.data.get("name", ())}
    if meanings := [meaning for prefix, meaning in NAMES.items() if prefix in drawn]:
        st.caption(" ".join(meanings))


def _swatch(truth: str, colour: str, filled: bool) -> str:
    box = f"display:inline-block;width:1.4em;height:0.8em;border:1.5px solid {colour}"
    swatch = f'<span style="{box};background:{colour if filled else "none"}"></span>'
    return f'<span style="white-space:nowrap">{swatch} {truth}</span>'
