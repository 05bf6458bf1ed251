"""The one bounded thread pool that every user's heavy work shares."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from math import ceil
from os import getpid
from threading import Lock
from typing import TypeVar

from numba import config
from threadpoolctl import LibController, OpenBLASController, ThreadpoolController

from costfs_core._base.messages import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# The usable cores, unless that environment variable is set.
THREADS: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
SHORTEST_SHARED, LONGEST_PIECE = 400_000, 4_000_000  # nanoseconds

_blas_lock = Lock()
_blas_holders = 0
_usual_threads: dict[LibController, int] = {}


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
    if 0 < len(items) <= THREADS and not progress:  # waking a thread is slow, so the caller does what it can
        others = [meanwhile(partial(work, item)) for item in items[1:]]
        yield from [work(items[0]), *(result() for result in others)]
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


def meanwhile(work: Callable[[], Result]) -> Callable[[], Result]:
    """Start `work`, and give the call that fetches its result. If no thread has begun it, that call does it."""
    job = _pool(getpid()).submit(work)
    return lambda: work() if job.cancel() else job.result()


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut range(count) into (start, stop) pieces of at most `size`."""
    size = max(1, size)
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def even_spans(count: int, nanoseconds: float) -> list[tuple[int, int]]:
    """Cut a job of roughly this length into equal pieces that keep every thread busy, if it is worth sharing."""
    pieces = 1 if nanoseconds < SHORTEST_SHARED else THREADS * ceil(nanoseconds / THREADS / LONGEST_PIECE)
    return spans(count, ceil(count / pieces))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The pool already fills the cores. The limit holds for the whole process, so the last to leave lifts it."""
    global _blas_holders
    with _blas_lock:
        if not _blas_holders:
            _usual_threads.update({library: library.num_threads for library in _blas_libraries()})
            _set_threads(dict.fromkeys(_usual_threads, 1))
        _blas_holders += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_holders -= 1
            if not _blas_holders:
                _set_threads(_usual_threads)


def _set_threads(numbers: dict[LibController, int]) -> None:
    for library, threads in numbers.items():
        library.set_num_threads(threads)
    OpenBLASController.clear_controlling_thread()  # or threadpoolctl would ignore every other thread from now on


@cache
def _blas_libraries() -> list[LibController]:
    return ThreadpoolController().select(user_api="blas").lib_controllers
