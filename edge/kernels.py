"""How every numba kernel is compiled and cached."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Kernels allocate nothing, so they can do without reference counting (`_nrt`), which otherwise
# costs two atomic operations for each slice they take.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}

step: Callable[[Callable], Any] = numba.njit(**_INLINED, **_OPTIONS)
"""For a function that only kernels call."""

newly_cached: list[str] = []
"""Kernels that this process had to compile, and that the next will not."""


def kernel(function: Callable) -> Any:
    """For a function that only Python calls. Its cache follows its folder: keep its steps there."""
    compiled = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder can be written: compile at each start.
        compiled._cache = _ForgivingCache(function)
    return compiled


class _ForgivingCache(FunctionCache):
    """numba's own cache raises on a cut file or a full disk, and misses edits to other files."""

    def __init__(self, function: Callable) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _digest(Path(inspect.getfile(function)).parent)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Not by way of numba's load_overload, which first imports the whole compiler: 20 MB.
            loaded = self._load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None
        if loaded:
            loaded.library._shared_module = None  # Its bitcode, kept for linking: 7 MB in all.
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)
            newly_cached.append(self._name)


@functools.cache
def _digest(folder: Path) -> bytes:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()
