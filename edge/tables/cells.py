"""Numbers, times and paths as people type them and spreadsheets save them."""

import math
import os
import re
from pathlib import Path

from edge.errors import EdgeError

LARGEST = 1e9
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'\u2019\s])\d{3}(\1\d{3})*")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,6}):([0-5]?\d(?:[.,]\d+)?)")


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:60] + "…")


def number(text: str, *, decimal_comma: bool = False) -> float:
    """`decimal_comma` settles what 1,250 means; 1,25 can mean only one thing."""
    if "," in text and not decimal_comma and _GROUPED.fullmatch(text):
        either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise EdgeError(f"{quoted(text)} is ambiguous; write {either}")
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not abs(value) <= LARGEST:
        cause = "is not a number" if math.isnan(value) else "is too large"
        raise EdgeError(f"{quoted(text)} {cause}" if text else "is empty")
    return value


def count(text: str) -> int:
    """A whole number from 0, such as a frame's."""
    if grouped := _GROUPED.fullmatch(text):
        digits = text.replace(grouped[1], "")
        if re.fullmatch(r"\d+[.,]000", text):
            raise EdgeError(f"{quoted(text)} is ambiguous; write {digits} or {text[:-4]}")
        if grouped[1] != ".":
            text = digits
    value = number(text)
    if value < 0 or not value.is_integer():
        raise EdgeError(f"{quoted(text)} is not a whole number from 0")
    return int(value)


def seconds(text: str, *, decimal_comma: bool = False) -> float:
    """From 75.5, 75.5s, 1:15.5 or 0:01:15.5."""
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if ":" in text or (value := number(text.removesuffix("s"), decimal_comma=decimal_comma)) < 0:
        raise EdgeError(f"{quoted(text)} is not a time such as 75.5, 1:15.5 or 0:01:15.5")
    return value


def video_path(text: str, folder: Path) -> Path:
    """Absolute, but with links kept, so that messages show the name the user knows."""
    if not text or "\0" in text or len(text) > 1000:
        raise EdgeError(f"{quoted(text)} is not a file name" if text else "names no video")
    return Path(os.path.normpath(folder.absolute() / text.replace("\\", "/")))
