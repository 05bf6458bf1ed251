"""The top of a page that works on the open table: which table it is, and what must first be settled."""

import streamlit as st

from costfs_core._base import InputError
from costfs_core.data import ContinuousOutcomeError
from costfs_core.findings import NO_VERDICT, outcome_sentence
from pages.runtime import state
from pages.widgets.layout import page_file
from pages.widgets.outcome import offer_split
from pages.widgets.questions import ask_most_urgent
from pages.widgets.text import safe, safe_message, show_error


def page_heading(title: str, needs_classes_for: str = "") -> bool:
    """Returns whether the table and its settings make a study that the page can use; if not, it has said why."""
    with st.container(gap="xxsmall"):
        st.header(title, anchor=False)
        try:
            study = state.study()
            if needs_classes_for:
                study.dataset.response.require_classes(needs_classes_for)
        except ContinuousOutcomeError as error:
            st.info(safe_message(error))
            offer_split(error.middle)
            return False
        except InputError as error:
            show_error(error)
            st.page_link(page_file("data"), label="Go to the Data page →")
            return False
        st.caption(safe(f"{state.source().name}: {outcome_sentence(study.dataset, study.ranked)}"))
        if study.dataset.design.dependent:
            st.warning(NO_VERDICT.capitalize(), icon=":material/warning:")
        ask_most_urgent()
    return True
