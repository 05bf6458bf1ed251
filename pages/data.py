"""Did it read my file correctly? Open a table, choose the outcome, and check the columns."""

import streamlit as st

from costfs_core._base import InputError, counted
from costfs_core.charts import follow_up_chart
from costfs_core.examples import COST_NOTE
from costfs_core.findings import NUMBERS_HAVE_NO_COSTS, case_sentence, outcome_sentence
from costfs_core.settings import Columns
from pages.runtime import state
from pages.views.data.classes import regroup_classes
from pages.views.data.column_table import column_table
from pages.views.data.opening import open_something, reading_choices
from pages.views.data.rows import undo_row_decisions
from pages.widgets.charts import show_chart
from pages.widgets.layout import page_file
from pages.widgets.outcome import choose_outcome, show_outcome_error
from pages.widgets.questions import ask_questions, survey
from pages.widgets.text import safe, show_error, show_notices

open_something()

source, example = state.source(), state.current().example
height, width = source.table.shape
with st.container(gap="xxsmall"):
    name = example.title if example else source.name
    st.header(safe(f"{name}: {counted(height, 'row')}, {counted(width, 'column')}"), anchor=False)
    if example:
        st.caption(safe(f"{example.story} {example.credit} {COST_NOTE}"))
    if state.settings() == state.current().opened_with:
        show_notices(state.current().view.get("carried", ()))
    show_notices(source.notices)
reading_choices()

try:
    columns = survey()
except InputError as error:  # choices that were made for another table
    show_error(error)
    st.button("Undo all choices about columns", on_click=lambda: state.change(columns=Columns()))
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    choose_outcome()
    onward = st.container(width="content")
with st.container():  # whatever comes and goes here, the table of columns keeps its place, and so the cursor
    try:
        dataset = state.dataset()
    except InputError as error:
        show_outcome_error(error)
        show_notices(columns.roles.notices)
    else:
        if onward.button("See the ranking", type="primary", icon=":material/arrow_forward:", icon_position="right"):
            st.switch_page(page_file("ranking"))
        with st.container(gap="xxsmall"):
            if dataset.response.is_numeric:
                st.markdown(safe(f"{outcome_sentence(dataset)}. {NUMBERS_HAVE_NO_COSTS}"))
            elif dataset.response.follow_up:
                st.markdown(safe(f"{outcome_sentence(dataset)}."))
            else:
                sizes = zip(dataset.classes, dataset.class_counts.tolist(), strict=True)
                st.markdown(safe(", ".join(f"{counted(size, 'row')} of “{label}”" for label, size in sizes) + "."))
            if state.settings().outcome.case is None and (guess := case_sentence(dataset)):
                st.markdown(safe(guess))
            show_notices(notice for notice in dataset.notices if notice not in source.notices)
            undo_row_decisions(dataset)
        if dataset.response.follow_up:
            with st.container(width=640):
                show_chart(follow_up_chart(dataset), "The share with the event by each time, and the numbers at risk")
    regroup_classes(columns)

ask_questions()

st.subheader("Columns", anchor=False)
column_table(columns)
