"""A camera daemon that reports what happened. See docs/python.md."""

import importlib
from typing import Any

# Imported on first use: `edge --help` and the device must not pay for numba or the trainer.
_HOMES = {
    "Bundle": "edge.bundle",
    "EdgeError": "edge.errors",
    **dict.fromkeys(["Event", "Health", "Motion", "State"], "edge.messages"),
    "Segmenter": "edge.segmentation.segmenter",
    "detect": "edge.replay",
    "train": "edge.training.trainer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'edge' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
