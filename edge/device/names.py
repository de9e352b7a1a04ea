"""Users' names where some characters have a meaning."""

import re

_UNSAFE = re.compile(r"[^\w .-]|^[ .-]|[ .]$")


def escaped(name: str) -> str:
    """One level of a topic or path. Different names stay different, and plain ones unchanged."""
    return _UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), name)
