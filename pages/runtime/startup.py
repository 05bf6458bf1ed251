"""As the server starts: open the browser, and get the kernels ready while the page is still loading."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Event, Thread

import streamlit as st

from costfs_core._base import Progress
from costfs_core.settings import DEFAULT_MEASURES
from pages.runtime.server import freeing_closed_tabs

_warm: dict[str, Event] = {}


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    _warm.update({measure: Event() for measure in DEFAULT_MEASURES})
    Thread(target=_warm_up, daemon=True).start()
    address = f"http://{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}"
    print(f"CostFS is at {address}. Ctrl+C stops it.", flush=True)
    if not st.get_option("server.headless"):  # Streamlit does this itself only for a plain script
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    async with freeing_closed_tabs(app):
        yield


def wait_until_warm(measure: str, progress: Progress) -> None:
    while measure in _warm and not _warm[measure].wait(0.05):
        progress(0, "Starting")


def _warm_up() -> None:
    try:
        from costfs_core._run import warmed

        for measure in warmed(DEFAULT_MEASURES):
            _warm[measure].set()
    finally:
        for warm in _warm.values():
            warm.set()
