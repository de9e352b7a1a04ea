import signal
import subprocess
import sys
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from edge.demo.scene import Scene


def test_edge_label_serves_the_printed_address_until_ctrl_c(tmp_path):
    Scene(size=(64, 36)).write(tmp_path / "room.mp4")
    command = [sys.executable, "-m", "edge", "label", tmp_path, "--no-browser"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=_heed_ctrl_c
    ) as label:
        try:
            opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            assert b"<title>edge label" in opener.open(label.stdout.readline().strip()).read()
        finally:
            label.send_signal(signal.SIGINT)
    assert label.returncode == 0


def _heed_ctrl_c():
    """A shell starts background jobs, such as this test run, with it ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_a_folder_with_no_videos_is_refused(edge_command, tmp_path):
    label = edge_command("label", tmp_path)
    assert (label.returncode, label.stderr) == (1, f"edge: {tmp_path}: holds no videos\n")
