"""Open a file, pasted cells or an example, and overrule how a file is read. A refusal leaves the open table."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from costfs_core._base import InputError, Notice, counted
from costfs_core.examples import EXAMPLES
from costfs_core.reading import DELIMITERS, ENCODINGS, Source, read_source
from costfs_core.saving import fit_settings
from costfs_core.settings import Reading, Settings
from pages.runtime import state
from pages.runtime.regrouping import NO_COSTS
from pages.runtime.server import current_mode
from pages.widgets.layout import page_file
from pages.widgets.reopen import reopen_settings
from pages.widgets.text import safe, show_error
from pages.widgets.uploads import upload_box

_MENUS: dict[str, tuple[str, dict[str, str]]] = {
    "delimiter": ("Separator", DELIMITERS),
    "decimal": ("Decimal mark", {".": "point (2.5)", ",": "comma (2,5)"}),
    "encoding": ("Text encoding", ENCODINGS),
}


@dataclass(frozen=True)
class _Attempt:
    name: str
    data: bytes
    reading: Reading
    sheets: tuple[str, ...] = ()
    error: InputError | None = None


def open_something() -> None:
    """The uploader, the box for pasting and the examples; then why the last file was refused, if it was."""
    mode = current_mode()
    own, examples = st.columns(2, gap="medium")
    with own:
        upload_box(
            "Open your own table: CSV or other text, Excel, ODS, SPSS, Stata, SAS, Parquet or ARFF",
            "upload",
            _take_upload,
            megabytes=mode.limits.megabytes,
        )
        st.caption(safe(mode.where_files_go))
    with examples:
        example = state.current().example
        st.selectbox(
            "Or open an example",
            list(EXAMPLES),
            index=0 if example else None,
            format_func=lambda name: EXAMPLES[name].title,
            placeholder="Choose an example",
            **state.bound(
                "example", next((name for name in EXAMPLES if EXAMPLES[name] == example), None), _take_example
            ),
        )
        with st.container(horizontal=True):
            _paste_box()
            with st.popover("Saved settings", icon=":material/settings:"):
                reopen_settings()
            _earlier_tables()

    finish_reading()
    if attempt := state.current().view.get("attempt"):
        _show_refusal(attempt)


def finish_reading() -> None:
    """Read the file that was last given, on whichever page the user is by now. A refusal is shown on the Data page."""
    if (attempt := state.current().view.get("attempt")) and not attempt.error:
        with st.spinner(safe(f"Reading {attempt.name}…"), show_time=True):
            _read(attempt)
        if "attempt" in state.current().view:
            st.switch_page(page_file("data"))
        st.rerun()


def reading_choices() -> None:
    """What was decided about the open file, as controls that overrule it."""
    analysis = state.current()
    source = analysis.source
    if "attempt" in analysis.view:
        return
    with st.expander(safe(f"How it was read: {source.summary}"), **state.viewed("reading", False)):
        _controls(_Attempt(source.name, analysis.data, analysis.settings.reading, source.sheets), source.reading)
        if source.reading.header_row is not None:
            st.caption("The start of the file, with its row numbers:")
            start = pd.DataFrame(source.first_rows, index=range(1, len(source.first_rows) + 1))
            st.dataframe(start.rename(columns=lambda index: str(index + 1)), height=250)


def _earlier_tables() -> None:
    names = [each.source.name for each in (state.current(), *state.set_aside())]
    for place, earlier in enumerate(state.set_aside()):
        name = earlier.source.name
        size = f" ({counted(len(earlier.source.table), 'row')})" if names.count(name) > 1 else ""
        st.button(
            safe(f"Back to “{name}”{size}"),
            key=state.key(f"back-{place}"),
            icon=":material/undo:",
            on_click=state.take_back,
            args=[earlier],
        )
    if state.own_tables():
        with st.popover("Close", icon=":material/close:", key=state.key("close")):
            st.button("Forget my tables and choices", on_click=state.close_tables)


def _paste_box() -> None:
    box = st.popover("Paste cells", icon=":material/content_paste:", key=state.key("paste"))
    with box, st.form(state.key("pasting"), border=False):
        st.text_area("Cells copied from a spreadsheet, with their headings", key=state.key("pasted"), height=200)
        st.form_submit_button("Open these cells", type="primary", on_click=_take_pasted)


def _controls(attempt: _Attempt, decided: Reading | None) -> None:
    """`decided` is None for a refused file, whose format is not known, so that every control may apply."""
    shown = decided or attempt.reading

    def control(field: str, **also: Any) -> dict[str, Any]:
        def commit(value: Any) -> None:
            _try(replace(attempt, reading=replace(attempt.reading, **{field: value}, **also), error=None))

        return state.bound(f"reading-{field}", getattr(shown, field), commit)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if attempt.sheets:
            st.selectbox(
                "Sheet",
                attempt.sheets,
                index=None,
                placeholder="automatic",
                width=200,
                **control("sheet", header_row=None),
            )
        for field, (label, options) in _MENUS.items():
            if not decided or getattr(decided, field):
                options = options | {
                    value: value for value in [getattr(shown, field)] if value and value not in options
                }
                width = 260 if field == "encoding" else 150
                st.selectbox(
                    label,
                    list(options),
                    index=None,
                    format_func=options.__getitem__,
                    placeholder="automatic",
                    width=width,
                    **control(field),
                )
        if not decided or decided.header_row is not None:
            st.number_input(
                "Row of names (0 for none)",
                min_value=0,
                value=None,
                placeholder="automatic",
                width=190,
                **control("header_row"),
            )
        st.toggle("Turn it: each row is a variable", **control("transpose"))


def _show_refusal(attempt: _Attempt) -> None:
    with st.container(border=True):
        still_open = f"“{state.source().name}” stays open as it was."
        show_error(InputError(f"“{attempt.name}” could not be read. {attempt.error} {still_open}"))
        st.caption("If it should be read in another way, say how:")
        _controls(attempt, None)
        st.button("Dismiss", on_click=state.current().view.pop, args=["attempt", None])


def _try(attempt: _Attempt) -> None:
    """Callbacks cannot show a spinner, so the page does the reading."""
    state.current().view["attempt"] = attempt


def _take_upload(upload: UploadedFile) -> None:
    _try(_Attempt(upload.name, upload.getvalue(), Reading()))


def _take_pasted() -> None:
    _try(_Attempt("Pasted cells", st.session_state[state.key("pasted")].encode(), Reading()))


def _take_example(name: str | None) -> None:
    if name:
        state.open_example(EXAMPLES[name])


def _read(attempt: _Attempt) -> None:
    before = state.current()
    try:
        source = read_source(attempt.data, attempt.reading, name=attempt.name, limits=current_mode().limits)
    except InputError as error:
        before.view["attempt"] = replace(attempt, error=InputError(str(error)))  # without the traceback's arrays
        return
    again = attempt.data == before.data
    # A misreading may hide the outcome for a moment. The choices wait for a reading that they fit.
    chosen = before.settings if before.settings.outcome.column else before.view.get("waiting", before.settings)
    same_columns = source.reading.header_row != 0 and list(source.table) == list(before.source.table)
    settings, notices = Settings(), list[Notice]()
    if again or (same_columns and not before.example):
        settings, notices = _carried_over(chosen, source)
        if not again:
            notices.insert(0, Notice("It has the same columns as the last table, so your choices are kept."))
    settings = replace(settings, reading=attempt.reading)
    if again:
        state.reopen(source, settings)
    else:
        state.put_aside()
        state.open_source(source, attempt.data, settings)
    state.current().view.update(
        {"carried": notices} | ({"waiting": chosen, "reading": before.view.get("reading", False)} if again else {})
    )


def _carried_over(settings: Settings, source: Source) -> tuple[Settings, list[Notice]]:
    fit = fit_settings(settings, source.table)
    notices = [Notice(f"Left aside: {misfit}", caution=True) for misfit in fit.misfits]
    if fit.settings.outcome == settings.outcome:
        return fit.settings, notices if settings.outcome.column else []
    return replace(fit.settings, **NO_COSTS), notices
