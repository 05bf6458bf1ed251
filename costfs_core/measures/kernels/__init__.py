"""Compiled loops over plain arrays. They release the GIL and run on the shared pool."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    # Reassociation lets sums vectorise; full fastmath would make isnan always false.
    compiled = partial(njit, function, nogil=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")
    try:
        return compiled(cache=True)
    except RuntimeError:  # a read-only install with no writable cache folder compiles on every start
        return compiled()
