"""`edge events` on a year's log of a million events, beside a bare json.loads of each line.

Run from the project's root: python -m benchmarks.event_log
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from edge.device.clock import utc
from edge.device.log import Line, LogWriter
from edge.device.outbox import FILE_BYTES
from edge.messages import encode
from tests.device.running import event

EVENTS, DAYS, LABELS = 1_000_000, 365, 10
PEER = """
import json, pathlib, sys
for path in sorted(pathlib.Path(sys.argv[1], "events").iterdir()):
    for line in path.open("rb"):
        json.loads(line)
"""


def write_log(state: Path) -> None:
    writer, first = LogWriter(state / "events"), time.time() - DAYS * 86_400
    boxes = [(100_000 + frame, 320, 120, 64, 150) for frame in range(20)]

    def line(number: int) -> Line:
        now = utc(first + number * DAYS * 86_400 / EVENTS)
        times = {"time": now, "start_time": now, "end_time": now}
        message = event(f"label{number % LABELS}", camera="hall", boxes=boxes, **times)
        return Line(number, now[:10], encode(message) + b"\n")

    writer.append(map(line, range(EVENTS)), FILE_BYTES)


def seconds(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as state:
        write_log(Path(state))
        peer = seconds("-c", PEER, state)
        print(f"{'json.loads':28} {peer:6.2f} s")
        for options in ("", "--csv", "--label label3", "--since 1d", "--last 20"):
            own = seconds("-m", "edge", "events", state, *options.split())
            print(f"edge events {options:16} {own:6.2f} s  {peer / own:5.1f} x")


if __name__ == "__main__":
    main()
