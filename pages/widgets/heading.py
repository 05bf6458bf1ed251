"""The top of a page that works on the open table: which table it is, and what must first be settled on Data."""

from pathlib import Path

import streamlit as st

from costfs_core.findings import outcome_sentence
from costfs_core.messages import InputError, counted
from pages.widgets import state
from pages.widgets.questions import open_questions
from pages.widgets.text import safe, show_error

DATA_PAGE = Path(__file__).parent.parent / "data.py"


def page_heading(title: str) -> None:
    """Stops the page if the table and its settings make no study."""
    with st.container(gap="xxsmall"):
        st.subheader(title, anchor=False)
        try:
            study = state.study()
        except InputError as error:
            show_error(error)
            st.page_link(DATA_PAGE, label="Go to the Data page →")
            st.stop()
        st.caption(safe(f"{state.source().name}: {outcome_sentence(study.dataset)}"))
        warn_of_urgent_questions()


def warn_of_urgent_questions() -> None:
    if urgent := [question for question in open_questions() if question.urgent]:
        st.warning(safe(urgent[0].text), icon=":material/warning:")
        st.page_link(DATA_PAGE, label=f"Answer {counted(len(urgent), 'question')} on the Data page →")
