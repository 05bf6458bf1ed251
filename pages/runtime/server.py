"""The server that a page runs in: its mode, and the freeing of what closed tabs leave behind."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import pyarrow as pa
import streamlit as st
from streamlit.runtime import get_instance

from costfs_core._run import CLASSROOM, Mode, mode_at
from pages.runtime.tabs import release


def current_mode() -> Mode:
    return mode_at(st.get_option("server.address"))


def is_shared() -> bool:
    return current_mode() is CLASSROOM


@asynccontextmanager
async def freeing_closed_tabs(app: st.App) -> AsyncIterator[None]:
    """The app's lifespan. Left to itself, Streamlit keeps a closed tab's data until some other tab closes."""
    sweeping = asyncio.create_task(_sweep())
    yield
    sweeping.cancel()


async def _sweep() -> None:
    manager: Any = get_instance()._session_mgr  # there is no public way to the sessions
    known: set[Any] = set()
    while True:
        await asyncio.sleep(st.get_option("server.disconnectedSessionTTL") / 10)
        manager._session_storage._cache.expire()
        known = _empty_the_expired(known, {each.session for each in manager.list_sessions()})


def _empty_the_expired(known: set[Any], alive: set[Any]) -> set[Any]:
    """Dropping a session is not enough: Streamlit's main loop holds on to the last one that it served."""
    released = release({session.id for session in alive}, is_shared())
    for session in known - alive:
        session.shutdown()  # gives up its uploads and downloads
        session.session_state.clear()
        session._client_state.Clear()  # what its widgets held, such as pasted cells
    if released or known - alive:
        gc.collect()
        pa.default_memory_pool().release_unused()  # it keeps pages for the next search
    return alive
