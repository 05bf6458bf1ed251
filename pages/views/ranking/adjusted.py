"""One column's adjusted risk and odds ratio."""

import pandas as pd
import streamlit as st

from costfs_core.charts import adjusted_chart
from costfs_core.diagnostics import AdjustedEffect, adjusted_effect, effect_cells
from costfs_core.findings import bar_sentence
from pages.runtime import state
from pages.widgets.charts import show_chart
from pages.widgets.progress import progress
from pages.widgets.text import safe


def _effect(kind: str, row: pd.Series, label: str | None) -> AdjustedEffect:
    with progress() as report:
        return state.kept_study()(kind, adjusted_effect, row.feature, label, row.measure, progress=report)


def show_adjusted(row: pd.Series) -> None:
    """`row` is the column's, in one measure's ranking."""
    study = state.study()
    classes = study.dataset.classes
    st.markdown(safe(bar_sentence(study, row)))
    effect = _effect("usual adjusted effect", row, None)
    if len(classes) > 2:
        key = state.key(f"risk-of-{classes}-{effect.label}")
        if (label := st.selectbox("Risk of", classes, classes.index(effect.label), width=300, key=key)) != effect.label:
            effect = _effect("adjusted effect", row, label)
    curve, words = st.columns([3, 2], gap="medium")
    with curve:
        show_chart(adjusted_chart(effect), effect.sentence)
    with words:
        st.markdown(safe(effect.sentence))
        if len(effect.contrasts) > 1:
            st.dataframe(
                effect_cells(effect.contrasts, study).drop(columns="Column"), hide_index=True, alt=effect.title
            )
        st.caption(safe(effect.caption))
