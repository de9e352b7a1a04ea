"""Writing found messages for programs, for spreadsheets and for people."""

import csv
import sys
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

import msgspec

from edge.device.history import Found, Summary
from edge.tables.table import guarded

COLUMNS = Summary.__struct_fields__
# Columns that can hold a user's text, which a spreadsheet must not take for a formula.
NAMES = [COLUMNS.index(name) for name in ("camera", "label", "track", "state", "reason", "zones")]
ZONES = COLUMNS.index("zones")


def write_json(found: Iterable[Found], *, live: bool) -> None:
    out = sys.stdout.buffer
    for _, line in found:
        out.write(line + b"\n")
        if live:
            out.flush()


def write_csv(found: Iterable[Found], *, live: bool) -> None:
    writer, safe = csv.writer(sys.stdout, lineterminator="\n"), lru_cache(4096)(guarded)
    writer.writerow(COLUMNS)
    for message, _ in found:
        row = list(msgspec.structs.astuple(message))
        row[ZONES] = "; ".join(message.zones)
        for column in NAMES:
            row[column] = safe(row[column])
        writer.writerow(row)
        if live:
            sys.stdout.flush()


def write_text(found: Iterable[Found], *, live: bool) -> None:
    for message, _ in found:
        when = datetime.fromisoformat(message.time.replace("Z", "+00:00")).astimezone()
        line = f"{when.isoformat(' ')[:19]}  {message.camera}  {_describe(message)}"
        print(line if line.isprintable() else ascii(line)[1:-1], flush=live)


def _describe(message: Summary) -> str:
    zones = f" in {', '.join(message.zones)}" if message.zones else ""
    match message.type:
        case "event":
            return f"{message.label} ({message.score:.2f}), track {message.track}{zones}"
        case "motion":
            return f"motion {message.phase}s{zones}"
        case "state":
            return f"{message.track} is now: {message.state}"
    return f"{message.part}{'' if message.ok else ' FAULT'}: {message.reason}"
