"""Users' text stays text. Whatever Streamlit would read as Markdown goes through `safe`."""

import re
from collections.abc import Iterable

import streamlit as st

from costfs_core._base import InputError, Notice, without_options

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~$&!{}]|:(?=\S)|^[-+=]|(?<=\d)[.)](?= |$)")
# Emoji codes, icons, bare addresses and arrows are found after escapes are undone, so an invisible joiner breaks them.
_FOUND_LATER = re.compile(
    r"(?<=:)(?=[\w+/-]+:|//)|(?<=\bwww)(?=\.)|(?<=\w@)(?=\w)|(?<=(?<!\S)[-<>~])(?=(?:[-=>]|->)(?!\S))", re.IGNORECASE
)


def safe(text: object) -> str:
    """Markdown that shows as exactly this text, on one line."""
    return _MARKUP.sub(r"\\\g<0>", _FOUND_LATER.sub("\u2060", " ".join(str(text).split())))


def safe_message(message: InputError | Notice) -> str:
    return safe(without_options(str(message)))


def show_error(error: InputError) -> None:
    st.error(safe_message(error), icon=":material/error:")


def show_notices(notices: Iterable[Notice]) -> None:
    """The cautions in one box, and the rest as one paragraph of small print."""
    cautions: list[str] = []
    remarks: list[str] = []
    for notice in notices:
        (cautions if notice.caution else remarks).append(safe_message(notice))
    if cautions:
        st.warning("\n\n".join(cautions), icon=":material/warning:")
    if remarks:
        st.caption(" ".join(remarks))


def show_points(sentences: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {safe(sentence)}" for sentence in sentences))
