"""The videos that a label file names."""

import re
from functools import cached_property
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from edge.errors import EdgeError
from edge.tables.cells import video_path
from edge.video.file import VideoFile
from edge.video.index import FrameIndex

SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".3gp", ".ogv"}
SUFFIXES |= {".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".dav", ".h264", ".h265", ".hevc", ".mjpeg"}
DEPTHS = ("*", "*/*", "*/*/*", "*/*/*/*")
# Label Studio puts this before the name of an upload.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def videos_in(folder: Path) -> list[Path]:
    """Also in its subfolders, but for hidden ones."""
    found = (path for depth in DEPTHS for path in folder.glob(depth))
    return sorted(
        path
        for path in found
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )


class Videos:
    def __init__(self, label_file: Path) -> None:
        self._label_file, self._folder = label_file, label_file.absolute().parent
        self._found: dict[str, Path] = {}
        self._spellings: dict[Path, Path] = {}
        self._indexes: dict[Path, FrameIndex] = {}

    def find(self, name: str) -> Path:
        """Where the name leads. Two names for one file give the same path."""
        if name not in self._found:
            path = video_path(name, self._folder)
            if not path.exists():
                path = self._moved(name, path) or path
            self._found[name] = self._spellings.setdefault(path.resolve(), path)
        return self._found[name]

    def unnamed(self) -> Path:
        """For an export that does not say which video it is about."""
        videos = [video for video in self._nearby if video.parent == self._folder]
        videos = [video for video in videos if video.stem == self._label_file.stem] or videos
        if len(videos) != 1:
            raise EdgeError("names no video; put it beside its video, under the same name")
        return videos[0]

    def index(self, video: Path) -> FrameIndex:
        if video not in self._indexes:
            self._indexes[video] = FrameIndex(VideoFile(video))
        return self._indexes[video]

    @cached_property
    def _nearby(self) -> list[Path]:
        return videos_in(self._folder)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name: dict[str, list[Path]] = {}
        for video in self._nearby:
            by_name.setdefault(folded(video.name), []).append(video)
        return by_name

    def _moved(self, name: str, path: Path) -> Path | None:
        """The file was named on another machine, or by a tool that drops its folder."""
        file_name, written = folded(path.name), PureWindowsPath(name)
        videos = self._by_name.get(file_name) or self._by_name.get(
            _UPLOAD_PREFIX.sub("", file_name), []
        )
        if len(written.parts) > 1 and not written.root:
            # day1/a.mp4 must never be taken for day2/a.mp4.
            videos = [video for video in videos if folded(video) == folded(path)]
        return videos[0] if len(videos) == 1 else None


def folded(name: str | Path) -> str:
    """The same for names that differ only in letter case or in how a letter is encoded."""
    return normalize("NFKC", str(name)).casefold()
