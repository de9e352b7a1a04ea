"""Stand-ins for the libraries that need hardware, with the traps their source code shows."""

import threading
from concurrent.futures import CancelledError, Future

import cv2
import numpy as np

from edge.frames import Picture


def sensor_mode(size, crop, fps, bit_depth=10):
    return {"size": size, "crop_limits": crop, "fps": fps, "bit_depth": bit_depth}


IMX219 = [
    sensor_mode((640, 480), (1000, 752, 1280, 960), 103.33),
    sensor_mode((1640, 1232), (0, 0, 3280, 2464), 41.85),
    sensor_mode((1920, 1080), (680, 692, 1920, 1080), 47.57),
    sensor_mode((3280, 2464), (0, 0, 3280, 2464), 21.19),
]
IMX708 = [
    sensor_mode((1536, 864), (768, 432, 3072, 1728), 120.13),
    sensor_mode((2304, 1296), (0, 0, 4608, 2592), 56.03),
    sensor_mode((4608, 2592), (0, 0, 4608, 2592), 14.35),
]
OV5647 = [
    sensor_mode((640, 480), (16, 0, 2560, 1920), 58.92),
    sensor_mode((1296, 972), (0, 0, 2592, 1944), 43.25),
    sensor_mode((1920, 1080), (348, 434, 1928, 1080), 30.62),
    sensor_mode((2592, 1944), (0, 0, 2592, 1944), 15.63),
]


class Picamera2:
    """After picamera2 0.3.38: captures are queued jobs, and `close` queues behind them."""

    rig = None

    @classmethod
    def global_camera_info(cls):
        return [{"Num": 0}] if cls.rig.plugged else []

    def __init__(self, camera_num=0):
        if self.rig.holders:
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.rig.holders += 1
        self.sensor_modes, self._jobs, self._lock = self.rig.modes, [], threading.Lock()

    def create_video_configuration(self, main, *, sensor, controls, buffer_count):
        assert set(sensor) <= {"output_size", "bit_depth"}
        return {"main": main, "sensor": sensor, "controls": controls}

    def configure(self, camera_config):
        if any(side % 2 for side in camera_config["main"]["size"]):
            raise RuntimeError("width and height should be even")
        assert camera_config["main"]["format"] == "YUV420"
        self.rig.configuration = camera_config

    def camera_configuration(self):
        return self.rig.configuration

    def start(self):
        self.rig.sensor.listeners.append(self._complete)

    def capture_arrays(self, names, wait=None):
        assert names == ["main"] and wait is False, "a capture that waits can wait for ever"
        with self._lock:
            self._jobs.append(Future())
            return self._jobs[-1]

    def wait(self, job, timeout=None):
        return job.result(timeout)

    def cancel_all_and_flush(self):
        with self._lock:
            while self._jobs:
                self._jobs.pop().set_exception(CancelledError())

    def close(self):
        assert not self._jobs, "the real close() would hang"
        self.rig.sensor.listeners.remove(self._complete)
        self.rig.holders -= 1

    def _complete(self, bgr, stamp):
        width, height = self.rig.configuration["main"]["size"]
        stride = (width // 128 + 1) * 128
        planes = Picture.from_bgr(cv2.resize(bgr, (width, height)))
        padded = [
            np.pad(plane, ((0, 0), (0, row - plane.shape[1]))).ravel()
            for plane, row in zip(planes, (stride, stride // 2, stride // 2), strict=True)
        ]
        array = np.concatenate(padded).reshape(height * 3 // 2, stride)
        with self._lock:
            if self._jobs and self.rig.plugged:
                self._jobs.pop(0).set_result(([array], {"SensorTimestamp": int(stamp * 1e9)}))


def video_capture_for(rig):
    """After OpenCV's cap_v4l.cpp: failures are only ever False, and the driver picks the size."""

    class VideoCapture:
        def __init__(self, path, backend):
            assert backend == cv2.CAP_V4L2
            self._opened, self._stamp = not rig.holders, 0.0
            rig.holders += self._opened

        def isOpened(self):
            return self._opened

        def set(self, name, value):
            rig.asked[name] = value
            return True

        def get(self, name):
            assert name == cv2.CAP_PROP_POS_MSEC
            return self._stamp * 1000

        def read(self):
            shot = rig.sensor.next(timeout=0.3) if rig.plugged else None
            bgr, self._stamp = shot or (None, 0.0)
            return bool(shot), bgr

        def release(self):
            rig.holders -= self._opened

    return VideoCapture


# The real GStreamer runs the real command line, with NVIDIA's elements swapped for plain ones.
GST_LAUNCH = """#!/usr/bin/env bash
echo "GST_ARGUS: Creating output stream"
if [ ! -e {plugged} ]; then
    echo "Error generated. gstnvarguscamerasrc.cpp, execute:751 No cameras available" >&2
    exit 0
fi
echo $$ > {pid}
raw=video/x-raw,format=I420,width=160,height=120,framerate=30/1
line=${{*/nvarguscamerasrc/udpsrc address=127.0.0.1 port={port} caps=$raw}}
line=${{line/sensor-id=0/}}
line=${{line/(memory:NVMM)/}}
exec {real} ${{line/nvvidconv/videoscale}}
"""
