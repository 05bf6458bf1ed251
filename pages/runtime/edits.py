"""Tell the user's edits from echoes.

With each action the browser reports every widget that it holds, and it lags behind the server. Streamlit takes any
difference for an edit, so a widget that has been replaced, or given a new value, would bring its old value back.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import RLock
from typing import Any

import streamlit as st


@dataclass
class _Held:
    """What a widget holds in the browser."""

    value: Any
    version: int = 0
    just_edited: bool = False


@dataclass
class _Inbox:
    """Edits that have arrived and are not yet fully made."""

    waiting: deque[Callable[[], None]] = field(default_factory=deque)
    lock: RLock = field(default_factory=RLock)

    def empty(self) -> None:
        with self.lock:
            while self.waiting:
                try:
                    self.waiting[0]()
                except Exception:  # Streamlit stops a run with a BaseException, which leaves the edit waiting
                    self.waiting.popleft()
                    raise
                self.waiting.popleft()


def finish_edits() -> None:
    """The next action stops a run at once, even within a callback, and Streamlit never calls that one again."""
    st.session_state.setdefault("inbox", _Inbox()).empty()


def watched(name: str, key: str, on_edit: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for the widget `key`, which hands its value to `on_edit` until another key takes over this `name`."""
    st.session_state.setdefault("live widgets", {})[name] = key
    inbox = st.session_state.setdefault("inbox", _Inbox())

    def take_edit() -> None:
        if st.session_state["live widgets"].get(name) == key and key in st.session_state:
            on_edit(st.session_state[key])

    def receive() -> None:
        inbox.waiting.append(take_edit)
        inbox.empty()

    return {"key": key, "on_change": receive}


def retire_all() -> None:
    st.session_state.update({"live widgets": {}, "held values": {}})


def showing(name: str, stem: str, value: Any, commit: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`. A value that changed elsewhere gets a new widget."""
    held = st.session_state.setdefault("held values", {}).setdefault(name, _Held(value))
    in_hand = held.just_edited and held.value == value
    if held.value != value and not held.just_edited:
        held.version += 1
    held.value, held.just_edited = value, False
    key = f"{stem}-{held.version}"
    # The value is sent on every run: a widget in a closed popover misses earlier ones, and would then report its
    # default as an edit. Only the user's own edit is not sent back, as the hand may have moved on.
    if not (in_hand and key in st.session_state):
        st.session_state[key] = value

    def take_edit(edited: Any) -> None:
        held.value, held.just_edited = edited, True
        commit(edited)

    return watched(name, key, take_edit)
