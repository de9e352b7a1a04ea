"""Recording inside the daemon, for as long as `edge record` keeps asking."""

import threading
import time
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from edge.device.recording.recorder import Progress, Recorder
from edge.errors import EdgeError
from edge.frames import Frame
from edge.messages import Message, Motion
from edge.video.capture import Capture

if TYPE_CHECKING:
    from edge.device.daemon import Daemon

# A command that was killed must not leave the camera recording.
LEASE_SECONDS = 10.0


class Request(msgspec.Struct, forbid_unknown_fields=True):
    session: str
    """Tells one `edge record` from another."""
    first: bool = False
    around_motion: bool = False
    seconds: Annotated[float, msgspec.Meta(gt=0)] | None = None
    stop: bool = False


class RecordingService:
    def __init__(self, daemon: "Daemon") -> None:
        self._daemon = daemon
        self._lock = threading.Lock()
        self._recorder: Recorder | None = None
        self._session, self._expiry, self._progress = "", 0.0, Progress()
        self._moving = daemon.status()["motion"]
        daemon.verbs["record"] = self._answer

    def see(self, capture: Capture | None, frame: Frame | None, messages: list[Message]) -> None:
        for message in messages:
            if isinstance(message, Motion):
                self._moving = message.phase == "start"
        if not (self._recorder and capture):
            return
        with self._lock:
            if self._recorder and time.monotonic() < self._expiry:
                self._recorder.add(capture, self._moving)
            elif recorder := self._release():
                recorder.progress.fault = "`edge record` fell silent, so the recording ended"
                threading.Thread(target=recorder.close, name="recording-end").start()

    def close(self) -> None:
        self._finish()
        self._session = ""

    def _answer(self, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            request = msgspec.convert(fields, Request)
        except msgspec.ValidationError as error:
            raise EdgeError(f"record: {error}") from None
        if request.first:
            self._begin(request)
        elif request.session != self._session:
            return {"progress": None}
        self._expiry = time.monotonic() + LEASE_SECONDS
        if request.stop:
            self._finish()
        camera_fault = self._daemon.status()["faults"].get("camera")
        return {"progress": msgspec.to_builtins(self._progress), "camera": camera_fault}

    def _begin(self, request: Request) -> None:
        with self._lock:
            if self._recorder and time.monotonic() < self._expiry:
                raise EdgeError("another `edge record` is already recording from this camera")
            abandoned = self._release()
            self._recorder = Recorder(self._daemon.config, request.around_motion, request.seconds)
            self._session, self._progress = request.session, self._recorder.progress
            self._expiry = time.monotonic() + LEASE_SECONDS
        if abandoned:
            abandoned.close()

    def _finish(self) -> None:
        with self._lock:
            recorder = self._release()
        if recorder:
            recorder.close()

    def _release(self) -> Recorder | None:
        """The caller closes it outside the lock, which the frame loop must never wait long for."""
        recorder, self._recorder = self._recorder, None
        return recorder
