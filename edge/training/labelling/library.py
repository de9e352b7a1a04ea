"""The videos of one folder. The page can reach no other file."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
from av.video.reformatter import VideoReformatter

from edge.errors import EdgeError
from edge.geometry import Size
from edge.training.labels.videos import videos_in
from edge.video.capture import Capture
from edge.video.file import VideoFile
from edge.video.index import FrameIndex

KEPT_PIXELS = 200_000_000
KEPT_FRAMES = 600
LONGEST_SIDE = 1280


class Library:
    """Videos are named by their path within the folder, with forward slashes."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            cause = "is a file; give its folder" if folder.exists() else "no such folder"
            raise EdgeError(f"{folder}: {cause}")
        self.given, self.folder = folder, folder.absolute()
        self._indexes: dict[str, FrameIndex] = {}
        self._sizes: dict[str, Size] = {}
        self._reel: Reel | None = None
        self._lock = threading.Lock()
        self._reformatter = VideoReformatter()
        self.refresh()

    def refresh(self) -> None:
        found = videos_in(self.folder)
        if not found:
            raise EdgeError(f"{self.folder}: holds no videos")
        self.paths = {path.relative_to(self.folder).as_posix(): path for path in found}

    def index(self, name: str) -> FrameIndex:
        if name not in self.paths:
            raise EdgeError(f"{name}: no such video in {self.folder}")
        if name not in self._indexes:
            self._indexes[name] = FrameIndex(VideoFile(self.paths[name]))
        return self._indexes[name]

    def recount(self, name: str) -> None:
        self._indexes[name] = FrameIndex(VideoFile(self.paths[name]), decode=True)

    def sizes(self) -> dict[str, Size]:
        """Of the videos that can be read."""
        for name in self.paths.keys() - self._sizes.keys():
            with suppress(EdgeError):
                self._sizes[name] = next(iter(VideoFile(self.paths[name]))).size
        return {name: self._sizes[name] for name in self.paths if name in self._sizes}

    def jpeg(self, name: str, number: int) -> bytes:
        index = self.index(name)
        with self._lock:
            if not self._reel or self._reel.index is not index:
                self._reel = Reel(index)
            capture = self._reel.capture(number)
            pixels = capture.pixels
            scale = min(1, LONGEST_SIDE / max(capture.size))
            width, height = round(scale * pixels.width), round(scale * pixels.height)
            shrunk = self._reformatter.reformat(pixels, width, height, "bgr24").to_ndarray()
        quality = [cv2.IMWRITE_JPEG_QUALITY, 88]
        return cv2.imencode(".jpg", capture.upright(shrunk), quality)[1].tobytes()


class Reel:
    """Keeps what it decodes on the way to a frame, so that stepping back costs no seek."""

    def __init__(self, index: FrameIndex) -> None:
        self.index = index
        self._kept: OrderedDict[int, Capture] = OrderedDict()
        self._room = min(KEPT_FRAMES, KEPT_PIXELS // (index.size.width * index.size.height))
        self._captures: Iterator[Capture] = iter(())
        self._next: int | None = None

    def capture(self, number: int) -> Capture:
        if number not in self._kept and 0 <= number < len(self.index):
            self._decode_to(number)
        if number not in self._kept:
            raise EdgeError(f"{self.index.video.path}: frame {number} cannot be read")
        return self._kept[number]

    def _decode_to(self, number: int) -> None:
        if self._next is None or not self.index.key_before(number) <= self._next <= number:
            self._captures = self.index.captures_from(number)
        self._next = None
        for capture in self._captures:
            self._kept[capture.number] = capture
            self._kept.move_to_end(capture.number)
            if len(self._kept) > self._room:
                self._kept.popitem(last=False)
            if capture.number >= number:
                self._next = capture.number + 1
                return
