"""The one bounded thread pool that every user's heavy work shares."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from math import ceil
from os import getpid
from threading import Lock
from typing import Any, ClassVar, TypeVar

from numba import config
from threadpoolctl import ThreadpoolController

from costfs_core._base.messages import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# The usable cores, unless that environment variable is set.
THREADS: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
SHORTEST_SHARED, LONGEST_PIECE = 400_000, 4_000_000  # nanoseconds


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One per process id, since a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(THREADS, thread_name_prefix="costfs")


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None, step: str = ""
) -> Iterator[Result]:
    """Yield `work(item)` for each item, in order. `work` must not call this function itself.

    A caller queues only a few items at a time, so a small job never waits for the whole of a large one.
    """
    if len(items) == 1 and not progress:  # not worth waking a thread
        yield work(items[0])
        return
    pool = _pool(getpid())
    queued: deque[Future[Result]] = deque()
    try:
        for done in range(len(items)):
            queued.extend(pool.submit(work, item) for item in items[done + len(queued) : done + THREADS + 1])
            if progress:
                progress(done / len(items), step)
                while not wait([queued[0]], timeout=0.25).done:
                    progress(done / len(items), step)
            yield queued.popleft().result()
    finally:
        for future in queued:
            future.cancel()


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut range(count) into (start, stop) pieces of at most `size`."""
    size = max(1, size)
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def even_spans(count: int, nanoseconds: float) -> list[tuple[int, int]]:
    """Cut a job of roughly this length into equal pieces that keep every thread busy, if it is worth sharing."""
    pieces = 1 if nanoseconds < SHORTEST_SHARED else THREADS * ceil(nanoseconds / THREADS / LONGEST_PIECE)
    return spans(count, ceil(count / pieces))


class _OneBlasThread:
    """The pool already fills the cores. The limit holds for the whole process, so the last to leave lifts it."""

    _lock: ClassVar = Lock()
    _holders: ClassVar[int] = 0
    _limit: ClassVar[Any] = None

    @classmethod
    @contextmanager
    def held(cls) -> Iterator[None]:
        with cls._lock:
            if not cls._holders:
                cls._limit = _libraries().limit(limits=1, user_api="blas")
            cls._holders += 1
        try:
            yield
        finally:
            with cls._lock:
                cls._holders -= 1
                if not cls._holders:
                    cls._limit.restore_original_limits()


_libraries = cache(ThreadpoolController)
one_blas_thread = _OneBlasThread.held
