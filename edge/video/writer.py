"""Writing a video file."""

from fractions import Fraction
from os import PathLike
from pathlib import Path
from types import TracebackType

import av
import cv2

from edge.errors import EdgeError
from edge.files import partial_of
from edge.frames import Image

TICKS_A_SECOND = 90_000


class VideoWriter:
    """H.264 that plays in a browser, or lossless grey FFV1 for masks.

    The file appears under its name only when it is whole, so a failure loses nothing.
    """

    def __init__(self, path: str | PathLike[str], rate: float, *, lossless: bool = False) -> None:
        self._path = Path(path)
        self._partial = partial_of(self._path)
        self._lossless, self._last_tick = lossless, -1
        suffixes = (".mkv",) if lossless else (".mp4", ".mkv", ".mov")
        if self._path.suffix.lower() not in suffixes:
            raise EdgeError(f"{path}: the name must end in {' or '.join(suffixes)}")
        if not self._path.parent.is_dir():
            raise EdgeError(f"{path}: there is no folder {self._path.parent}")
        self._container = av.open(str(self._partial.absolute()), "w")
        nominal = Fraction(rate).limit_denominator(1001)
        if lossless:
            self._stream = self._container.add_stream("ffv1", nominal)
        else:
            options = {"preset": "veryfast", "crf": "20"}
            self._stream = self._container.add_stream("libx264", nominal, options)
        self._encoder = self._stream.codec_context
        self._encoder.pix_fmt = "gray" if lossless else "yuv420p"
        self._encoder.time_base = Fraction(1, TICKS_A_SECOND)

    def write(self, image: Image, time: float) -> None:
        """Add a BGR or grey image, shown at `time` seconds."""
        if not self._lossless and (image.shape[0] % 2 or image.shape[1] % 2):
            below, right = image.shape[0] % 2, image.shape[1] % 2
            image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)  # type: ignore[assignment]
        if self._last_tick < 0:
            self._encoder.height, self._encoder.width = image.shape[:2]
        pixels = av.VideoFrame.from_ndarray(image, "gray" if image.ndim == 2 else "bgr24")
        # Encoders refuse time that stands still or goes back; Matroska counts milliseconds.
        soonest = self._last_tick + TICKS_A_SECOND // 1000 if self._last_tick >= 0 else 0
        pixels.pts = self._last_tick = max(round(time * TICKS_A_SECOND), soonest)
        pixels.time_base = Fraction(1, TICKS_A_SECOND)
        try:
            self._container.mux(self._stream.encode(pixels))
        except OSError as error:
            raise self._unwritable(error) from error

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        whole = error is None and self._last_tick >= 0
        try:
            with self._container:
                if whole:
                    self._container.mux(self._stream.encode())
            if whole:
                self._partial.replace(self._path)
        except OSError as failure:
            # Closing fails again after a failed write, and must not hide the first fault.
            if error is None:
                raise self._unwritable(failure) from failure
        finally:
            self._partial.unlink(missing_ok=True)

    def _unwritable(self, error: OSError) -> EdgeError:
        return EdgeError(f"{self._path}: cannot write the video ({error.strerror})")
