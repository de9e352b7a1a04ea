"""Numbers, times and paths as people type them and spreadsheets save them."""

import math
import os
import re
from pathlib import Path
from unicodedata import normalize

from edge.errors import EdgeError

LARGEST = 1e9
LONGEST_NAME = 100
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.'\u2019\s])\d{3}(?:\1\d{3})*([.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,6}):([0-5]?\d(?:[.,]\d+)?)")


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:60] + "…")


def name(text: str) -> str:
    """Of a label or a track, which will be shown in terminals, topics and pages."""
    if not 0 < len(text) <= LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        cause = f"{quoted(text)} must be plain text of at most {LONGEST_NAME} characters"
        raise EdgeError(cause if text else "is empty")
    return text


def decimal_mark(text: str, delimiter: str) -> str:
    """What a table's other numbers say about 1,250 and 1.250: "." or ",", "?" or nothing."""
    fraction = r"(?:0{0}\d+|\d{{4,}}{0}\d+|\d+{0}(?:\d\d?|\d{{4,}}))"
    edge = rf'["\n{delimiter}]'
    # Between commas, a decimal comma must be in quotes.
    marks = {".": (r"\.", edge), ",": (",", '"' if delimiter == "," else edge)}
    seen = [
        mark
        for mark, (pattern, side) in marks.items()
        if re.search(f"{side}-?{fraction.format(pattern)}{side}", text[:100_000] + "\n")
    ]
    return seen[0] if len(seen) == 1 else "?" if seen or delimiter == ";" else ""


def number(text: str, decimal: str = "") -> float:
    plain = normalize("NFKC", text).replace("−", "-")
    grouped = _GROUPED.fullmatch(plain)
    if grouped and (mark := grouped[1]) != decimal and (decimal or mark != "."):
        if mark in ".," and decimal in "?" and not grouped[2]:
            either = f"{plain.replace(mark, '')} or {plain}0"
            raise EdgeError(f"{quoted(text)} is ambiguous; write {either}")
        plain = plain.replace(mark, "")
    try:
        value = float(plain.replace(",", "."))
    except ValueError:
        value = math.nan
    if not abs(value) <= LARGEST:
        cause = "is not a number" if math.isnan(value) else "is too large"
        raise EdgeError(f"{quoted(text)} {cause}" if text else "is empty")
    return value


def count(text: str, decimal: str = "") -> int:
    """A whole number from 0, such as a frame's. So 1,234 is no fraction, though 1,000 may be."""
    if re.fullmatch(r"[1-9]\d{0,2},(?!000)\d{3}", text) and decimal != ",":
        decimal = "."
    value = number(text, decimal or "?")
    if value < 0 or not value.is_integer():
        raise EdgeError(f"{quoted(text)} is not a whole number from 0")
    return int(value)


def seconds(text: str, decimal: str = "") -> float:
    """From 75.5, 75.5s, 1:15.5 or 0:01:15.5."""
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if ":" in text or (value := number(text.removesuffix("s").strip(), decimal)) < 0:
        raise EdgeError(f"{quoted(text)} is not a time such as 75.5, 1:15.5 or 0:01:15.5")
    return value


def video_path(text: str, folder: Path) -> Path:
    """Absolute, but with links kept, so that messages show the name the user knows."""
    if not text or "\0" in text or len(text) > 1000:
        raise EdgeError(f"{quoted(text)} is not a file name" if text else "names no video")
    return Path(os.path.normpath(folder.absolute() / text.replace("\\", "/")))
