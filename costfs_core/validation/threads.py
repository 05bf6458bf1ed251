"""Run folds side by side, with progress and cancelling on the caller's thread.

The threads here only prepare and hand on: ranking and fitting go to the pool that all users share. Threads, never
processes, because each process would need a copy of the table.
"""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

from costfs_core._base.messages import Progress
from costfs_core._base.parallel import one_blas_thread

Result = TypeVar("Result")

FOLDS_AT_ONCE = 2  # one fold prepares while another computes; each holds its own copy of the training rows


def run_folds(
    work: Callable[[int, Progress], Result], count: int, progress: Progress | None, *, light: bool = False
) -> list[Result]:
    """`work(fold, progress of that fold)` for each fold. A failure or a cancel stops the other folds.

    `light` work is mostly Python's own, which a second thread only slows.
    """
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

    with one_blas_thread(), ThreadPoolExecutor(1 if light else FOLDS_AT_ONCE) as pool:
        running = [pool.submit(run, fold) for fold in range(count)]
        try:
            return [awaited(fold) for fold in range(count)]
        finally:
            cancelled.set()
