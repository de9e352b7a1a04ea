"""The daemon's memory, delay and start, at 640x360 with a bundle, MQTT and snapshots.

Run from the project's root: python -m benchmarks.daemon
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import msgspec

from edge.bundle import Bundle
from edge.demo.scene import Scene
from edge.device.vitals import memory_mb
from edge.settings.analysis import Analysis
from tests.device.running import (
    DEMO_BUNDLE,
    EVENTS,
    in_process,
    retrained,
    wait_until_seeing,
    write_config,
)
from tests.servers import Broker, Subscriber

STARTS = 5


def at_full_size(path: Path) -> Path:
    """The demo's bundle, made to analyse every pixel."""
    vision = Bundle.load(DEMO_BUNDLE).manifest.vision
    analysis = Analysis(vision.analysis.rate, 640, 360)
    retrained(path, vision=msgspec.structs.replace(vision, analysis=analysis))
    return path


def time_starts(config: Path) -> tuple[float, float]:
    """Seconds to the first frame, and to import numba. The first start fills the cache."""
    starts, imports = [], []
    for _ in range(1 + STARTS):
        began = time.perf_counter()
        with in_process(config) as daemon:
            wait_until_seeing(daemon, config.parent / "state")
            starts.append(time.perf_counter() - began)
            daemon.terminate()
            daemon.wait()
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import numba"], check=True)
        imports.append(time.perf_counter() - began)
    return statistics.median(starts[1:]), statistics.median(imports[1:])


def play(config: Path, broker: Broker) -> tuple[float, float, list[float]]:
    """The most resident and private memory, and each message's delay from its frame."""
    memory = []
    with Subscriber(broker, EVENTS) as subscriber, in_process(config) as daemon:
        while daemon.poll() is None:
            memory.append(memory_mb(daemon.pid))
            time.sleep(0.05)
    wall_at_zero, delays = time.time() - time.monotonic(), []
    for heard in subscriber.heard:
        if (message := json.loads(heard.payload))["type"] != "health":
            taken = datetime.fromisoformat(message["time"].replace("Z", "+00:00")).timestamp()
            delays.append(1000 * (wall_at_zero + heard.timestamp - taken))
    return *map(max, zip(*memory, strict=True)), delays


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Broker(folder := Path(scratch)) as broker:
        scene = Scene(1, waves=3, falls=3, drawers=2, size=(640, 360))
        config = write_config(
            folder,
            camera={"name": "hall", "source": scene.write(folder / "scene.mp4").video},
            bundle=at_full_size(folder / "hall.edge"),
            mqtt={"url": broker.url},
            evidence={"snapshots": True, "publish_snapshots": True},
        )
        start, numba = time_starts(config)
        resident, private, delays = play(config, broker)
    print(f"private memory       {private:6.0f} MB  target 100")
    print(f"resident memory      {resident:6.0f} MB  target 230")
    print(
        f"frame to subscriber  {statistics.median(delays):6.1f} ms  target {1000 / scene.rate:.0f}"
        f"  (median of {len(delays)}, analysis included; the slowest took {max(delays):.1f})"
    )
    print(
        f"first frame          {start / numba:6.1f} x   target 10"
        f"  ({start:.2f} s, against {numba:.2f} s to import numba)"
    )


if __name__ == "__main__":
    main()
