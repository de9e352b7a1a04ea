import time

from edge.device.checks import findings
from edge.device.config_file import load_config
from tests.device.running import DEMO_BUNDLE, in_thread, write_config
from tests.servers import wait_for


def check(path):
    return {part: f"{finding.verdict} {finding.text}" for part, finding in findings(path)}


def failures(path):
    return {part: text for part, text in check(path).items() if text.startswith("FAIL")}


def hall(camera):
    return {"name": "hall", "source": camera.source}


def test_sound_setup_passes_and_is_left_untouched(tmp_path, state, camera, broker, subscriber):
    path = write_config(tmp_path, camera=hall(camera), bundle=DEMO_BUNDLE, mqtt={"url": broker.url})
    path.chmod(0o644)
    found = check(path)
    assert list(found) == ["config", "daemon", "camera", "bundle", "broker", "disk", "clock"]
    assert found["camera"].endswith("160x120") and "fall" in found["bundle"]
    assert found["broker"].startswith("ok") and "every user can read" in found["config"]
    assert not state.exists() and not any(heard.payload for heard in subscriber.heard)
    assert "FAIL" not in str(found)


def test_each_fault_is_named_with_its_remedy(tmp_path, camera, broker, small_disk, set_clock):
    camera.unplug()
    broker.stop()
    small_disk.fill()
    set_clock("1970-01-01T00:00")
    settings = {"bundle": "gone.edge", "mqtt": {"url": broker.url}, "state_dir": small_disk.path}
    found = failures(write_config(tmp_path, camera=hall(camera), **settings))
    assert camera.absent in found["camera"] and "copy it here" in found["bundle"]
    assert "check that the broker runs" in found["broker"]
    assert "0 MB free" in found["disk"] and "timedatectl" in found["clock"]


def test_running_daemon_is_asked_and_keeps_its_camera(tmp_path, camera, broker, monkeypatch):
    path = write_config(tmp_path, camera=hall(camera), mqtt={"url": broker.url})
    with in_thread(load_config(path)):
        monkeypatch.setattr("edge.video.live.feed.Feed", None)
        found = check(path)
        assert "running for" in found["daemon"] and "frames a second" in found["camera"]
        broker.stop()
        assert list(wait_for(lambda: time.sleep(0.1) or failures(path))) == ["broker"]


def test_command_fails_with_the_fault(tmp_path, edge_command):
    finished = edge_command("check", "--config", write_config(tmp_path, camara={}))
    assert finished.returncode == 1
    assert finished.stdout.startswith("FAIL  config") and "`camera`" in finished.stdout
