"""What the column check asks, each with its two answers."""

import streamlit as st

from costfs_core._base import InputError, counted
from costfs_core.data import Dataset, Question, Survey, questions
from pages.runtime import state
from pages.widgets.layout import LONGEST_MENU, page_file
from pages.widgets.text import safe

MOST_SHOWN = 8


def survey() -> Survey:
    settings = state.settings()
    return state.of_table("survey", Survey.of, settings.columns, settings.outcome.column, _dataset())


def open_questions() -> list[Question]:
    return state.of_table(
        "questions", lambda _, *given: questions(*given), _dataset() or survey(), state.settings().declined
    )


def _dataset() -> Dataset | None:
    try:
        return state.dataset()
    except InputError:
        return None


def ask_questions() -> None:
    with st.container():  # however many there are, the table of columns below keeps its place, and so the cursor
        _ask_all()


def _ask_all() -> None:
    if asked := open_questions():
        st.subheader(counted(len(asked), "question") + " for you", anchor=False)
    for question in asked[:MOST_SHOWN]:
        _ask(question)
    if state.settings().declined:
        st.button(
            "Ask the settled questions again",
            type="tertiary",
            icon=":material/undo:",
            on_click=lambda: state.change(declined=()),
        )


def ask_most_urgent() -> None:
    """Beside a result, the first question that puts it in doubt. One about a single column is answered on the spot."""
    asked = open_questions()
    if not (question := next((question for question in asked if question.urgent), None)):
        return
    st.warning(safe(question.text), icon=":material/warning:")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if len(question.columns) == 1:
            _answers(question, question.proposed)
        st.page_link(page_file("data"), label=f"{counted(len(asked), 'question')} on the Data page →")


def _ask(question: Question) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"{':orange[:material/warning:]' if question.urgent else ':material/help:'} {safe(question.text)}")
        chosen = question.proposed
        if len(question.columns) > LONGEST_MENU:  # the table of columns can change any subset
            chosen = list(question.columns)
        elif len(question.columns) > 1:
            chosen = st.multiselect(
                "Columns to change",
                question.columns,
                chosen,
                placeholder="Choose the columns to change",
                label_visibility="collapsed",
                key=_key(question),
            )
        with st.container(horizontal=True):
            _answers(question, chosen)


def _answers(question: Question, chosen: list[str]) -> None:
    key = _key(question)
    st.button(
        safe(question.accept),
        key=f"{key}-yes",
        disabled=not chosen,
        on_click=lambda: _answer(question, st.session_state.get(key, chosen)),
    )
    st.button(safe(question.decline), key=f"{key}-no", on_click=_answer, args=[question, []])


def _key(question: Question) -> str:
    return state.key(f"question-{hash((question.kind, question.columns))}")


def _answer(question: Question, accepted: list[str]) -> None:
    settings = question.answered(state.settings(), accepted)
    state.change(columns=settings.columns, declined=settings.declined)
