"""Merge, drop, order or split the outcome's classes."""

from dataclasses import replace

import streamlit as st

from costfs_core._base import InputError, listed
from costfs_core.data import (
    ColumnType,
    Survey,
    classes_of,
    merged,
    middle_of,
    outcome_labels,
    unmerged,
    with_dropped,
)
from costfs_core.settings import Outcome
from pages.runtime import state
from pages.widgets.cost_panel import show_carried_costs
from pages.widgets.text import safe

MOST_LABELS = 500  # more are no classes, and nobody would merge them by hand


def regroup_classes(survey: Survey) -> None:
    outcome, columns = state.settings().outcome, state.settings().columns
    try:
        _, _, found, values, *_ = state.of_table("labels", outcome_labels, outcome, columns)
        classes = classes_of(outcome, found)
    except InputError:
        return  # the page has said why
    if values is not None or not 2 <= len(found) <= MOST_LABELS:
        return
    with st.expander("Merge, drop or order the classes", **state.viewed("classes", False)):
        _merge(outcome, found, classes)
        dropping, ordering = st.columns(2)
        dropping.multiselect(
            "Leave out the rows of",
            list(dict.fromkeys([*found, *outcome.dropped])),
            placeholder="No class",
            select_all=False,
            **state.bound("dropped", list(outcome.dropped), lambda labels: _take(with_dropped(outcome, found, labels))),
        )
        ordering.multiselect(
            "Order, mildest first",
            list(dict.fromkeys([*classes, *outcome.order])),
            placeholder="Pick the classes one by one",
            select_all=False,
            help="The cost grid follows this order, and its preset for ordered severity relies on it.",
            **state.bound("order", list(outcome.order), lambda labels: _take(replace(outcome, order=tuple(labels)))),
        )
        column = str(outcome.column)
        if outcome.split_at is None and len(found) > 2 and survey.type_of(column) == ColumnType.NUMBERS:
            split = Outcome(column=column, split_at=middle_of(survey.encoded.known(column)))
            st.button("Split it at a value instead", on_click=_take, args=[split])
        show_carried_costs()


def _merge(outcome: Outcome, found: tuple[str, ...], classes: list[str]) -> None:
    picked, name = (state.key(f"merge-{part}-{hash(outcome)}") for part in ("classes", "name"))

    def merge() -> None:
        if together := st.session_state[picked]:
            _take(merged(outcome, found, together, st.session_state[name]))

    with st.form(state.key("merge"), border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect("Merge these classes", classes, placeholder="Choose two or more", select_all=False, key=picked)
        st.text_input("into one called", placeholder="such as: disease", width=200, key=name)
        st.form_submit_button("Merge", on_click=merge)
    if outcome.merges:
        with st.container(horizontal=True, vertical_alignment="center"):
            for target in dict.fromkeys(target for _, target in outcome.merges):
                st.caption(
                    safe(f"“{target}” takes in {listed([label for label, to in outcome.merges if to == target])}."),
                    width="content",
                )
            st.button(
                "Undo merging", type="tertiary", icon=":material/undo:", on_click=_take, args=[unmerged(outcome, found)]
            )


def _take(outcome: Outcome) -> None:
    state.change(outcome=outcome)
