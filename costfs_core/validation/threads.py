"""Run folds side by side through joblib, with progress and cancelling on the caller's thread.

The threads here only prepare and hand on: ranking and fitting go to the pool that all users share. Threads, never
processes, because joblib would pass large arrays to a process through a file on disk.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Event, Lock, Semaphore
from typing import Any, ClassVar, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from costfs_core._base.messages import Progress

Result = TypeVar("Result")

_AT_ONCE = 2  # one fold prepares while another computes; each holds its own copy of the training rows


class _CancelledError(Exception):
    """Ends a fold whose result nobody waits for."""


def run_folds(work: Callable[[int, Progress], Result], count: int, progress: Progress | None) -> list[Result]:
    """`work(fold, progress of that fold)` for each fold. A failure or a cancel stops the other folds."""
    shares = [0.0] * count
    failures: list[Exception] = []
    cancelled, finished = Event(), Semaphore(0)

    def run(fold: int) -> Any:
        def report(share: float, _step: str) -> None:
            if cancelled.is_set():
                raise _CancelledError
            shares[fold] = max(shares[fold], share)

        try:
            report(0.0, "")
            return work(fold, report)
        except Exception as failure:  # joblib would raise it at once, with the other fold still at work
            failures.append(failure)
            cancelled.set()
        finally:
            shares[fold] = 1.0
            finished.release()

    parallel = Parallel(_AT_ONCE, backend="threading", return_as="generator", batch_size=1, pre_dispatch="all")
    with _OneBlasThread.held():
        running = parallel(delayed(run)(fold) for fold in range(count))
        try:
            done = 0
            while done < count:
                if progress:
                    progress(sum(shares) / count, f"Testing on held-out patients, fold {done + 1} of {count}")
                done += finished.acquire(timeout=0.2)
        except BaseException:
            cancelled.set()
            raise
        finally:
            results = list(running)
    if failures:
        raise failures[0]
    return results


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
