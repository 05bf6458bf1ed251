"""A tab's work outlasts a reload or a lost connection, though Streamlit's session does not.

It waits in memory under a secret token that only that tab holds. A classroom keeps a user's own table only for as long
as Streamlit keeps the session, and never gives it to a reopened or duplicated tab: someone else may sit there by now.
"""

from copy import copy
from dataclasses import dataclass
from secrets import token_urlsafe
from threading import Lock
from typing import Any

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.runtime import state
from pages.runtime.components import mount

MOST_WAITING, MOST_WAITING_BYTES = 500, 2**30  # of tabs that have been away for minutes; the oldest go first


@dataclass
class _Tab:
    session: str | None  # None once Streamlit has let it go
    work: state.Work


_tabs: dict[str, _Tab] = {}  # by token
_lock = Lock()


def resume_tab(is_shared: bool) -> bool:
    """Give this session its tab's work. Returns False while the browser has yet to say which tab it is."""
    context = get_script_run_ctx()
    assert context
    session = context.session_id
    if (
        "token" not in st.session_state and "costfs" not in st.context.cookies.to_dict()
    ):  # a first visit need not be asked
        _hold(session, state.work())
    if "token" not in st.session_state:
        question = st.session_state.setdefault("question", token_urlsafe())  # tells a new answer from an old one
        hello = _tell_browser(question=question).get("hello") or {}
        if hello.get("question") != question:
            return False
        _resume(session, hello, is_shared)
        st.rerun()
    if (tab := _tabs.get(st.session_state["token"])) is None or tab.session != session:  # a duplicate took it over
        _hold(session, _copied(state.work()))
    _tell_browser(token=st.session_state["token"], had_work=state.holds_work() or state.is_lost())
    return True


def release(alive: set[str], is_shared: bool) -> bool:
    """Free the results of tabs whose sessions are not `alive`. Their tables and choices wait, within bounds."""
    with _lock:
        gone = [token for token, tab in _tabs.items() if tab.session and tab.session not in alive]
        for token in gone:
            work = _tabs.pop(token).work
            _tabs[token] = _Tab(None, _copied(state.without_own_tables(work) if is_shared else work))
        waiting = {token: _bytes(tab.work) for token, tab in _tabs.items() if tab.session is None}
        for token in list(waiting)[:-1]:
            if len(waiting) > MOST_WAITING or sum(waiting.values()) > MOST_WAITING_BYTES:
                del waiting[token], _tabs[token]
    return bool(gone)


def _tell_browser(**data: Any) -> Any:
    return mount(__file__, key="tab", data=data, on_hello_change=lambda: None)


def _resume(session: str, hello: dict[str, Any], is_shared: bool) -> None:
    token = str(hello.get("token"))
    tab = _tabs.get(token)
    work, unbroken = tab.work if tab else {}, hello.get("unbroken")
    if is_shared and not unbroken:
        work = state.without_own_tables(work)
    if tab and tab.session and not unbroken and get_instance().is_active_session(tab.session):
        _hold(session, _copied(work))  # a duplicated tab goes its own way
        return
    _hold(session, work, token if tab else None)
    if hello.get("had_work") and not state.workspaces(work):
        state.keep("lost", True)


def _hold(session: str, work: state.Work, token: str | None = None) -> None:
    token = token or token_urlsafe(32)
    st.session_state.update(work | {"work": work})
    with _lock:
        _tabs[token] = _Tab(session, work)
    st.session_state["token"] = token


def _copied(work: state.Work) -> state.Work:
    """With the same tables and choices, no results, and nothing that two tabs could both change."""
    return {name: list(map(copy, part)) if isinstance(part, list) else copy(part) for name, part in work.items()}


def _bytes(work: state.Work) -> int:
    return sum(len(each.data) + 8 * each.source.table.size for each in state.workspaces(work))
