"""Compiled loops over plain arrays. They release the GIL and run on the shared pool."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

from numba import njit
from numba.extending import register_jitable

# Reassociation lets sums vectorise; full fastmath would make isnan always false.
_OPTIONS = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    # numba names its cache after the function, and would not notice a change to a part that another file holds.
    function.__qualname__ += f"_{_SOURCES:x}"
    compiled = partial(njit, function, nogil=True, **_OPTIONS)
    try:
        return compiled(cache=True)
    except RuntimeError:  # a read-only install with no writable cache folder compiles on every start
        return compiled()


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel that allocates nothing. It counts no references, which would cost more than its work."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)
