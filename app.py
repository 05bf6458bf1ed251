"""The CostFS app: `streamlit run app.py`, or `costfs` once installed."""

from pathlib import Path

import streamlit as st

from costfs_core.messages import InputError
from pages.widgets.privacy import apologise, keep_data_private
from pages.widgets.startup import lifespan
from pages.widgets.text import show_error

FOLDER = Path(__file__).parent / "pages"
PAGES = {  # file and address → title and icon; the first opens first
    "ranking": ("Ranking", "sort"),
    "data": ("Data", "table"),
    "what_if": ("What if", "tune"),
    "check": ("Check", "fact_check"),
    "report": ("Report", "description"),
    "classroom": ("Classroom", "school"),
}
STYLE = """<style>
[data-testid=stMainBlockContainer] { padding-inline: min(2.2rem, 4vw); }
/* Streamlit only dims a chart while its successor is computed, and it would stand beside costs that are not its own. */
[data-stale=true] [data-testid=stVegaLiteChart], .st-key-sweep [data-stale=true] > * {
    opacity: 0; transition: opacity 0.2s 0.5s;
}
</style>"""


def main() -> None:
    st.set_page_config(page_icon="⚖️", layout="wide")
    st.html(STYLE)
    pages = [
        st.Page(FOLDER / f"{name}.py", title=title, icon=f":material/{icon}:", url_path=name)
        for name, (title, icon) in PAGES.items()
    ]
    try:
        st.navigation(pages, position="top").run()
    except InputError as error:
        show_error(error)


keep_data_private()
# Given a function, Streamlit ignores its own rule for a pages/ folder, which would run a linked page without this file.
app = st.App(main, lifespan=lifespan, on_script_error=apologise)
