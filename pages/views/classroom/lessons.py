"""One lesson at a time: its question, its controls and what the sample says."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from costfs_core.classroom import LESSONS, Choice, Control
from pages.views.classroom.shared import in_address, menu, seed_input, show_answer
from pages.widgets.text import safe


def show(bar: DeltaGenerator) -> None:
    lesson = LESSONS[menu(bar, "Lesson", LESSONS, "lesson")]
    st.subheader(safe(lesson.question), anchor=False)
    st.markdown(safe(lesson.setup))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        choices = {control.name: _choose(control) for control in lesson.controls}
        seed = seed_input()
    with st.spinner("Drawing the sample"):
        answer = lesson.answer(seed, choices)
    show_answer(answer, abreast=len(answer.panels))
    st.markdown(f"**Why.** {safe(lesson.why)}\n\n**Try this.** {safe(lesson.try_this)}")
    st.caption("This link opens the same lesson, controls and sample. It holds none of your own data.")
    st.code(f"{st.context.url or ''}?{lesson.query(seed, choices)}", language=None, wrap_lines=True)


def _choose(control: Control) -> Choice:
    if isinstance(control.default, str):
        return st.segmented_control(
            control.label, control.options, default=control.default, required=True, **in_address(control.name)
        )
    return st.select_slider(control.label, control.options, control.default, width=210, **in_address(control.name))
