"""The CostFS app: `streamlit run app.py`, or `costfs` once installed."""

from contextlib import suppress

import streamlit as st

from costfs_core._base import InputError
from pages.runtime import state
from pages.runtime.controls import mend_controls
from pages.runtime.edits import finish_edits
from pages.runtime.privacy import apologise, keep_data_private
from pages.runtime.server import is_shared
from pages.runtime.startup import lifespan
from pages.runtime.tabs import resume_tab
from pages.views.data.opening import finish_reading
from pages.views.lost_work import show_lost_work
from pages.widgets.layout import PAGES_FOLDER, page_file
from pages.widgets.questions import open_questions
from pages.widgets.text import show_error

PAGES = {  # file and address → title and icon; the first opens first
    "ranking": ("Ranking", "sort"),
    "data": ("Data", "table"),
    "what_if": ("What if", "tune"),
    "panel": ("Panel", "fact_check"),
    "report": ("Report", "description"),
    "classroom": ("Classroom", "school"),
}


def main() -> None:
    st.set_page_config(page_icon="⚖️", layout="wide")
    st.html(PAGES_FOLDER / "style.css")
    pages = [
        st.Page(page_file(name), title=title, icon=f":material/{icon}:", url_path=name)
        for name, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    mend_controls()
    try:
        finish_edits()
        if not resume_tab(is_shared()):
            return
        if page.url_path == "classroom":
            page.run()
        elif state.is_lost():
            show_lost_work()
        else:
            if page.url_path != "data":  # which does it below its uploader
                finish_reading()
            with st.spinner("Checking the rows and columns…", show_time=True), suppress(InputError):
                open_questions()  # the page says what is amiss
            page.run()
    except InputError as error:
        show_error(error)


keep_data_private()
# Given a function, Streamlit ignores its own rule for a pages/ folder, which would run a linked page without this file.
app = st.App(main, lifespan=lifespan, on_script_error=apologise)
