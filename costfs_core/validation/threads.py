"""Run folds side by side, with progress and cancelling on the caller's thread.

The threads here only prepare and hand on: ranking and fitting go to the pool that all users share. Threads, never
processes, because each process would need a copy of the table.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from threading import Event, Lock
from typing import Any, ClassVar, TypeVar

from threadpoolctl import ThreadpoolController

from costfs_core._base.messages import Progress

Result = TypeVar("Result")

_AT_ONCE = 2  # one fold prepares while another computes; each holds its own copy of the training rows


def run_folds(work: Callable[[int, Progress], Result], count: int, progress: Progress | None) -> list[Result]:
    """`work(fold, progress of that fold)` for each fold. A failure or a cancel stops the other folds."""
    shares, cancelled = [0.0] * count, Event()

    def run(fold: int) -> Result:
        def report(share: float, _step: str) -> None:
            if cancelled.is_set():
                raise CancelledError
            shares[fold] = max(shares[fold], share)

        report(0.0, "")
        return work(fold, report)

    def awaited(fold: int) -> Result:
        while progress:
            progress(sum(shares) / count, f"Testing on held-out patients, fold {fold + 1} of {count}")
            if wait([running[fold]], timeout=0.2).done:
                break
        shares[fold] = 1.0
        return running[fold].result()

    with _OneBlasThread.held(), ThreadPoolExecutor(_AT_ONCE) as pool:
        running = [pool.submit(run, fold) for fold in range(count)]
        try:
            return [awaited(fold) for fold in range(count)]
        finally:
            cancelled.set()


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
