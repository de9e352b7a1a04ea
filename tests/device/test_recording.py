import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from edge.cli.record import scp_line
from edge.device import control
from edge.device.recording import recorder, service, session
from edge.errors import EdgeError
from edge.video.file import VideoFile
from edge.video.writer import VideoWriter
from tests import scenery
from tests.device.running import configured, in_thread
from tests.servers import wait_for


def film(path, seconds, *effects):
    with VideoWriter(path, 10) as writer:
        for time, image in scenery.film(seconds, *effects, rate=10):
            if not 1 < time < 2:
                writer.write(image, time)
    return path


def config_for(source, folder):
    return configured(folder / "state", name="the hall", source=source)


def record(config, around_motion=False, seconds=None):
    progress = session.record(config, around_motion, seconds, threading.Event())
    return progress, [config.state_dir / "recordings" / name for name in progress.files]


def times(video):
    return [capture.time for capture in VideoFile(video)]


def test_recording_keeps_every_frame_at_its_true_time_and_overwrites_nothing(tmp_path):
    video = film(tmp_path / "room.mp4", 4)
    (first,), (second,) = (record(config_for(video, tmp_path))[1] for _ in range(2))
    assert first != second
    assert times(first) == pytest.approx(times(video), abs=1e-3)


def test_only_motion_is_saved_with_its_lead_in(tmp_path):
    walks = [scenery.Person([(start, -20, 100), (start + 3, 180, 100)]) for start in (20, 60)]
    _, files = record(config_for(film(tmp_path / "room.mp4", 85, *walks), tmp_path), True)
    assert [times(file)[-1] for file in files] == pytest.approx([26.5, 26.5], abs=2)


def test_recording_stops_before_the_disk_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "RESERVE_BYTES", 10**18)
    progress, files = record(config_for(film(tmp_path / "room.mp4", 1), tmp_path))
    assert "of the disk is free" in progress.fault and not files


def test_recording_of_nothing_is_an_error(tmp_path, edge_command):
    film(tmp_path / "room.mp4", 1)
    (tmp_path / "config.yaml").write_text("camera: {name: hall, source: room.mp4, speed: 0}")
    result = edge_command("record", "--motion", cwd=tmp_path)
    assert result.returncode == 1 and "nothing moved" in result.stderr and not result.stdout


def test_timed_recording_does_not_wait_for_ever_for_its_camera(tmp_path, camera, monkeypatch):
    monkeypatch.setattr("edge.video.live.connection.FIRST_FRAME_SECONDS", 0.2)
    camera.unplug()
    progress, files = record(config_for(camera.source, tmp_path), seconds=0.1)
    assert camera.absent in progress.fault and not files


@pytest.fixture
def daemon(camera, tmp_path):
    with in_thread(config_for(camera.source, tmp_path)) as running:
        yield running


def test_service_records_until_ctrl_c_and_the_scp_line_names_the_file(daemon, tmp_path):
    # Only the service can have taken the pictures.
    (tmp_path / "config.yaml").write_text("camera: {name: hall, source: absent.mp4}")
    command = [sys.executable, "-m", "edge", "record"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        wait_for(lambda: any(path.stat().st_size for path in tmp_path.glob("state/*/*.mp4")))
        process.send_signal(signal.SIGINT)
        program, remote, _ = shlex.split(process.communicate()[0])
    assert (process.returncode, program) == (0, "scp")
    assert next(iter(VideoFile(remote.rpartition(":")[2]))).size == (160, 120)


def test_service_records_for_one_command_at_a_time_and_not_for_a_dead_one(daemon, monkeypatch):
    folder = daemon.config.state_dir
    monkeypatch.setattr(service, "LEASE_SECONDS", 600)
    control.ask(folder, "record", session="killed", first=True)
    with pytest.raises(EdgeError, match="already recording"):
        record(daemon.config)
    monkeypatch.setattr(service, "LEASE_SECONDS", 0)
    wait_for(lambda: control.ask(folder, "record", session="killed")["progress"]["over"])
    monkeypatch.setattr(service, "LEASE_SECONDS", 600)
    progress, (file,) = record(daemon.config, seconds=0.5)
    assert not progress.fault and times(file)[-1] <= 0.5


def test_scp_line_fetches_many_files_from_the_address_logged_in_to(monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.7 50000 192.0.2.9 22")
    monkeypatch.setenv("SUDO_USER", "pi")
    line = scp_line(Path("/state"), ["hall-0911.mp4", "hall-0942.mp4"])
    assert line == "scp 'pi@192.0.2.9:/state/hall-09*' ."
