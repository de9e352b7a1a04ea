import json
import os
import select
import signal
import socket
from pathlib import Path

import pytest

from edge.device import control
from edge.device.config_file import load_config
from edge.device.daemon import Daemon
from edge.errors import EdgeError
from edge.pipeline import Pipeline
from edge.video.file import VideoFile
from edge.video.sampling import Sampler
from tests.device.running import (
    EVENTS,
    configured,
    having,
    ids,
    in_process,
    in_thread,
    logged,
    wait_until_seeing,
    while_running,
    write_config,
)
from tests.servers import Broker, Subscriber, wait_for
from tests.video.live.rigs import PASSWORD


def phases(messages):
    return [(each["phase"], each["frame"]) for each in having(messages, type="motion")]


def test_file_is_played_to_its_end_into_the_log_and_the_broker(
    tmp_path, state, walks, broker, subscriber, edge_command
):
    camera = {"name": "hall", "source": walks, "speed": 0}
    finished = edge_command(
        "run", "-c", write_config(tmp_path, camera=camera, mqtt={"url": broker.url})
    )
    assert (finished.returncode, finished.stdout) == (0, ""), finished.stderr
    wait_for(lambda: subscriber.last("edge/hall/availability") == b"offline")
    assert ids(subscriber.messages(EVENTS)) == ids(logged(state))

    pipeline = Pipeline()
    frames = Sampler(pipeline.vision.analysis).frames(VideoFile(walks))
    replayed = [(each.phase, each.frame) for frame in frames for each in pipeline.process(frame)]
    assert phases(logged(state)) == replayed and len(replayed) == 4

    written = [state, *state.rglob("*")]
    assert not any(path.stat().st_mode & 0o007 for path in written)
    assert {path.suffix for path in written} == {"", ".json", ".jsonl"}


def test_service_reports_to_systemd_reloads_and_stops_cleanly(
    tmp_path, state, camera, broker, subscriber
):
    settings = {"camera": {"name": "hall", "source": camera.source}, "mqtt": {"url": broker.url}}
    camera.unplug()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0edge-test-{os.getpid()}")
        manager.settimeout(90)

        def told(start):
            def has_come():
                while select.select([manager], [], [], 0)[0]:
                    if manager.recv(4096).startswith(start):
                        return True
                return False

            while_running(daemon, has_come)

        service = {"NOTIFY_SOCKET": f"@edge-test-{os.getpid()}", "WATCHDOG_USEC": "1000000"}
        with in_process(write_config(tmp_path, **settings), env=os.environ | service) as daemon:
            told(b"READY=1")
            told(b"STATUS=camera: ")
            told(b"WATCHDOG=1")
            camera.plug()
            told(b"STATUS=running")
            assert not listening_ports(daemon.pid)

            write_config(tmp_path, **settings, health_seconds=0.1)
            daemon.send_signal(signal.SIGHUP)
            told(b"RELOADING=1")
            told(b"READY=1")
            wait_for(lambda: len(subscriber.payloads("edge/hall/health")) > 10)
            daemon.terminate()
            while not manager.recv(4096).startswith(b"STOPPING=1"):
                pass
            assert daemon.wait(90) == 0
    assert [(each["part"], each["ok"]) for each in logged(state, type="health")] == [
        ("daemon", True), ("camera", False), ("camera", True), ("config", True), ("daemon", True),
    ]  # fmt: skip
    wait_for(lambda: subscriber.last("edge/hall/availability") == b"offline")
    said = f"{logged(state)} {subscriber.payloads(EVENTS)} {(tmp_path / 'daemon.log').read_text()}"
    assert PASSWORD not in said and "p%40ss" not in said
    assert not (state / control.NAME).exists()


def listening_ports(pid):
    own = {path.readlink().name for path in Path(f"/proc/{pid}/fd").iterdir() if path.exists()}
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6", "udp", "udp6")]
    rows = [row.split() for t in tables if t.exists() for row in t.read_text().splitlines()[1:]]
    unconnected = [row for row in rows if row[2].endswith(":0000")]
    assert unconnected, "the broker listens, at least"
    return [row[1] for row in unconnected if f"socket:[{row[9]}]" in own]


def test_killed_daemon_leaves_its_will_and_no_lock(tmp_path, state, camera, broker, subscriber):
    settings = {"camera": {"name": "hall", "source": camera.source}, "mqtt": {"url": broker.url}}
    path = write_config(tmp_path, **settings)
    with in_process(path) as daemon:
        wait_until_seeing(daemon, state)
        wait_for(lambda: subscriber.last("edge/hall/availability") == b"online")
        with pytest.raises(EdgeError, match="another daemon is using this folder"):
            Daemon(load_config(path)).run()
        assert control.ask(state, "status")
    wait_for(lambda: subscriber.last("edge/hall/availability") == b"offline")
    assert control.ask(state, "status") is None
    with in_thread(load_config(path)):
        assert wait_for(lambda: control.ask(state, "status"))["pid"] == os.getpid()


