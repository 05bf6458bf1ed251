"""Each column's type, role, blanks and distribution. Only the columns in view are profiled, so any width is quick."""

from collections.abc import Callable
from math import ceil
from typing import Any

import streamlit as st

from costfs_core._base import InputError, counted
from costfs_core.data import (
    CATEGORIES,
    DATES,
    LEFT_OUT,
    NUMBERS,
    OUTCOME,
    PATIENT,
    RANKED,
    Survey,
    with_blank_codes,
    with_role,
    with_type,
)
from costfs_core.reading import parse_number
from costfs_core.settings import Columns
from pages.runtime import state
from pages.runtime.edits import watched
from pages.widgets.outcome import take_column
from pages.widgets.refusals import refusable, show_refusal

PAGE = 25
PREVIEW_ROWS = 100

_FIELDS = {
    "column": st.column_config.TextColumn("Column", disabled=True, width=160),
    "type": st.column_config.SelectboxColumn("Type", options=[NUMBERS, CATEGORIES, DATES], required=True, width=110),
    "role": st.column_config.SelectboxColumn(
        "Role", options=[RANKED, LEFT_OUT, PATIENT, OUTCOME], required=True, width=110
    ),
    "blanks": st.column_config.NumberColumn("Blank", format="percent", step=0.001, disabled=True, width=70),
    "blank_codes": st.column_config.TextColumn(
        "Codes for blank", help="Numbers that mean “not known”, such as 999; -9", width=130
    ),
    "distribution": st.column_config.BarChartColumn("Distribution", y_min=0, width=110),
    "values": st.column_config.TextColumn("Values", disabled=True, width=400),
}


def column_table(survey: Survey) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = st.segmented_control(
            "Show",
            ["Types and roles", "First rows"],
            required=True,
            label_visibility="collapsed",
            **state.viewed("table", "Types and roles"),
        )
        text = st.text_input(
            "Find a column",
            placeholder="Find a column",
            icon=":material/search:",
            label_visibility="collapsed",
            width=200,
            **state.viewed("find", ""),
        )
        only_left_out = bool(survey.roles.left_out) and st.toggle(
            "Only those left out", **state.viewed("left-out", False)
        )
        matching = survey.matching(text, LEFT_OUT if only_left_out else None)
        _change_all(survey, [name for name in matching if survey.role_of(name) in (RANKED, LEFT_OUT)])
    if show_refusal("columns"):
        state.current().view["refused edits"] = state.current().view.get("refused edits", 0) + 1
    names = _page_of(matching)
    if not names:
        st.info("No column's name contains that.")
    elif view == "First rows":
        _preview(names)
    else:
        _editor(survey, names)


def _page_of(names: list[str]) -> list[str]:
    if len(names) <= PAGE:
        return names
    with st.container(horizontal=True, vertical_alignment="center"):
        place = st.container(width="content")
        page = st.pagination(ceil(len(names) / PAGE), width=330, key=state.key(f"page-{len(names)}"))
    start = (page - 1) * PAGE
    shown = names[start : start + PAGE]
    place.markdown(f"Columns {start + 1:,} to {start + len(shown):,} of {len(names):,}")
    return shown


def _change_all(survey: Survey, names: list[str]) -> None:
    if len(names) < 2:
        return
    changes: dict[str, Callable[[Columns], Columns]] = {
        "Rank them": lambda columns: with_role(columns, names, RANKED, None),
        "Leave them out": lambda columns: with_role(columns, names, LEFT_OUT, None),
        "Treat them as categories": lambda columns: with_type(columns, names, CATEGORIES),
        "Treat them as numbers": lambda columns: with_type(columns, names, NUMBERS),
    }
    with st.popover(f"Change all {counted(len(names), 'column')}"):
        for label, change in changes.items():
            st.button(label, type="tertiary", on_click=refusable("columns")(_commit), args=[change])


def _preview(names: list[str]) -> None:
    rows = state.source().table.iloc[:PREVIEW_ROWS][names]
    # Streamlit gives some names a meaning of its own, such as _index, so the columns go by position.
    headings = {str(index): st.column_config.Column(name) for index, name in enumerate(names)}
    st.dataframe(
        rows.set_axis(list(headings), axis=1),
        column_config=headings,
        hide_index=True,
        placeholder="",
        alt="The first rows of the table",
    )


def _editor(survey: Survey, names: list[str]) -> None:
    # A grid's edits outlive new input, so whatever changes its content must change its key.
    refusals = state.current().view.get("refused edits", 0)
    key = state.key(f"columns-{hash((tuple(names), survey.columns, survey.outcome, refusals))}")

    def take_edits(edits: dict[str, Any]) -> None:
        for row, cells in edits["edited_rows"].items():
            for field, value in cells.items():
                with refusable("columns"):
                    _edit(survey, names[int(row)], field, value)

    st.caption("Double-click a type, a role or a code to change it.")
    with st.container(key="column_table"):
        st.data_editor(
            survey.profile(names).reset_index(),
            column_config=_FIELDS,
            column_order=list(_FIELDS),
            disabled=["distribution"],
            hide_index=True,
            height="content",
            placeholder="",
            alt="Each column's type, role, blanks and distribution",
            **watched("columns", key, take_edits),
        )


def _edit(survey: Survey, name: str, field: str, value: str | None) -> None:
    if field == "blank_codes":
        codes = [parse_number(code) for code in (value or "").replace(", ", ";").split(";") if code.strip()]
        _commit(lambda columns: with_blank_codes(columns, name, codes))
    elif value == OUTCOME:
        take_column(name)
    elif name == survey.outcome:
        raise InputError(f"“{name}” is the outcome. Choose another outcome first.")
    elif field == "role":
        _commit(lambda columns: with_role(columns, [name], str(value), survey.roles.patient))
    else:
        _commit(lambda columns: with_type(columns, [name], str(value)))
        if value == DATES and name not in survey.encoded.dates:
            raise InputError(
                f"“{name}” has the type that it was read with again. To keep it out of the ranking, change its role."
            )


def _commit(change: Callable[[Columns], Columns]) -> None:
    settings = state.settings()
    columns = change(settings.columns)
    Survey.of(state.source().table, columns, settings.outcome.column)  # refuses what cannot be done
    state.change(columns=columns)
