"""Side-by-side timing, and the tables that are timed."""

from collections.abc import Callable
from statistics import median
from time import perf_counter, sleep

import numpy as np
import pandas as pd

SETTLE = 0.03  # seconds; OpenMP's threads spin on after a job, and would take a core from the next


def medians(*jobs: Callable[[], object], seconds: float = 2.0, settle: float = SETTLE) -> list[float]:
    """Each job's median time, warm. They take turns, so that all meet the same machine, at least three times."""
    for job in jobs:
        job()
    times: list[list[float]] = [[] for _ in jobs]
    while len(times[0]) < 3 or (sum(map(sum, times)) < seconds and len(times[0]) < 25):
        for job, own in zip(jobs, times, strict=True):
            sleep(settle)
            start = perf_counter()
            job()
            own.append(perf_counter() - start)
    return [median(own) for own in times]


def labs_table(rows: int, columns: int, shares: tuple[float, ...] = (0.85, 0.15), seed: int = 0) -> pd.DataFrame:
    """Normal columns, the first four shifted by class, and the outcome "class" last."""
    random = np.random.default_rng(seed)
    y = random.choice(len(shares), rows, p=shares)
    values = random.normal(size=(rows, columns))
    values[:, :4] += 0.6 * y[:, None]
    return pd.concat([pd.DataFrame(values).add_prefix("x"), pd.Series(y, name="class")], axis=1)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
