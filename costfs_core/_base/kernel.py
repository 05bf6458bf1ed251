"""Compiled loops over plain arrays. They release the GIL and run on the shared pool."""

import gc
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4
from zlib import crc32

import numpy as np
from numba import njit
from numba.core import caching, codegen, compiler
from numba.extending import register_jitable

from costfs_core._base.lanes import FAST_MATH


class _StepLibrary(codegen.JITCodeLibrary):
    """A step only ever runs inlined. numba would also optimise it alone and make machine code of it, at every level."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if any(b"alwaysinline" in each for each in function.attributes):
                function.linkage = "available_externally"


class _Compiler(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        if self.state.flags.forceinline:
            self.state.library = _StepLibrary(self.state.targetctx.codegen(), func.__qualname__)
        # The collector would go through all of pandas' objects several times for each kernel.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if collecting:
                gc.enable()


_OPTIONS: dict[str, Any] = {
    "fastmath": set(FAST_MATH),
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": _Compiler,
}
_IMPORTED = re.compile(r"^from (costfs_core[\w.]*) import", re.MULTILINE)


class _TriedOnce(caching._CacheLocator):
    """numba tests a folder with `tempfile`, which on Windows retries two billion times if it is read-only."""

    def ensure_cache_path(self) -> None:
        probe = Path(self.get_cache_path(), uuid4().hex)
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()


class _Folders(caching.CompileResultCacheImpl):
    _locator_classes: Any = tuple(
        type(place.__name__, (place, _TriedOnce), {})
        for place in (caching.UserProvidedCacheLocator, caching.InTreeCacheLocator, caching.UserWideCacheLocator)
    )


class _Cache(caching.FunctionCache):
    """A cache only saves time, so a file that a power cut left empty, or a full disk, must not stop the work."""

    _impl_class = _Folders

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            self.disable()
            with suppress(OSError):
                self.flush()
                self.enable()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


@cache
def _checksum(module: str) -> int:
    """Of a module's source, and of every module of ours that it imports from."""
    source = Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")
    return crc32(f"{source}{[_checksum(each) for each in _IMPORTED.findall(source)]}".encode())


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    # numba names its cache after the function, and would not notice a change to a part that another file holds.
    function.__qualname__ += f"_{_checksum(function.__module__):x}"
    compiled: Any = njit(function, nogil=True, **_OPTIONS, **options)
    with suppress(RuntimeError):  # a read-only install with no writable cache folder compiles on every start
        compiled._cache = _Cache(function)
    return compiled


def lean_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that fills the arrays it is given. numba compiles each kind of allocation anew, and this has none."""
    return kernel(function, _nrt=False)


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel that allocates nothing. It counts no references, which would cost more than its work."""
    return register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)


def read_only(array: np.ndarray) -> np.ndarray:
    """One type for a kernel's argument, whether or not the array is writable or in order: each type compiles anew."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
