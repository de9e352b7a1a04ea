"""One simulated sensor, and a rig that presents it as each kind of camera, on loopback."""

import base64
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import av
import cv2
import numpy as np

from edge.frames import Picture
from tests.servers import free_port
from tests.video.live import stand_ins

RATE = 25
PASSWORD = "p@ss:w#rd/9"
RED, GREEN, BLUE, GREY = (40, 40, 200), (40, 200, 40), (200, 40, 40), (150, 150, 150)


def card(size):
    """Red and green above, blue and grey below: wrong strides, colours or turns all show."""
    corners = np.array([[RED, GREEN], [BLUE, GREY]], np.uint8)
    return cv2.resize(corners, size, interpolation=cv2.INTER_NEAREST)


class Sensor:
    """Films in real time. Set its attributes to make it misbehave."""

    def __init__(self):
        self.size, self.period, self.clock_error = (160, 120), 1 / RATE, 0.0
        self.stalled = self.frozen = self.dark = self._stopped = False
        self.listeners = []
        self._shot, self._fresh = None, threading.Condition()
        self._thread = threading.Thread(target=self._film, daemon=True)
        self._thread.start()

    def next(self, timeout):
        with self._fresh:
            return self._shot if self._fresh.wait(timeout) else None

    def stop(self):
        self._stopped = True
        self._thread.join()

    def _film(self):
        rng = np.random.default_rng(0)
        while not self._stopped:
            time.sleep(self.period)
            if self.stalled:
                continue
            image = card(self.size) // (8 if self.dark else 1)
            if not (self.frozen or self.dark):
                image += rng.integers(0, 6, (*image.shape[:2], 1), np.uint8)
            with self._fresh:
                self._shot = image, time.monotonic() + self.clock_error
                self._fresh.notify_all()
            for listener in list(self.listeners):
                listener(*self._shot)


class Rig:
    """Starts unplugged. `source` is what a config would say."""

    absent = "no such camera"
    plugged = False
    holders = 0

    def __init__(self, folder=None, monkeypatch=None):
        self.sensor = Sensor()
        self.wire(folder, monkeypatch)

    def plug(self):
        self.plugged = True

    def unplug(self):
        self.plugged = False

    def close(self):
        self.sensor.stop()
        self.unplug()


def send(data, port):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(data, ("127.0.0.1", port))


class RtspRig(Rig):
    absent = "nothing listens"

    def wire(self, *_):
        self._port, self._feed_port = free_port(), free_port()
        self._server = self._encoder = None
        self.source = f"rtsp://admin:{quote(PASSWORD, safe='')}@127.0.0.1:{self._port}/stream"
        self.sensor.listeners.append(self._encode)

    def plug(self):
        script = Path(__file__).with_name("rtsp_server.py")
        self._server = subprocess.Popen(
            ["/usr/bin/python3", script, str(self._port), str(self._feed_port), PASSWORD]
        )

    def unplug(self):
        if self._server:
            self._server.kill()
            self._server.wait()

    def _encode(self, bgr, stamp):
        height, width = bgr.shape[:2]
        if not self._encoder or (self._encoder.width, self._encoder.height) != (width, height):
            encoder = self._encoder = av.CodecContext.create("libx264", "w")
            encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuv420p"
            encoder.time_base, encoder.thread_count = Fraction(1, RATE), 1
            encoder.options = {"tune": "zerolatency", "preset": "ultrafast", "qp": "24", "g": "8"}
        for packet in self._encoder.encode(av.VideoFrame.from_ndarray(bgr, "bgr24")):
            send(bytes(packet), self._feed_port)


class HttpRig(Rig):
    absent = "nothing listens"
    tls = None

    def wire(self, *_):
        self._port = free_port()
        self.source = f"http://admin:{quote(PASSWORD, safe='')}@127.0.0.1:{self._port}/stream"

    def plug(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), MjpegHandler)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self._server.rig, self.plugged = self, True
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def unplug(self):
        if self.plugged:
            self.plugged = False
            self._server.shutdown()
            self._server.server_close()


class MjpegHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        account = base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {account}":
            self._answer(401, "WWW-Authenticate", 'Basic realm="camera"')
        elif self.path == "/":
            self._answer(200, "Content-Type", "text/html")
            self.wfile.write(b"<html><img src=/stream></html>\n")
        elif self.path != "/stream":
            self.send_error(404)
        else:
            self._answer(200, "Content-Type", "multipart/x-mixed-replace; boundary=frame")
            with suppress(OSError):
                self._stream(self.server.rig)

    def _answer(self, status, *header):
        self.send_response(status)
        self.send_header(*header)
        self.end_headers()

    def _stream(self, rig):
        while rig.plugged:
            if shot := rig.sensor.next(timeout=0.1):
                jpeg = cv2.imencode(".jpg", shot[0])[1].tobytes()
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")

    def log_message(self, *_):
        pass


class PicameraRig(Rig):
    source, modes = "picamera", stand_ins.IMX219

    def wire(self, folder, monkeypatch):
        monkeypatch.setattr(stand_ins.Picamera2, "rig", self)
        monkeypatch.setitem(sys.modules, "picamera2", stand_ins)


class NodeRig(Rig):
    """Plugged in while a file exists."""

    def plug(self):
        self.plugged = True
        self.node.touch()

    def unplug(self):
        self.plugged = False
        self.node.unlink(missing_ok=True)


class V4l2Rig(NodeRig):
    def wire(self, folder, monkeypatch):
        self.node, self.asked = folder / "video0", {}
        self.source = f"/dev/..{self.node}"
        monkeypatch.setattr(cv2, "VideoCapture", stand_ins.video_capture_for(self))


class CsiRig(NodeRig):
    source, absent = "csi://0", "No cameras available"

    def wire(self, folder, monkeypatch):
        self.node, self._pid, self._port = folder / "plugged", folder / "pid", free_port()
        program = folder / "gst-launch-1.0"
        program.write_text(
            stand_ins.GST_LAUNCH.format(
                plugged=self.node, pid=self._pid, port=self._port, real=shutil.which(program.name)
            )
        )
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        self.sensor.listeners.append(self._send)

    @property
    def holders(self):
        return Path("/proc", self._pid.read_text().strip()).exists()

    def _send(self, bgr, stamp):
        if self.plugged:
            send(b"".join(plane.tobytes() for plane in Picture.from_bgr(bgr)), self._port)
