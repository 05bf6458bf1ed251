"""What the column check asks, each with its two answers."""

import streamlit as st

from costfs_core.columns.questions import Question, questions
from costfs_core.columns.survey import Survey
from costfs_core.messages import InputError, counted
from pages.widgets import state
from pages.widgets.text import safe

MOST_SHOWN = 8
MOST_TO_PICK_FROM = 200  # a longer menu stalls the browser, and the table of columns can change any subset


def survey() -> Survey:
    settings = state.settings()
    return state.remember(
        "survey", lambda: Survey.of(state.source().table, settings.columns, settings.outcome.column), uses=()
    )


def open_questions() -> list[Question]:
    def ask() -> list[Question]:
        try:
            dataset = state.dataset()
        except InputError:
            dataset = None
        return questions(survey(), dataset, state.settings().declined)

    return state.remember("questions", ask, uses=("declined",))


def ask_questions() -> None:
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


def _ask(question: Question) -> None:
    key = state.key(f"question-{hash((question.kind, question.columns))}")
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"{':orange[:material/warning:]' if question.urgent else ':material/help:'} {safe(question.text)}")
        chosen = question.proposed
        if len(question.columns) > MOST_TO_PICK_FROM:
            chosen = list(question.columns)
        elif len(question.columns) > 1:
            chosen = st.multiselect(
                "Columns to change",
                question.columns,
                chosen,
                placeholder="Choose the columns to change",
                label_visibility="collapsed",
                key=key,
            )
        with st.container(horizontal=True):
            st.button(
                safe(question.accept),
                key=f"{key}-yes",
                disabled=not chosen,
                on_click=lambda: _answer(question, st.session_state.get(key, chosen)),
            )
            st.button(safe(question.decline), key=f"{key}-no", on_click=_answer, args=[question, []])


def _answer(question: Question, accepted: list[str]) -> None:
    settings = question.answered(state.settings(), accepted)
    state.change(columns=settings.columns, declined=settings.declined)
