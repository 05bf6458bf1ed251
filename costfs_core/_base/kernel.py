"""Compiled loops over plain arrays. They release the GIL and run on the shared pool."""

import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numba import njit
from numba.extending import register_jitable

from costfs_core._base.lanes import FAST_MATH

_OPTIONS = {"fastmath": set(FAST_MATH), "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORTED = re.compile(r"^from (costfs_core[\w.]*) import", re.MULTILINE)


@cache
def _checksum(module: str) -> int:
    """Of a module's source, and of every module of ours that it imports from."""
    source = Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")
    return crc32(f"{source}{[_checksum(each) for each in _IMPORTED.findall(source)]}".encode())


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    # numba names its cache after the function, and would not notice a change to a part that another file holds.
    function.__qualname__ += f"_{_checksum(function.__module__):x}"
    compiled = partial(njit, function, nogil=True, **_OPTIONS)
    try:
        return compiled(cache=True)
    except RuntimeError:  # a read-only install with no writable cache folder compiles on every start
        return compiled()


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel that allocates nothing. It counts no references, which would cost more than its work."""
    return register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)


def read_only(array: np.ndarray) -> np.ndarray:
    """One type for a kernel's argument, whether or not the array is writable or in order: each type compiles anew."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
