"""How every numba kernel is compiled."""

from typing import Any

import numba

# Kernels allocate nothing, so they can do without reference counting (`_nrt`), which otherwise
# costs two atomic operations for each slice they take.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": True, "_nrt": False}

kernel = numba.njit(cache=True, **_OPTIONS)
"""For a function that Python calls. Its cache follows its own file only: keep its steps there."""

step = numba.njit(forceinline=True, **_OPTIONS)
"""For a function that only kernels call."""
