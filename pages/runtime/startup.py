"""As the server starts: open the browser, and get the kernels ready while the page is still loading."""

import gc
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st

from costfs_core import _run
from costfs_core._base import Progress
from pages.runtime.server import freeing_closed_tabs

_warming = Thread(target=lambda: _run.warm_up(), daemon=True)  # the name is loaded on first use, in that thread


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    gc.set_threshold(*gc.get_threshold()[:2], 100)  # a full collection takes as long as an edit, so make it rare
    _warming.start()
    address = f"http://{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}"
    print(f"CostFS is at {address}. Ctrl+C stops it.", flush=True)
    if not st.get_option("server.headless"):  # Streamlit does this itself only for a plain script
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    async with freeing_closed_tabs(app):
        yield


def wait_until_warm(progress: Progress) -> None:
    while _warming.is_alive():
        progress(0, "Starting")
        _warming.join(0.05)
