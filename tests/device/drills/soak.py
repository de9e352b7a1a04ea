"""Plays a day of busy video at full speed, and checks that memory and open files stay flat."""

import argparse
import math
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from edge.demo.scene import Scene
from edge.device.vitals import memory_mb
from tests.device.drills.faults import looped
from tests.device.running import (
    DEMO_BUNDLE,
    EVENTS,
    having,
    in_process,
    logged,
    wait_until_seeing,
    write_config,
)
from tests.servers import Broker, Subscriber

# Between the second quarter of the run, when the buffers have filled, and the last.
MOST_GROWTH_MB = 1.5
MOST_MORE_FILES = 1


class Sample(NamedTuple):
    private_mb: float
    open_files: int
    threads: int


def run(folder, hours, *, clips=False):
    scene = Scene(0, waves=1, falls=1, drawers=1, strolls=1)
    video = looped(scene, folder, math.ceil(hours * 3600 * scene.rate / len(scene.moments)))
    evidence = {"snapshots": True, "publish_snapshots": True, "clips": clips, "max_megabytes": 5}
    with Broker(folder) as broker, Subscriber(broker, EVENTS) as subscriber:
        config = write_config(
            folder,
            camera={"name": "hall", "source": video, "speed": 0},
            bundle=DEMO_BUNDLE,
            threads=1,
            health_seconds=1,
            log={"max_megabytes": 5},
            mqtt={"url": broker.url},
            evidence=evidence,
        )
        with in_process(config) as daemon:
            wait_until_seeing(daemon, folder / "state")
            samples = list(_watch(daemon))
            assert daemon.returncode == 0
        subscriber.catch_up()
        heard = subscriber.messages(EVENTS)
    last = logged(folder / "state")[-1]
    assert last["id"] == heard[-1]["id"] and last["seconds"] >= hours * 3600 - 1
    assert having(heard, type="event") and not having(heard, ok=False)
    size = len(samples) // 4
    quarters = [
        Sample(*map(statistics.median, zip(*samples[n * size : (n + 1) * size], strict=True)))
        for n in range(4)
    ]
    print(f"{last['seconds'] / 3600:.2f} hours, {last['frame'] + 1} frames, {len(heard)} messages")
    for number, quarter in enumerate(quarters, 1):
        print(f"quarter {number}: {quarter}")
    settled, end = quarters[1], quarters[3]
    assert end.private_mb <= settled.private_mb + MOST_GROWTH_MB, "memory grows"
    assert end.open_files <= settled.open_files + MOST_MORE_FILES, "open files grow"
    assert end.threads <= settled.threads, "threads grow"


def _watch(daemon):
    process = Path("/proc", str(daemon.pid))
    while daemon.poll() is None:
        counts = (len(list((process / name).iterdir())) for name in ("fd", "task"))
        yield Sample(memory_mb(daemon.pid)[1], *counts)
        time.sleep(0.1)


if __name__ == "__main__":
    options = argparse.ArgumentParser("scripts/soak", description=__doc__)
    options.add_argument("--hours", type=float, default=24)
    options.add_argument("--clips", action="store_true", help="also save clips, which is slower")
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch), **vars(options.parse_args()))
    print("Memory, open files and threads are flat.")
