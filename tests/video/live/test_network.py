import socket
import ssl
import subprocess

import pytest

from edge.video.live import connection
from edge.video.live.network import MOST_BEHIND_SECONDS, Backlog
from tests.video.live import rigs


@pytest.mark.parametrize("kind", [rigs.RtspRig, rigs.HttpRig])
@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [("admin:", "admin:hunter2", "refused the user name"), ("/stream", "/hunter2", "no stream")],
)
def test_wrong_address_is_explained_without_its_secrets(kind, right, wrong, words, build, watch):
    rig = build(kind)
    rig.plug()
    fault = watch(rig.source.replace(right, wrong)).fault(words)
    assert not any(secret in fault for secret in ("hunter2", "admin", "%40"))


def test_cameras_web_page_is_not_taken_for_its_stream(build, watch):
    rig = build(rigs.HttpRig)
    rig.plug()
    assert watch(rig.source.removesuffix("stream")).fault("not an RTSP or MJPEG stream")


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_server_that_never_answers_is_given_up_on(scheme, watch, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_FRAME_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        viewer = watch(f"{scheme}://127.0.0.1:{mute.getsockname()[1]}/")
        viewer.until(lambda: viewer.connections > 1)
        assert "does not answer" in viewer.feed.fault


def test_cameras_certificate_is_checked_against_the_systems(build, watch, tmp_path, monkeypatch):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=127.0.0.1"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rig = build(rigs.HttpRig)
    rig.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    rig.tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    rig.plug()
    viewer = watch(rig.source.replace("http", "https"))
    viewer.fault("certificate")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    assert viewer.frames()


def delays(decoding_seconds, camera_speed=1.0):
    """How late each second's key frame is read, and whether the rest of that second is skipped."""
    backlog, now = Backlog(), 0.0
    for second in range(600):
        now = max(now, second)
        backlog.measure(second * camera_speed, now)
        yield now - second, backlog.skipping
        now += decoding_seconds / (10 if backlog.skipping else 1)


def test_delay_stays_bounded_when_decoding_cannot_keep_up():
    assert max(delay for delay, _ in delays(2.0)) < MOST_BEHIND_SECONDS + 1.5


@pytest.mark.parametrize(("camera_speed", "most"), [(1.0, 0), (1.01, 0), (0.999, 0), (0.99, 2)])
def test_camera_clock_that_drifts_costs_next_to_no_frames(camera_speed, most):
    assert sum(skipping for _, skipping in delays(0.5, camera_speed)) <= most
