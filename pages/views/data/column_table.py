"""Each column's type, role, blanks and distribution. Only the columns in view are profiled, so any width is quick."""

from collections.abc import Callable
from math import ceil

import streamlit as st

from costfs_core._base import InputError, counted, listed
from costfs_core.data import ColumnType, Role, Survey, with_blank_codes, with_role, with_type
from costfs_core.settings import Columns
from pages.runtime import state
from pages.widgets.input_grid import GridColumn, input_grid
from pages.widgets.outcome import take_column, take_time
from pages.widgets.pasting import Cells
from pages.widgets.questions import survey as present_survey
from pages.widgets.refusals import refusable, show_refusal

PAGE = 25
PREVIEW_ROWS = 100

_FIELDS = {
    "type": GridColumn("Type", options=list(ColumnType)),
    "role": GridColumn("Role", options=list(Role)),
    "blanks": GridColumn("Blank", editable=False),
    "blank_codes": GridColumn("Codes for blank", help="What stands for “not known”, such as 999; -9"),
    "distribution": GridColumn("Distribution", editable=False),
    "values": GridColumn("Values", editable=False),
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
        matching = survey.matching(text, Role.LEFT_OUT if only_left_out else None)
        _change_all(survey, [name for name in matching if survey.role_of(name) in (Role.RANKED, Role.LEFT_OUT)])
    with st.container():
        show_refusal("columns")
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
        "Rank them": lambda columns: with_role(columns, names, Role.RANKED, None),
        "Leave them out": lambda columns: with_role(columns, names, Role.LEFT_OUT, None),
        "Treat them as categories": lambda columns: with_type(columns, names, ColumnType.CATEGORIES),
        "Treat them as numbers": lambda columns: with_type(columns, names, ColumnType.NUMBERS),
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
    def take_edit(cells: Cells) -> None:
        for (name, field), value in cells.items():
            _edit(present_survey(), name, field, value)

    table = survey.profile(names)[list(_FIELDS)]
    with st.container(key="column_table", gap="xsmall"):
        input_grid(
            state.key("columns"),
            table.assign(blanks=table.blanks.map("{:.1%}".format).where(table.blanks > 0, "")),
            take_edit,
            label="Each column's type, role, blanks and distribution",
            corner="Column",
            columns=_FIELDS,
        )


def _edit(survey: Survey, name: str, field: str, value: str) -> None:
    if field == "blank_codes":
        _commit(lambda columns: with_blank_codes(columns, name, value))
    elif value not in _FIELDS[field].options:  # it was pasted
        raise InputError(f"“{value}” is no {field}. Choose among {listed(_FIELDS[field].options)}.")
    elif value == Role.OUTCOME:
        take_column(name)
    elif name == survey.outcome:
        raise InputError(f"“{name}” is the outcome. Choose another outcome first.")
    elif value == Role.TIME:
        take_time(name)
    elif field == "role":
        if name in (survey.roles.time, state.settings().outcome.time):
            take_time(False)
        _commit(lambda columns: with_role(columns, [name], value, survey.roles.patient))
    else:
        _commit(lambda columns: with_type(columns, [name], value))
        if value == ColumnType.DATES and name not in survey.encoded.dates:
            raise InputError(
                f"“{name}” has the type that it was read with again. To keep it out of the ranking, change its role."
            )


def _commit(change: Callable[[Columns], Columns]) -> None:
    settings = state.settings()
    columns = change(settings.columns)
    Survey.of(state.source().table, columns, settings.outcome.column)  # refuses what cannot be done
    state.change(columns=columns)
