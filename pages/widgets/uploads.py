"""An uploader that hands its file on and is then empty again, so that the file cannot outlast a later edit."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.runtime.edits import watched


def upload_box(
    label: str, name: str, take: Callable[[UploadedFile], None], *, megabytes: int, help: str | None = None
) -> None:
    uploads = st.session_state.setdefault("uploads", {})

    def receive(file: UploadedFile | None) -> None:
        if file:
            take(file)
            uploads[name] += 1  # a new key empties the uploader

    key = f"{name}-{uploads.setdefault(name, 0)}"
    st.file_uploader(label, max_upload_size=megabytes, help=help, **watched(name, key, receive))
