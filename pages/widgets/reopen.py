"""Open a settings file for the table that is open. Nothing changes unless all of it fits, or the user says so."""

from dataclasses import dataclass, replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from costfs_core._base import InputError, Notice
from costfs_core.reading import Source, read_source
from costfs_core.saving import MOST_MEGABYTES, Fit, SettingsFile, fit_settings, read_settings
from pages.runtime import state
from pages.runtime.edits import watched
from pages.runtime.server import current_mode
from pages.widgets.text import safe, show_error, show_notices


@dataclass(frozen=True)
class _Opening:
    saved: SettingsFile
    source: Source  # read as the settings say
    fit: Fit


def reopen_settings() -> None:
    st.file_uploader(
        "Open a settings file",
        help="Open the data first, then the settings that were saved with them.",
        max_upload_size=MOST_MEGABYTES,
        **watched("settings-file", state.key("settings-file"), _try_upload),
    )
    news = st.session_state.pop("settings-news", None)
    if isinstance(news, InputError):
        show_error(InputError(f"{news} Nothing was changed."))
    elif isinstance(news, _Opening):
        _show_misfits(news)
    elif news is not None:
        st.success("The settings are restored.", icon=":material/check:")
        show_notices(news)


def _try_upload(upload: UploadedFile | None) -> None:
    if upload is None:
        return
    try:
        opening = _fitted(read_settings(upload.getvalue()))
    except InputError as error:
        st.session_state["settings-news"] = error
        return
    if opening.fit.misfits:
        st.session_state["settings-news"] = opening
    else:
        _apply(opening)


def _fitted(saved: SettingsFile) -> _Opening:
    analysis, settings, unread = state.current(), saved.settings, []
    source = analysis.source
    if settings.reading != analysis.settings.reading:
        try:
            source = read_source(analysis.data, settings.reading, name=source.name, limits=current_mode().limits)
        except InputError as error:
            unread = [f"The file cannot be read in the saved way. {error}"]
            settings = replace(settings, reading=analysis.settings.reading)
    fit = fit_settings(settings, source.table)
    return _Opening(saved, source, Fit(fit.settings, unread + fit.misfits))


def _apply(opening: _Opening) -> None:
    state.reopen(opening.source, opening.fit.settings)
    left_aside = [Notice(f"Left aside: {misfit}") for misfit in opening.fit.misfits]
    st.session_state["settings-news"] = (*opening.saved.notices(opening.source), *left_aside)


def _show_misfits(opening: _Opening) -> None:
    heading = f"These settings do not fit “{opening.source.name}”, so nothing was changed."
    if (data := opening.saved.data) and data.sha256 != opening.source.digest:
        heading += f" They were saved with “{data.name}”: to repeat that analysis, open it on the Data page first."
    points = "".join(f"\n- {safe(misfit)}" for misfit in opening.fit.misfits)
    st.warning(f"{safe(heading)}\n{points}", icon=":material/warning:")
    st.button("Use the parts that fit", on_click=_apply, args=(opening,))