def test_quiet_camera_publishes_its_health_and_writes_nothing(state, camera, broker, subscriber):
    def files():
        return {path: path.stat().st_mtime_ns for path in (state, *state.rglob("*"))}

    with in_thread(configured(state, broker, source=camera.source, health_seconds=0.1)):
        cursor = state / "cursor.json"
        wait_for(
            lambda: cursor.exists() and json.loads(cursor.read_text())["sent"] == len(logged(state))
        )
        before, heard = files(), len(subscriber.payloads("edge/hall/health"))
        wait_for(lambda: len(subscriber.payloads("edge/hall/health")) > heard + 20)
        assert files() == before
        health = subscriber.messages("edge/hall/health")[-1]
    vitals = health["vitals"]
    assert health["ok"] and vitals["frame_rate"] > 0 and vitals["backlog"] == 0
    assert vitals["resident_mb"] > vitals["private_mb"] > 10
    assert vitals["stage_ms"]["segment"] > 0 and {"dropped", "temperature"} <= set(vitals)


def test_stop_closes_open_motion(state, walks):
    def stop_at_motion(message):
        if getattr(message, "phase", None) == "start":
            daemon.stop()

    daemon = Daemon(configured(state, source=walks), stop_at_motion)
    daemon.run()
    assert [phase for phase, _ in phases(logged(state))] == ["start", "end"]


def test_daemon_starts_and_reports_on_a_read_only_disk(small_disk, walks, broker, subscriber):
    small_disk.set_read_only(True)
    with pytest.raises(EdgeError, match=r"messages are missing from the log: .*Read-only"):
        Daemon(configured(small_disk.path / "state", broker, source=walks)).run()
    wait_for(lambda: len(phases(subscriber.messages(EVENTS))) == 4)
    assert having(subscriber.messages(EVENTS), part="disk", ok=False)


def test_unset_clock_is_reported_until_it_jumps(state, camera, set_clock):
    set_clock("1970-01-01T00:01")
    with in_thread(configured(state, source=camera.source)):
        wait_for(lambda: logged(state, part="clock", ok=False))
        set_clock("2031-05-06T07:08")
        wait_for(lambda: logged(state, part="clock", ok=True))
    years = [each["time"][:4] for each in logged(state)]
    assert years == sorted(years) and set(years) == {"1970", "2031"}
    assert len(ids(logged(state))) == len(years)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"bundel": "a"}, "unknown key `bundel`"),
        ({"state_dir": "elsewhere"}, "needs a restart"),
        ({"camera": {"name": "hall", "source": "gone.mp4"}}, "no such video"),
        ({"mqtt": {"url": "mqtt://127.0.0.1:1", "username": "a", "password_file": "b"}}, "read"),
    ],
)
def test_bad_config_on_reload_changes_nothing(tmp_path, state, camera, change, cause):
    settings = {"camera": {"name": "hall", "source": camera.source}}
    config = load_config(write_config(tmp_path, **settings))
    with in_thread(config) as daemon:
        daemon.reload(lambda: load_config(write_config(tmp_path, **settings | change)))
        (refusal,) = wait_for(lambda: logged(state, part="config"))
        frames = daemon.status()["frames"]
        wait_for(lambda: daemon.status()["frames"] > frames)
    assert cause in refusal["reason"] and not refusal["ok"] and daemon.config is config


def test_reload_moves_to_another_camera_broker_and_zones(tmp_path, state, camera, walks, broker):
    everywhere = {"room": [(0, 0), (1, 0), (1, 1), (0, 1)]}
    with (
        Broker(tmp_path) as other,
        Subscriber(other) as subscriber,
        in_thread(configured(state, broker, source=camera.source)) as daemon,
    ):
        daemon.reload(lambda: configured(state, other, source=walks, zones=everywhere))
        wait_for(lambda: having(subscriber.messages(EVENTS), reason="stopped"))
        assert having(subscriber.messages(EVENTS), type="motion", zones=["room"])


def test_missing_or_cut_video_ends_the_daemon_with_the_cause(tmp_path, state, walks):
    with pytest.raises(EdgeError, match=r"gone.mp4: no such video"):
        Daemon(configured(state, source=tmp_path / "gone.mp4")).run()
    (tmp_path / "cut.mp4").write_bytes(walks.read_bytes()[:3000])
    with pytest.raises(EdgeError, match=r"cut.mp4: .*cut short"):
        Daemon(configured(state, source=tmp_path / "cut.mp4")).run()
    assert not state.exists()
