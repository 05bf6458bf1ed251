"""The server that a page runs in: its mode, and the freeing of what closed tabs leave behind."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from streamlit.runtime import get_instance

from costfs_core.serving import Mode, mode_at


def current_mode() -> Mode:
    return mode_at(st.get_option("server.address"))


@asynccontextmanager
async def freeing_closed_tabs(app: st.App) -> AsyncIterator[None]:
    """The app's lifespan. Left to itself, Streamlit keeps a closed tab's data until some other tab closes."""
    sweeping = asyncio.create_task(_sweep())
    yield
    sweeping.cancel()


async def _sweep() -> None:
    sessions_before = 0
    while True:
        await asyncio.sleep(st.get_option("server.disconnectedSessionTTL") / 4)
        sessions = get_instance()._session_mgr.num_sessions()  # counting them is what drops the expired ones
        if sessions or sessions_before:
            gc.collect()  # a session refers to itself, and gives up its uploads only when it is collected
        sessions_before = sessions
