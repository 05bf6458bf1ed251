"""A progress bar for slow work, which any edit cancels."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import streamlit as st
from numba.core import event
from streamlit.delta_generator import DeltaGenerator

from costfs_core.messages import Progress
from pages.widgets.text import safe

QUIET_SECONDS = 0.4  # quicker work shows nothing
REDRAW_SECONDS = 0.15
COMPILING = "Tuning the calculations to this computer. This happens only the first time."


class _Compiler(event.Listener):
    """Notes when numba last compiled. Loading a kernel from an earlier run does not count."""

    running = 0
    last_seen = float("-inf")

    def on_start(self, _: event.Event) -> None:
        self.running += 1

    def on_end(self, _: event.Event) -> None:
        self.running, self.last_seen = self.running - 1, monotonic()

    @property
    def at_work(self) -> bool:
        return self.running > 0 or monotonic() - self.last_seen < 2  # seconds; kernels come one after another


_compiler = _Compiler()
event.register("numba:compile", _compiler)


@contextmanager
def progress(place: DeltaGenerator | None = None) -> Iterator[Progress]:
    """Yield the callback that the engine takes as `progress=`.

    Streamlit abandons an outdated run at its next call, so each redraw is also where an edit cancels the work.
    Give as `place` the `st.empty()` that will hold the result: the bar then replaces the outdated one.
    """
    slot = st.empty() if place is None else place
    next_redraw = monotonic() + QUIET_SECONDS
    drawn = False

    def report(done: float, step: str) -> None:
        nonlocal next_redraw, drawn
        if monotonic() >= next_redraw:
            slot.progress(min(max(done, 0.0), 1.0), safe(COMPILING if _compiler.at_work else step))
            next_redraw, drawn = monotonic() + REDRAW_SECONDS, True

    try:
        yield report
    finally:
        if drawn:
            slot.empty()
