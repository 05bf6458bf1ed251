"""A progress bar for slow work, which any edit cancels."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import streamlit as st
from numba.core import event

from costfs_core._base import Progress, counted
from pages.widgets.text import safe

QUIET_SECONDS = 0.4  # quicker work shows nothing
REDRAW_SECONDS = 0.15
SLOW_SECONDS = 4
COMPILING = "Tuning the calculations to this computer. This happens only the first time"


class _Compiler(event.Listener):
    """Notes when numba last compiled. Loading a kernel from an earlier run does not count."""

    running = 0
    last_seen = float("-inf")

    def on_start(self, _: event.Event) -> None:
        self.running += 1

    def on_end(self, _: event.Event) -> None:
        self.running, self.last_seen = max(0, self.running - 1), monotonic()  # it may have begun before this listened

    @property
    def at_work(self) -> bool:
        return self.running > 0 or monotonic() - self.last_seen < 2  # seconds; kernels come one after another


_compiler = _Compiler()
event.register("numba:compile", _compiler)


def time_left(spent: float, done: float) -> str:
    """What to add to a step's name once the work has proved slow."""
    if spent < SLOW_SECONDS:
        return ""
    minutes = round(spent * (1 - done) / done / 60) if done else 0
    left = f" About {counted(minutes, 'minute')} to go." if minutes else ""
    return f" …{left} You need not wait: a change or another page stops it."


@contextmanager
def progress() -> Iterator[Progress]:
    """Yield the callback that the engine takes as `progress=`.

    Streamlit abandons an outdated run at its next call, so each redraw is also where an edit cancels the work.
    """
    slot, started = st.empty(), monotonic()
    next_redraw = started + QUIET_SECONDS
    drawn = False

    def report(done: float, step: str) -> None:
        nonlocal next_redraw, drawn, started
        if monotonic() < next_redraw:
            return
        if _compiler.at_work:  # which says nothing of how long the work itself takes
            step, started = COMPILING, monotonic()
        done = min(max(done, 0.0), 1.0)
        slot.progress(done, safe(step + time_left(monotonic() - started, done)))
        next_redraw, drawn = monotonic() + REDRAW_SECONDS, True

    try:
        yield report
    finally:
        if drawn:
            slot.empty()
